//! Changes one thing in a line, which more often than not makes it illegal.

use conformance_tools::Random;
use gcn_isa::{Bank, Modifier, Register, Target};

use crate::Line;
use crate::words::{EDGES, Words};

/// `line` with one change.
pub fn mutate(mut line: Line, target: Target, random: &mut Random) -> Line {
    let at = random.below(line.operands.len());
    let kind = random.below(if line.operands.is_empty() { 4 } else { 16 });
    let mut words = Words { target, random };
    match kind {
        0 => {
            let stem = ["_e32", "_e64", "_sdwa", "_dpp"]
                .iter()
                .find_map(|s| line.mnemonic.strip_suffix(s));
            let suffix = words.one_of(&["", "_e32", "_e64", "_sdwa", "_dpp"]);
            line.mnemonic = [stem.unwrap_or(&line.mnemonic), &suffix].concat();
        }
        1 | 2 => {
            let at = words.random.below(line.modifiers.len() + 1);
            line.modifiers.insert(at, any_modifier(&mut words));
        }
        3 => line.operands.push(any_operand(&mut words)),
        4 => drop(line.operands.remove(at)),
        5 | 6 if !line.modifiers.is_empty() => mutate_modifiers(&mut line.modifiers, &mut words),
        7 => {
            let (open, close) = *words.random.pick(&[
                ("neg(", ")"),
                ("abs(", ")"),
                ("sext(", ")"),
                ("neg(|", "|)"),
            ]);
            let inner = if words.random.one_in(2) {
                words.one_of(EDGES)
            } else {
                line.operands[at].clone()
            };
            line.operands[at] = [open, &inner, close].concat();
        }
        8 => line.operands[at] = words.random.pick(&line.operands).clone(),
        9 => line.operands[at] = with_other_number(&line.operands[at], &mut words),
        _ => line.operands[at] = any_operand(&mut words),
    }
    line
}

fn mutate_modifiers(modifiers: &mut Vec<String>, words: &mut Words<'_>) {
    let (at, other) = (words.random.below(modifiers.len()), words.random.below(modifiers.len()));
    match words.random.below(4) {
        0 => drop(modifiers.remove(at)),
        1 => modifiers.swap(at, other),
        _ => modifiers[at] = with_other_number(&modifiers[at], words),
    }
}

/// Moves the last number in `word` a little, or to the edge of some field.
fn with_other_number(word: &str, words: &mut Words<'_>) -> String {
    let Some(last) = word.rfind(|c: char| c.is_ascii_digit()) else { return word.to_owned() };
    let start = word[..last].trim_end_matches(|c: char| c.is_ascii_digit()).len();
    let Ok(number) = word[start..=last].parse::<i64>() else { return word.to_owned() };
    let other = match words.random.below(3) {
        0 => 1 << words.number(1, 21),
        1 => number.saturating_add(1),
        _ => (number - 1).max(0),
    };
    format!("{}{other}{}", &word[..start], &word[last + 1..])
}

fn any_modifier(words: &mut Words<'_>) -> String {
    let all: Vec<_> = Modifier::all().collect();
    let (modifier, length) = (*words.random.pick(&all), words.number(1, 5) as usize);
    let value = words.number(0, 3);
    words.modifier(modifier, value, length)
}

fn any_operand(words: &mut Words<'_>) -> String {
    let count = *words.random.pick(&[1, 1, 1, 1, 2, 2, 2, 3, 4, 8, 16]);
    match words.random.below(12) {
        0 => "off".to_owned(),
        1 => words.read_only(),
        2 => words.inline(),
        3 | 4 => words.one_of(EDGES),
        5..8 => words.scalar(count),
        8 => words.vector(Bank::Vgpr, count),
        _ => {
            let bank = *words.random.pick(&[Bank::Sgpr, Bank::Vgpr, Bank::Agpr, Bank::Ttmp]);
            let first = words.number(0, (bank.capacity() - count).into()) as u16;
            Register::new(bank, first, count).expect("it ends within the bank").to_string()
        }
    }
}
