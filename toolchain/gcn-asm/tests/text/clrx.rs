//! CLRX's dialect. The expected bytes are clrxasm's.

use gcn_asm::text::{Dialect, Options};
use gcn_isa::Target;
use gcn_object::{Axis, CodeObject, Format, Hidden};

use crate::{dwords, messages, output, run, testdata, unchecked};

fn clrx() -> Options {
    Options { dialect: Dialect::Clrx, ..Options::default() }
}

fn bare(target: Target) -> Options {
    Options { dialect: Dialect::Clrx, ..unchecked(target) }
}

fn object(text: &str) -> CodeObject {
    CodeObject::read(&output(text, &clrx()).bytes, None).unwrap()
}

#[test]
fn every_golden_source_gives_clrxasms_bytes() {
    let mut count = 0;
    for (folder, suffix) in [("amdcl2", ""), ("legacy", "_legacy"), ("gallium", "_gallium")] {
        for entry in testdata("golden").join(folder).read_dir().unwrap() {
            let path = entry.unwrap().path();
            let parts: Vec<_> = path.file_stem().unwrap().to_str().unwrap().split('.').collect();
            let (driver, llvm, is_64bit) = match (parts[1], parts[2]) {
                (_, "191205") => continue,
                (_, width @ ("32" | "64")) => (180_011, 0, width == "64"),
                ("capeverde", "old") => (110_200, 30800, false),
                (_, "old") => (120_000, 30900, true),
                (_, "hsa") => (180_000, 60000, true),
                (_, build) => (build.parse().unwrap(), 0, false),
            };
            let device = Some(parts[1].to_owned());
            let options = Options {
                device,
                driver_version: Some(driver),
                llvm_version: Some(llvm),
                is_64bit,
                ..clrx()
            };
            let source =
                std::fs::read(testdata(&format!("golden/src/{}{suffix}.s", parts[0]))).unwrap();
            assert!(output(source, &options).bytes == std::fs::read(&path).unwrap(), "{parts:?}");
            count += 1;
        }
    }
    assert_eq!(count, 37);
}

#[test]
fn its_spellings_and_defaults_of_instructions() {
    for line in include_str!("../../../../testdata/assembly/clrx-instructions.txt").lines() {
        let [gpu, text, expected] = line.split(" | ").collect::<Vec<_>>()[..] else { continue };
        let words = dwords(text, &bare(gpu.trim().parse().unwrap()));
        let words: Vec<_> = words.iter().map(|word| format!("{word:08x}")).collect();
        assert_eq!(words.join(" "), expected, "{text}");
    }
}

#[test]
fn its_loops_scopes_and_data() {
    for (text, expected) in [
        (".for x = 1, x < 16, x + x; .int x; .endr", &[1, 2, 4, 8][..]),
        (
            "x = 3; .while x; .for y = 0, y < 0, y; .int 9; .endr; .int x; x = x - 1; .endr",
            &[3, 2, 1],
        ),
        (".enum a, b; .enum >8, c, d; .int a, b, c, d", &[0, 1, 8, 9]),
        ("x = 1; .scope s; x = 2; .int x, ::x; .ends; .int x, s::x", &[2, 1, 1, 2]),
        (".scope s; y = 5; .ends; .using s; .int y; s::y = 6; .int y", &[5, 6]),
        (".rept 2; .scope; s_branch l; l: .ends; .endr", &[0xbf82_0000, 0xbf82_0000]),
        (".scope; s_branch out; s_nop 0; .ends; out:", &[0xbf82_0001, 0xbf80_0000]),
        ("x = 1; .undef x; .ifndef x; .word 7; .endif", &[7]),
        (".half 1.0, -2; .octa 0x300000000000000000000000a", &[0xc000_3c00, 10, 0, 0, 3]),
        (".get_arch a; .get_gpu g; .int a, g; .ifnarch GCN1.4; .int 1; .endif", &[2, 13, 1]),
        (".ifgpu ellesmere; .int 1; .endif; .ifgpu baffin; .int 2; .endif", &[1]),
    ] {
        assert_eq!(dwords(text, &bare(Target::Gfx803)), expected, "{text}");
    }
}

const AMDCL2: &str = ".amdcl2\n.64bit\n.gpu gfx900\n.kernel k\n";

#[test]
fn a_local_id_that_only_pgmrsrc2_asks_for_survives() {
    let object = object(&format!("{AMDCL2}.config\n.dims x\n.pgmrsrc2 0x800\n.text\ns_endpgm"));
    assert_eq!(
        object.raw_header(&object.kernels[0]).unwrap().get("compute_pgm_rsrc2"),
        Some(0x88c)
    );
}

