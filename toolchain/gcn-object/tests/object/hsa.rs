//! HSA code objects, and what is checked before a driver gets one.

use gcn_isa::Target;
use gcn_object::{
    Binding, CodeObject, Feature, Format, Location, Metadata, Relocation, RelocationKind,
    SectionKind, TargetId,
};

use crate::{END, assert_refused, code, object, offsets, reread};

#[test]
fn every_target_and_version_is_read_as_it_was_written() {
    for &format in Format::ALL.iter().filter(|format| format.is_hsa()) {
        for target in format.targets().iter() {
            let object = object(target, format, &[END]);
            let read = reread(&object);
            let (before, after) = (&object.kernels[0], &read.kernels[0]);
            assert_eq!((read.id, read.format), (object.id, format));
            assert_eq!(after.arguments, before.arguments, "{target} {format}");
            assert_eq!(offsets(after), [0, 16, 32, 40]);
            assert_eq!(
                (after.header.lds, after.header.user_sgprs),
                (100, before.header.user_sgprs)
            );
            assert_eq!(read.code(after), code(&[END]));
            assert_eq!((read.check_loadable(read.id), read.check_opencl()), (Ok(()), Ok(())));
        }
    }
}

#[test]
fn each_version_records_the_features_that_it_can() {
    for (id, format, flags, read) in [
        ("gfx803", Format::HsaV4, 0x02a, "gfx803"),
        ("gfx900", Format::HsaV4, 0x12c, "gfx900"),
        ("gfx906", Format::HsaV5, 0x52f, "gfx906"),
        ("gfx90a:sramecc+:xnack-", Format::HsaV4, 0xe3f, "gfx90a:sramecc+:xnack-"),
        ("gfx906", Format::HsaV3, 0x02f, "gfx906:sramecc-:xnack-"),
        ("gfx906:sramecc+:xnack+", Format::HsaV3, 0x32f, "gfx906:sramecc+:xnack+"),
        ("gfx901", Format::HsaV2, 0x12c, "gfx900:xnack+"),
        ("gfx801", Format::HsaV2, 0x128, "gfx801:xnack+"),
    ] {
        let object = object(id.parse::<TargetId>().unwrap(), format, &[END]);
        assert_eq!(object.write().unwrap()[48..52], u32::to_le_bytes(flags), "{id} {format}");
        assert_eq!(reread(&object).id.to_string(), read);
    }
    for (id, cause) in [("gfx906:sramecc+", "SRAM ECC on"), ("gfx810:xnack-", "XNACK off")] {
        assert_refused(
            object(id.parse::<TargetId>().unwrap(), Format::HsaV2, &[END]).write(),
            cause,
        );
    }
}

#[test]
fn references_are_filled_in_wherever_the_image_is_loaded() {
    use RelocationKind::*;
    let mut object = object(Target::Gfx900, Format::HsaV4, &[0, 0, 0, 0, END]);
    let section = object.image.section_named(".data", SectionKind::Data, 8);
    let target = object.image.append(section, 8, &[b"variable"]);
    let entry = object.kernels[0].entry;
    for (kind, offset) in [(Rel32Lo, 0), (GotPcRel32Lo, 4), (Abs32Lo, 8), (Abs32Hi, 12)] {
        object.image.relocations.push(Relocation {
            place: entry.after(offset),
            kind,
            target,
            addend: 0,
        });
    }
    let (read, base) = (reread(&object), 0x7_0000_0000);
    let (memory, entry) =
        (read.image.load(base).unwrap(), read.image.address(read.kernels[0].entry) as usize);
    let word = |at: usize| u32::from_le_bytes(memory[at..at + 4].try_into().unwrap()) as usize;
    let variable = entry + word(entry);
    assert_eq!(&memory[variable..variable + 8], b"variable");
    for address in [entry + 4 + word(entry + 4), entry + 8] {
        assert_eq!([word(address), word(address + 4)], [variable, 7]);
    }
}

