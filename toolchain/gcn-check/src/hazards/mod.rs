//! `hazard`: too few wait states between two instructions.
//!
//! From each instruction that is the consumer of some row, the search goes backwards along every
//! path for as many wait states as any of those rows needs.

mod class;
mod row;
mod table;

use std::collections::HashMap;

use class::{Classes, MATRIX, SALU_WRITING_EXEC};
use gcn_isa::{Register, Target, TargetSet};
use row::{Hazard, Pair, States};
use table::HAZARDS;

use crate::program::Program;
use crate::report::{add_hidden, may_hide_more};
use crate::{Finding, Level, Rule};

/// The most blocks that one search enters.
const SEARCH_LIMIT: usize = 4096;
/// The most passes of any matrix instruction.
const MOST_PASSES: u8 = 16;

/// The name of every hazard in the table, with the targets that have it.
pub fn hazards() -> impl Iterator<Item = (&'static str, TargetSet)> {
    let targets =
        |hazard: &Hazard| hazard.needs.iter().fold(TargetSet::NONE, |all, need| all.or(need.0));
    HAZARDS.iter().map(move |hazard| (hazard.name, targets(hazard)))
}

/// Wait states that are missing before a step.
#[derive(Clone, Copy)]
pub(crate) struct Shortfall {
    step: usize,
    producer: usize,
    hazard: &'static Hazard,
    register: Option<Register>,
    needed: u8,
    found: u8,
    level: Level,
}

/// The wait states that will be added before instructions, by their offset.
pub(crate) type Padding = HashMap<usize, u8>;

pub(crate) fn check(program: &Program<'_>, findings: &mut Vec<Finding>) {
    let run = |least| -> Vec<_> {
        let found = shortfalls(program, least, &mut Padding::new());
        found.iter().map(|shortfall| shortfall.finding(program)).collect()
    };
    let mut found = run(Level::Warning);
    if may_hide_more(&found) {
        add_hidden(&mut found, run(Level::Error));
    }
    findings.append(&mut found);
}

/// Finds the worst shortfall of at least some level before each step, and goes on as if it were
/// made up for.
pub(crate) fn shortfalls(
    program: &Program<'_>,
    least: Level,
    padding: &mut Padding,
) -> Vec<Shortfall> {
    let classes: Vec<_> =
        program.steps.iter().map(|step| Classes::of(step, program.uses(step))).collect();
    let present = classes.iter().fold(Classes(0), |all, &classes| all.or(classes));
    let rows = Rows::new(program.target, present);
    let mut search =
        Search { program, classes, least, padding, paths: Vec::new(), entered: Vec::new() };
    let mut found = Vec::new();
    let mut concerns: Vec<Concern> = Vec::new();
    for (block, range) in program.blocks.iter().map(|block| block.steps.clone()).enumerate() {
        for step in range {
            let classes = search.classes[step];
            if !classes.has(rows.consumers) {
                continue;
            }
            let known = concerns.iter().position(|concern| concern.classes.0 == classes.0);
            let concern = known.unwrap_or_else(|| {
                concerns.push(rows.concerning(classes));
                concerns.len() - 1
            });
            if let Some(shortfall) = search.before(block, step, &concerns[concern]) {
                found.push(shortfall);
            }
        }
    }
    found
}

/// A row, with what it needs on the target.
type Row = (&'static Hazard, States, Level);

/// The rows that can apply to a program.
struct Rows {
    all: Vec<Row>,
    consumers: Classes,
}

/// The rows for one kind of consumer.
struct Concern {
    classes: Classes,
    rows: Vec<Row>,
    /// For each distance, the classes that can be a producer from that far.
    producers: Vec<Classes>,
}

impl Rows {
    fn new(target: Target, present: Classes) -> Rows {
        let applies = |hazard: &'static Hazard| {
            let &(_, states, level) = hazard.needs.iter().find(|need| target.is(need.0))?;
            (present.has(hazard.producer.0) && present.has(hazard.consumer.0))
                .then_some((hazard, states, level))
        };
        let all: Vec<_> = HAZARDS.iter().filter_map(applies).collect();
        Rows { consumers: all.iter().fold(Classes(0), |all, row| all.or(row.0.consumer.0)), all }
    }

    fn concerning(&self, classes: Classes) -> Concern {
        let rows: Vec<_> =
            self.all.iter().copied().filter(|row| classes.has(row.0.consumer.0)).collect();
        let mut producers = Vec::new();
        for (hazard, states, _) in &rows {
            let most = usize::from(match *states {
                States::Fixed(states) => states,
                States::Doubles(small, large) => small.max(large),
                States::Passes(more) => MOST_PASSES.saturating_add_signed(more),
            });
            producers.resize(producers.len().max(most), Classes(0));
            producers[..most]
                .iter_mut()
                .for_each(|classes| *classes = classes.or(hazard.producer.0));
        }
        Concern { classes, rows, producers }
    }
}

/// How far a search has come along one path.
#[derive(Clone, Copy)]
struct Path {
    block: usize,
    /// One more than the next step to look at.
    end: usize,
    /// The wait states up to the consumer, counting one for an instruction.
    distance: u8,
    /// The further time that matrix instructions on the way must have waited for each other.
    stalled: u8,
    /// The distance, with the nearest such instruction counted.
    matrix: Option<u8>,
    between: Classes,
}

struct Search<'a> {
    program: &'a Program<'a>,
    classes: Vec<Classes>,
    least: Level,
    padding: &'a mut Padding,
    paths: Vec<Path>,
    /// For each block, the last consumer whose search entered it, and at what distance.
    entered: Vec<(usize, u8)>,
}