#[test]
fn a_kernel_that_launches_kernels_is_disassembled_to_the_same_file() {
    let arguments = ".setupargs\n.arg e, clkevent\n.arg q, queue\n.arg i, image2d, write_only";
    let text = format!("{AMDCL2}.config\n.dims x\n.useenqueue\n{arguments}\n.text\ns_endpgm");
    let printed = gcn_asm::disasm::object(&object(&text));
    assert!(output(printed, &clrx()).bytes == output(text, &clrx()).bytes);
}

#[test]
fn global_data_is_reached_through_relocations() {
    let object = object(&format!(
        "{AMDCL2}.config\n.dims x\n.globaldata\n.int 1\ntable: .int 42\n.text\n\
         s_mov_b32 s0, table & 0xffffffff\ns_mov_b32 s1, table >> 32\ns_endpgm"
    ));
    let (memory, entry) =
        (object.image.load(3 << 32).unwrap(), object.image.address(object.kernels[0].entry));
    let word = |at: u64| u32::from_le_bytes(memory[at as usize..][..4].try_into().unwrap());
    assert_eq!([word(word(entry + 4).into()), word(entry + 12)], [42, 3]);
}

#[test]
fn rocm_kernels_have_metadata_and_count_the_code_that_they_share() {
    let config = ".config\n.dims x\n.default_hsa_features\n";
    let object = object(&format!(
        ".rocm\n.gpu fiji\n.newbinfmt\n.kernel a\n{config}.arg n, \"uint\", 4, , value, u32\n\
         .arg p, \"float*\", 8, , globalbuf, f32, global, rdonly const\n.arg , \"\", 8, , gox, i64\n\
         .kernel b\n{config}.text\na: .skip 256\ns_branch shared\n.p2align 8\nb: .skip 256\n\
         v_mov_b32 v20, 0\n.kcode +\nshared: v_mov_b32 v9, 0\ns_endpgm\n.kcodeend"
    ));
    let [a, b] = &object.kernels[..] else { panic!("two kernels") };
    let arguments: Vec<_> =
        a.parameters().map(|argument| (argument.to_string(), argument.offset)).collect();
    assert_eq!(arguments, [("uint n".to_owned(), 0), ("global const float* p".to_owned(), 8)]);
    assert_eq!(a.hidden(Hidden::GlobalOffset(Axis::X)).unwrap().offset, 16);
    assert_eq!((object.format, a.header.vgprs, b.header.vgprs), (Format::HsaV2, 10, 21));
    assert_eq!(object.check_opencl(), Ok(()));
}

#[test]
fn what_cannot_work_is_reported() {
    let hsa = format!("{AMDCL2}.hsaconfig\n.use_ptr64\n");
    let gallium = ".gallium\n.gpu fiji\n.kernel k\n.config\n.text\n";
    for (text, cause) in [
        (
            format!("{hsa}.arg p, uint*, global"),
            "4:1: error: the kernel lacks the six hidden arguments",
        ),
        (
            format!("{hsa}.kernarg_segment_size 16\n.setupargs\n.arg p, uint*"),
            "write `.kernarg_segment_size 64`",
        ),
        (format!("{AMDCL2}.hsaconfig"), "lacks `.use_ptr64`"),
        (format!("{hsa}.useargs"), "is for AMDCL2's `.config`"),
        (format!("{AMDCL2}.config\n.use_ptr64"), "needs `.hsaconfig`"),
        (format!("{hsa}.dims x\n.pgmrsrc2 0x100"), "a group id that is not loaded"),
        (format!("{hsa}.arg p, unit*"), "unknown type `unit`"),
        (format!("{hsa}.sgprnum 8"), "did you mean `.sgprsnum`"),
        (format!("{AMDCL2}.dims x"), "outside `.config`"),
        (format!("{AMDCL2}.config\n.driver_version 200406"), "does not know gfx900"),
        (".amdcl2\n.gpu tonga\n.kernel k\n.config".to_owned(), "unless a kernel has 96"),
        (".amdcl2\n.gpu gfx1010".to_owned(), "RDNA"),
        (format!("{gallium}k:"), "put `.skip 256` after `k:`"),
        (gallium.to_owned(), "the kernel has no label"),
        (".gpu fiji\n.amdhsa_kernel k".to_owned(), "--dialect llvm"),
        (format!("{hsa}.regvar a:v"), "not supported"),
    ] {
        let messages = messages(&run(format!("{text}\n.text\ns_endpgm"), &clrx()));
        assert!(messages.contains(cause), "no `{cause}` in:\n{messages}");
    }
}
