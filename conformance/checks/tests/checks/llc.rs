//! For every pair from a list of instructions, `insert` adds the wait states that llc adds.

use std::collections::BTreeMap;

use conformance_tools::Tool;
use gcn_asm::text::{self, Options, Source};
use gcn_asm::verify::Levels;
use gcn_check::{Code, Entry, Insert, Level, Rule, Rules};
use gcn_isa::{Encoding, Field, Instruction, Target, TargetSet, Traits, op};

const ALL: TargetSet = TargetSet::ALL;
const GFX8_9: TargetSet = TargetSet::GFX8_9;
const GFX9: TargetSet = TargetSet::GFX9;
const CDNA: TargetSet = TargetSet::CDNA;
const CDNA2_UP: TargetSet = TargetSet::CDNA2_UP;
const GFX942: TargetSet = TargetSet::GFX942;
const CDNA1_2: TargetSet = CDNA.but(GFX942);

/// Machine IR, with `v4:2` for `$vgpr4_vgpr5`. They meet in v4, s4, a0, VCC, EXEC and M0.
#[rustfmt::skip]
const INSTRUCTIONS: &[(TargetSet, &str)] = &[
    (ALL, "s4:1 = S_MOV_B32 0"),
    (ALL, "$m0 = S_MOV_B32 0"),
    (ALL, "$exec = S_MOV_B64 0"),
    (ALL, "s9:1 = S_MOVRELS_B32 s8:1, implicit $m0"),
    (ALL, "S_SETREG_B32 s8:1, 6145, implicit-def $mode, implicit $mode"),
    (ALL, "s9:1 = S_GETREG_B32 6145, implicit $mode"),
    (ALL, "S_SENDMSG 1, implicit $exec, implicit $m0"),
    (ALL, "s9:1 = S_LOAD_DWORD_IMM s4:2, 0, 0"),
    (ALL, "s9:1 = S_BUFFER_LOAD_DWORD_IMM s4:4, 0, 0"),
    (ALL, "v4:1 = V_MOV_B32_e32 0, implicit $exec"),
    (ALL, "v9:1 = V_MOV_B32_e32 v4:1, implicit $exec"),
    (ALL, "v9:1 = V_MOV_B32_e32 s4:1, implicit $exec"),
    (ALL, "v9:1 = V_MOV_B32_e32 $exec_lo, implicit $exec"),
    (ALL, "v4:1 = V_RCP_F32_e32 v4:1, implicit $mode, implicit $exec"),
    (ALL, "s4:1 = V_READFIRSTLANE_B32 v4:1, implicit $exec"),
    (ALL, "s9:1 = V_READLANE_B32 v8:1, s4:1"),
    (ALL, "V_CMP_EQ_U32_e32 0, v8:1, implicit-def $vcc, implicit $exec"),
    (ALL, "V_CMPX_EQ_U32_e32 0, v8:1, implicit-def $vcc, implicit-def $exec, implicit $exec"),
    (ALL, "v9:1 = V_CNDMASK_B32_e32 0, v8:1, implicit $vcc, implicit $exec"),
    (ALL, "v9:1 = V_ADDC_U32_e32 0, v8:1, implicit-def $vcc, implicit $vcc, implicit $exec"),
    (ALL, "v9:1 = V_DIV_FMAS_F32_e64 0, v8:1, 0, v8:1, 0, v8:1, 0, 0, implicit $mode, implicit $vcc, implicit $exec"),
    (ALL, "v10:2 = V_FMA_F64_e64 0, v10:2, 0, v10:2, 0, v10:2, 0, 0, implicit $mode, implicit $exec"),
    (ALL, "v4:1 = BUFFER_LOAD_DWORD_OFFSET s4:4, 0, 0, 0, 0, implicit $exec"),
    (ALL, "BUFFER_STORE_DWORDX4_OFFSET v4:4, s12:4, 0, 0, 0, 0, implicit $exec"),
    (ALL, "BUFFER_STORE_DWORDX4_OFFSET v4:4, s12:4, s4:1, 0, 0, 0, implicit $exec"),
    (ALL, "DS_WRITE_B32 v8:1, v4:1, 0, 0, implicit $m0, implicit $exec"),
    (ALL.but(CDNA2_UP), "DS_WRITE_B32 v8:1, v8:1, 0, -1, implicit $m0, implicit $exec"),
    (GFX8_9, "v9:1 = V_MOV_B32_dpp v9:1, v4:1, 273, 15, 15, 0, implicit $exec"),
    (GFX8_9, "v4:1 = V_MOV_B32_sdwa 0, v8:1, 0, 5, 0, 6, implicit $exec"),
    (GFX9, "GLOBAL_STORE_DWORDX3 v10:2, v4:3, 0, 0, implicit $exec"),
    (GFX9, "v4:1 = V_ADD_I16_e64 8, v8:1, 0, v8:1, 0, 0, implicit $exec"),
    (CDNA, "v4:1 = V_DOT2_F32_F16 8, v8:1, 8, v8:1, 8, v4:1, 0, 0, 0, 0, 0, implicit $mode, implicit $exec"),
    (CDNA, "v9:1 = V_DOT2_F32_F16 8, v4:1, 8, v8:1, 8, v8:1, 0, 0, 0, 0, 0, implicit $mode, implicit $exec"),
    (CDNA, "v4:1 = V_ACCVGPR_READ_B32_e64 a0:1, implicit $exec"),
    (CDNA, "a0:1 = V_ACCVGPR_WRITE_B32_e64 v4:1, implicit $exec"),
    (CDNA2_UP, "GLOBAL_STORE_DWORD v10:2, a0:1, 0, 0, implicit $exec"),
    (CDNA2_UP, "a0:1 = GLOBAL_LOAD_DWORD v10:2, 0, 0, implicit $exec"),
];

