//! Deletes or weakens each `s_waitcnt` and `s_nop` of clang's output in turn.
//!
//! A mutant that survives the checks must be shown harmless by other means. Waits run on the
//! emulator, whose own checks see each real use of a pending load. A nop must stand in one of the
//! two places where LLVM is known to ask for more than the hardware needs.

use std::collections::BTreeMap;
use std::ops::Range;

use conformance_corpus::{Build, builds, recent_builds};
use gcn_check::{Code, Entry, Linked, Rule, Rules};
use gcn_isa::{Counter, Encoding, Field, Instruction, Register, Role, Target, Traits, Waitcnt, op};
use gcn_object::{CodeObject, SymbolKind};

const RULES: Rules = Rules::NONE
    .with(Rule::MissingWait)
    .with(Rule::Hazard)
    .with(Rule::BarrierWithoutWait)
    .with(Rule::XnackReplay);

#[derive(Default)]
struct Tally {
    caught: usize,
    /// The survivors that are harmless, by where they stand.
    harmless: BTreeMap<&'static str, usize>,
    missed: Vec<String>,
}

impl Tally {
    fn conclude(&self, what: &str) {
        let (matter, harmless) =
            (self.caught + self.missed.len(), self.harmless.values().sum::<usize>());
        let share = 100.0 * self.caught as f64 / matter as f64;
        println!(
            "{what}: {} mutants; {} caught of {matter} that matter ({share:.1}%)",
            matter + harmless,
            self.caught
        );
        self.harmless.iter().for_each(|(place, count)| println!("  {count:6} harmless {place}"));
        self.missed.iter().take(20).for_each(|missed| println!("  missed: {missed}"));
        assert!(share >= 95.0);
    }
}

/// A function of a code section, with the entries that reach it.
struct Function<'a> {
    code: Code<'a>,
    range: Range<usize>,
    instructions: Vec<(usize, Instruction)>,
    entries: Vec<Entry<'a>>,
}

impl Function<'_> {
    fn findings(&self, bytes: &[u8]) -> usize {
        let code = Code { bytes, rules: RULES, ..self.code };
        self.entries.iter().map(|&entry| gcn_check::check(&code, entry).findings.len()).sum()
    }

    /// The section without one dword. What follows in the function moves up.
    fn without(&self, removed: usize) -> Vec<u8> {
        let mut bytes = self.code.bytes.to_vec();
        let moved = |offset: i64| offset - 4 * i64::from(offset > removed as i64);
        for (index, &(offset, mut instruction)) in self.instructions.iter().enumerate() {
            if let Some(distance) = instruction.branch_distance() {
                let distance = moved(offset as i64 + i64::from(distance)) - moved(offset as i64);
                instruction.set_field(Field::Simm16, (distance / 4 - 1) as u16 as u32);
                put(&mut bytes, offset, &instruction);
            } else if let Some(literal) = instruction.literal()
                && offset > removed
                && self.instructions[index - 1].1.opcode() == op::s_getpc_b64
            {
                bytes[offset + 4..offset + 8]
                    .copy_from_slice(&literal.wrapping_add(4).to_le_bytes());
            }
        }
        bytes[removed..self.range.end].rotate_left(4);
        bytes
    }

    /// The nearest instructions before and after one that are neither nops nor waits.
    fn neighbours(&self, index: usize) -> [Option<Instruction>; 2] {
        let works =
            |found: &&(usize, Instruction)| !matches!(found.1.opcode(), op::s_nop | op::s_waitcnt);
        let (before, after) = self.instructions.split_at(index);
        [before.iter().rfind(works), after.iter().find(works)]
            .map(|found| found.map(|found| found.1))
    }
}

fn put(bytes: &mut [u8], offset: usize, instruction: &Instruction) {
    bytes[offset..offset + instruction.size()].copy_from_slice(&instruction.encode());
}

fn with_immediate(mut instruction: Instruction, bits: u32) -> Instruction {
    instruction.set_field(Field::Simm16, bits);
    instruction
}

