//! Which part of the code is each kernel's.

use std::ops::Range;

use gcn_check::Usage;
use gcn_object::{Format, HeaderKind, Location, sort};

use super::HEADER;
use crate::text::assembler::Assembler;
use crate::text::clrx::Declared;
use crate::text::fault::{Fault, Parsed};
use crate::text::link::Layout;
use crate::text::sections::SectionId;
use crate::text::value::Value;

/// Where a kernel's code is, and which registers it uses.
pub(super) struct Code {
    pub(super) section: SectionId,
    /// With the room for its header, if it starts at a label.
    pub(super) range: Range<usize>,
    pub(super) usage: Usage,
}

impl Code {
    /// Where it starts in the image, if it is in the common section.
    pub(super) fn start(&self, layout: &Layout) -> Option<Location> {
        layout.places[SectionId::TEXT.index()].map(|text| text.after(self.range.start as u64))
    }
}

impl Assembler<'_> {
    /// Each kernel's code; none after a fault.
    pub(super) fn find_code(&mut self, kernels: &[Declared], format: Format) -> Parsed<Vec<Code>> {
        let target = self.target()?;
        let mut codes = Vec::new();
        for kernel in kernels {
            let label = self.symbols.find(&kernel.name).and_then(|id| self.symbols[id].value);
            let (section, start) = match (kernel.section(".text"), label) {
                (Some(section), _) => (section, 0),
                (None, Some(Value::Address(at)))
                    if at.section == SectionId::TEXT && at.offset >= 0 =>
                {
                    (at.section, at.offset as usize)
                }
                _ => {
                    let help = format!("put `{}:` in `.text`, where its code starts", kernel.name);
                    self.fail_at(
                        kernel.site,
                        Fault::statement("the kernel has no label").help(help),
                    );
                    return Ok(Vec::new());
                }
            };
            let range = start..self.sections[section].bytes.len().max(start);
            codes.push(Code { section, range, usage: Usage::default() });
        }
        if self.has_own_code() && !kernels.is_empty() {
            if let Some(row) = self.sections[SectionId::TEXT].rows.first() {
                let help =
                    "put it after `.kernel NAME`, or after `.globaldata` if it is data".to_owned();
                self.fail_at(
                    row.site,
                    Fault::statement("this stands outside any kernel").help(help),
                );
            }
            codes.iter_mut().for_each(|code| self.add_usage(code.section, target, &mut code.usage));
            return Ok(codes);
        }

        let mut order: Vec<_> = (0..codes.len()).collect();
        sort::by_key(&mut order, |&index| codes[index].range.start);
        for pair in order.windows(2) {
            codes[pair[0]].range.end = codes[pair[1]].range.start;
        }
        let room = if format.header_kind() == Some(HeaderKind::KernelCode) { HEADER } else { 0 };
        let mut cramped = codes.iter().position(|code| code.range.len() < room);
        self.for_each_instruction(SectionId::TEXT, target, &mut |offset, instruction| {
            let around =
                order.partition_point(|&index| codes[index].range.start <= offset).checked_sub(1);
            let around = around.map(|position| order[position]);
            cramped = cramped.or(around.filter(|&index| offset < codes[index].range.start + room));
            let change =
                self.clrx.owners.partition_point(|&(start, _)| start <= offset).checked_sub(1);
            let owners = change.and_then(|change| self.clrx.owners[change].1.as_deref());
            owners
                .unwrap_or(around.as_slice())
                .iter()
                .for_each(|&index| codes[index].usage.add(instruction));
        });
        if let Some(index) = cramped {
            let other = if format == Format::Clover {
                ", or set `.llvm_version 30900` for the old ABI"
            } else {
                ""
            };
            let help = format!("put `.skip 256` after `{}:`{other}", kernels[index].name);
            self.fail_at(
                kernels[index].site,
                Fault::statement("the kernel's header has no room").help(help),
            );
            codes.clear();
        }
        Ok(codes)
    }
}
