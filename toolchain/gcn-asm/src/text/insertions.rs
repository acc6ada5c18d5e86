//! The waits and nops that one pass over a source finds missing, and the next pass adds.

use gcn_isa::{Field, Instruction};
use rustc_hash::{FxHashMap, FxHashSet};

use super::assembler::Assembler;
use super::fault::Fault;
use super::sections::{SectionId, Sections};
use super::value::Address;

#[derive(Debug, Default)]
struct Plan {
    /// Each instruction with the index of the old row that it goes before, last first.
    due: Vec<(usize, Instruction)>,
    /// The offset that each row had in the first pass.
    old_offsets: Vec<u32>,
    /// For each of those rows, how many were added before it, its own insertions included.
    added_before: Vec<u32>,
}

#[derive(Debug, Default)]
pub(super) struct Insertions {
    plans: FxHashMap<SectionId, Plan>,
    added: FxHashSet<Address>,
}

impl Insertions {
    pub(super) fn new(
        mut due: Vec<(SectionId, usize, Instruction)>,
        sections: &Sections,
    ) -> Insertions {
        gcn_object::sort::by_key(&mut due, |&(_, row, _)| row);
        let mut plans = FxHashMap::default();
        for (section, row, instruction) in due.into_iter().rev() {
            let old_offsets = || sections[section].rows.iter().map(|row| row.offset).collect();
            let plan = plans
                .entry(section)
                .or_insert_with(|| Plan { old_offsets: old_offsets(), ..Plan::default() });
            plan.due.push((row, instruction));
        }
        Insertions { plans, added: FxHashSet::default() }
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.plans.is_empty()
    }

    /// What goes before the next row of a section that has this many. It is asked for each old row.
    pub(super) fn take_due(&mut self, section: SectionId, rows: usize) -> Vec<Instruction> {
        let Some(plan) = self.plans.get_mut(&section) else { return Vec::new() };
        let old_row = plan.added_before.len();
        let due: Vec<_> = std::iter::from_fn(|| plan.due.pop_if(|(row, _)| *row <= old_row))
            .map(|(_, instruction)| instruction)
            .collect();
        plan.added_before.push((rows - old_row + due.len()) as u32);
        due
    }

    pub(super) fn note(&mut self, address: Address) {
        self.added.insert(address);
    }

    pub(super) fn contains(&self, address: Address) -> bool {
        self.added.contains(&address)
    }
}

impl Assembler<'_> {
    /// Keeps the branches that count dwords aimed at the instructions that they meant.
    pub(super) fn retarget_numeric_branches(&mut self) {
        let Some(id) = self.id.filter(|_| !self.insertions.is_empty()) else { return };
        let symbolic: FxHashSet<_> = self.fixups.iter().map(|fixup| fixup.address).collect();
        for (section, plan) in std::mem::take(&mut self.insertions.plans) {
            for (old_row, (&old_offset, &added)) in
                plan.old_offsets.iter().zip(&plan.added_before).enumerate()
            {
                let contents = &mut self.sections[section];
                let row = contents.rows[old_row + added as usize];
                let offset = row.offset as usize;
                let run = contents.data.get(contents.data.partition_point(|run| run.end <= offset));
                let is_data = run.is_some_and(|run| run.contains(&offset));
                let Some(mut branch) = Instruction::decode(id.target, &contents.bytes[offset..])
                else {
                    continue;
                };
                let Some(distance) = branch.branch_distance() else { continue };
                if is_data || symbolic.contains(&Address { section, offset: offset as i64 }) {
                    continue;
                }
                let old_target = old_offset.wrapping_add_signed(distance);
                let dwords = plan.old_offsets.binary_search(&old_target).ok().and_then(|target| {
                    let earlier = target
                        .checked_sub(1)
                        .map_or(Some(&0), |before| plan.added_before.get(before))?;
                    let new_target = contents.rows.get(target + *earlier as usize)?.offset;
                    i16::try_from((new_target as i64 - offset as i64) / 4 - 1).ok()
                });
                match dwords {
                    Some(dwords) => {
                        branch.set_field(Field::Simm16, dwords as u16 as u32);
                        contents.bytes[offset..offset + 4].copy_from_slice(&branch.encode()[..4]);
                    }
                    None => {
                        let help = "give the branch a label".to_owned();
                        self.fail_at(
                            row.site,
                            Fault::statement(
                                "this branch cannot follow its target past the added instructions",
                            )
                            .help(help),
                        );
                    }
                }
            }
        }
    }
}
