//! Descriptors, apertures and alignment. The expected addresses follow the manuals' formulas.

use gcn_emu::Rule;
use gcn_isa::Target::{self, *};

use crate::kernel::Test;

/// Loads from `data`, whose dwords hold 1000 and up, through a descriptor with these last three
/// words; the first of them is joined to the base. `v2` is the index or the offset.
fn described(target: Target, [high, records, flags]: [u32; 3], setup: &str, load: &str) -> Test {
    Test::new(&format!(
        "s_mov_b64 s[28:29], s[20:21]; s_or_b32 s29, s29, {high:#x}; s_mov_b32 s30, {records}; s_mov_b32 s31, {flags:#x}
        {setup}; {load}; s_waitcnt 0; put v4"
    ))
    .on(target)
    .data(1000..2024)
}

fn first_wave(test: &Test) -> Vec<u32> {
    test.results()[..64].to_vec()
}

fn lanes(value: impl Fn(u32) -> u32) -> Vec<u32> {
    (0..64).map(value).collect()
}

const RAW: u32 = 0x27fac;

#[test]
fn a_raw_buffer_is_checked_dword_by_dword() {
    let load = "buffer_load_dwordx2 v[3:4], v1, s[28:31], 16 offen offset:8";
    // From gfx9 on, the scalar offset is not part of the check.
    for (target, inside) in [(Gfx600, 18), (Gfx701, 18), (Gfx803, 18), (Gfx900, 22)] {
        let test = described(target, [0, 100, RAW], "s_nop 0", load);
        assert_eq!(first_wave(&test), lanes(|i| if i < inside { 1007 + i } else { 0 }), "{target}");
        let low = test.with("put v4", "put v3");
        assert_eq!(first_wave(&low), lanes(|i| if i <= inside { 1006 + i } else { 0 }), "{target}");
    }
    Test::new("s_mov_b32 s26, 40; put v0").gives(|i| if i < 10 { i } else { 0 });
}

#[test]
fn a_structured_buffer_counts_records_except_on_gfx8() {
    let load = "buffer_load_dword v4, v0, s[28:31], 0 idxen offset:4";
    for (target, inside) in [(Gfx701, 36), (Gfx803, 3), (Gfx900, 36)] {
        let test = described(target, [12 << 16, 36, RAW], "s_nop 0", load);
        assert_eq!(
            first_wave(&test),
            lanes(|i| if i < inside { 1001 + 3 * i } else { 0 }),
            "{target}"
        );
    }
}

#[test]
fn a_descriptor_without_a_format_is_unbound() {
    let test = described(
        Gfx900,
        [0, 4096, 0xfac],
        "s_nop 0",
        "buffer_load_dword v4, v1, s[28:31], 0 offen",
    );
    assert_eq!(first_wave(&test), [0; 64]);
}

#[test]
fn swizzling_interleaves_records() {
    // Records of 32 bytes in groups of 16; gfx8 keeps 8 bytes together here, and gfx9 always 4.
    let (setup, load) = (
        "v_mov_b32 v2, v0; v_mov_b32 v3, 12",
        "buffer_load_dword v4, v[2:3], s[28:31], 0 idxen offen",
    );
    let flags = RAW | 2 << 19 | 1 << 21;
    for (target, element) in [(Gfx803, 8), (Gfx900, 4)] {
        let test = described(target, [1 << 31 | 32 << 16, 64, flags], setup, load);
        let offset =
            |i: u32| (i / 16 * 32 + 12 / element * element) * 16 + i % 16 * element + 12 % element;
        assert_eq!(first_wave(&test), lanes(|i| 1000 + offset(i) / 4), "{target}");
    }
    let by_lane = described(
        Gfx900,
        [8 << 16, 0, 1 << 23],
        "s_nop 0",
        "buffer_load_dword v4, off, s[28:31], 0",
    );
    assert_eq!(first_wave(&by_lane), lanes(|i| 1000 + 2 * i));
}

#[test]
fn addr64_ignores_the_number_of_records() {
    let load = "buffer_load_dword v4, v[1:2], s[28:31], 4 addr64 offset:4";
    assert_eq!(
        first_wave(&described(Gfx600, [0, 0, RAW], "v_mov_b32 v2, 0", load)),
        lanes(|i| 1002 + i)
    );
}

