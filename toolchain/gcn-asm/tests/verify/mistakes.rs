//! The faulty kernels of `testdata/mistakes`, as source and as binaries.

use std::fs;

use gcn_asm::text::{self, Options, Source};
use gcn_asm::verify::{Levels, verify_binary, verify_raw};
use gcn_check::{Rule, Rules};
use gcn_isa::Target;
use gcn_object::CodeObject;

use crate::workspace;

#[test]
fn each_raises_its_rule_and_no_other() {
    let mut tried = 0;
    for file in fs::read_dir(workspace("testdata/mistakes")).unwrap() {
        let path = file.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let expected = text.lines().find_map(|line| line.strip_prefix("// Expected: ")).unwrap();
        let Ok(rule) = expected.parse::<Rule>() else { continue };
        let assemble = |levels| {
            text::assemble(Source::read(&path).unwrap(), &Options { levels, ..Options::default() })
        };
        let unchecked = assemble(Levels::default().allow(Rules::ALL)).output.unwrap();
        let binary = CodeObject::read(&unchecked.bytes, None).unwrap();
        for found in [
            assemble(Levels::default()).diagnostics,
            verify_binary("k", &binary, Levels::default()),
        ] {
            let headings: Vec<_> = found.iter().map(|found| found.heading()).collect();
            assert_eq!(headings, [format!("{}[{rule}]", rule.level())], "{}", path.display());
        }
        tried += 1;
    }
    assert_eq!(tried, 22);
}

#[test]
fn clrxasms_binaries_raise_no_error() {
    for folder in ["amdcl2", "gallium", "legacy"] {
        let files = fs::read_dir(workspace("testdata/golden").join(folder)).unwrap();
        let paths = files.map(|file| file.unwrap().path());
        let binaries: Vec<_> = paths.filter(|path| path.extension().unwrap() == "clo").collect();
        assert!(!binaries.is_empty());
        for path in binaries {
            let name = path.file_name().unwrap().to_str().unwrap();
            let target = name.split('.').find_map(|word| word.parse().ok());
            let object = CodeObject::read(&fs::read(&path).unwrap(), target).unwrap();
            let found = verify_binary(name, &object, Levels::default());
            assert_eq!(found.iter().find(|found| found.is_error()), None);
        }
    }
}

#[test]
fn a_binary_is_shown_by_offset_and_disassembly() {
    let bytes = [0xd86c_0000u32, 0x0100_0000, 0x7e04_0301].map(u32::to_le_bytes).concat();
    let found = verify_raw("k.bin", Target::Gfx900.into(), &bytes, Levels::default());
    let place = found[0].place.as_ref().unwrap();
    assert_eq!((place.line, place.text.as_str()), (8, "v_mov_b32_e32 v2, v1"));
}

#[test]
fn any_bytes_can_be_checked() {
    let mut seed = 0x9e37_79b9_7f4a_7c15_u64;
    let mut random = move || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 32) as u32
    };
    let mut findings = 0;
    for &target in Target::ALL.iter().cycle().take(230) {
        let mut bytes = Vec::new();
        while bytes.len() < 600 {
            let near = (random() % 60).wrapping_sub(30) & 0xffff;
            let first = if random() % 8 == 0 { 0xbf85_0000 | near } else { random() };
            let words = [first, random() & random()].map(u32::to_le_bytes).concat();
            if let Some(instruction) = gcn_isa::Instruction::decode(target, &words) {
                bytes.extend_from_slice(&instruction.encode());
            }
        }
        let kernel = crate::standard(target, gcn_object::Format::HsaV4);
        let (code, entry) =
            (gcn_check::Code::new(target.into(), &bytes), gcn_check::Entry::kernel(0, &kernel));
        let report = gcn_check::check(&code, entry);
        assert!(
            report
                .findings
                .iter()
                .all(|found| found.offset < bytes.len() && found.kind != "unsettled")
        );
        findings += report.findings.len();
        gcn_check::insert(&code, &[entry], gcn_check::Insert { waits: true, nops: true });
    }
    assert!(findings > 1000);
}
