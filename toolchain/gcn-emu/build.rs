//! Tells the crate whether it is optimised, and so whether to have copies for AVX2 and AVX-512.
//!
//! Unoptimised, those copies and most inlining gain nothing, and only lengthen the build.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(optimised, avx)");
    if var("OPT_LEVEL").as_deref() != Ok("0") {
        println!("cargo::rustc-cfg=optimised");
        if var("CARGO_CFG_TARGET_ARCH").as_deref() == Ok("x86_64") {
            println!("cargo::rustc-cfg=avx");
        }
    }
}
