//! ```
//! gcn_runtime::gcn_kernel! {
//!     #[kernel(targets = [gfx803])]
//!     fn nothing() { s_endpgm }
//! }
//! nothing::emulate(gcn_runtime::Grid::covering(1)).unwrap();
//! ```

#![deny(warnings, missing_docs, missing_debug_implementations, unreachable_pub, unused_results)]
#![deny(rust_2018_idioms, unused_qualifications, trivial_casts, trivial_numeric_casts)]
#![forbid(unsafe_code)]

const FILLER: i128 = 7;

gcn_runtime::gcn_kernel! {
    /// Work-items in a workgroup.
    pub const WIDTH: usize = 4;
    const UNUSED: f32 = 0.5;

    /// Sets every element.
    #[kernel(targets = [gfx803, gfx900], workgroup_size = WIDTH)]
    pub fn fill(Y: &mut [u32], spare: gcn_runtime::Local<u32>) {
        let all: sgpr[4];
        buffer_descriptor!(all, Y)
        v_lshlrev_b32 v1, 2, v0
        for i in 0..1 { v_mov_b32 v2, const { FILLER + i } }
        buffer_store_dword v2, v1, all, 0 offen
        s_endpgm
    }

    #[kernel(targets = [gfx900])]
    fn never_used() { s_endpgm }
}

#[test]
fn fills() {
    let mut y = [0; WIDTH];
    fill::emulate(gcn_runtime::Grid::covering(WIDTH), &mut y, gcn_runtime::Local::new(1)).unwrap();
    assert_eq!(y, [7; WIDTH]);
}
