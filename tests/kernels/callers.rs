//! The places from which the macro is called.

use gcn_runtime::{Grid, gcn_kernel};

macro_rules! binary_operations {
    ($($name:ident: $mnemonic:ident $ty:ty, $amount:expr, [$($register:tt)*];)*) => {
        gcn_kernel! {$(
            /// y[i] = y[i] op amount * 2, once for each register.
            #[kernel(targets = [gfx803], workgroup_size = 4)]
            fn $name(y: &mut [$ty]) {
                let all: sgpr[4];
                let at, value: vgpr;
                buffer_descriptor!(all, y)
                v_lshlrev_b32 at, 2, local_id_x
                buffer_load_dword value, at, all, 0 offen
                s_waitcnt vmcnt(0)
                $( v_mov_b32 $register, $amount * 2 as $ty; )*
                $( $mnemonic value, $register, value )*
                buffer_store_dword value, at, all, 0 offen
                s_endpgm
            }
        )*}
    };
}

binary_operations! {
    multiply: v_mul_f32 f32, 1.0 + 0.5, [v1 v2];
    shift: v_lshlrev_b32 u32, 3 - 2, [v1 v2 v3];
}

#[test]
fn inside_a_macro_rules_repetition() {
    let (mut floats, mut integers) = ([1.0, 2.0, 3.0, 4.0], [1, 2, 3, 4]);
    multiply::emulate(Grid::covering(4), &mut floats).unwrap();
    shift::emulate(Grid::covering(4), &mut integers).unwrap();
    assert_eq!((floats, integers), ([9.0, 18.0, 27.0, 36.0], [64, 128, 192, 256]));
}

#[test]
fn cfg_picks_a_kernel_and_gates_its_errors() {
    gcn_kernel! {
        #[cfg(not(test))]
        #[kernel(targets = [gfx1])]
        fn chosen(n: String) { v_unheard_of v0, + }

        #[cfg(test)]
        #[kernel(targets = [gfx900])]
        fn chosen(r#type: u32, mut device: u8, _: u8, _: u8) { s_endpgm }
    }
    let names: Vec<_> = chosen::KERNEL.arguments().iter().map(|it| it.name()).collect();
    assert_eq!(names, ["type", "device", "_2", "_3"]);
}

#[test]
fn an_argument_may_have_the_name_of_a_keyword() {
    gcn_kernel! {
        #[kernel(targets = [gfx900], workgroup_size = 1)]
        fn copy(in: u32, self: &mut [u32]) {
            let all: sgpr[4];
            load_arg!(all[0], in)
            v_mov_b32 v1, all[0]
            buffer_descriptor!(all, self)
            buffer_store_dword v1, off, all, 0
            s_endpgm
        }
    }
    let mut out = [0];
    copy::emulate(Grid::groups(1), 7, &mut out).unwrap();
    assert_eq!(out, [7]);
}

#[test]
fn a_loaded_kernel_can_be_shared_between_threads() {
    let device = gcn_runtime::Device::emulator(gcn_runtime::Target::Gfx803);
    let kernel = shift::load(&device).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut y = device.upload(&[1u32; 4]).unwrap();
            // SAFETY: the descriptor bounds every access.
            unsafe { kernel.clone().launch(Grid::covering(4), &mut y) }.unwrap();
            assert_eq!(y.to_vec().unwrap(), [64; 4]);
        });
    });
}