#[test]
fn a_mismatch_with_the_device_is_explained() {
    let object = reread(&object(Target::Gfx900, Format::HsaV3, &[END]));
    assert_refused(object.check_loadable(Target::Gfx906.into()), "the device is a gfx906");
    let replaying = TargetId::new(Target::Gfx900, Feature::On, Feature::Any);
    assert_refused(object.check_loadable(replaying), "needs XNACK off");
}

#[test]
fn files_that_rocr_refuses_or_crashes_on_are_explained() {
    let bytes = object(Target::Gfx900, Format::HsaV4, &[END]).write().unwrap();
    let sections = u64::from_le_bytes(bytes[40..48].try_into().unwrap()) as usize;
    let (first_segment, code_segment, symbol_table) = (64, 64 + 2 * 56, sections + 9 * 64);
    for (offset, value, cause) in [
        (7, 0, "OS ABI 0"),
        (8, 9, "version 11"),
        (16, 1, "has not been linked"),
        (18, 62, "machine 62"),
        (48, 0, "names no processor"),
        (49, 0xd, "sets SRAM ECC, which gfx900 does not have"),
        (60, 0, "no section headers"),
        (first_segment + 17, 1, "does not start at address 0"),
        (code_segment, 0, "`.text` lies in no segment"),
        (symbol_table + 4, 1, "stripped"),
    ] {
        let mut bytes = bytes.clone();
        bytes[offset] = value;
        let loaded =
            CodeObject::read(&bytes, None).and_then(|object| object.check_loadable(object.id));
        assert_refused(loaded, cause);
    }
}

#[test]
fn what_rocr_accepts_and_launches_wrongly_is_refused() {
    let good = reread(&object(Target::Gfx900, Format::HsaV4, &[END, END]));
    type Spoil = fn(&mut CodeObject);
    let cases: [(Spoil, &str); 5] = [
        (|o| o.kernels[0].entry.offset += 4, "multiples of 256"),
        (
            |o| o.kernels[0].header_location = Some(Location { offset: 8, ..Location::default() }),
            "multiple of 64",
        ),
        (|o| o.kernels[0].header.user_sgpr_count = Some(2), "enables 10 user SGPRs"),
        (
            |o| o.image.symbols.iter_mut().for_each(|symbol| symbol.binding = Binding::Local),
            "find no kernel",
        ),
        (|o| o.image.symbols.extend_from_within(..), "defined twice"),
    ];
    for (spoil, cause) in cases {
        let mut object = good.clone();
        spoil(&mut object);
        assert_refused(object.check_loadable(object.id), cause);
    }
}

#[test]
fn metadata_that_opencl_would_misread_is_refused() {
    let good = reread(&object(Target::Gfx900, Format::HsaV4, &[END]));
    let yaml = good.metadata.as_ref().unwrap().to_yaml();
    for (old, new, cause) in [
        (".kernarg_segment_size: 80", ".kernarg_segment_size: 40", "40 bytes of arguments"),
        (".group_segment_fixed_size: 100", ".other: 0", "0 bytes of LDS"),
        (".max_flat_workgroup_size", ".other", "needs the key `.max_flat_workgroup_size`"),
        ("k.kd", "other.kd", "`other.kd`, which is no kernel"),
        (".offset: 16", ".other: 16", "argument 2: `.offset` is missing"),
        ("hidden_global_offset_y", "hidden_other", "do not know the kind"),
    ] {
        assert!(yaml.contains(old), "{old}");
        let metadata = Metadata::from_yaml(&yaml.replace(old, new)).ok();
        assert_refused(CodeObject { metadata, ..good.clone() }.check_opencl(), cause);
    }
}

#[test]
fn what_is_not_yet_a_code_object_is_named() {
    assert_refused(
        CodeObject::read(b"__CLANG_OFFLOAD_BUNDLE__....", None),
        "clang-offload-bundler",
    );
    assert_refused(CodeObject::read(b"BC\xc0\xde....", None), "bitcode");
    assert!(!CodeObject::is_binary(b"s_endpgm\n"));
}
