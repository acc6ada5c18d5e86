//! A nop that survives must be one that LLVM's own hazard recognizer does not put back, or one that
//! the manual says is needless.

use conformance_corpus::{Build, builds, recent_builds};
use gcn_check::{Rule, Rules};
use gcn_isa::{Field, Instruction, Role, Target, Traits, op};
use gcn_object::CodeObject;

use super::Tally;
use super::function::{self, Function, put, with_immediate, works};
use super::recognizer::{self, Mutant};

const RULES: Rules = Rules::NONE.with(Rule::Hazard).with(Rule::XnackReplay);

/// Survivors in one function that the checks also let through together.
struct Group {
    mutant: Mutant,
    quotes: Vec<String>,
}

fn states_of(nop: &Instruction) -> u32 {
    nop.field(Field::Simm16) + 1
}

/// The section with so many wait states left of each of a function's nops.
fn shortened(function: &Function<'_>, states: &[u32]) -> Vec<u8> {
    let (mut bytes, mut removed) = (function.code.bytes.to_vec(), Vec::new());
    for ((_, offset, nop), &left) in function.each(op::s_nop).zip(states) {
        match left {
            0 => removed.push(offset),
            _ => put(&mut bytes, offset, &with_immediate(nop, left - 1)),
        }
    }
    if removed.is_empty() { bytes } else { function.without(bytes, &removed) }
}

/// LLVM waits between a carry and its use on gfx942. The CDNA3 manual asks for 0 wait states.
fn precedes_carry_in(function: &Function<'_>, index: usize) -> bool {
    let user = function.after(index).find(works).filter(|it| it.traits().has(Traits::CARRY_OUT));
    let mut written = function.before(index).take(2).filter_map(|it| it.register(Role::SDst));
    (user.and_then(|user| user.register(Role::Src2)))
        .is_some_and(|carry| written.any(|written| written.overlaps(carry)))
}

fn survivors(function: &Function<'_>, tally: &mut Tally) -> Vec<Group> {
    let whole: Vec<_> = function.each(op::s_nop).map(|(.., nop)| states_of(&nop)).collect();
    let mut groups: Vec<Group> = Vec::new();
    for (nop, (index, ..)) in function.each(op::s_nop).enumerate() {
        for left in std::iter::once(0).chain((whole[nop] > 1).then(|| whole[nop] - 1)) {
            let verdict = |states: &[u32]| {
                let mut states = states.to_vec();
                states[nop] = left;
                function.verdict(&shortened(function, &states))
            };
            if let Some(level) = verdict(&whole) {
                tally.catch(level);
            } else if precedes_carry_in(function, index) {
                tally.excuse("before a carry-in, which the manual says is forwarded");
            } else {
                let fits = |it: &Group| {
                    it.mutant.states[nop] == whole[nop] && verdict(&it.mutant.states).is_none()
                };
                let group = groups.iter().position(fits).unwrap_or_else(|| {
                    let mutant =
                        Mutant { function: function.name.to_owned(), states: whole.clone() };
                    groups.push(Group { mutant, quotes: Vec::new() });
                    groups.len() - 1
                });
                groups[group].mutant.states[nop] = left;
                groups[group].quotes.push(format!("{left} left at {}", function.quote(index)));
            }
        }
    }
    groups
}

fn mutate(build: &Build, tally: &mut Tally) {
    let object = CodeObject::read(&build.code_object(), None).unwrap();
    let mut groups = Vec::new();
    function::for_each(&object, RULES, |function| groups.extend(survivors(function, tally)));
    if groups.is_empty() {
        return;
    }
    let accepted = recognizer::accepted(build, groups.iter().map(|group| &group.mutant));
    for (index, group) in groups.iter().enumerate() {
        for quote in &group.quotes {
            match accepted.contains(&index) {
                true => tally.excuse("for an operand that is in no encoding"),
                false => tally.miss("not accepted by LLVM", format!("{build}, {quote}")),
            }
        }
    }
}

#[test]
fn the_checks_catch_them() {
    let all = |target| builds(target).chain(recent_builds(target));
    super::run("s_nop", all, |build| build.clang.level > 0, mutate);
}

/// The judge of the survivors does not accept just anything.
#[test]
fn the_recognizer_refuses_what_the_checks_refuse() {
    for target in [Target::Gfx900, Target::Gfx908, Target::Gfx942] {
        let build = builds(target).find(super::is_quick_unoptimised).unwrap();
        let object = CodeObject::read(&build.code_object(), None).unwrap();
        let mut refused = Vec::new();
        function::for_each(&object, RULES, |function| {
            let states = vec![0; function.each(op::s_nop).count()];
            if function.verdict(&shortened(function, &states)).is_some() {
                refused.push(Mutant { function: function.name.to_owned(), states });
            }
        });
        assert!(!refused.is_empty(), "{build}");
        assert_eq!(recognizer::accepted(&build, refused.iter()), [].into(), "{build}");
    }
}
