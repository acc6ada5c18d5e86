//! Headers, sections and linking.

use gcn_asm::text::{Options, Source, assemble_kernel};
use gcn_isa::Target;
use gcn_object::{CodeObject, Feature, Format, Header, Kernel, Location};

use crate::{kernel, messages, output, run, unchecked};

fn options() -> Options {
    Options { raw: false, ..unchecked(Target::Gfx900) }
}

fn object(text: &str, options: &Options) -> CodeObject {
    CodeObject::read(&output(text, options).bytes, None).unwrap()
}

/// Calls, constants, variables and a table of addresses, in several sections.
pub(crate) fn linked_source() -> String {
    let code = "
    s_getpc_b64 s[0:1]
    s_add_u32 s0, s0, table@rel32@lo+4
    s_addc_u32 s1, s1, table@rel32@hi+12
    s_getpc_b64 s[2:3]
    s_add_u32 s2, s2, helper@gotpcrel32@lo+4
    s_addc_u32 s3, s3, helper@gotpcrel32@hi+12
    s_mov_b32 s4, counter@abs32@lo
    s_mov_b32 s5, counter@abs32@hi
    s_endpgm
.section .text.helper, \"ax\", @progbits
.type helper, @function
helper: s_setpc_b64 s[30:31]
.size helper, . - helper
.section .rodata.cst4, \"aM\", @progbits, 4
table: .long 7, helper - table
.ascii \"odd\"
.data
pointer: .quad table + 4
.comm counter, 64, 16
.section .debug_info, \"\", @progbits
.quad undefined";
    kernel(code, "")
}

#[test]
fn references_lead_to_their_symbols_once_loaded() {
    const BASE: u64 = 0x7_0000_0000;
    let object = object(&linked_source(), &options());
    let memory = object.image.load(BASE).unwrap();
    let place = |name: &str| {
        object.image.symbols.iter().find(|symbol| symbol.name == name).unwrap().location
    };
    let address = |location: Location| BASE + object.image.address(location);
    let dword = |at: u64| {
        u32::from_le_bytes(memory[(at - BASE) as usize..][..4].try_into().unwrap()) as u64
    };
    let pair = |low: u64, high: u64| dword(low) | dword(high) << 32;
    let [k, table, helper, pointer, counter] =
        ["k", "table", "helper", "pointer", "counter"].map(|name| address(place(name)));

    assert_eq!(address(object.kernels[0].entry), k);
    assert_eq!((k + 4).wrapping_add(pair(k + 8, k + 16)), table);
    let slot = (k + 24).wrapping_add(pair(k + 28, k + 36));
    assert_eq!(pair(slot, slot + 4), helper);
    assert_eq!(pair(k + 44, k + 52), counter);
    assert_eq!(table.wrapping_add_signed(dword(table + 4) as i32 as i64), helper);
    assert_eq!(pair(pointer, pointer + 4), table + 4);
}

#[test]
fn the_version_is_the_files_or_the_options_or_4() {
    let abi_version = |text: &str, format| output(text, &Options { format, ..options() }).bytes[8];
    let source = kernel("s_endpgm", "");
    assert_eq!(abi_version("s_endpgm", None), 2);
    assert_eq!(abi_version(".amdhsa_code_object_version 5\ns_endpgm", None), 3);
    assert_eq!(abi_version(&source, None), 2);
    assert_eq!(abi_version(&source, Some(Format::HsaV3)), 1);
    assert_eq!(
        abi_version(&format!(".amdhsa_code_object_version 4\n{source}"), Some(Format::HsaV5)),
        3
    );
}

#[test]
fn xnack_comes_from_the_options_or_the_file() {
    let source = kernel("s_endpgm", "");
    let on = format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx900:xnack+\"\n{source}");
    let off = Options { xnack: Some(false), ..options() };
    assert_eq!(object(&source, &options()).id.xnack, Feature::Any);
    assert_eq!(object(&source, &off).id.xnack, Feature::Off);
    assert_eq!(object(&on, &options()).id.xnack, Feature::On);
    assert!(messages(&run(&on, &off)).contains("the file has XNACK on"));
}

/// A kernel with a buffer and a number, whose metadata comes from macros.
pub(crate) fn described_source() -> String {
    kernel("s_endpgm", ".amdhsa_user_sgpr_kernarg_segment_ptr 1")
        + "
.macro argument name, offset, size, rest:vararg
      - { .name: \\name, .offset: \\offset, .size: \\size, \\rest }
.endm
.altmacro
.macro describe bytes
    .amdgpu_metadata
    ---
    amdhsa.version: [1, 1]
    amdhsa.kernels:
    - .name: k // a comment
      .symbol: k.kd
      .kernarg_segment_size: \\bytes
      .kernarg_segment_align: 8
      .group_segment_fixed_size: 0
      .private_segment_fixed_size: 0
      .wavefront_size: 64
      .sgpr_count: 22
      .vgpr_count: 8
      .max_flat_workgroup_size: 256
      .args:
      argument 'a;b', 0, 8, .value_kind: global_buffer, .address_space: global
    .if \\bytes > 8
      argument count, 8, 4, .value_kind: by_value
    .endif
    ...
    .end_amdgpu_metadata
.endm
describe %8 + 4"
            .replace("'a;b'", "\"'a;b'\"")
            .as_str()
}

