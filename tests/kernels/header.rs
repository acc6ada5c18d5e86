//! What the header's keys become in each binary.

use gcn_object::{CodeObject, Denormals, Feature};
use gcn_runtime::{Format, Grid, gcn_kernel};

gcn_kernel! {
    /// to[group id] = from[group id], with every register by number.
    #[kernel(targets = [gfx701, gfx803], formats = [hsa_v2, amdcl2, hsa], workgroup_size = 1,
             vgprs = 64, sgprs = 32, lds = 4096, gds = 4096, user_sgprs = [kernarg])]
    #[allow(unportable)]
    fn explicit(from: &[u32], to: &mut [u32]) {
        assert!(kernarg == s[0:1] && group_id_x == s2)
        s_load_dwordx4 s[4:7], s[0:1], arg_offset(from) / if gfx < 8 { 4 } else { 1 }
        s_lshl_b32 s2, s2, 2
        s_waitcnt lgkmcnt(0)
        for i in 0..2 {
            v_mov_b32 v[2 * i], s2
            v_mov_b32 v[2 * i + 1], s[5 + 2 * i]
            v_add_co_u32 v[2 * i], vcc, s[4 + 2 * i], v[2 * i]
            v_addc_co_u32 v[2 * i + 1], vcc, 0, v[2 * i + 1], vcc
        }
        flat_load_dword v63, v[0:1]
        s_waitcnt vmcnt(0) lgkmcnt(0)
        flat_store_dword v[2:3], v63
        s_endpgm
    }
}

#[test]
fn arguments_come_through_s0_and_the_group_id_in_s2() {
    let mut to = [0; 3];
    explicit::emulate(Grid::groups(3), &[7, 8, 9], &mut to).unwrap();
    assert_eq!(to, [7, 8, 9]);
}

/// The offsets are those of `amd_kernel_code_t` and of the kernel descriptor.
#[test]
fn each_field_of_the_header_is_as_declared() {
    for binary in explicit::KERNEL.binaries() {
        let object = CodeObject::read(binary.bytes(), None).unwrap();
        let bytes = object.image.bytes_from(object.kernels[0].header_location.unwrap());
        let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
        let (vgpr_blocks, sgpr_blocks) = (word(48) & 63, word(48) >> 6 & 15);
        assert_eq!((vgpr_blocks, sgpr_blocks), (64 / 4 - 1, 32 / 8 - 1));
        let (user_sgprs, group_ids, local_ids) =
            (word(52) >> 1 & 31, word(52) >> 7 & 7, word(52) >> 11 & 3);
        assert_eq!((user_sgprs, group_ids, local_ids), (2, 1, 0));
        assert_eq!(word(56) & 0x7f, 1 << 3, "only the kernarg pointer is loaded");
        let it = binary.resources();
        assert_eq!((it.sgprs, it.vgprs, it.lds, it.scratch, it.occupancy), (32, 64, 4096, 0, 4));
        if binary.format() == Format::HsaV4 {
            assert_eq!((word(0), word(4), word(8), it.gds), (4096, 0, 16, 0));
        } else {
            let kernarg = if binary.format() == Format::Amdcl2 { 64 } else { 16 };
            assert_eq!(
                (word(60), word(64), word(68), word(72), it.gds),
                (0, 4096, 4096, kernarg, 4096)
            );
            assert_eq!((word(84) & 0xffff, word(84) >> 16), (32, 64));
        }
    }
}

#[test]
fn counts_come_from_the_code_with_the_extras() {
    gcn_kernel! {
        #[kernel(targets = [gfx701, gfx803, gfx900], formats = [hsa])]
        fn counted() {
            let odd: lds[u8; 3];
            let aligned: lds[f64; 2];
            s_mov_b32 s20, aligned
            v_add_co_u32 v9, vcc, 1, v0
            s_endpgm
        }
    }
    let counts = counted::KERNEL
        .binaries()
        .iter()
        .map(|it| it.resources())
        .map(|it| (it.sgprs, it.vgprs, it.lds));
    assert_eq!(counts.collect::<Vec<_>>(), [(23, 10, 32), (23, 10, 32), (25, 10, 32)]);
}

#[test]
fn modes_and_ids_are_recorded() {
    gcn_kernel! {
        #[kernel(targets = [gfx906], formats = [hsa], xnack = on, sram_ecc = off, denormals = [f32], ieee = false,
                 dx10_clamp = off, group_ids = [x, z], local_ids = [x, y], scratch = 18, max_workgroup_size = 1024)]
        fn unusual() {
            assert!(group_id_z == s11 && scratch_offset == s12)
            s_endpgm
        }
    }
    let object = CodeObject::read(unusual::KERNEL.binaries()[0].bytes(), None).unwrap();
    let (header, mode) = (&object.kernels[0].header, object.kernels[0].header.float_mode);
    assert_eq!((object.id.xnack, object.id.sram_ecc), (Feature::On, Feature::Off));
    assert_eq!((mode.denormals_32, mode.denormals_16_64), (Denormals::Keep, Denormals::Flush));
    assert_eq!((mode.ieee, mode.dx10_clamp), (false, false));
    assert_eq!(
        (header.group_ids, header.last_local_id as u8, header.scratch),
        ([true, false, true], 1, 20)
    );
    assert_eq!(object.kernels[0].max_workgroup, 1024);
}

#[test]
fn the_driver_build_and_the_alias_pick_amdcl2s_device_code() {
    gcn_kernel! {
        #[kernel(targets = [gfx900], formats = [amdcl2], driver_build = 2264)]
        fn older() { s_endpgm }
        #[kernel(targets = [gfx900], formats = [amdcl2])]
        fn usual() { s_endpgm }
    }
    gcn_kernel! {
        #[kernel(targets = [fiji], formats = [amdcl2])]
        fn on_fiji() { s_endpgm }
        #[kernel(targets = [polaris11], formats = [amdcl2])]
        fn on_baffin() { s_endpgm }
    }
    const E_FLAGS: usize = 48;
    assert_eq!(
        [on_fiji::KERNEL, on_baffin::KERNEL].map(|it| it.binaries()[0].bytes()[E_FLAGS]),
        [13, 16]
    );
    assert_eq!(
        [older::KERNEL, usual::KERNEL].map(|it| it.binaries()[0].bytes()[E_FLAGS]),
        [19, 20]
    );
}
