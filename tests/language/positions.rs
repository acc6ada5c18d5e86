//! The same tokens give the same bytes, whether or not they have positions.

use crate::caller::block;

macro_rules! both_ways {
    ($($body:tt)*) => {
        gcn_runtime::gcn_kernel! { $($body)* }
        const TEXT: &str = stringify!($($body)*);
    };
}

both_ways! {
    #[kernel(targets = [gfx803, gfx900], workgroup_size = 64)]
    fn awkward(y: &mut [f32]) {
        let all: sgpr[4];
        buffer_descriptor!(all, y)
        v_lshlrev_b32 v1,
            2, v0;
        s_barrier
    .Lagain:
        buffer_load_dword v2, v1, all, 0 offen
            offset:4 glc
        s_waitcnt vmcnt(0)
            lgkmcnt(0)
        v_add_f32 v2, -|v2|, v2 clamp
    slc:
        s_cbranch_execz .Lagain  s_cbranch_execz slc
        buffer_store_dword v2, v1, all, 0 offen
        s_endpgm
        .long -1
    }
}

#[test]
fn tokens_without_positions_give_the_same_bytes() {
    let outcome = block(&TEXT.replace('\n', " "));
    let blind: Vec<_> = outcome.kernel().binaries.iter().map(|binary| &binary.bytes[..]).collect();
    let compiled: Vec<_> = awkward::KERNEL.binaries().iter().map(|binary| binary.bytes()).collect();
    assert_eq!((blind.len(), blind), (4, compiled));
}