#[test]
fn formats_convert_and_select() {
    let float = f32::to_bits;
    // The data format, the number format, the element, and its four channels.
    for (data, number, element, channels) in [
        (10, 0, 0x33ff_0080, [128.0 / 255.0, 0.0, 1.0, 0.2].map(float)),
        (10, 1, 0x8081_7f00, [0.0, 1.0, -1.0, -1.0].map(float)),
        (5, 3, 0xfffe_0003, [3.0, -2.0, 0.0, 1.0].map(float)),
        (5, 7, 0xc000_3c00, [1.0, -2.0, 0.0, 1.0].map(float)),
        (5, 7, 0xfc00_7e00, [0x7fc0_0000, 0xff80_0000, 0, float(1.0)]),
        (9, 4, 2 << 30 | 7 << 20 | 6 << 10 | 5, [5, 6, 7, 2]),
        (3, 5, 0x0000_02fe, [-2i32 as u32, 2, 0, 1]),
        (6, 7, 0x1e0 << 22 | 0x400 << 11 | 0x380, [0.5, 2.0, 1.0, 1.0].map(float)),
    ] {
        let test = Test::new(&format!(
            "s_mov_b64 exec, 1; s_mov_b64 s[28:29], s[20:21]; s_mov_b32 s30, 4; s_mov_b32 s31, {:#x}
            buffer_load_format_xyzw v[4:7], off, s[28:31], 0; s_waitcnt 0
            buffer_store_dwordx4 v[4:7], off, s[24:27], 4; buffer_store_format_xyzw v[4:7], off, s[28:31], 0",
            data << 15 | number << 12 | 0xfac
        ))
        .data([element, 0, 0, 0, 0]);
        let results = test.results();
        assert_eq!(results[1..], channels, "format {data}, {number}");
        // Both of the two lowest SNORM values read as -1.
        assert_eq!(
            results[0],
            if number == 1 { 0x8181_7f00 } else { element },
            "format {data}, {number}"
        );
    }
    let reversed = described(
        Gfx900,
        [0, 4096, 14 << 15 | 4 << 12 | 0o0167],
        "s_nop 0",
        "buffer_load_format_xyzw v[4:7], off, s[28:31], 0",
    );
    for (register, value) in [("v4", 1003), ("v5", 1002), ("v6", 1), ("v7", 0)] {
        assert_eq!(first_wave(&reversed.with("put v4", &format!("put {register}"))), [value; 64]);
    }
}

#[test]
fn one_flat_instruction_reaches_global_memory_lds_and_scratch() {
    for target in [Gfx701, Gfx803, Gfx900, Gfx90a] {
        let apertures = if target == Gfx701 { 0x10 } else { 0x40 };
        // Lanes 0 to 15 use LDS, 16 to 31 scratch memory, and the others `data`.
        Test::new(&format!(
            "s_load_dwordx2 s[30:31], s[4:5], {apertures}; s_waitcnt 0; s_mov_b32 m0, -1
            v_or_b32 v2, s20, v1; v_mov_b32 v3, s21
            s_mov_b32 exec_hi, 0; v_mov_b32 v2, 8; v_mov_b32 v3, s31
            s_mov_b32 exec_lo, 0xffff; v_mov_b32 v2, v1; v_mov_b32 v3, s30
            s_mov_b64 exec, -1; flat_store_dword v[2:3], v0; s_waitcnt 0; get v4
            s_mov_b32 exec_hi, 0; buffer_load_dword v4, off, s[0:3], s18 offset:8; s_waitcnt 0
            s_mov_b32 exec_lo, 0xffff; ds_read_b32 v4, v1; s_waitcnt 0
            s_mov_b64 exec, -1; flat_load_dword v2, v[2:3]; s_waitcnt 0; v_mul_u32_u24 v4, v4, v2; put v4"
        ))
        .on(target)
        .gives(|i| i * i);
    }
}

#[test]
fn each_wave_has_its_own_scratch_memory() {
    let body = "v_mov_b32 v2, 8; v_mov_b32 v4, v0; v_mov_b32 v5, v1; scratch_store_dwordx2 v2, v[4:5], off
        s_barrier; s_mov_b32 s30, 16; scratch_load_dword v3, off, s30 offset:-4; s_waitcnt 0; put v3";
    for target in [Gfx900, Gfx942] {
        Test::new(body).on(target).grid(512, 256).gives(|i| 4 * i);
    }
}

#[test]
fn unaligned_accesses_work_where_the_hardware_has_them() {
    let bytes = |first: u32| u32::from_le_bytes([0, 1, 2, 3].map(|n| (first + n) as u8));
    let fill =
        "v_mov_b32 v4, 0x03020100; v_mov_b32 v5, 0x07060504; v_mov_b32 v2, 0; s_mov_b32 m0, -1";
    let lds = Test::new(&format!(
        "{fill}; ds_write_b64 v2, v[4:5]; ds_read_b32 v3, v2 offset:3; s_waitcnt 0; put v3"
    ));
    lds.gives(|_| bytes(3));
    lds.on(Gfx803).gives(|_| bytes(0));
    Test::new(&format!(
        "{fill}; scratch_store_dwordx2 v2, v[4:5], off offset:1; scratch_load_dword v3, v2, off offset:3; s_waitcnt 0; put v3"
    ))
    .gives(|_| bytes(2));
    Test::new("v_mov_b32 v2, -1; s_mov_b64 exec, 1; global_store_dword v1, v2, s[20:21] offset:3")
        .gives(|i| [0xff00_0000, 0x00ff_ffff].get(i as usize).copied().unwrap_or(0));
}

