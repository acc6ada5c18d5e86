//! `gcn asm`.

use serde_json::json;

use crate::folder::{Folder, SCALE};

const RAW: &str = "--target gfx900 --format raw";

#[test]
fn raw_code_goes_from_standard_input_to_standard_output() {
    let folder = Folder::new();
    folder.write("end.s", "s_endpgm\n");
    let printed = folder.ok(&format!("asm - -o - {RAW} < end.s"));
    assert_eq!(printed.bytes, 0xbf81_0000_u32.to_le_bytes());
    assert_eq!(printed.errors, "");
}

#[test]
fn includes_and_defines_reach_the_source() {
    let folder = Folder::new();
    folder.write("src/main.s", ".include \"near.s\"\n.include \"far.s\"\n");
    folder.write("src/near.s", ".long A\n");
    folder.write("include/far.s", ".long B, C\n");
    folder.ok(&format!("asm src/main.s -o out {RAW} -I include -D A=0x10 -DB=2+3 -D C"));
    assert_eq!(folder.read("out"), [16_u32, 5, 1].map(u32::to_le_bytes).concat());
}

#[test]
fn the_format_and_the_features_can_be_chosen() {
    let folder = Folder::new();
    let result = folder.ok("asm scale.s -o out --json").json();
    assert_eq!((&result["target"], &result["kernels"]), (&json!("gfx900"), &json!(["scale"])));
    assert_eq!(result["bytes"], folder.read("out").len());
    for format in ["hsa_v2", "hsa_v3", "hsa_v4", "hsa_v5", "amdcl2"] {
        folder.ok(&format!("asm scale.s -o out --format {format}"));
        assert_eq!(folder.ok("info out --json").json()["format"], format);
    }
    for (option, id) in
        [("--xnack on", "gfx900:xnack+"), ("--target vega10:xnack-", "gfx900:xnack-")]
    {
        folder.ok(&format!("asm scale.s -o out {option}"));
        assert_eq!(folder.ok("info out --json").json()["target_id"], id);
    }
    folder.refuses(2, "asm scale.s -o out --target gfx900:xnack- --xnack on", "contradicts");
    folder.refuses(1, "asm scale.s -o out --target gfx803", "gfx900");
}

#[test]
fn a_clrx_source_gives_clrxasms_bytes_for_each_driver_build() {
    let folder = Folder::new();
    folder.take("golden/src/vector_add.s", "add.s");
    folder.ok("asm add.s -o out --dialect clrx --target Fiji");
    folder.take("golden/amdcl2/vector_add.ellesmere.258000.clo", "golden");
    assert!(folder.read("out") != folder.read("golden"), "Fiji has a device code of its own");
    for (option, build) in [("2036.3", 203603), ("244200", 244200), ("2580", 258000)] {
        folder.take(&format!("golden/amdcl2/vector_add.ellesmere.{build}.clo"), "golden");
        folder.ok(&format!(
            "asm add.s -o out --dialect clrx --target ellesmere --driver-build {option}"
        ));
        assert!(folder.read("out") == folder.read("golden"), "{option}");
    }
    folder.refuses(1, "asm add.s -o out --target ellesmere", "--dialect clrx");
}

#[test]
fn insert_adds_the_missing_waits() {
    let folder = Folder::new();
    folder.write("bare.s", SCALE.replace("s_waitcnt", "// s_waitcnt"));
    folder.refuses(1, "asm bare.s -o out", "missing_wait");
    folder.ok("asm bare.s -o out --insert waits,nops");
    folder.ok("check out");
}

#[test]
fn a_failure_leaves_the_output_as_it_was() {
    let folder = Folder::new();
    folder.write("wrong.s", SCALE.replace("v_mul_f32", "v_mull_f32"));
    folder.write("kept", "before");
    folder.refuses(1, "asm wrong.s -o kept", "v_mul_f32");
    folder.refuses(1, "asm wrong.s -o new", "v_mull_f32");
    folder.refuses(1, "asm absent.s -o kept", "cannot read `absent.s`");
    folder.refuses(1, "asm scale.s -o absent/out", "cannot write `absent/out`");
    folder.refuses(1, "asm scale.s -o .", "it is a folder");
    folder.refuses(2, "asm scale.s -o ./scale.s", "would replace the source");
    assert_eq!(folder.read("kept"), b"before");
    assert_eq!(folder.names(), ["kept", "scale.s", "wrong.s"]);
}

#[test]
fn a_file_from_windows_gives_the_same_bytes() {
    let folder = Folder::new();
    folder.write("windows.s", format!("\u{feff}{}", SCALE.replace('\n', "\r\n")));
    assert!(folder.ok("asm windows.s -o -").bytes == folder.ok("asm scale.s -o -").bytes);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_of_the_output_survive() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    folder.write("real", "before");
    fs::set_permissions(folder.path("real"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real", folder.path("link")).unwrap();
    folder.ok("asm scale.s -o link");
    assert!(folder.path("link").is_symlink() && folder.read("real").starts_with(b"\x7fELF"));
    assert_eq!(fs::metadata(folder.path("real")).unwrap().permissions().mode() & 0o777, 0o640);
}
