//! A wait that survives must be executed on the emulator, whose own checks see each real use of a
//! pending load, and the kernels must still give PoCL's results. The emulator does not reorder
//! memory, so it cannot clear a wait that belongs to a fence.

use std::collections::HashSet;

use conformance_corpus::{Build, Expectation, builds};
use gcn_check::{Level, Rule, Rules};
use gcn_isa::{Counter, Field, Instruction, Target, TargetSet, Traits, Waitcnt, op};
use gcn_object::CodeObject;
use gcn_runtime::{Emulator, Module};

use super::Tally;
use super::function::{self, Function, put, with_immediate, works};

/// The wait with one counter raised by one, for each that it names, unless that is no wait at all.
fn weakenings(target: Target, wait: Waitcnt) -> Vec<Waitcnt> {
    let raised = Counter::ALL
        .into_iter()
        .filter_map(|counter| Some(wait.with(counter, wait.get(counter)? + 1)));
    raised.filter(|&weaker| weaker != Waitcnt::none(target)).collect()
}

/// Where a wait stands, unless it may order memory between waves.
fn place(function: &Function<'_>, index: usize, keeps_lgkm: bool) -> Option<&'static str> {
    let [before, after] = [function.before(index).find(works), function.after(index).find(works)];
    let is_barrier = |found: &&Instruction| found.opcode() == op::s_barrier;
    // An atomic, a volatile access, or an operation on a cache.
    let is_fence = |found: &&Instruction| {
        found.traits().has(Traits::ATOMIC)
            || found.encoding().is_vmem()
                && (found.flag(Field::Glc) || found.opcode().parameters().is_empty())
    };
    let precedes = |traits| after.is_some_and(|after| after.traits().has(traits));
    match before {
        None => Some("at a function's entry"),
        _ if before.iter().chain(&after).any(is_fence) => None,
        // LLVM's memory model orders a workgroup's global accesses with no wait: they share a cache.
        _ if before.iter().chain(&after).any(is_barrier) => {
            keeps_lgkm.then_some("for global memory at a barrier")
        }
        _ if precedes(Traits::JUMP.or(Traits::ENDS)) => Some("before a call, a return or the end"),
        _ if precedes(Traits::LOAD) => Some("before a load"),
        _ if precedes(Traits::STORE) => Some("before a store"),
        _ => Some("elsewhere"),
    }
}

/// A wait that the checks let through.
struct Survivor {
    offset: usize,
    instruction: Instruction,
    /// How many mutants it stands for: a wait that can be deleted can be weakened too.
    mutants: usize,
    address: String,
    place: Option<&'static str>,
    quote: String,
}

/// Survivors that the checks also let through together, and that so share a run of the emulator.
type Group = Vec<Survivor>;

fn mutated<'a>(section: &[u8], survivors: impl IntoIterator<Item = &'a Survivor>) -> Vec<u8> {
    let mut section = section.to_vec();
    survivors.into_iter().for_each(|it| put(&mut section, it.offset, &it.instruction));
    section
}

/// Adds a mutant to one of the groups, unless the checks catch it.
fn try_mutant(function: &Function<'_>, mutant: Survivor, groups: &mut Vec<Group>) -> Option<Level> {
    let verdict = |others: &[Survivor]| {
        function.verdict(&mutated(function.code.bytes, others.iter().chain([&mutant])))
    };
    if let Some(level) = verdict(&[]) {
        return Some(level);
    }
    let fits = |group: &Group| {
        group.iter().all(|other| other.offset != mutant.offset) && verdict(group).is_none()
    };
    match groups.iter().position(fits) {
        Some(group) => groups[group].push(mutant),
        None => groups.push(vec![mutant]),
    }
    None
}

