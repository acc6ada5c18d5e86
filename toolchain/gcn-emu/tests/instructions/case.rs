//! Runs one line of a case file: `[targets] code | given | expected`.

use gcn_isa::{Class, Opcode, OperandType, Role, Target, Traits};

use crate::machine::{AGPRS, AREAS, Code, LANES, MODE, State, TARGETS};
use crate::{Tally, value};

/// Checks the case on the oldest and the newest target that can assemble it, or on all it lists.
pub(crate) fn check(line: &str, tally: &mut Tally) {
    if let Some((before, rest)) = line.split_once('{') {
        let (choices, after) = rest.split_once('}').unwrap();
        return choices
            .split(',')
            .for_each(|choice| check(&format!("{before}{choice}{after}"), tally));
    }
    let (listed, case) = match line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((names, case)) => (names.split(' ').map(|name| name.parse().unwrap()).collect(), case),
        None => (Vec::new(), line),
    };
    let [code, given, expected] = case.split('|').map(str::trim).collect::<Vec<_>>()[..] else {
        panic!("`{line}` does not have three parts");
    };
    let mut complaint = String::from("no target has it");
    let mut prepare = |target: Target| {
        let (text, operands) = complete(code, target)?;
        let assembled = Code::new(target, &text).map_err(|error| complaint = error).ok()?;
        Some((target, assembled, operands))
    };
    let prepared: Vec<_> = if listed.is_empty() {
        let mut targets = TARGETS.into_iter();
        [targets.find_map(&mut prepare), targets.rev().find_map(&mut prepare)]
            .into_iter()
            .flatten()
            .collect()
    } else {
        listed.iter().copied().filter_map(prepare).collect()
    };
    if prepared.len() < listed.len().max(1) {
        tally.failures.push(format!("{line}\n    {complaint}"));
    }
    for (target, assembled, [sources, results]) in prepared {
        let mut before = State::new(if code.contains("accvgpr") { AGPRS.count } else { 0 });
        assign(&mut before, given, &sources, u64::MAX);
        let mut after = before.clone();
        assign(&mut after, expected, &results, before.exec());
        tally.run(&assembled, &before, &after, &format!("{line}\n    on {target}"));
    }
}

impl Tally {
    pub(crate) fn run(&mut self, code: &Code, before: &State, after: &State, title: &str) {
        self.runs += 1;
        let fault = code
            .run(before, &mut self.executed)
            .map_or_else(Some, |found| found.differences(after));
        self.failures.extend(fault.map(|fault| format!("{title}: {fault}")));
    }
}

/// Registers by name, and how they are read.
type Operands = Vec<(String, OperandType)>;

/// Gives operands to an ALU instruction that is written without. They are its sources and results.
fn complete(code: &str, target: Target) -> Option<(String, [Operands; 2])> {
    let (mnemonic, modifiers) = code.split_once(' ').unwrap_or((code, ""));
    let opcode = Opcode::named(mnemonic.trim_end_matches(';'), target);
    if opcode.is_none() && Opcode::all_named(mnemonic).next().is_some() {
        return None;
    }
    let is_bare = !code.contains(';')
        && modifiers.split_whitespace().all(|word| {
            word == "clamp"
                || word.contains(":[")
                || word.starts_with("mul:")
                || word.starts_with("div:")
        });
    let Some(opcode) = opcode.filter(|_| is_bare) else {
        return Some((code.to_owned(), Default::default()));
    };
    let scalar = opcode.family(target)?.is_salu();
    let (mut written, [mut sources, mut results]) = (Vec::new(), <[Operands; 2]>::default());
    for parameter in opcode.parameters() {
        let bank = if scalar || matches!(parameter.class, Class::Scalar | Class::ScalarSource) {
            's'
        } else {
            'v'
        };
        let first = match parameter.role {
            Role::Src0 => 4,
            Role::Src1 => 6,
            Role::Src2 => 8,
            _ => 0,
        };
        let name = match parameter.class {
            Class::Mask => "vcc".to_owned(),
            _ => format!("{bank}[{first}:{}]", first + parameter.ty.dwords() - 1),
        };
        written.push(name.clone());
        if first == 0 { &mut results } else { &mut sources }.push((name, parameter.ty));
    }
    if opcode.traits().has(Traits::ACCUMULATES.or(Traits::MERGES)) {
        sources.push(results[0].clone());
    }
    if opcode.traits().has(Traits::WRITES_SCC) {
        results.push(("scc".to_owned(), OperandType::B32));
    }
    Some((format!("{mnemonic} {} {modifiers}", written.join(", ")), [sources, results]))
}

/// The fields of MODE that a case can name: the lowest bit, and how many.
const MODE_FIELDS: [(&str, u32, u32); 7] = [
    ("round32", 0, 2),
    ("round64", 2, 2),
    ("denorm32", 4, 2),
    ("denorm64", 6, 2),
    ("dx10_clamp", 8, 1),
    ("ieee", 9, 1),
    ("fp16_ovfl", 23, 1),
];

/// Sets what `list` names. A vector register changes in the lanes of `exec`, unless lanes are listed.
fn assign(state: &mut State, list: &str, operands: &Operands, exec: u64) {
    let mut operands = operands.iter();
    for item in list.split_whitespace() {
        let (name, text, ty) = match item.split_once('=') {
            Some((name, text)) => (name, text, None),
            None => operands
                .next()
                .map(|(name, ty)| (&**name, item, Some(*ty)))
                .unwrap_or_else(|| panic!("`{list}` is too long")),
        };
        if let Some((_, shift, bits)) = MODE_FIELDS.into_iter().find(|field| field.0 == name) {
            let value = ["nearest", "up", "down", "zero"].iter().position(|&word| word == text);
            let value = value.map_or_else(|| text.parse().unwrap(), |value| value as u32);
            let mode = &mut state.0[MODE.start];
            *mode = *mode & !(((1 << bits) - 1) << shift) | value << shift;
            continue;
        }
        let (prefix, range) = name.split_at(
            name.find(|c: char| c == '[' || c.is_ascii_digit())
                .filter(|_| name != "m0")
                .unwrap_or(name.len()),
        );
        let area = AREAS
            .into_iter()
            .find(|area| area.name == prefix)
            .unwrap_or_else(|| panic!("`{name}` is unknown"));
        let ends: Vec<usize> =
            range.split(['[', ':', ']']).filter_map(|end| end.parse().ok()).collect();
        let (first, last) =
            (*ends.first().unwrap_or(&0), *ends.last().unwrap_or(&(area.count - 1)));
        if let Some(list) = text.strip_prefix('<').and_then(|text| text.strip_suffix('>')) {
            for (dword, value) in
                state.0[area.start + first * area.lanes..].iter_mut().zip(value::lanes(list))
            {
                *dword = value.unwrap_or(*dword);
            }
            continue;
        }
        let ty = ty.unwrap_or(if last > first { OperandType::B64 } else { OperandType::B32 });
        for (number, value) in (first..).zip(value::parse(text, ty)) {
            let lanes = state.register(area, number).iter_mut().enumerate();
            lanes
                .filter(|(lane, _)| area.lanes < LANES || exec >> lane & 1 == 1)
                .for_each(|(_, dword)| *dword = value);
        }
    }
}
