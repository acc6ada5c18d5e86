//! Lays the sections out as a code object, in which every reference is filled in.

use gcn_check::Usage;
use gcn_isa::{Instruction, Target};
use gcn_object::{
    self as object, Binding, CodeObject, Format, Location, Metadata, SectionKind, SymbolKind,
};
use rustc_hash::FxHashMap;

use super::Dialect;
use super::assembler::Assembler;
use super::fault::{Fault, Parsed};
use super::finish::Wanted;
use super::sections::{Kind, SectionId, pad};
use super::value::{Address, Value};

/// A kernel's code starts at a multiple of this.
pub(super) const CODE_ALIGNMENT: usize = 256;

/// A code object, and where the source's sections lie in it.
#[derive(Debug)]
pub(super) struct Layout {
    pub(super) object: CodeObject,
    /// The start of each section, unless it is left out.
    pub(super) places: Vec<Option<Location>>,
    /// Whether the output is the code section alone.
    pub(super) raw: bool,
    pub(super) is_body: bool,
}

impl Layout {
    /// A layout in which no section has its place yet.
    pub(super) fn new(object: CodeObject, assembler: &Assembler<'_>) -> Layout {
        let places = vec![None; assembler.sections.all.len()];
        Layout { object, places, raw: assembler.options.raw, is_body: false }
    }

    pub(super) fn locate(&self, address: Address) -> Option<Location> {
        self.places[address.section.index()].map(|start| start.after(address.offset as u64))
    }

    pub(super) fn bytes_at(&mut self, place: Location) -> &mut [u8] {
        &mut self.object.image.sections[place.section.0].bytes[place.offset as usize..]
    }
}

impl From<object::Error> for Fault {
    fn from(error: object::Error) -> Fault {
        Fault::statement(error.to_string())
    }
}

