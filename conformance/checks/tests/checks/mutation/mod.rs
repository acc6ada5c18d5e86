//! Deletes or weakens each `s_waitcnt` and `s_nop` of clang's output in turn.
//!
//! A mutant that survives the checks counts as missed unless other means show it harmless.

mod function;
mod nops;
mod recognizer;
mod waits;

use std::collections::BTreeMap;

use conformance_corpus::Build;
use gcn_check::Level;

/// The share of the mutants that matter that must be caught on each target, in percent.
const TARGET: f64 = 95.0;

#[derive(Default)]
struct Tally {
    errors: usize,
    warnings: usize,
    /// The survivors that are harmless, by the reason.
    harmless: BTreeMap<&'static str, usize>,
    /// The other survivors, by what keeps them from being shown harmless.
    missed: BTreeMap<&'static str, Vec<String>>,
}

impl Tally {
    fn catch(&mut self, level: Level) {
        match level {
            Level::Error => self.errors += 1,
            Level::Warning => self.warnings += 1,
        }
    }

    fn excuse(&mut self, reason: &'static str) {
        *self.harmless.entry(reason).or_default() += 1;
    }

    fn miss(&mut self, reason: &'static str, mutant: String) {
        self.missed.entry(reason).or_default().push(mutant);
    }

    /// Prints the figures, and tells whether enough were caught.
    fn report(&self, what: &str) -> bool {
        let Tally { errors, warnings, harmless, missed } = self;
        let caught = errors + warnings;
        let matter = caught + missed.values().map(Vec::len).sum::<usize>();
        let share = if missed.is_empty() { 100.0 } else { 100.0 * caught as f64 / matter as f64 };
        let all = matter + harmless.values().sum::<usize>();
        let mut text = format!(
            "{what}: {all} mutants; {caught} caught of {matter} that may matter ({share:.1}%), \
             {warnings} by a warning\n"
        );
        for (reason, count) in harmless {
            text += &format!("  {count:6} harmless: {reason}\n");
        }
        for (reason, mutants) in missed {
            text += &format!("  {:6} missed: {reason}, such as {}\n", mutants.len(), mutants[0]);
        }
        print!("{text}");
        share >= TARGET
    }
}

/// The build at -O0 that every sample has.
fn is_quick_unoptimised(build: &Build) -> bool {
    build.clang.level == 0 && build.file.name == "control"
}

/// Mutates the builds of each target, or a sample, and fails if too few mutants are caught on any.
fn run<I: Iterator<Item = Build>>(
    what: &str,
    builds: impl Fn(gcn_isa::Target) -> I,
    is_sampled: fn(&Build) -> bool,
    mutate: fn(&Build, &mut Tally),
) {
    let (mut caught, mut failed) = (0, Vec::new());
    for target in crate::targets() {
        let mut tally = Tally::default();
        let is_chosen =
            |build: &Build| crate::is_wide() || is_sampled(build) || is_quick_unoptimised(build);
        builds(target).filter(is_chosen).for_each(|build| mutate(&build, &mut tally));
        caught += tally.errors + tally.warnings;
        if !tally.report(&format!("{what} on {target}")) {
            failed.push(target);
        }
    }
    assert!(caught > 1000, "only {caught} mutants were caught");
    assert_eq!(failed, [], "fewer than {TARGET}% were caught");
}
