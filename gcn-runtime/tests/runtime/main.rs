//! What the runtime does with the emulator alone. What every device must do is tested in
//! `conformance/drivers`.

mod emulate;
mod emulator;
#[cfg(not(feature = "opencl"))]
mod fallback;

use std::env;
use std::process::Command;

use gcn_runtime::gcn_kernel;

gcn_kernel! {
    /// out[i] = i + the generation's number times `weight`, with no guard.
    #[kernel(targets = [gfx803, gfx900], workgroup_size = 64, insert = [waits, nops])]
    fn count(weight: u32, out: &mut [u32]) {
        let base: sgpr[2];
        let extra: sgpr;
        let i: vgpr;
        let address: vgpr[2];
        s_load_dwordx2 base, arg(out)
        s_load_dword extra, arg(weight)
        global_id_x!(i)
        s_mul_i32 extra, extra, gfx
        dbg!(extra)
        v_lshlrev_b32 address[0], 2, i
        v_mov_b32 address[1], base[1]
        v_add_co_u32 address[0], vcc, base[0], address[0]
        v_addc_co_u32 address[1], vcc, 0, address[1], vcc
        v_add_co_u32 i, vcc, extra, i
        flat_store_dword address, i
        s_endpgm
    }

    /// Every workgroup stores its id in out[0].
    #[kernel(targets = [gfx900], workgroup_size = 1, insert = [waits, nops])]
    fn collide(out: &mut [u32]) {
        let base: sgpr[2];
        let zero, id: vgpr;
        s_load_dwordx2 base, arg(out)
        v_mov_b32 zero, 0
        v_mov_b32 id, group_id_x
        global_store_dword zero, id, base
        s_endpgm
    }
}

/// Runs one test in a process that finds no driver, and gives its standard error. In that process
/// it gives `None`.
fn again(test: &str) -> Option<String> {
    if env::var_os("GCN_ROCR_LIBRARY").is_some_and(|library| library == "absent") {
        return None;
    }
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([test, "--nocapture"]).env("GCN_ROCR_LIBRARY", "absent").env_remove("GCN_DEVICE");
    let output = command.output().unwrap();
    let [text, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(text.contains("1 passed"), "{text}{errors}");
    Some(errors)
}

#[test]
fn handles_cross_threads() {
    use gcn_runtime::{Buffer, Device, Error, Function, Launch, Module, SliceMut};
    fn shared<T: Send + Sync>() {}
    shared::<(Device, Buffer<f32>, SliceMut<'_, f32>, Module, Function, Launch, Error, count)>();
}