/// Each matrix instruction, with the registers of its result and of one factor.
#[rustfmt::skip]
const MATRICES: &[(TargetSet, &str, u8, u8)] = &[
    (CDNA, "F32_4X4X1F32", 4, 1), (CDNA, "F32_16X16X1F32", 16, 1), (CDNA, "F32_16X16X4F32", 4, 1),
    (CDNA, "F32_32X32X1F32", 32, 1), (CDNA, "F32_32X32X2F32", 16, 1),
    (CDNA, "F32_4X4X4F16", 4, 2), (CDNA, "F32_16X16X4F16", 16, 2), (CDNA, "F32_16X16X16F16", 4, 2),
    (CDNA, "F32_32X32X4F16", 32, 2), (CDNA, "F32_32X32X8F16", 16, 2),
    (CDNA, "I32_4X4X4I8", 4, 1), (CDNA, "I32_16X16X4I8", 16, 1), (CDNA, "I32_32X32X4I8", 32, 1),
    (CDNA1_2, "I32_32X32X8I8", 16, 1), (CDNA1_2, "F32_16X16X2BF16", 16, 1), (CDNA1_2, "F32_16X16X8BF16", 4, 1),
    (CDNA2_UP, "F32_16X16X4BF16_1K", 16, 2), (CDNA2_UP, "F32_32X32X8BF16_1K", 16, 2),
    (CDNA2_UP, "F64_4X4X4F64", 2, 2), (CDNA2_UP, "F64_16X16X4F64", 8, 2),
    (GFX942, "F32_16X16X8XF32", 4, 2), (GFX942, "F32_32X32X4XF32", 16, 2),
    (GFX942, "I32_16X16X32I8", 4, 2), (GFX942, "F32_32X32X16_FP8_FP8", 16, 2),
];

fn instructions(target: Target) -> Vec<String> {
    let listed = INSTRUCTIONS.iter().filter(|row| target.is(row.0));
    let mut all: Vec<_> = listed.map(|row| row.1.to_owned()).collect();
    let rest = "0, 0, 0, implicit $mode, implicit $exec";
    for (index, (_, name, result, factor)) in
        MATRICES.iter().filter(|row| target.is(row.0)).enumerate()
    {
        all.push(format!(
            "a0:{result} = V_MFMA_{name}_e64 v4:{factor}, v4:{factor}, a0:{result}, {rest}"
        ));
        if index % 3 == 0 {
            all.push(format!(
                "a64:{result} = V_MFMA_{name}_e64 v8:{factor}, v8:{factor}, a0:{result}, {rest}"
            ));
            all.push(format!(
                "a64:{result} = V_MFMA_{name}_e64 a0:{factor}, v8:{factor}, a64:{result}, {rest}"
            ));
        }
    }
    if target.is(GFX942) {
        all.push("a0:4 = V_SMFMAC_F32_16X16X32_F16_e64 v10:2, v12:4, v4:1, 0, 0, a0:4, implicit $mode, implicit $exec".into());
    }
    all.iter().map(|text| text.split(' ').map(register).collect::<Vec<_>>().join(" ")).collect()
}

