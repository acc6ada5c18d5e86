//! From the linked object to the output: the checks, conversion and the table of lines.

use std::mem::take;

use gcn_check::Usage;
use gcn_object::{CodeObject, Kernel, SectionKind};

use super::assembler::Assembler;
use super::fault::Parsed;
use super::link::Layout;
use super::sections::Kind;
use super::value::Address;
use super::{Assembly, Line, Output};

/// The kernel that a source must declare, or be the body of.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    pub(super) name: &'a str,
    pub(super) header: &'a dyn Fn(&Usage) -> Result<Kernel, String>,
}

impl Assembler<'_> {
    /// Takes the linked object, unless there were errors.
    pub(super) fn finish(mut self, layout: Option<Layout>) -> Assembly {
        layout.iter().for_each(|layout| self.run_checks(layout));
        let layout = layout.filter(|_| self.report.errors == 0);
        let output = layout.map(|layout| self.output(layout));
        let (mut report, includes) = (take(&mut self.report), take(&mut self.includes.paths));
        // Writing the object can then use the memory that the source has taken.
        drop(self);
        let output = output.map(|output| output.and_then(written));
        let output =
            output.and_then(|output| output.map_err(|fault| report.fail_in_general(fault)).ok());
        Assembly { output, diagnostics: report.diagnostics, includes, stopped: report.stopped }
    }

    /// The output, in which an object is not written yet.
    fn output(&self, layout: Layout) -> Parsed<Output> {
        let mut lines = if self.options.lines { self.lines(&layout) } else { Vec::new() };
        let Layout { mut object, raw, is_body, .. } = layout;
        if raw {
            let mut bytes = Vec::new();
            for section in &object.image.sections {
                if section.kind == SectionKind::Code {
                    bytes.extend_from_slice(&section.bytes);
                }
            }
            return Ok(Output { bytes, id: object.id, object: None, is_body, lines });
        }
        if let Some(format) = self.options.format.filter(|&format| format != object.format) {
            let converted = object.convert(format)?;
            lines = moved(&lines, &object, &converted);
            object = converted;
        }
        object.details.device = self.device_name().or(object.details.device);
        object.details.driver_build = self.driver_build().or(object.details.driver_build);
        Ok(Output { bytes: Vec::new(), id: object.id, object: Some(object), is_body, lines })
    }

    fn lines(&self, layout: &Layout) -> Vec<Line> {
        let mut lines = Vec::new();
        for (section, contents) in
            self.sections.iter().filter(|(_, section)| section.kind == Kind::Code)
        {
            lines.extend(contents.rows.iter().filter_map(|row| {
                let (address, (file, line)) =
                    (Address { section, offset: row.offset.into() }, self.sources.line(row.site));
                Some(Line {
                    location: layout.locate(address)?,
                    file: file.clone(),
                    line,
                    inserted: self.insertions.contains(address),
                })
            }));
        }
        gcn_object::sort::by_key(&mut lines, |line| line.location);
        lines
    }
}

fn written(mut output: Output) -> Parsed<Output> {
    if let Some(object) = &output.object {
        output.bytes = object.write()?;
    }
    Ok(output)
}

/// The lines of the kernels whose code conversion has kept, at most with a prologue in front.
fn moved(lines: &[Line], old: &CodeObject, new: &CodeObject) -> Vec<Line> {
    let mut moved = Vec::new();
    for (before, after) in
        old.kernels.iter().filter_map(|kernel| Some((kernel, new.kernel(&kernel.name).ok()?)))
    {
        let Some(prologue) = after.code_size.checked_sub(before.code_size) else { continue };
        let rest = &lines[lines.partition_point(|line| line.location < before.entry)..];
        let own =
            rest.iter().take_while(|line| line.location < before.entry.after(before.code_size));
        moved.extend(own.map(|line| Line {
            location: after.entry.after(prologue + line.location.offset - before.entry.offset),
            ..line.clone()
        }));
    }
    gcn_object::sort::by_key(&mut moved, |line| line.location);
    moved
}
