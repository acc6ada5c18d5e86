//! `gcn run`.

use serde_json::json;

use crate::folder::{Folder, SCALE, assert_contains, ramp};

const RUN: &str = "run scale.s --kernel scale --grid 128 --workgroup 64";
const ARGUMENTS: &str = "--arg f32=2.5 --arg in=x --arg out=y:512";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("x", ramp(128, 1.0));
    folder
}

/// As `numpy.save` writes it.
fn npy(descr: &str, shape: &str, elements: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\0\x76\0", format!("{header:117}\n").as_bytes(), elements].concat()
}

#[test]
fn buffers_come_from_files_and_go_to_files() {
    let folder = folder();
    let printed = folder.ok(&format!("{RUN} {ARGUMENTS} --json"));
    assert_eq!(folder.read("y"), ramp(128, 2.5));
    let result = printed.json();
    assert_eq!((result.as_object().unwrap().len(), &result["instructions"]), (2, &json!(20)));
    assert!(result["seconds"].as_f64().unwrap() > 0.0);
    assert_eq!(printed.errors, "");

    folder.ok(&format!("{RUN} --arg f32=2 --arg in=y --arg inout=y --device emulator --checked"));
    assert_eq!(folder.read("y"), ramp(128, 5.0));
    let piped = folder.ok(&format!("{RUN} --arg f32=4 --arg in=- --arg out=-:512 < x"));
    assert_eq!(piped.bytes, ramp(128, 4.0));
}

#[test]
fn the_only_kernel_and_its_required_workgroup_go_without_saying() {
    let folder = folder();
    let run = format!("run scale.s --grid 100 {ARGUMENTS}");
    folder.refuses(2, &run, "add `--workgroup`");
    let required = "    .reqd_workgroup_size: [64, 1, 1]\n    .args:";
    folder.write("scale.s", SCALE.replace("    .args:", required));
    assert_contains(&folder.ok(&run).errors, "rounded up to 128");
    assert_eq!(folder.read("y"), ramp(128, 2.5));
    let other = SCALE.replace("scale", "other");
    folder.write("scale.s", format!("{SCALE}{}", &other[other.find(".text").unwrap()..]));
    folder.refuses(2, &run, "has 2 kernels");
    folder.refuses(2, "run scale.s --grid 16x16", "put commas between axes");
}

#[test]
fn large_and_empty_buffers_arrive_whole() {
    let folder = folder();
    let mut large: Vec<_> = (0..2_500_001_u32).map(|index| (index % 251) as u8).collect();
    folder.write("large", &large);
    folder.ok(&format!("{RUN} --arg f32=2 --arg in=x --arg inout=large"));
    large[..512].copy_from_slice(&ramp(128, 2.0));
    assert!(folder.read("large") == large);
    folder.write("empty", []);
    folder.refuses(1, &format!("{RUN} --arg f32=2 --arg in=empty --arg zero=0"), "length 0");
}

#[test]
fn clrxasms_binaries_run() {
    let folder = folder();
    for (path, target) in [
        ("amdcl2/vector_add.ellesmere.258000.clo", ""),
        ("legacy/vector_add.capeverde.32.clo", ""),
        ("gallium/vector_add.gfx900.hsa.clo", "--target gfx900"),
    ] {
        folder.take(&format!("golden/{path}"), "add");
        let launch = format!("run add --kernel vector_add --grid 100 --workgroup 64 {target}");
        let printed =
            folder.ok(&format!("{launch} --arg in=x --arg in=x --arg out=-:400 --arg u32=100"));
        assert_eq!(printed.bytes, ramp(100, 2.0), "{path}");
        assert_contains(&printed.errors, "rounded up to 128");
    }
}

#[test]
fn npy_files_keep_their_type_and_shape() {
    let folder = folder();
    folder.write("x.npy", npy("<f4", "(2, 64)", &ramp(128, 1.0)));
    for (output, name, shape) in [
        ("out=flat.npy:512", "flat.npy", "(128,)"),
        ("out=tall.npy:32x4xf32", "tall.npy", "(32, 4)"),
        ("inout=x.npy", "x.npy", "(2, 64)"),
    ] {
        folder.ok(&format!("{RUN} --arg f32=2 --arg in=x.npy --arg {output}"));
        assert_eq!(folder.read(name), npy("<f4", shape, &ramp(128, 2.0)));
    }
    folder.write("mask.npy", npy("|b1", "(512,)", &[1; 512]));
    folder.ok(&format!("{RUN} --arg f32=0 --arg in=x --arg inout=mask.npy"));
    assert_eq!(folder.read("mask.npy"), npy("|b1", "(512,)", &[0; 512]));
    folder.write("raw.npy", ramp(128, 1.0));
    folder.refuses(1, &format!("{RUN} --arg f32=2 --arg in=raw.npy --arg zero=512"), "NumPy");
}

#[test]
fn numbers_of_another_type_than_declared_get_a_warning() {
    let folder = folder();
    folder.write("wide.npy", npy("<f8", "(128,)", &[0; 1024]));
    let errors = folder.ok(&format!("{RUN} --arg u32=2 --arg in=wide.npy --arg zero=512")).errors;
    assert_contains(&errors, "the u32 given is read as f32");
    assert_contains(&errors, "the f64 given is read as f32");
    folder.write("x.CSV", "1.0\n".repeat(128));
    let errors = folder.ok(&format!("{RUN} --arg f32=2 --arg in=x.CSV --arg out=y.npz:512")).errors;
    assert_eq!(errors.matches("is taken as bare bytes").count(), 2, "{errors}");
}

