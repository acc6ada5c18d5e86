//! Where a dispatch spent its instructions.

use std::fmt;

use gcn_object::sort;

use crate::Place;

/// What was counted for an instruction or a source line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// How many times a wave executed it.
    pub executions: u64,
    /// The lanes that EXEC enabled, summed over those times.
    pub lanes: u64,
    /// The LDS cycles lost because lanes wanted different dwords of one bank.
    pub bank_conflicts: u64,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        self.executions += other.executions;
        self.lanes += other.lanes;
        self.bank_conflicts += other.bank_conflicts;
    }
}

/// The counts of a dispatch. It prints as a table with a row per source line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    /// Each instruction that was executed, in the order of their addresses.
    pub instructions: Vec<(Place, Counts)>,
}

impl Profile {
    /// The counts summed by source line, each with the line's first instruction. An instruction
    /// without a line stands alone.
    pub fn lines(&self) -> Vec<(&Place, Counts)> {
        let mut sorted: Vec<_> = self.instructions.iter().collect();
        sort::by_key(&mut sorted, |(place, _)| &place.location);
        let same_line = |a: &&(Place, Counts), b: &&(Place, Counts)| {
            a.0.location.is_some() && a.0.location == b.0.location
        };
        let sum = |line: &[&(Place, Counts)]| {
            let mut total = Counts::default();
            line.iter().for_each(|(_, counts)| total += *counts);
            total
        };
        sorted.chunk_by(same_line).map(|line| (&line[0].0, sum(line))).collect()
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.lines();
        let total: u64 = lines.iter().map(|(_, counts)| counts.executions).sum();
        write!(
            f,
            "{:>12} {:>6} {:>5} {:>14}  place",
            "executions", "share", "lanes", "bank conflicts"
        )?;
        for (place, Counts { executions, lanes, bank_conflicts }) in lines {
            let share = 100.0 * executions as f64 / total as f64;
            let lanes = lanes as f64 / executions as f64;
            write!(
                f,
                "\n{executions:>12} {share:>5.1}% {lanes:>5.1} {bank_conflicts:>14}  {place}"
            )?;
        }
        Ok(())
    }
}