impl Search<'_> {
    fn before(&mut self, block: usize, consumer: usize, concern: &Concern) -> Option<Shortfall> {
        let distance = self.padding_before(consumer);
        let mut path =
            Path { block, end: consumer, distance, stalled: 0, matrix: None, between: Classes(0) };
        let (mut worst, mut missing, mut budget) = (None, 0, SEARCH_LIMIT);
        loop {
            let start = self.program.blocks[path.block].steps.start;
            while path.end > start && (path.distance as usize) < concern.producers.len() {
                path.end -= 1;
                let (classes, instruction) =
                    (self.classes[path.end], &self.program.steps[path.end].instruction);
                if classes.has(MATRIX) {
                    let gap = path.matrix.map(|later| path.distance - later);
                    path.stalled +=
                        gap.map_or(0, |gap| class::passes(instruction).saturating_sub(gap + 1));
                    path.stalled = path.stalled.min(2 * MOST_PASSES);
                }
                if classes.has(concern.producers[path.distance as usize]) {
                    self.compare(&path, consumer, concern, &mut worst, &mut missing);
                }
                path.distance += class::wait_states(instruction);
                if classes.has(MATRIX) {
                    path.matrix = Some(path.distance);
                }
                path.distance += self.padding_before(path.end);
                path.between = path.between.or(classes);
            }
            if (path.distance as usize) < concern.producers.len() {
                self.enter_predecessors(&path, consumer, &mut budget);
            }
            let Some(next) = self.paths.pop() else { break };
            path = next;
        }
        if missing > 0 {
            *self.padding.entry(self.program.steps[consumer].offset).or_default() += missing;
        }
        worst
    }

    #[inline(always)]
    fn padding_before(&self, step: usize) -> u8 {
        if self.padding.is_empty() {
            return 0;
        }
        self.padding.get(&self.program.steps[step].offset).copied().unwrap_or(0)
    }

    fn enter_predecessors(&mut self, path: &Path, consumer: usize, budget: &mut usize) {
        let blocks = &self.program.blocks;
        self.entered.resize(blocks.len(), (usize::MAX, 0));
        for &block in blocks[path.block].predecessors.iter().take(*budget) {
            *budget -= 1;
            let (end, (searcher, distance)) = (blocks[block].steps.end, self.entered[block]);
            if (searcher != consumer || path.distance < distance)
                && !self.program.steps[end - 1].leaves()
            {
                self.entered[block] = (consumer, path.distance);
                self.paths.push(Path { block, end, ..*path });
            }
        }
    }

    /// Tries every row on the step that `path` has come to.
    fn compare(
        &self,
        path: &Path,
        consumer: usize,
        concern: &Concern,
        worst: &mut Option<Shortfall>,
        missing: &mut u8,
    ) {
        let (steps, classes) = (&self.program.steps, self.classes[path.end]);
        let mut rows = concern.rows.as_slice();
        while let [(hazard, states, level), rest @ ..] = rows {
            rows = rest;
            if !classes.has(hazard.producer.0) {
                continue;
            }
            let (producer, found) = (&steps[path.end], path.distance);
            let needed = states.after(producer);
            let pair =
                Pair { producer, consumer: &steps[consumer], link: None, between: path.between };
            if found < needed
                && let Some(pair) = hazard.matches(self.program, pair)
            {
                let register = pair.register();
                // The manuals only count instructions. Tuned kernels also count on the time that
                // matrix instructions take, and on a later write of EXEC replacing the first.
                let replaced =
                    path.between.has(SALU_WRITING_EXEC) && register == Some(Register::EXEC);
                let is_doubtful = replaced || found + path.stalled >= needed;
                let level = if is_doubtful { Level::Warning } else { *level };
                if level < self.least {
                    continue;
                }
                let new = Shortfall {
                    step: consumer,
                    producer: path.end,
                    hazard,
                    register,
                    needed,
                    found,
                    level,
                };
                *missing = new.missing().max(*missing);
                if worst.is_none_or(|old| (new.level, new.missing()) > (old.level, old.missing())) {
                    *worst = Some(new);
                }
            }
        }
    }
}

impl Shortfall {
    fn missing(&self) -> u8 {
        self.needed - self.found
    }

    fn finding(&self, program: &Program<'_>) -> Finding {
        let (producer, consumer) = (&program.steps[self.producer], &program.steps[self.step]);
        let Shortfall { hazard, register, needed, found, .. } = *self;
        let (cause, effect) =
            (hazard.producer.1.action(register), hazard.consumer.1.action(register));
        let plural = if needed == 1 { "" } else { "s" };
        let message = format!(
            "`{}` {effect} too soon after `{}`: it needs {needed} wait state{plural}, and has {found}",
            consumer.mnemonic(),
            producer.mnemonic(),
        );
        let nops: Vec<_> =
            nops(program.target, self.missing()).map(|count| format!("`s_nop {count}`")).collect();
        let mut help =
            format!("put {} before this instruction, or move other work there", nops.join(" and "));
        if self.level == Level::Warning {
            help += "; the sources disagree on whether the hardware needs it";
        }
        Finding::new(Rule::Hazard, hazard.name, consumer.offset, message)
            .at_level(self.level)
            .because(producer.offset, format!("`{}` {cause} here", producer.mnemonic()))
            .help(help)
    }
}

/// The operands of the fewest `s_nop`s that give so many wait states.
pub(crate) fn nops(target: Target, states: u8) -> impl Iterator<Item = u8> {
    let most = if target.is(TargetSet::GFX9) { 16 } else { 8 };
    (0..states).step_by(most.into()).map(move |done| (states - done).min(most) - 1)
}