#[test]
fn buffers_are_printed_on_request() {
    let folder = folder();
    let run = format!("{RUN} --arg f32=-0.5 --arg in=x --arg zero=32x4xf32");
    let printed = folder.ok(&format!("{run} --print y --print 2:hex"));
    assert_contains(printed.text(), "argument y: 128 x f32\n  0:  -0.0  -0.5  -1.0  -1.5\n  4:");
    assert_contains(printed.text(), "  0: 00000000 3f800000 40000000");
    let result = folder.ok(&format!("{run} --print y --json")).json();
    assert_eq!(result["buffers"][0]["values"][127], -63.5);
    folder.refuses(2, &format!("{run} --print a"), "no buffer");
    folder.refuses(2, &format!("{run} --print 4"), "from 1 to 3");
}

#[test]
fn a_fault_names_its_place_and_leaves_the_outputs() {
    let folder = folder();
    folder.write("y", "before");
    let short = format!("{RUN} --arg f32=1 --arg in=x --arg out=y:400");
    let errors = folder.expect(1, &short).errors;
    for part in ["error[out_of_bounds]", "scale.s:16", "y[100]", "workgroup 1", "lane 36"] {
        assert_contains(&errors, part);
    }
    let errors = folder.expect(1, &format!("{short} --message-format short")).errors;
    assert!(errors.starts_with("scale.s:16:1: error[out_of_bounds]: "), "{errors}");
    assert_eq!(errors.lines().count(), 1);
    folder.refuses(
        1,
        &format!("{RUN} --arg f32=1 --arg inout=y --arg out=absent/z:512"),
        "absent/z",
    );
    folder.refuses(1, &format!("{RUN} --arg f32=1 --arg in=x --arg in=x"), "error[read_only]");
    assert_eq!(folder.read("y"), b"before");
    assert_eq!(folder.names(), ["scale.s", "x", "y"]);
}

#[test]
fn the_sanitizer_runs_when_asked() {
    let folder = Folder::new();
    folder.take("mistakes/no-barrier.s", "racy.s");
    let run = "run racy.s --kernel k --grid 128 --workgroup 128 --arg zero=4";
    folder.ok(run);
    folder.refuses(1, &format!("{run} --checked"), "error[race]");
    folder.refuses(1, &format!("{run} --device emulator:checked"), "error[race]");
    folder.ok(&format!("{run} --checked --ignore race"));
}

#[test]
fn an_endless_loop_meets_the_step_limit() {
    let folder = folder();
    folder.write("scale.s", SCALE.replace("s_endpgm", "spin: s_branch spin"));
    folder.refuses(1, &format!("{RUN} {ARGUMENTS} --step-limit 1000"), "error[step_limit]");
}

#[test]
fn one_wave_is_traced() {
    let folder = folder();
    for (option, first_product) in [("--trace", "0"), ("--trace=1:0", "160")] {
        let trace = folder.ok(&format!("{RUN} {ARGUMENTS} {option}")).errors;
        assert_eq!(trace.matches("v_mul_f32").count(), 1, "{trace}");
        assert_contains(trace.split_once("v_mul_f32").unwrap().1, first_product);
    }
    folder.refuses(2, &format!("{RUN} {ARGUMENTS} --trace=2"), "cannot trace workgroup 2");
    folder.refuses(2, &format!("{RUN} {ARGUMENTS} --trace=0:1"), "of 1 wave");
}

#[test]
fn a_profile_counts_each_line() {
    let folder = folder();
    assert_contains(folder.ok(&format!("{RUN} {ARGUMENTS} --profile")).text(), "scale.s:15");
    let result = folder.ok(&format!("{RUN} {ARGUMENTS} --profile --json")).json();
    let row = &result["profile"][7];
    assert_eq!([&row["line"], &row["executions"], &row["lanes"]], [15, 2, 128]);
}

#[test]
fn a_wrong_launch_is_explained() {
    let folder = folder();
    for (status, rest, cause) in [
        (1, "--arg f32=1", "takes 3 arguments"),
        (1, "--arg f64=1 --arg in=x --arg zero=512", "`float a`"),
        (1, "--arg f32=1 --arg in=absent --arg zero=512", "cannot read `absent`"),
        (2, "--arg u8=256", "0 to 255"),
        (2, r"--arg out=C:\y", "out=PATH:BYTES"),
        (2, "--arg out=y:4 --arg out=./y:4", "overwritten"),
        (2, "--arg in=- --arg in=-", "standard input"),
        (2, "--device cuda", "names no device"),
    ] {
        folder.refuses(status, &format!("{RUN} {rest}"), cause);
    }
    folder.refuses(1, "run scale.s --kernel scal --grid 1 --workgroup 1", "has scale");
    folder.refuses(
        1,
        &format!("run scale.s --kernel scale --grid 128 --workgroup 128 {ARGUMENTS}"),
        "64",
    );
    folder.refuses(2, "run scale.s --kernel scale --grid 1,1,1,1 --workgroup 1", "three");
}