#[test]
fn from_gfx90a_on_an_accumulator_has_two_names() {
    let test = Test::new(
        "v_mov_b32 v20, v0; v_accvgpr_write_b32 a5, v20; v_accvgpr_read_b32 v2, a5; put v2",
    )
    .on(Gfx90a);
    test.gives(|i| i);
    test.with("a5", "a4").breaks(Rule::UnsupportedInstruction, &["as an AGPR and as a VGPR"]);
}

/// The checked run takes the instructions one by one, and the other takes them together.
#[test]
fn a_64_bit_addition_is_the_same_as_one_step() {
    let setup = "s_mov_b32 s30, -40; s_mov_b32 s31, -1; v_mov_b32 v2, v0; v_and_b32 v3, 1, v0; v_not_b32 v4, v1; v_mov_b32 v5, 5";
    for addition in [
        "v_mov_b32 v5, s31; v_add_co_u32 v4, vcc, s30, v2; v_addc_co_u32 v5, vcc, v5, v3, vcc",
        "v_mov_b32 v3, s31; v_add_co_u32 v2, vcc, s30, v2; v_addc_co_u32 v3, vcc, 0, v3, vcc",
        "v_mov_b32 v3, s31; v_add_co_u32 v4, vcc, s30, v2; v_addc_co_u32 v5, vcc, v3, v5, vcc",
        "v_mov_b32 v3, v4; v_add_co_u32 v2, vcc, v3, v2; v_addc_co_u32 v3, vcc, v3, v3, vcc",
        "v_add_co_u32 v2, vcc, v4, v2; v_addc_co_u32 v4, vcc, v4, v3, vcc",
        "v_add_co_u32 v3, vcc, v4, v2; v_addc_co_u32 v5, vcc, v3, v4, vcc",
        "v_add_co_u32 v2, vcc, -9, v2; v_addc_co_u32 v2, vcc, -1, v3, vcc",
        "s_mov_b64 vcc, 0; v_add_co_u32 v2, s[32:33], v2, s30; v_addc_co_u32 v3, vcc, v3, -1, s[32:33]",
    ] {
        for (exec, after) in [
            ("-1", "v_cndmask_b32 v6, 0, 1, vcc"),
            ("-1", "v_mov_b32 v6, 0"),
            ("-16", "v_mov_b32 v6, 0"),
        ] {
            let test = Test::new(&format!(
                "{setup}; s_mov_b64 exec, {exec}; {addition}; {after}; v_mul_u32_u24 v1, 20, v0
                global_store_dwordx4 v1, v[2:5], s[20:21]; global_store_dword v1, v6, s[20:21] offset:16"
            ))
            .data([0; 320]);
            assert_eq!(test.results(), test.clone().unchecked().results(), "{addition}; {after}");
        }
    }
}

#[test]
fn a_load_may_overwrite_its_address() {
    Test::new("v_mov_b32 v2, v1; s_bitset0_b64 exec, 63; global_load_dwordx2 v[2:3], v2, s[22:23]; s_waitcnt 0; put v3")
        .gives(|i| (i + 1) % 64);
    Test::new("ds_write2st64_b32 v1, v0, v1 offset1:1; v_mov_b32 v2, v1; ds_read2st64_b32 v[2:3], v2 offset1:1; s_waitcnt 0; put v3")
        .gives(|i| 4 * i);
}

#[test]
fn rows_of_every_shape_and_width_agree_with_single_lanes() {
    let widths = [
        ("ubyte", "byte", 1),
        ("ushort", "short", 2),
        ("dword", "dword", 4),
        ("dwordx2", "dwordx2", 8),
        ("dwordx4", "dwordx4", 16),
    ];
    for ((load, store, width), step) in
        widths.into_iter().flat_map(|each| [0, 1, 3].map(|step| (each, step)))
    {
        let registers = format!("v[4:{}]", 3 + usize::div_ceil(width, 4));
        let mut copy = Test::new(&format!(
            "v_mul_u32_u24 v2, {}, v0; v_mul_u32_u24 v3, {width}, v0; s_mov_b64 exec, MASK
            global_load_{load} {registers}, v2, s[22:23]; s_waitcnt 0; global_store_{store} v3, {registers}, s[20:21]",
            step * width
        ))
        .data([0; 256]);
        copy.input = (0..768).map(|i: u32| i.wrapping_mul(0x9e37_79b9)).collect();
        let input: &[u8] = bytemuck::cast_slice(&copy.input);
        for (mask, skipped) in [("-1", 0), ("-2", 1)] {
            let results = copy.with("MASK", mask).results();
            let expected = (skipped..64).flat_map(|lane| &input[lane * step * width..][..width]);
            let copied = &bytemuck::cast_slice::<_, u8>(&results)[skipped * width..64 * width];
            assert!(copied.iter().eq(expected), "{load}, step {step}, mask {mask}");
        }
    }
}
