//! Conversion: what a host passes afterwards, and what is refused.

use gcn_isa::Target;
use gcn_object::{
    Argument, Binding, CodeObject, Dispatch, Format, HostValue, Relocation, RelocationKind,
    SectionKind, Symbol, SymbolKind, Value,
};

use crate::{END, assert_refused, code, golden, object, offsets, reread};

/// `s_load_dwordx2 s[0:1], s[6:7], OFFSET`, where `s[6:7]` is the address of the arguments.
const fn load(offset: u32) -> [u32; 3] {
    [0xc006_0003, offset, END]
}

fn converted(object: &CodeObject, format: Format) -> CodeObject {
    reread(&reread(object).convert(format).unwrap())
}

fn host_list(object: &CodeObject) -> String {
    object.kernels[0].host_arguments().map(Argument::to_string).collect::<Vec<_>>().join(", ")
}

#[test]
fn amdcl2_gets_padding_offsets_and_a_prologue() {
    let object = converted(&object(Target::Gfx803, Format::HsaV4, &load(48)), Format::Amdcl2);
    let kernel = &object.kernels[0];
    assert_eq!(
        host_list(&object),
        "uchar tag, uchar8 padding_49_at_0, uchar4 padding_49_at_8, uchar2 padding_49_at_12, \
         uchar padding_49_at_14, float4 scale, global float* out, uint shared_lds_offset, \
         ulong global_offset_x, local void* dynamic_lds"
    );
    assert_eq!(offsets(kernel), [48, 64, 80, 88]);
    // `s_add_u32 s6, s6, 48` and `s_addc_u32 s7, s7, 0`.
    assert_eq!(object.code(kernel), [code(&[0x8006_b006, 0x8207_8007]), code(&load(48))].concat());

    let dispatch =
        Dispatch { dimensions: 1, grid: [64, 1, 1], workgroup: [64, 1, 1], offset: [5, 0, 0] };
    let values = [Value::Bytes(&[9]), Value::Bytes(&[1; 16]), Value::Buffer(0), Value::Local(64)];
    let passed = kernel.host_values(&dispatch, &values).unwrap();
    let bytes = |bytes: &[u8]| HostValue::Bytes(bytes.to_vec());
    assert_eq!(passed[0], bytes(&[9]));
    let rest = [
        bytes(&[1; 16]),
        HostValue::Buffer(2),
        bytes(&100u32.to_le_bytes()),
        bytes(&5u64.to_le_bytes()),
        HostValue::Local(64),
    ];
    assert_eq!(passed[5..], rest);
}

#[test]
fn a_hidden_argument_is_passed_only_if_the_code_may_read_it() {
    let through_a_copy = [0x8002_a806, 0x8203_8007, 0xc006_0001, 16, END];
    let escaping = [0x7e00_0206, END];
    for (words, expected) in [(&load(0)[..], ""), (&through_a_copy, "y"), (&escaping, "xyz")] {
        let list =
            host_list(&converted(&object(Target::Gfx803, Format::HsaV4, words), Format::Amdcl2));
        let passed = "xyz".chars().filter(|axis| list.contains(&format!("global_offset_{axis}")));
        assert_eq!(passed.collect::<String>(), expected, "{list}");
    }
}

#[test]
fn hsa_versions_keep_the_arguments_and_the_code() {
    let formats = [Format::HsaV2, Format::HsaV3, Format::HsaV4, Format::HsaV5, Format::HsaV6];
    for (from, to) in formats.into_iter().flat_map(|from| formats.map(|to| (from, to))) {
        let before = object(Target::Gfx900, from, &load(48));
        let after = converted(&before, to);
        assert_eq!((after.format, host_list(&after)), (to, host_list(&before)));
        assert_eq!(after.code(&after.kernels[0]), code(&load(48)));
        assert_eq!((after.check_loadable(after.id), after.check_opencl()), (Ok(()), Ok(())));
    }
}