fn register(word: &str) -> String {
    let Some((first, count)) = word.trim_end_matches(',').split_once(':') else {
        return word.to_owned();
    };
    let (bank, first): (_, u8) = (&first[..1], first[1..].parse().unwrap());
    let names: Vec<_> = (0..count.parse().unwrap())
        .map(|index: u8| format!("{bank}gpr{}", first + index))
        .collect();
    format!("${}{}", names.join("_"), if word.ends_with(',') { "," } else { "" })
}

fn wait_states(nops: impl Iterator<Item = Instruction>) -> u32 {
    nops.map(|nop| nop.field(Field::Simm16) + 1).sum()
}

/// Each pair as llc leaves it: the two instructions and the wait states between them.
fn compiled_pairs(target: Target) -> Vec<(Instruction, u32, Instruction)> {
    let instructions = instructions(target);
    let mut mir = "---\nname: pairs\nbody: |\n  bb.0:\n".to_owned();
    for first in &instructions {
        for second in &instructions {
            // The sleeps mark the pairs, and the nops let each start afresh.
            mir += &format!(
                "    S_SLEEP 0\n    {first}\n    {second}\n    S_SLEEP 0\n{}",
                "    S_NOP 7\n".repeat(3)
            );
        }
    }
    let processor = format!("-mcpu={target}");
    let options = [
        "-x=mir",
        "-mtriple=amdgcn-amd-amdhsa",
        &processor,
        "-mattr=-xnack",
        "-start-before=post-RA-hazard-rec",
    ];
    let assembly = Tool::LLC_22.cached_stdout(&options, (mir + "...\n").as_bytes());
    let options =
        Options { raw: true, levels: Levels::default().allow(Rules::ALL), ..Options::default() };
    let bytes = text::assemble(Source::new("pairs", ".", assembly), &options).output.unwrap().bytes;
    let all: Vec<_> = crate::decode_all(target, &bytes).map(|found| found.1).collect();
    let pairs =
        all.split(|found| found.opcode() == op::s_sleep).skip(1).step_by(2).map(
            |pair| match pair {
                [first, nops @ .., second] => (*first, wait_states(nops.iter().copied()), *second),
                _ => panic!("llc dropped an instruction"),
            },
        );
    let pairs: Vec<_> = pairs.collect();
    assert_eq!(pairs.len(), instructions.len().pow(2));
    pairs
}

/// Why a pair may get more wait states from us than from llc, or fewer.
fn known_difference(
    first: &Instruction,
    second: &Instruction,
    more: bool,
    level: Option<Level>,
) -> Option<&'static str> {
    match second.encoding() {
        _ if more => (level == Some(Level::Warning)).then_some("a warning from the manuals"),
        Encoding::Dpp => Some("DPP waits only for a VALU result that it permutes"),
        _ if second.opcode() == op::v_addc_co_u32 => Some("the manual forwards a carry"),
        _ if first.opcode() == second.opcode() && first.traits().has(Traits::DOT) => {
            Some("the manual lets dot products chain")
        }
        _ => None,
    }
}

#[test]
fn the_same_wait_states() {
    use Target::*;
    let (mut tally, mut failures) = (BTreeMap::new(), Vec::new());
    for target in [Gfx600, Gfx701, Gfx803, Gfx900, Gfx908, Gfx90a, Gfx942] {
        for (first, theirs, second) in compiled_pairs(target) {
            let bytes = [&first.encode()[..], &second.encode()].concat();
            let id = gcn_object::TargetId::new(target, false.into(), false.into());
            let (code, entry) = (Code::new(id, &bytes), Entry::fragment(0));
            let added = gcn_check::insert(&code, &[entry], Insert { waits: false, nops: true });
            let ours = wait_states(added.iter().map(|added| added.instruction));
            let findings = gcn_check::check(&code, entry).findings;
            let level =
                findings.iter().find(|found| found.rule == Rule::Hazard).map(|found| found.level);
            let outcome = match ours {
                0 if theirs == 0 => Some("none from either"),
                _ if ours == theirs => Some("the same number"),
                _ => known_difference(&first, &second, ours > theirs, level),
            };
            match outcome {
                Some(outcome) => *tally.entry(outcome).or_insert(0) += 1,
                None => {
                    failures.push(format!("{target}: {first}; {second}: llc {theirs}, we {ours}"))
                }
            }
        }
    }
    println!("{tally:#?}");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