fn for_each_function(object: &CodeObject, mut visit: impl FnMut(&Function<'_>)) {
    let linked = Linked::new(object, object.kernels[0].entry.section, &[], &[]);
    let code = Code { data_is_complete: false, ..linked.code() };
    let entries: Vec<_> = linked
        .entries()
        .into_iter()
        .map(|entry| (entry, gcn_check::check(&code, entry).callees))
        .collect();
    for symbol in object.image.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Function) {
        let range =
            symbol.location.offset as usize..(symbol.location.offset + symbol.size) as usize;
        let decode = |offset: usize| {
            Some((
                offset,
                Instruction::decode(object.target(), code.bytes.get(offset..range.end)?)?,
            ))
        };
        let instructions = std::iter::successors(decode(range.start), |(offset, last)| {
            decode(offset + last.size())
        })
        .collect();
        let callers = entries
            .iter()
            .filter(|(entry, callees)| entry.kernel.is_some() && callees.contains(&range.start));
        let own = entries.iter().filter(|(entry, _)| entry.offset == range.start);
        let entries = callers.take(1).chain(own).map(|(entry, _)| *entry).collect();
        visit(&Function { code, range, instructions, entries });
    }
}

fn sample(targets: impl Iterator<Item = Target>) -> impl Iterator<Item = Build> {
    targets.flat_map(builds).filter(|build| build.clang.level == 2 || crate::is_wide())
}

/// The wait with one counter raised by one, for each that it names, and no wait at all.
fn weakenings(target: Target, bits: u32) -> Vec<Waitcnt> {
    let wait = Waitcnt::from_bits(target, bits);
    let raised = Counter::ALL
        .into_iter()
        .filter_map(|counter| Some(wait.with(counter, wait.get(counter)? + 1)));
    let mut all: Vec<_> = raised.chain([Waitcnt::none(target)]).collect();
    all.dedup();
    all
}

