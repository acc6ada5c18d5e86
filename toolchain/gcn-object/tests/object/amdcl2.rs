//! AMDCL2, against clrxasm's binaries.

use gcn_isa::Target;
use gcn_object::{
    Access, Argument, CodeObject, DriverBuild, Format, Header, Kernel, UserSgpr, UserSgprs,
};

use crate::{END, assert_refused, code, golden, goldens, object, offsets, pointee, reread};

#[test]
fn the_writer_reproduces_every_golden_from_code_arguments_and_header() {
    let mut goldens = goldens("amdcl2");
    goldens.retain(|(name, _)| name[2] != "191205");
    assert_eq!(goldens.len(), 28);
    for (name, bytes) in goldens {
        let read = CodeObject::read(&bytes, None).unwrap();
        let mut object = CodeObject::new(name[1].parse().unwrap(), Format::Amdcl2);
        object.details.device = Some(name[1].clone());
        object.details.driver_build = Some(name[2].parse().unwrap());
        for old in &read.kernels {
            let mut kernel = Kernel::new(&old.name, old.header.clone());
            kernel.required_workgroup = old.required_workgroup;
            kernel.lay_out(Format::Amdcl2, old.parameters().cloned().collect(), true);
            object.add_kernel(kernel, read.code(old)).unwrap();
        }
        assert!(object.write().unwrap() == bytes, "{name:?}");
    }
}

#[test]
fn a_kernel_described_by_hand_gives_clrxasms_bytes() {
    let mut header =
        Header { sgprs: 32, vgprs: 64, lds: 4096, gds: 4096, ..Header::new(Target::Gfx803) };
    header.user_sgprs = UserSgprs::default().with(UserSgpr::Kernarg);
    (header.float_mode.ieee, header.float_mode.dx10_clamp) = (false, false);
    let mut kernel = Kernel::new("two_pointers", header);
    let pointers =
        ["first", "second"].map(|name| Argument::buffer(name, pointee("uint"), Access::ReadWrite));
    kernel.lay_out(Format::Amdcl2, pointers.into(), false);
    let mut object = CodeObject::new(Target::Gfx803.into(), Format::Amdcl2);
    let words = [0xbefc_00ff, 0x1000, 0xbe84_0002, 0xc00a_0000, 48, 0xbf8c_007f, END];
    object.add_kernel(kernel, &code(&words)).unwrap();
    assert!(object.write().unwrap() == golden("amdcl2", "two_pointers.ellesmere.258000"));
}

#[test]
fn every_argument_lies_where_the_source_says() {
    let source = include_str!("../../../../testdata/golden/src/all_args.s");
    let lines = source.lines().filter(|line| line.trim_start().starts_with(".arg "));
    let stated: Vec<u32> =
        lines.map(|line| line.rsplit("# ").next().unwrap().parse().unwrap()).collect();
    for (name, bytes) in goldens("amdcl2").into_iter().filter(|(name, _)| name[0] == "all_args") {
        assert_eq!(
            offsets(&CodeObject::read(&bytes, None).unwrap().kernels[0]),
            stated,
            "{name:?}"
        );
    }
}

#[test]
fn stamping_gives_what_clrxasm_writes_for_the_other_build() {
    for device in ["Ellesmere", "gfx900"] {
        let [old, new] = [244200, 258000].map(|build| {
            golden("amdcl2", &format!("two_kernels.{}.{build}", device.to_lowercase()))
        });
        assert!(CodeObject::patch_amdcl2(&old, device, DriverBuild::new(2639, 3)).unwrap() == new);
        assert!(CodeObject::patch_amdcl2(&new, device, DriverBuild::new(2442, 7)).unwrap() == old);
    }
}

/// The device code, the ISA version and the inner file's flags.
fn stamp(bytes: &[u8]) -> [u8; 5] {
    let find = |part: &[u8]| bytes.windows(part.len()).rposition(|window| window == part).unwrap();
    let isa = find(b"AMD\0AMDGPU") - 12;
    [bytes[48], bytes[isa], bytes[isa + 4], bytes[isa + 8], bytes[find(b"\x7fELF") + 48]]
}

#[test]
fn each_build_gets_its_device_code_and_isa() {
    for (device, build, expected) in [
        ("Fiji", "2004.6", [16, 8, 0, 4, 0]),
        ("Baffin", "2348.3", [17, 8, 0, 4, 0]),
        ("gfx804", "2482.3", [20, 8, 0, 4, 0]),
        ("Ellesmere", "3243.0", [18, 8, 0, 3, 0]),
        ("Bonaire", "3242.9", [6, 7, 0, 0, 0]),
        ("Bonaire", "3243.0", [6, 7, 0, 4, 0]),
        ("Hawaii", "3380.4", [7, 7, 0, 2, 0]),
        ("gfx901", "2580.0", [23, 9, 0, 1, 0]),
        ("gfx901", "3243.0", [23, 9, 0, 0, 1]),
        ("gfx906", "2841.4", [28, 9, 0, 6, 0]),
        ("gfx906", "3075.10", [30, 9, 0, 6, 0]),
    ] {
        let mut object =
            object(device.parse::<gcn_object::TargetId>().unwrap(), Format::Amdcl2, &[END]);
        let patched =
            CodeObject::patch_amdcl2(&object.write().unwrap(), device, build.parse().unwrap());
        object.details.device = Some(device.to_owned());
        object.details.driver_build = build.parse().ok();
        assert_eq!(stamp(&object.write().unwrap()), expected, "{device} on {build}");
        assert_eq!(stamp(&patched.unwrap()), expected, "{device} stamped for {build}");
        assert_eq!(reread(&object).id, object.id, "{device} on {build}");
    }
}

#[test]
fn a_build_that_cannot_load_the_file_is_refused() {
    let mut object = object(Target::Gfx900, Format::Amdcl2, &[END]);
    object.details.driver_build = Some(DriverBuild::new(2004, 6));
    assert_refused(object.write(), "does not know gfx900; the first that does is 2236.0");
    object.details.driver_build = Some(DriverBuild::new(1912, 5));
    assert_refused(object.write(), "from 2004.6 on");
    let bytes = golden("amdcl2", "vector_add.bonaire.258000");
    assert_refused(
        CodeObject::patch_amdcl2(&bytes, "Bonaire", DriverBuild::new(1912, 5)),
        "layout changed",
    );
}

#[test]
fn arguments_that_a_driver_would_misplace_are_refused() {
    let mut moved = object(Target::Gfx803, Format::Amdcl2, &[END]);
    let mut bare = moved.clone();
    moved.kernels[0].arguments[6].offset += 1;
    assert_refused(moved.write(), "a driver puts `uchar tag` at 48, and not at 49");
    bare.kernels[0].arguments.drain(..6);
    assert_refused(bare.write(), "six hidden ones");
}