#[test]
fn macros_work_inside_metadata() {
    let object = object(&described_source(), &options());
    let arguments: Vec<_> =
        object.kernels[0].parameters().map(|argument| (&*argument.name, argument.offset)).collect();
    assert_eq!(arguments, [("a;b", 0), ("count", 8)]);
}

#[test]
fn any_format_can_be_made_from_either_header() {
    let v4 = described_source();
    let v2 = gcn_asm::disasm::object(&object(
        &v4,
        &Options { format: Some(Format::HsaV2), ..options() },
    ));
    assert!(v2.contains(".amd_kernel_code_t"));
    for source in [v4, v2] {
        for format in [Format::HsaV2, Format::HsaV3, Format::HsaV4, Format::HsaV5, Format::Amdcl2] {
            let object = object(&source, &Options { format: Some(format), ..options() });
            assert_eq!((object.format, object.kernels[0].parameters().count()), (format, 2));
        }
    }
}

#[test]
fn a_file_with_no_header_is_a_body() {
    let assemble = |text: &str, name: &'static str| {
        let header = |usage: &gcn_check::Usage| {
            Ok(Kernel::new(
                name,
                Header { sgprs: 16, vgprs: usage.vgprs, ..Header::new(Target::Gfx900) },
            ))
        };
        assemble_kernel(Source::new("test.s", "", text.into()), &options(), name, &header)
    };
    let body = assemble("v_mov_b32 v9, 0\ns_endpgm", "k").output.unwrap();
    let object = CodeObject::read(&body.bytes, None).unwrap();
    assert!(body.is_body);
    assert_eq!((object.kernels[0].header.vgprs, object.code(&object.kernels[0]).len()), (10, 8));

    assert!(!assemble(&kernel("s_endpgm", ""), "k").output.unwrap().is_body);
    assert!(
        messages(&assemble(&kernel("s_endpgm", ""), "other"))
            .contains("there is no kernel `other`")
    );
}

#[test]
fn old_metadata_may_have_dashes_and_lack_commas_inside_braces() {
    let text = "
.amdgpu_hsa_kernel k
k: .amd_kernel_code_t
.end_amd_kernel_code_t
s_endpgm
.amd_amdgpu_hsa_metadata
{ Version: [ 1, 0 ],
  Kernels:
  - { Name: k, SymbolName: 'k@kd',
      Attrs:
        { ReqdWorkGroupSize: [ 32, 2, 1 ] }
      Args:
      - { Name: '[x', Size: 8, Align: 8, ValueKind: GlobalBuffer, AddrSpaceQual: Global }
      - { Name: n, Size: 4, Align: 4, ValueKind: ByValue }
      CodeProps:
        { KernargSegmentSize: 12, MaxFlatWorkGroupSize: 64 }
    }
}
.end_amd_amdgpu_hsa_metadata";
    let kernel = &object(text, &options()).kernels[0];
    let names: Vec<_> = kernel.parameters().map(|argument| &*argument.name).collect();
    assert_eq!((names, kernel.required_workgroup), (vec!["[x", "n"], Some([32, 2, 1])));
}

#[test]
fn the_kernels_of_several_blocks_of_metadata_are_joined() {
    let first = described_source();
    let second = first
        .replace(".altmacro", "")
        .replace("argument", "other_argument")
        .replace("describe %8 + 4", "describe 12")
        .replace("describe", "other_describe")
        .replace(" k", " j")
        .replace("\nk:", "\nj:");
    let object = object(&format!("{first}\n{second}"), &options());
    let counts: Vec<_> = object.kernels.iter().map(|kernel| kernel.parameters().count()).collect();
    assert_eq!(counts, [2, 2]);
}

#[test]
fn a_distance_between_sections_gets_a_warning_where_they_are_loaded_apart() {
    let said = |format| {
        let text = "s_mov_b32 s0, table@rel32@lo\ns_endpgm\n.rodata\ntable: .long 7";
        let header = |_: &gcn_check::Usage| {
            let mut kernel = Kernel::new("k", Header { sgprs: 16, ..Header::new(Target::Gfx900) });
            kernel.arguments_unknown = true;
            Ok(kernel)
        };
        let options = Options { format: Some(format), ..options() };
        messages(&assemble_kernel(Source::new("test.s", "", text.into()), &options, "k", &header))
    };
    assert!(said(Format::Amdcl2).contains("1:15: warning: the driver loads each section"));
    assert_eq!(said(Format::HsaV4), "");
}