#[test]
fn a_dynamic_stack_gets_room_where_the_version_cannot_ask_for_it() {
    let mut kernel = crate::kernel(Target::Gfx900, Format::HsaV5);
    (kernel.header.scratch, kernel.header.dynamic_stack) = (32, true);
    let mut object = CodeObject::new(Target::Gfx900.into(), Format::HsaV5);
    object.add_kernel(kernel, &code(&[END])).unwrap();
    assert_eq!(converted(&object, Format::HsaV4).kernels[0].header.scratch, 32 + 16384);
    assert_eq!(converted(&object, Format::HsaV6).kernels[0].header.scratch, 32);
}

#[test]
fn amdcl2_becomes_hsa_with_its_hidden_arguments_in_front() {
    let object = CodeObject::read(&golden("amdcl2", "vector_add.gfx900.258000"), None).unwrap();
    let after = converted(&object, Format::HsaV4);
    assert_eq!(
        (offsets(&after.kernels[0]), &after.kernels[0].original),
        (vec![48, 56, 64, 72], &None)
    );
    assert_eq!(after.kernels[0].arguments[0].to_string(), "hidden_global_offset_x");
}

#[test]
fn what_lies_outside_a_kernel_is_refused_by_name_unless_the_image_stays() {
    for (name, kind, cause) in [
        (".rodata", SectionKind::ReadOnly, "kernel `k`: it reads the constant data `thing`"),
        (".data", SectionKind::Data, "uses the variable `thing`"),
        (".text", SectionKind::Code, "calls or reads `thing`"),
    ] {
        // `s_getpc_b64 s[0:1]` and `s_add_u32 s0, s0, DISTANCE`.
        let mut object = object(Target::Gfx803, Format::HsaV4, &[0xbe80_1c00, 0x8000_ff00, 0, END]);
        let section = object.image.section_named(name, kind, 4);
        let target = object.image.append(section, 4, &[&code(&[END])]);
        let (name, binding) = ("thing".to_owned(), Binding::Local);
        object.image.symbols.push(Symbol {
            name,
            location: target,
            size: 4,
            kind: SymbolKind::Object,
            binding,
        });
        let place = object.kernels[0].entry.after(8);
        object.image.relocations.push(Relocation {
            place,
            kind: RelocationKind::Rel32Lo,
            target,
            addend: 4,
        });
        assert_refused(object.convert(Format::Amdcl2), cause);

        let after = converted(&object, Format::HsaV2);
        let (kernel, image) = (&after.kernels[0], &after.image);
        let distance = i32::from_le_bytes(after.code(kernel)[8..12].try_into().unwrap());
        let thing = image.symbols.iter().find(|symbol| symbol.name == "thing").unwrap();
        assert_eq!(
            (image.address(kernel.entry) + 4).wrapping_add_signed(distance.into()),
            image.address(thing.location)
        );
    }
}

#[test]
fn what_no_driver_of_the_format_could_run_is_refused() {
    assert_refused(
        object(Target::Gfx90a, Format::HsaV4, &[END]).convert(Format::Amdcl2),
        "no driver loads amdcl2 on gfx90a",
    );
    let read = |folder, name| CodeObject::read(&golden(folder, name), None).unwrap();
    assert_refused(
        read("legacy", "vector_add.tonga.64").convert(Format::HsaV4),
        "catalyst passes arguments unlike",
    );
    assert_refused(
        read("amdcl2", "two_pointers.gfx900.258000").convert(Format::HsaV4),
        "cannot declare GDS",
    );

    let mut printing = object(Target::Gfx803, Format::HsaV4, &load(64));
    printing.kernels[0].arguments[6].kind =
        gcn_object::ArgumentKind::Hidden(gcn_object::Hidden::PrintfBuffer);
    assert_refused(printing.convert(Format::Amdcl2), "it calls `printf`");
}
