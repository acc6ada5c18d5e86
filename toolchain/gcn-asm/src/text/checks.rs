//! Runs the checks over the linked code, and traces their findings back to statements.

use std::ops::Range;

use gcn_check::{Code, Entry, Insertion, Linked, Rules};
use gcn_isa::{Instruction, Target};
use gcn_object::{Location, SectionKind};

use super::assembler::Assembler;
use super::fault::Span;
use super::insertions::Insertions;
use super::link::Layout;
use super::origin::Site;
use super::sections::{Kind, SectionId};
use crate::verify::{Levels, Origins, verify};
use crate::{Note, Place};

/// The source's sections that make up one code section of the image.
struct Parts<'a, 'o> {
    assembler: &'a Assembler<'o>,
    /// Each with its offset, rising.
    starts: Vec<(usize, SectionId)>,
}

impl Parts<'_, '_> {
    /// The section that a byte comes from, and its offset there.
    fn find(&self, offset: usize) -> Option<(SectionId, usize)> {
        let index = self.starts.partition_point(|&(start, _)| start <= offset).checked_sub(1)?;
        let (start, section) = self.starts[index];
        Some((section, offset - start))
    }

    fn site(&self, offset: usize) -> Option<Site> {
        let (section, offset) = self.find(offset)?;
        let section = &self.assembler.sections[section];
        Some(section.rows[section.row_at(offset)?].site)
    }
}

impl Origins for Parts<'_, '_> {
    type Place = Place;

    fn place(&self, offset: usize) -> Option<Place> {
        self.site(offset).map(|site| self.assembler.sources.place(site, Span::STATEMENT))
    }

    fn calls(&self, offset: usize) -> Vec<Note> {
        self.site(offset).map_or_else(Vec::new, |site| self.assembler.sources.chain(site))
    }

    fn levels(&self, offset: usize) -> Levels {
        let found = self.find(offset).and_then(|(section, offset)| {
            let changes = &self.assembler.sections[section].levels;
            changes.get(
                changes.partition_point(|&(start, _)| start as usize <= offset).saturating_sub(1),
            )
        });
        found.map_or(self.assembler.options.levels, |&(_, levels)| levels)
    }
}

impl<'o> Assembler<'o> {
    /// The rules that are checked anywhere.
    pub(super) fn checked_rules(&self) -> Rules {
        let levels = self.sections.all.iter().flat_map(|section| &section.levels);
        levels.fold(Rules::NONE, |rules, (_, levels)| rules.or(levels.checked()))
    }

    pub(super) fn run_checks(&mut self, layout: &Layout) {
        let rules = self.checked_rules();
        if rules == Rules::NONE {
            return;
        }
        let mut found = Vec::new();
        self.for_each_code(layout, rules, &mut |code, entries, parts| {
            found.extend(verify(code, entries, parts).reported);
        });
        found.into_iter().for_each(|reported| self.report.add(reported.diagnostic));
    }

    /// The waits and nops that the options ask to be added, if any are missing.
    pub(super) fn missing(&self, layout: &Layout) -> Option<Insertions> {
        let what = self.options.insert;
        if !what.waits && !what.nops {
            return None;
        }
        let mut due = Vec::new();
        self.for_each_code(layout, Rules::ALL, &mut |code, entries, parts| {
            let all = gcn_check::insert(code, entries, what);
            due.extend(all.into_iter().filter_map(|Insertion { before, instruction }| {
                let (section, offset) = parts.find(before)?;
                Some((section, self.sections[section].row_at(offset)?, instruction))
            }));
        });
        (!due.is_empty()).then(|| Insertions::new(due, &self.sections))
    }

    fn for_each_code(
        &self,
        layout: &Layout,
        rules: Rules,
        visit: &mut dyn FnMut(&Code<'_>, &[Entry<'_>], &Parts<'_, 'o>),
    ) {
        let (object, target) = (&layout.object, layout.object.target());
        for (index, whole) in object
            .image
            .sections
            .iter()
            .enumerate()
            .filter(|(_, section)| section.kind == SectionKind::Code)
        {
            let within = |location: Location| {
                (location.section.0 == index).then_some(location.offset as usize)
            };
            let filled = self
                .sections
                .iter()
                .filter(|(_, section)| section.kind == Kind::Code && !section.rows.is_empty());
            let mut starts: Vec<_> = filled
                .filter_map(|(id, _)| Some((within(layout.places[id.index()]?)?, id)))
                .collect();
            gcn_object::sort::ascending(&mut starts);
            let Some(&(first, _)) = starts.first() else { continue };

            let (mut data, mut hints) = (Vec::new(), Vec::new());
            for &(start, id) in &starts {
                let runs = self.true_data(id, &whole.bytes[start..], target);
                data.extend(runs.into_iter().map(|run| start + run.start..start + run.end));
                hints.extend(
                    self.sections[id].hints.iter().map(|&(offset, hint)| (start + offset, hint)),
                );
            }
            let linked = Linked::new(object, gcn_object::SectionId(index), &data, &hints);
            let code = Code { rules, ..linked.code() };
            let mut entries = linked.entries();
            for entry in &mut entries {
                entry.reserved =
                    entry.kernel.map(|kernel| self.llvm.reserved(&kernel.name)).unwrap_or_default();
            }
            let starts_with_code = !data.iter().any(|run| run.contains(&first));
            if object.kernels.is_empty()
                && starts_with_code
                && entries.iter().all(|entry| entry.offset != first)
            {
                entries.insert(0, Entry::fragment(first));
            }
            visit(&code, &entries, &Parts { assembler: self, starts });
        }
    }

    /// The runs of data in a code section, without those that spell instructions as numbers.
    pub(super) fn true_data(
        &self,
        section: SectionId,
        bytes: &[u8],
        target: Target,
    ) -> Vec<Range<usize>> {
        let runs = self.sections[section].data.iter();
        runs.filter_map(|run| {
            let start = run.start + spelt_instructions(&bytes[run.clone()], target);
            (start < run.end).then_some(start..run.end)
        })
        .collect()
    }
}

/// How many bytes at the start are instructions. A small number decodes too, and is taken for data.
fn spelt_instructions(bytes: &[u8], target: Target) -> usize {
    let mut length = 0;
    while let Some(instruction) = Instruction::decode(target, &bytes[length..])
        && bytes[length + 2..length + 4] != [0, 0]
    {
        length += instruction.size();
    }
    length
}
