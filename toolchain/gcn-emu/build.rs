//! Tells the crate whether it is optimised.
//!
//! Unoptimised, the copies of each kernel for AVX2 and AVX-512 gain nothing and only lengthen the build.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(optimised)");
    if std::env::var("OPT_LEVEL").as_deref() != Ok("0") {
        println!("cargo::rustc-cfg=optimised");
    }
}
