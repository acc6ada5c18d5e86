//! The built-in macros and names.

use std::sync::{Arc, Mutex};

use gcn_runtime::{Emulator, Format, Grid, Target, gcn_kernel};

use crate::definitions::arguments::{copy, launch_values};
use crate::definitions::late::from_labels;
use crate::definitions::saxpy::through_descriptors;

#[test]
fn load_arg_extracts_and_extends_every_type() {
    let (mut out, wide) = ([0; 32], std::array::from_fn(|i| 100 + i as u32));
    let (bytes, shorts) = ([1, 2, 3, 4, 5, 6, 7, 8], [-1, 2, -3, 4]);
    copy::emulate(
        Grid::covering(1),
        &mut out,
        -2,
        bytes,
        -300,
        [9, 10, 11],
        shorts,
        250,
        [12, 13, 14],
        1.5,
        [15, 16, 17],
        wide,
        65_000,
    )
    .unwrap();
    assert_eq!(out[..5], [-2i32 as u32, 0x0403_0201, 0x0807_0605, -300i32 as u32, 0x000b_0a09]);
    assert_eq!(
        out[5..15],
        [0x0002_ffff, 0x0004_fffd, 250, 0x000d_000c, 14, 0, 0x3ff8_0000, 15, 16, 17]
    );
    assert_eq!((&out[15..31], out[31]), (&wide[..], 65_000));
}

#[test]
fn launch_values_are_found_in_every_format() {
    let mut out = [0; 11];
    let grid = Grid::groups([2, 3, 4]).workgroup([5, 6, 7]).offset([8, 9, 10]);
    launch_values::emulate(grid, &[], &mut out, &[0; 33]).unwrap();
    assert_eq!(out, [10, 18, 28, 8, 9, 10, 5, 6, 7, 33, 11]);
}

#[test]
fn lengths_follow_the_arguments_in_their_order() {
    let (kernel, _) = crate::read(&launch_values::KERNEL.binaries()[0]);
    let names: Vec<_> = kernel.parameters().map(|argument| argument.name.as_str()).collect();
    assert_eq!(names, ["unnamed", "out", "other", "out_len", "other_len"]);
}

#[test]
fn address_of_reaches_data_and_subroutines() {
    let mut out = [0; 8];
    from_labels::emulate(Grid::covering(8), &mut out).unwrap();
    assert_eq!(out, [0, 1, 4, 9, 32, 7, 5, 0x0101_0101].map(|value| 4 * value));
}

#[test]
fn only_an_apu_under_hsa_gets_the_atc_bit() {
    for binary in through_descriptors::KERNEL.binaries() {
        let is_apu = (binary.target(), binary.format()) == (Target::Gfx801, Format::HsaV4);
        assert!(binary.listing().contains(if is_apu { ", 0x1027fac" } else { ", 0x27fac" }));
    }
}

#[test]
fn a_descriptor_bounds_a_slice_of_any_element() {
    type Triple = [u32; 3];
    gcn_kernel! {
        #[kernel(targets = [gfx601, gfx803], workgroup_size = 64)]
        fn fill(whole: &mut [Triple], part: &mut [u32]) {
            let first, second: sgpr[4];
            let at: vgpr;
            v_lshlrev_b32 at, 2, local_id_x
            buffer_descriptor!(first, whole)
            buffer_store_dword local_id_x, at, first, 0 offen
            // Each operand lies where the other one goes.
            load_arg!(second[2:3], part)
            s_mov_b32 second[0], 8
            buffer_descriptor!(second, second[2:3], second[0])
            buffer_store_dword at, at, second, 0 offen
            s_endpgm
        }
    }
    let (mut whole, mut part) = ([[9; 3]; 2], [9; 3]);
    fill::emulate(Grid::covering(64), &mut whole, &mut part).unwrap();
    assert_eq!((whole, part), ([[0, 1, 2], [3, 4, 5]], [0, 4, 9]));
}

#[test]
fn dbg_prints_registers_by_name_and_adds_no_code() {
    const LINE: u32 = line!() + 6;
    gcn_kernel! {
        #[kernel(targets = [gfx900], formats = [hsa], workgroup_size = 2, insert = [waits])]
        fn watched(n: u32) {
            let count: sgpr;
            s_load_dword count, arg(n)
            dbg!(count)
            s_add_u32 count, count, 1
            s_endpgm
        }
    }
    assert_eq!(crate::read(&watched::KERNEL.binaries()[0]).1.len(), 20);
    let printed = Arc::new(Mutex::new(String::new()));
    let sink = Arc::clone(&printed);
    let device = Emulator::new(Target::Gfx900)
        .on_print(move |text| sink.lock().unwrap().push_str(text))
        .build();
    // SAFETY: the kernel touches no memory.
    unsafe { watched::load(&device).unwrap().launch(Grid::covering(2), 4321) }
        .unwrap()
        .wait()
        .unwrap();
    let printed = printed.lock().unwrap();
    for part in [&format!("built_in.rs:{LINE}"), "count", "4321"] {
        assert!(printed.contains(part), "{printed}");
    }
}

#[test]
fn a_fault_names_its_line() {
    const LINE: u32 = line!() + 7;
    gcn_kernel! {
        #[kernel(targets = [gfx900], workgroup_size = 64)]
        fn overrun(y: &mut [u32]) {
            let base: sgpr[2];
            load_arg!(base, y)
            v_lshlrev_b32 v1, 2, v0
            global_store_dword v1, v0, base
            s_endpgm
        }
    }
    let error = overrun::emulate(Grid::covering(64), &mut [0; 10]).unwrap_err();
    assert_eq!(error.rule(), Some("out_of_bounds"));
    assert!(error.to_string().contains(&format!("built_in.rs:{LINE}")), "{error}");
}

#[test]
fn agprs_are_allocated_and_counted() {
    gcn_kernel! {
        include "tests/kernels/definitions/common.gcn";

        #[kernel(targets = [gfx908, gfx90a, gfx942], workgroup_size = WAVE, insert = [nops])]
        fn through_agprs(out: &mut [u32]) {
            let odd: agpr;
            let c: agpr[16];
            let value: vgpr;
            v_accvgpr_write_b32 c[15], local_id_x
            v_accvgpr_read_b32 value, c[15]
            store!(out, local_id_x, value)
            s_endpgm
        }
    }
    let counts: Vec<_> =
        through_agprs::KERNEL.binaries().iter().map(|it| it.resources().agprs).collect();
    assert_eq!(counts, [17, 18, 18]);
    let mut out = [0; WAVE as usize];
    through_agprs::emulate(Grid::covering(64), &mut out).unwrap();
    assert_eq!(out, std::array::from_fn(|lane| lane as u32));
}
