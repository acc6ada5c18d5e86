//! `gcn info`, `gcn disasm` and `gcn convert`.

use serde_json::json;

use crate::folder::{Folder, assert_contains, ramp};

#[test]
fn info_shows_arguments_resources_and_the_limit_of_occupancy() {
    let folder = Folder::new();
    folder.ok("asm scale.s -o scale.co");
    let printed = folder.ok("info scale.co");
    for part in
        ["hsa_v4 for gfx900", "kernel scale", "40 VGPRs", "global float* y", "s[0:1] kernarg"]
    {
        assert_contains(printed.text(), part);
    }
    assert_contains(
        printed.text(),
        "6 waves per SIMD, limited by VGPRs (one more needs at most 36)",
    );
    let result = folder.ok("info - --json < scale.co").json();
    let kernel = &result["kernels"][0];
    assert_eq!((&kernel["vgprs"], &kernel["occupancy"]), (&json!(40), &json!(6)));
    assert_eq!(kernel["arguments"][2]["offset"], 16);
    assert_eq!(result, folder.ok("info scale.s --json").json());
}

#[test]
fn every_container_is_shown_checked_and_disassembled() {
    let folder = Folder::new();
    for (path, target, format) in [
        ("amdcl2/vector_add.bonaire.191205.clo", "", "amdcl2"),
        ("amdcl2/vector_add.gfx900.258000.clo", "", "amdcl2"),
        ("legacy/vector_add.tonga.32.clo", "", "catalyst"),
        ("gallium/vector_add.ellesmere.hsa.clo", "--target ellesmere", "clover"),
        ("gallium/vector_add.capeverde.old.clo", "--target capeverde", "clover_old"),
    ] {
        folder.take(&format!("golden/{path}"), "add");
        let result = folder.ok(&format!("info add --json {target}")).json();
        assert_eq!(result["format"], format);
        assert_eq!(result["kernels"][0]["name"], "vector_add");
        folder.ok(&format!("check add {target}"));
        assert_contains(folder.ok(&format!("disasm add {target}")).text(), "v_add_f32");
    }
    folder.refuses(1, "info add", "target");
}

#[test]
fn what_disasm_prints_assembles_again() {
    let folder = Folder::new();
    for options in ["", "--target gfx900 --format raw"] {
        folder.ok(&format!("asm scale.s -o first {options}"));
        folder.write("again.s", folder.ok(&format!("disasm first {options}")).bytes);
        folder.ok(&format!("asm again.s -o second {options}"));
        assert!(folder.read("first") == folder.read("second"), "{options}");
    }
    folder.refuses(2, "disasm first --format raw", "--target");
    folder.refuses(1, "disasm first", "--format raw");
}

#[test]
fn a_converted_kernel_runs_with_its_original_arguments() {
    let folder = Folder::new();
    folder.ok("asm scale.s -o scale.co");
    folder.write("x", ramp(64, 1.0));
    for format in ["hsa_v2", "hsa_v5", "amdcl2"] {
        let printed = folder.ok(&format!("convert scale.co --format {format} -o converted"));
        assert_contains(printed.text(), "an OpenCL host passes to scale");
        assert_contains(printed.text(), "float* y");
        assert_eq!(folder.ok("info converted --json").json()["format"], format);
        let launch = "--kernel scale --grid 64 --workgroup 64 --arg f32=3 --arg in=x";
        assert_eq!(
            folder.ok(&format!("run converted {launch} --arg out=-:256")).bytes,
            ramp(64, 3.0)
        );
    }
    let newest = folder.read("converted");
    folder.ok("convert scale.co --format amdcl2 --driver-build 2442.0 -o converted");
    assert!(folder.read("converted") != newest);
    let code = folder.ok("convert scale.co --format raw -o -").bytes;
    assert_eq!(code, folder.ok("asm scale.s --format raw -o -").bytes);
}

#[test]
fn a_damaged_binary_is_a_fault_of_the_input() {
    let folder = Folder::new();
    let whole = folder.ok("asm scale.s -o -").bytes;
    folder.write("whole", &whole);
    folder.write("cut", &whole[..whole.len() / 2]);
    folder.write("zeros", [0; 100]);
    for file in ["cut", "zeros"] {
        for command in ["info", "check", "disasm", "convert --format amdcl2 -o out"] {
            folder.refuses(1, &format!("{command} {file}"), &format!("`{file}`"));
        }
    }
    folder.refuses(1, "asm whole -o out", "gcn convert");
    assert!(!folder.path("out").exists());
}

#[test]
fn a_binary_is_held_against_the_options() {
    let folder = Folder::new();
    folder.ok("asm scale.s -o off.co --xnack off");
    for command in ["info", "check", "disasm", "disasm --format raw", "convert --format hsa -o out"]
    {
        let line = format!("{command} off.co --target gfx906");
        folder.refuses(1, &line, "is for gfx900:xnack-, not for gfx906");
    }
    folder.refuses(1, "convert off.co --format hsa_v5 --xnack on -o out", "not for gfx900:xnack+");
    assert_eq!(folder.ok("check off.co --target vega10 --xnack off --format hsa").errors, "");
    for option in ["--format amdcl2", "--insert waits", "-D N=1"] {
        assert_contains(&folder.ok(&format!("check off.co {option}")).errors, "has no effect");
    }
}

#[test]
fn convert_fixes_a_mode_that_the_file_leaves_open() {
    let folder = Folder::new();
    folder.ok("asm scale.s -o any.co");
    for format in ["hsa_v3", "hsa_v4"] {
        let converted = folder.ok(&format!("convert any.co --format {format} --xnack on -o -"));
        folder.write("on.co", converted.bytes);
        assert_eq!(folder.ok("info on.co --json").json()["target_id"], "gfx900:xnack+");
    }
    assert_contains(&String::from_utf8_lossy(&folder.read("on.co")), "amdhsa--gfx900:xnack+");
}

#[test]
fn convert_replaces_a_binary_but_never_a_source() {
    let folder = Folder::new();
    folder.refuses(2, "convert scale.s --format amdcl2 -o scale.s", "would replace the source");
    folder.ok("asm scale.s -o scale.co");
    folder.ok("convert scale.co --format amdcl2 -o scale.co");
    assert_eq!(folder.ok("info scale.co --json").json()["format"], "amdcl2");
}
