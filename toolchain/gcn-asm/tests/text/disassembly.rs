//! What the disassembler prints assembles again.

use gcn_asm::disasm;
use gcn_asm::text::Options;
use gcn_isa::Target;
use gcn_object::{CodeObject, Format};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::objects::{described_source, linked_source};
use crate::{output, testdata, unchecked};

fn raw_again(target: Target, bytes: &[u8]) -> Vec<u8> {
    output(disasm::raw(target, bytes), &Options { raw: true, ..Options::default() }).bytes
}

/// Dwords with any bits at the top, where formats are told apart, and often few below.
fn dword() -> impl Strategy<Value = u32> {
    prop_oneof![
        any::<u32>(),
        any::<[u32; 3]>().prop_map(|[a, b, c]| a & 0xfffe_0000 | a & b & c),
        (0xbf82_0000..0xbf8a_0000u32).prop_map(|branch| branch & 0xffff_000f)
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn random_bytes_come_back(
        target in proptest::sample::select(Target::ALL),
        dwords in proptest::collection::vec(dword(), 0..200),
        tail in proptest::collection::vec(any::<u8>(), 0..4),
    ) {
        let bytes: Vec<u8> = dwords.iter().flat_map(|dword| dword.to_le_bytes()).chain(tail).collect();
        prop_assert_eq!(raw_again(target, &bytes), bytes);
    }
}

#[test]
fn branches_get_labels_and_the_rest_is_numbers() {
    let dwords = [0xbf84_0002u32, 0xbe80_03ff, 0x0000_0001, 0xbf82_fffc, 0xbf82_fffd, 0xffff_ffff];
    let text = disasm::raw(Target::Gfx600, &dwords.map(u32::to_le_bytes).concat());
    let expected = ".L0:\n    s_cbranch_scc0 .Lc\n";
    assert!(
        text.contains(expected)
            && text.contains(".Lc:\n    s_branch .L0\n    s_branch -3\n    .long 0xffffffff\n"),
        "{text}"
    );
}

#[test]
fn code_that_the_checks_refuse_comes_back_too() {
    let bytes =
        output("s_load_dword s0, s[4:5], 0\ns_mov_b32 s1, s0", &unchecked(Target::Gfx803)).bytes;
    assert!(disasm::raw(Target::Gfx803, &bytes).starts_with("// gcn: allow(missing_wait)\n"));
    assert_eq!(raw_again(Target::Gfx803, &bytes), bytes);
}

#[track_caller]
fn assert_comes_back(object: &CodeObject) {
    let text = disasm::object(object);
    let again = CodeObject::read(&output(&text, &Options::default()).bytes, None).unwrap();
    assert_eq!(
        (again.id, again.format, &again.metadata),
        (object.id, object.format, &object.metadata),
        "{text}"
    );
    assert_eq!(again.image.load(1 << 32).unwrap(), object.image.load(1 << 32).unwrap(), "{text}");
    assert_eq!(disasm::object(&again), text);
}

#[test]
fn hsa_objects_come_back() {
    let read = |text: &str, format| {
        let options = Options { raw: false, format: Some(format), ..unchecked(Target::Gfx900) };
        CodeObject::read(&output(text, &options).bytes, None).unwrap()
    };
    for format in [Format::HsaV2, Format::HsaV3, Format::HsaV4, Format::HsaV5, Format::HsaV6] {
        assert_comes_back(&read(&described_source(), format));
    }
    let mut linked = read(&linked_source(), Format::HsaV4);
    assert_comes_back(&linked);
    assert!(disasm::object(&linked).contains("s_addc_u32 s1, s1, table@rel32@hi+12"));

    // No directive sets the priority.
    let descriptor = linked.kernels[0].header_location.unwrap();
    linked.image.sections[descriptor.section.0].bytes[descriptor.offset as usize + 49] |= 0x0c;
    assert_comes_back(&CodeObject::read(&linked.write().unwrap(), None).unwrap());
}

#[test]
fn clrxasms_binaries_come_back_byte_for_byte() {
    let folders = ["amdcl2", "gallium", "legacy"].map(|folder| testdata("golden").join(folder));
    let paths = folders
        .iter()
        .flat_map(|folder| folder.read_dir().unwrap())
        .map(|entry| entry.unwrap().path());
    let mut count = 0;
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "clo")) {
        let (bytes, name) =
            (std::fs::read(&path).unwrap(), path.file_name().unwrap().to_str().unwrap());
        let object =
            CodeObject::read(&bytes, name.split('.').nth(1).unwrap().parse().ok()).unwrap();
        let text = disasm::object(&object);
        let again = output(&text, &Options::default()).bytes;
        // The files of this build are read, but written for a later one.
        assert!(again == bytes || name.contains("191205"), "{name}\n{text}");
        count += 1;
    }
    assert!(count >= 30);
}

#[test]
fn converted_kernels_keep_their_arguments() {
    let source = described_source()
        .replace(".value_kind: by_value", ".value_kind: dynamic_shared_pointer, .pointee_align: 4");
    for format in [Format::Amdcl2, Format::Clover] {
        let options = Options { raw: false, format: Some(format), ..unchecked(Target::Gfx900) };
        let object =
            CodeObject::read(&output(&source, &options).bytes, Some(Target::Gfx900)).unwrap();
        let text = disasm::object(&object);
        let again =
            CodeObject::read(&output(&text, &Options::default()).bytes, Some(Target::Gfx900))
                .unwrap();
        assert_eq!(again.kernels, object.kernels, "{text}");
    }
}