fn place_of_wait(function: &Function<'_>, index: usize) -> &'static str {
    let [before, after] = function.neighbours(index);
    let is_fence = |found: &Instruction| {
        found.opcode() == op::s_barrier
            || found.traits().has(Traits::ATOMIC)
            || found.encoding().is_vmem()
                && (found.flag(Field::Glc) || found.opcode().parameters().is_empty())
    };
    match after {
        _ if before.is_none() => "at a function's entry",
        Some(after) if after.traits().has(Traits::JUMP.or(Traits::ENDS)) => {
            "before a call, a return or the end"
        }
        _ if before.iter().chain(&after).any(is_fence) => {
            "beside a barrier, an atomic or a volatile access"
        }
        Some(after) if after.traits().has(Traits::LOAD) => "before a load",
        _ => "elsewhere",
    }
}

/// A wait that the checks let through.
struct Survivor {
    offset: usize,
    instruction: Instruction,
    place: &'static str,
}

fn mutate_waits(build: &Build, tally: &mut Tally) {
    let (file, target) = (build.code_object(), build.clang.target);
    let object = CodeObject::read(&file, None).unwrap();
    let section = &object.image.sections[object.kernels[0].entry.section.0].bytes;
    // Survivors that the checks also let through together share a run of the emulator.
    let mut runs: Vec<(Vec<u8>, Vec<Survivor>)> = Vec::new();
    for_each_function(&object, |function| {
        let clean = function.findings(section);
        let survives = |bytes: &[u8], survivor: &Survivor| {
            let mut bytes = bytes.to_vec();
            put(&mut bytes, survivor.offset, &survivor.instruction);
            function.findings(&bytes) <= clean
        };
        for (index, &(offset, wait)) in function
            .instructions
            .iter()
            .enumerate()
            .filter(|found| found.1.1.opcode() == op::s_waitcnt)
        {
            for weaker in weakenings(target, wait.field(Field::Simm16)) {
                let mutant = Survivor {
                    offset,
                    instruction: with_immediate(wait, weaker.bits()),
                    place: place_of_wait(function, index),
                };
                if !survives(section, &mutant) {
                    tally.caught += 1;
                    continue;
                }
                let fits = |(bytes, _): &(Vec<u8>, _)| {
                    bytes[offset..offset + 4] == section[offset..offset + 4]
                        && survives(bytes, &mutant)
                };
                let run = runs.iter().position(fits).unwrap_or_else(|| {
                    runs.push((section.clone(), Vec::new()));
                    runs.len() - 1
                });
                put(&mut runs[run].0, offset, &mutant.instruction);
                runs[run].1.push(mutant);
            }
        }
    });
    let start = file.windows(section.len()).position(|window| window == section).unwrap();
    for (bytes, survivors) in runs {
        let mut file = file.clone();
        file[start..start + bytes.len()].copy_from_slice(&bytes);
        let outcome = build.file.verify(&crate::wait_checker(target), &file);
        for Survivor { offset, instruction, place } in survivors {
            match &outcome {
                Ok(_) => *tally.harmless.entry(place).or_default() += 1,
                Err(faults) => {
                    tally.missed.push(format!("{build}, {offset:#x}: {instruction}: {}", faults[0]))
                }
            }
        }
    }
}

#[test]
fn waits() {
    let mut tally = Tally::default();
    let targets = crate::targets()
        .filter(|target| crate::is_wide() || conformance_corpus::GCN.contains(target));
    sample(targets).for_each(|build| mutate_waits(&build, &mut tally));
    tally.conclude("s_waitcnt");
}

/// Why LLVM has a nop here that the manuals do not ask for.
fn excuse(function: &Function<'_>, index: usize) -> Option<&'static str> {
    let after = function.neighbours(index)[1]?;
    let recent = function.instructions[..index].iter().rev().take(2);
    let is_recent = |role, register: Register| {
        recent
            .clone()
            .filter_map(|found| found.1.register(role))
            .any(|written| written.overlaps(register))
    };
    if after.traits().has(Traits::CARRY_OUT) && is_recent(Role::SDst, after.register(Role::Src2)?) {
        return Some("before a carry-in, which the manual says is forwarded");
    }
    let permuted = after.register(Role::Src0).filter(|_| after.encoding() == Encoding::Dpp)?;
    (!is_recent(Role::Dst, permuted)).then_some("before DPP, for an operand that is not permuted")
}

fn mutate_nops(build: &Build, tally: &mut Tally) {
    for_each_function(&CodeObject::read(&build.code_object(), None).unwrap(), |function| {
        let clean = function.findings(function.code.bytes);
        for (index, &(offset, nop)) in
            function.instructions.iter().enumerate().filter(|found| found.1.1.opcode() == op::s_nop)
        {
            let weaker = nop.field(Field::Simm16).checked_sub(1).map(|count| {
                let mut bytes = function.code.bytes.to_vec();
                put(&mut bytes, offset, &with_immediate(nop, count));
                bytes
            });
            for mutant in weaker.into_iter().chain([function.without(offset)]) {
                if function.findings(&mutant) > clean {
                    tally.caught += 1;
                } else if let Some(place) = excuse(function, index) {
                    *tally.harmless.entry(place).or_default() += 1;
                } else {
                    let around = function.instructions[index.saturating_sub(3)..].iter().take(5);
                    let around: Vec<_> = around.map(|found| found.1.to_string()).collect();
                    tally.missed.push(format!("{build}, {offset:#x}: {}", around.join("; ")));
                }
            }
        }
    });
}

#[test]
fn nops() {
    for (name, targets) in
        [("GCN", &conformance_corpus::GCN[..]), ("CDNA", &conformance_corpus::CDNA[..])]
    {
        let mut tally = Tally::default();
        let all = targets.iter().flat_map(|&target| builds(target).chain(recent_builds(target)));
        all.filter(|build| build.clang.level > 0 || crate::is_wide())
            .for_each(|build| mutate_nops(&build, &mut tally));
        tally.conclude(&format!("s_nop on {name}"));
    }
}
