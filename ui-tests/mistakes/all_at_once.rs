//! Every error is shown, and the Rust that uses the kernel raises none.

gcn_runtime::gcn_kernel! {
    const TILE: u32 = 1 << 32;

    #[kernel(targets = [gfx803, gfx900], workgroup = 64)]
    fn k(n: usize, y: &mut [f32]) {
        let pair: sgpr[2];
        v_mvo_b32 v1, 0
        v_mov_b32 v1, TILE
        s_mov_b64 s[1:2], pair[0:2]
        s_mov_b64 s[1:2], exec
        ds_read_b32 v2, v1 ofset:16
        global_load_dword v2, v1, pair
        s_load_dword s0, len(y)
        v_add_f32 v1, s0, v1
        s_nop 010
        s_branch dnoe
    done:
        s_endpgm
    }
}

fn main() -> gcn_runtime::Result<()> {
    let device = gcn_runtime::Device::best_for(k::KERNEL)?;
    let grid = gcn_runtime::Grid::covering(1);
    unsafe { k::load(&device)?.launch(grid, 1usize, &mut device.zeroed::<f32>(1)?)? };
    k::emulate(grid, 1usize, &mut [0.0; TILE as usize])
}