fn survivors(object: &CodeObject, tally: &mut Tally) -> Vec<Group> {
    let target = object.target();
    let mut rules = Rules::NONE.with(Rule::MissingWait).with(Rule::BarrierWithoutWait);
    if target.is(TargetSet::GFX6_7) {
        rules = rules.with(Rule::Hazard);
    }
    let mut groups = Vec::new();
    function::for_each(object, rules, |function| {
        for (index, offset, wait) in function.each(op::s_waitcnt) {
            let whole = Waitcnt::from_bits(target, wait.field(Field::Simm16));
            let mut try_wait = |weaker: Waitcnt, mutants| {
                let keeps_lgkm = weaker.get(Counter::Lgkm) == whole.get(Counter::Lgkm);
                let mutant = Survivor {
                    offset,
                    instruction: with_immediate(wait, weaker.bits()),
                    mutants,
                    address: function.address(index),
                    place: place(function, index, keeps_lgkm),
                    quote: format!("`{weaker}` at {}", function.quote(index)),
                };
                try_mutant(function, mutant, &mut groups).inspect(|&level| tally.catch(level))
            };
            let weakenings = weakenings(target, whole);
            if try_wait(Waitcnt::none(target), 1 + weakenings.len()).is_some() {
                weakenings.into_iter().for_each(|weaker| _ = try_wait(weaker, 1));
            }
        }
    });
    groups
}

/// The offsets of the survivors that alone make some kernel fail, found by halving.
fn culprits(
    survivors: &[Survivor],
    expectations: &[Expectation],
    run: &impl Fn(&[Survivor], &[Expectation]) -> Result<usize, Vec<String>>,
) -> Vec<usize> {
    let Err(faults) = run(survivors, expectations) else { return Vec::new() };
    if let [only] = survivors {
        return vec![only.offset];
    }
    let mut failing = expectations.to_vec();
    failing.retain(|(case, _)| {
        faults.iter().any(|fault| fault.starts_with(&format!("{}:", case.launch.kernel)))
    });
    assert!(!failing.is_empty(), "{faults:?}");
    let halves = survivors.chunks(survivors.len().div_ceil(2));
    halves.flat_map(|half| culprits(half, &failing, run)).collect()
}

/// The addresses of the instructions that a build's launches execute.
fn executed(build: &Build) -> HashSet<String> {
    let target = build.clang.target;
    let device = Emulator::new(target).profile(true).build();
    // SAFETY: the device is the emulator.
    let module = unsafe { Module::load(&device, &build.code_object()) }.unwrap();
    let cases = build.file.cases().into_iter().filter(|case| target.is(case.targets));
    // SAFETY: as above.
    let each =
        cases.map(|case| unsafe { conformance_corpus::executed(&device, &module, &case.launch) });
    each.flat_map(Result::unwrap).collect()
}

fn mutate(build: &Build, tally: &mut Tally) {
    let (file, target) = (build.code_object(), build.clang.target);
    let object = CodeObject::read(&file, None).unwrap();
    let groups = survivors(&object, tally);
    if groups.is_empty() {
        return;
    }
    let (executed, expectations) = (executed(build), build.file.expectations(target));
    let clean = &object.image.sections[object.kernels[0].entry.section.0].bytes;
    let start = file.windows(clean.len()).position(|window| window == clean).unwrap();
    let run = |survivors: &[Survivor], expectations: &[Expectation]| {
        let mut file = file.clone();
        file[start..start + clean.len()].copy_from_slice(&mutated(clean, survivors));
        // SAFETY: the device is the emulator.
        unsafe { conformance_corpus::verify(&crate::wait_checker(target), &file, expectations) }
    };
    for group in groups {
        let culprits = culprits(&group, &expectations, &run);
        for Survivor { offset, mutants, address, place, quote, .. } in group {
            let judgement = match place {
                _ if culprits.contains(&offset) => Err("the emulator fails"),
                _ if !executed.contains(&address) => Err("never executed"),
                _ => place.ok_or("at a fence"),
            };
            for _ in 0..mutants {
                match judgement {
                    Ok(place) => tally.excuse(place),
                    Err(reason) => tally.miss(reason, format!("{build}, {quote}")),
                }
            }
        }
    }
}

#[test]
fn the_checks_catch_them() {
    super::run("s_waitcnt", builds, |build| build.clang.level == 2, mutate);
}
