//! Writes the manual's instruction reference from the table.

use std::fmt::Write;

use conformance_encoding::{assert_current, forms};
use conformance_tools::workspace;
use gcn_isa::{Encoding, Instruction, Opcode, Parameter, Target, TargetSet};

const HEAD: &str = "\
# Instruction reference

Generated from the table by `UPDATE=1 cargo test -p conformance-encoding`.
[Instructions](instructions.md) explains the operands and modifiers.

`[2]` after an operand is its number of registers. *Forms* are the longer encodings. *Modifiers* are those of
the shortest encoding and of VOP3. Both are for the newest target before gfx942 that has the instruction.
gfx9 includes gfx908, gfx90a and gfx942.
";

#[test]
fn the_instruction_reference_is_current() {
    let all: Vec<_> = TargetSet::ALL.iter().flat_map(forms).collect();
    let mut rows: Vec<_> = Opcode::all().map(|opcode| row(opcode, &all)).collect();
    rows.sort();
    let mut page = HEAD.to_owned();
    for family in rows.chunk_by(|a, b| a.0 == b.0) {
        let title = format!("{:?}", family[0].0).to_uppercase();
        let columns =
            "| Instruction | Targets | Forms | Modifiers | Also spelt |\n|---|---|---|---|---|";
        writeln!(page, "\n## {title}\n\n{columns}").unwrap();
        family.iter().for_each(|(_, row)| writeln!(page, "{row}").unwrap());
    }
    assert_current(&workspace().join("docs/instruction-reference.md"), &page);
}

fn row(opcode: Opcode, all: &[Instruction]) -> (Encoding, String) {
    let targets = opcode.targets();
    let target = targets.but(TargetSet::GFX942).iter().last().unwrap_or(Target::Gfx942);
    let forms: Vec<_> =
        all.iter().filter(|form| (form.opcode(), form.target()) == (opcode, target)).collect();
    let operands: Vec<_> = opcode.parameters().iter().map(Parameter::to_string).collect();
    let synopsis = format!("{} {}", opcode.name(), operands.join(", "));
    let longer: Vec<_> =
        forms[1..].iter().map(|form| format!("{:?}", form.encoding()).to_uppercase()).collect();
    let modifiers: Vec<_> = (forms.iter().take(2))
        .flat_map(|form| form.modifiers().iter().filter(|modifier| form.takes(modifier)))
        .map(|modifier| modifier.spelling().replace(',', ""))
        .collect();
    let mut names: Vec<_> = targets.iter().map(|target| opcode.mnemonic(target)).collect();
    names.retain(|&name| name != opcode.name());
    names.dedup();
    let cells = [longer.join(" "), modifiers.join(" "), names.join(" ")].join(" | ");
    let targets = if targets == TargetSet::ALL { "all".to_owned() } else { targets.to_string() };
    (forms[0].family(), format!("| `{}` | {targets} | {cells} |", synopsis.trim_end()))
}
