//! Kernels whose code is a file or a string.

use gcn_runtime::{Grid, gcn_kernel};

const FOUR: [u32; 4] = [1, 2, 3, 4];

#[test]
fn a_compilers_file_keeps_its_header_and_is_converted() {
    gcn_kernel! {
        #[kernel(targets = [gfx803], formats = [hsa, hsa_v2, hsa_v5, amdcl2], source = "tests/kernels/files/add.s")]
        fn add(bias: u8, weights: [f32; 4], x: &[f32], y: &mut [f32], n: u32);
    }
    let (x, mut y) = (std::array::from_fn::<_, 100, _>(|i| i as f32), [0.0; 100]);
    add::emulate(Grid::covering(100), 7, [0.0, 0.0, 0.0, 0.5], &x, &mut y, 100).unwrap();
    assert_eq!(y, x.map(|x| 0.5 * x + 7.0));
    let error = add::emulate(Grid::covering(100), 7, [0.0; 4], &x, &mut y, 101).unwrap_err();
    let source = include_str!("add.s");
    let load = 1 + source.lines().position(|line| line.contains("flat_load_dword")).unwrap();
    assert!(error.to_string().contains(&format!("add.s:{load}")), "{error}");
}

#[test]
fn a_file_without_a_header_is_the_body() {
    gcn_kernel! {
        const BASE: u32 = 5;

        #[kernel(targets = [gfx900], workgroup_size = 4, source = "tests/kernels/files/scale.s",
                 defines = [FACTOR = 2 * BASE], include_dirs = ["tests/kernels/files/include"])]
        fn scale(unused: u8, y: &mut [u32]);
    }
    let mut y = FOUR;
    scale::emulate(Grid::covering(4), 0, &mut y).unwrap();
    assert_eq!((y, scale::KERNEL.binaries()[0].resources().vgprs), ([10, 20, 30, 40], 3));
}

#[test]
fn a_raw_string_is_read_as_a_file() {
    gcn_kernel! {
        #[kernel(targets = [gfx900], workgroup_size = 4, insert = [waits])]
        fn llvm(y: &mut [u32]) {r"
            s_load_dwordx2 s[0:1], s[6:7], .arg_offset.y  ; don't forget: 010 is 8 here
            v_lshlrev_b32 v1, 2, v0
            s_branch 0f
        0:  v_add_u32 v2, 010, v0
            global_store_dword v1, v2, s[0:1]
            s_endpgm
        "}

        #[kernel(targets = [gfx900], workgroup_size = 4, dialect = clrx)]
        fn clrx(y: &mut [u32]) {r"
            at = %v1
            s_load_dwordx2 s[0:1], s[6:7], .arg_offset.y  # a comment
            v_lshlrev_b32 at, 2, v0; s_waitcnt lgkmcnt(0)
            global_store_dword at, at, s[0:1]
            s_endpgm
        "}
    }
    let (mut first, mut second) = (FOUR, FOUR);
    llvm::emulate(Grid::covering(4), &mut first).unwrap();
    clrx::emulate(Grid::covering(4), &mut second).unwrap();
    assert_eq!((first, second), ([8, 9, 10, 11], [0, 4, 8, 12]));
}

#[test]
fn the_signature_stands_in_for_missing_metadata() {
    gcn_kernel! {
        #[kernel(targets = [gfx900], workgroup_size = 4)]
        fn bare(y: &mut [u32]) {r"
            .text
            .p2align 8
        bare:
            s_load_dwordx2 s[2:3], s[0:1], 0
            v_lshlrev_b32 v1, 2, v0
            s_waitcnt lgkmcnt(0)
            global_store_dword v1, v0, s[2:3]
            s_endpgm
            .rodata
            .p2align 6
            .amdhsa_kernel bare
                .amdhsa_user_sgpr_kernarg_segment_ptr 1
                .amdhsa_next_free_vgpr 2
                .amdhsa_next_free_sgpr 4
            .end_amdhsa_kernel
        "}
    }
    let mut y = FOUR;
    bare::emulate(Grid::covering(4), &mut y).unwrap();
    assert_eq!((y, bare::KERNEL.binaries().len()), ([0, 1, 2, 3], 2));
}
