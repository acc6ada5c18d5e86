gcn_runtime::gcn_kernel! {
    include "kernels/shared.gcn";

    #[kernel(targets = [gfx900], source = "kernels/main.s")]
    fn from_file();

    #[kernel(targets = [gfx900])]
    fn from_tokens() { s_nop N s_endpgm }
}

fn main() {
    for kernel in [from_file::KERNEL, from_tokens::KERNEL] {
        println!("{}", kernel.binaries()[0].listing());
    }
}