impl Assembler<'_> {
    /// The linked object, unless there are errors.
    pub(super) fn link(&mut self, wanted: Option<Wanted<'_>>) -> Option<Layout> {
        if self.report.stopped {
            return None;
        }
        let layout = self.try_link(wanted).map_err(|fault| self.report.fail_in_general(fault));
        layout.ok().filter(|_| self.report.errors == 0)
    }

    fn try_link(&mut self, wanted: Option<Wanted<'_>>) -> Parsed<Layout> {
        self.retarget_numeric_branches();
        let declares_kernels = match self.dialect {
            Dialect::Llvm => self.llvm.declares_kernels(),
            Dialect::Clrx => self.clrx.declares_kernels(),
        };
        let mut layout = match (wanted.filter(|_| !declares_kernels), self.dialect) {
            (Some(wanted), _) => self.body_layout(wanted)?,
            (None, Dialect::Llvm) => self.llvm_layout()?,
            (None, Dialect::Clrx) => self.clrx_layout()?,
        };
        self.apply_fixups(&mut layout);
        if self.report.errors > 0 {
            self.warn_of_metadata(&layout, Metadata::check);
            return Ok(layout);
        }
        if self.dialect == Dialect::Llvm && !layout.is_body {
            self.find_kernels(&mut layout)?;
        } else {
            layout.object.link()?;
        }
        if let Some(section) =
            self.sections.all.iter().find(|section| section.name == CodeObject::SIGNATURES)
        {
            layout.object.restore_signatures(&section.bytes)?;
        }
        if let Some(wanted) = wanted.filter(|_| self.report.errors == 0) {
            layout.object.kernel(wanted.name)?;
        }
        Ok(layout)
    }

    /// The code of a source with no header, under the header that the caller gives.
    fn body_layout(&mut self, wanted: Wanted<'_>) -> Parsed<Layout> {
        let id = self.target_id()?;
        let start = Value::Address(Address { section: SectionId::TEXT, offset: 0 });
        if self
            .symbols
            .find(wanted.name)
            .and_then(|id| self.symbols[id].value)
            .is_some_and(|value| matches!(value, Value::Address(_)) && value != start)
        {
            let message = format!(
                "a file with no header starts with the kernel's code, but `{}:` comes later",
                wanted.name
            );
            return Err(Fault::statement(message));
        }
        let mut object = CodeObject::new(id, self.options.format.unwrap_or(Format::HsaV4));
        object.details.driver_build = self.driver_build();
        let mut layout = Layout { is_body: true, ..Layout::new(object, self) };
        let mut usage = Usage::default();
        let (mut code, mut starts) = (Vec::new(), Vec::new());
        for (section, contents) in
            self.sections.iter().filter(|(_, section)| section.kind == Kind::Code)
        {
            self.add_usage(section, id.target, &mut usage);
            pad(&mut code, Kind::Code, contents.alignment);
            starts.push((section, code.len() as u64));
            code.extend(&contents.bytes);
        }
        layout.object.add_kernel((wanted.header)(&usage).map_err(Fault::statement)?, &code)?;
        let entry = layout.object.kernels[0].entry;
        for (section, start) in starts {
            layout.places[section.index()] = Some(entry.after(start));
        }
        self.merge_sections(&mut layout);
        Ok(layout)
    }

    /// The driver that the options ask for.
    pub(super) fn driver_build(&self) -> Option<object::DriverBuild> {
        self.options
            .driver_version
            .map(|version| object::DriverBuild::new(version / 100, version % 100))
    }

    /// Counts the registers that the instructions of a section use.
    pub(super) fn add_usage(&self, section: SectionId, target: Target, usage: &mut Usage) {
        self.for_each_instruction(section, target, &mut |_, instruction| usage.add(instruction));
    }

    /// Visits the instructions of a section, each with its offset.
    pub(super) fn for_each_instruction(
        &self,
        section: SectionId,
        target: Target,
        visit: &mut dyn FnMut(usize, &Instruction),
    ) {
        let (contents, data) = (
            &self.sections[section],
            self.true_data(section, &self.sections[section].bytes, target),
        );
        let (mut data, mut end) = (data.iter().peekable(), 0);
        for offset in contents.rows.iter().map(|row| row.offset as usize) {
            while data.next_if(|run| run.end <= offset).is_some() {}
            if offset >= end
                && data.peek().is_none_or(|run| offset < run.start)
                && let Some(instruction) = Instruction::decode(target, &contents.bytes[offset..])
            {
                visit(offset, &instruction);
                end = offset + instruction.size();
            }
        }
    }

    /// Moves the sections that have no place yet into the image, joining those of a kind.
    pub(super) fn merge_sections(&mut self, layout: &mut Layout) {
        let image = &mut layout.object.image;
        let keeps_addresses = image.sections.is_empty() && self.addresses_still_fit();
        for (index, (section, place)) in
            self.sections.all.iter_mut().zip(&mut layout.places).enumerate()
        {
            let (name, kind, alignment) = match section.kind {
                _ if place.is_some() => continue,
                Kind::Code => (".text", SectionKind::Code, CODE_ALIGNMENT),
                Kind::Constant => (".rodata", SectionKind::ReadOnly, 1),
                Kind::Variable => (".data", SectionKind::Data, 1),
                Kind::Zeroed => (".bss", SectionKind::Zeroed, 1),
                Kind::Unloaded => continue,
            };
            if section.bytes.is_empty() && index != SectionId::TEXT.index() && layout.is_body {
                continue;
            }
            let address = section.address.filter(|_| keeps_addresses);
            let name = if keeps_addresses { &section.name } else { name };
            let id =
                image.section_named(name, kind, if keeps_addresses { 1 } else { alignment as u64 });
            let whole = &mut image.sections[id.0];
            whole.address = address.unwrap_or(whole.address);
            whole.alignment = whole.alignment.max(section.alignment as u64);
            pad(&mut whole.bytes, section.kind, section.alignment);
            *place = Some(Location { section: id, offset: whole.bytes.len() as u64 });
            match whole.bytes.is_empty() {
                true => whole.bytes = std::mem::take(&mut section.bytes),
                false => whole.bytes.append(&mut section.bytes),
            }
        }
    }

    /// Whether every section has the address that the disassembler noted, and room there.
    fn addresses_still_fit(&self) -> bool {
        let loaded = self
            .sections
            .all
            .iter()
            .filter(|section| section.kind != Kind::Unloaded && !section.bytes.is_empty());
        let ranges = loaded.map(|section| {
            let start =
                section.address.filter(|start| start.is_multiple_of(section.alignment as u64))?;
            Some((start, start + section.bytes.len() as u64))
        });
        ranges.collect::<Option<Vec<_>>>().is_some_and(|mut ranges| {
            gcn_object::sort::ascending(&mut ranges);
            !ranges.is_empty() && ranges.windows(2).all(|pair| pair[0].1 <= pair[1].0)
        })
    }

    /// Puts the labels into the image, apart from those that are private to the source.
    pub(super) fn add_symbols(&mut self, layout: &mut Layout) {
        let mut sizes = FxHashMap::default();
        for (id, size) in std::mem::take(&mut self.sizes) {
            sizes.extend(
                self.symbols
                    .resolve(size)
                    .ok()
                    .and_then(Value::integer)
                    .map(|size| (id, size.max(0) as u64)),
            );
        }
        let is_private = |name: &str| {
            name.starts_with(".L") || name.starts_with(|first: char| first.is_ascii_digit())
        };
        let named: Vec<_> = self
            .symbols
            .iter()
            .filter(|(_, symbol)| !is_private(&symbol.name))
            .filter_map(|(id, symbol)| Some((id, symbol.value?)))
            .collect();
        for (id, value) in named {
            let Ok(Value::Address(address)) = self.symbols.resolve(value) else { continue };
            let Some(location) = layout.locate(address) else { continue };
            let room = (layout.object.image.sections[location.section.0].bytes.len() as u64)
                .checked_sub(location.offset);
            let Some(room) = room else { continue };
            let symbol = &self.symbols[id];
            let binding = match symbol.kind {
                SymbolKind::Kernel => Binding::Global,
                _ if symbol.is_hidden => Binding::Local,
                _ => symbol.binding,
            };
            let (name, size) =
                (symbol.name.to_string(), sizes.get(&id).map_or(0, |&size| size.min(room)));
            layout.object.image.symbols.push(object::Symbol {
                name,
                location,
                size,
                kind: symbol.kind,
                binding,
            });
        }
    }
}
