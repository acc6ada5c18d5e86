//! A label after the last instruction.

gcn_runtime::gcn_kernel! {
    #[kernel(targets = [gfx803, gfx900])]
    fn k() {
        s_cbranch_execz done
        s_endpgm
    done:
    }
}

fn main() {}
