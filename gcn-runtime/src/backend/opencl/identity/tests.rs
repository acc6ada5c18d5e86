use super::*;
use crate::error::list;

fn describe(platform: &str, driver: &str, device: &str) -> String {
    let identity = Identity::of(platform, driver, device).unwrap();
    let formats = identity.formats.iter().map(|&format| {
        format!("{format} {}", identity.build_options(format).to_str().unwrap()).trim().to_owned()
    });
    format!("{} {}: {}", identity.family.name(), identity.id, list(formats))
}

#[test]
#[rustfmt::skip]
fn amd_drivers_are_told_apart() {
    for (driver, device, expected) in [
        ("3581.0 (HSA1.1,LC)", "gfx803", "ROCm gfx803: hsa_v4, hsa_v5, hsa_v3, hsa_v2"),
        ("3590.0 (HSA1.1,LC)", "gfx900:xnack-", "ROCm gfx900:xnack-: hsa_v4, hsa_v5, hsa_v3, hsa_v2"),
        ("3581.0 (HSA1.1,LC)", "gfx906:sramecc+:xnack-", "ROCm gfx906:sramecc+:xnack-: hsa_v4, hsa_v5, hsa_v3, hsa_v2"),
        ("3581.0 (HSA1.1,LC)", "gfx908:sramecc+:xnack-", "ROCm gfx908:sramecc+:xnack-: hsa_v4, hsa_v5, hsa_v3"),
        ("3581.0 (HSA1.1,LC)", "gfx90a:sramecc+:xnack+", "ROCm gfx90a:sramecc+:xnack+: hsa_v4, hsa_v5, hsa_v3"),
        ("3635.0 (HSA1.1,LC)", "gfx942:sramecc+:xnack-", "ROCm gfx942:sramecc+:xnack-: hsa_v4, hsa_v5, hsa_v6"),
        ("3239.0 (HSA1.1,LC)", "gfx803", "ROCm gfx803: hsa_v4, hsa_v3, hsa_v2"),
        ("3137.0 (HSA1.1,LC)", "gfx906+sram-ecc", "ROCm gfx906:sramecc+: hsa_v3, hsa_v2"),
        ("2679.0 (HSA1.1,LC)", "gfx803", "ROCm gfx803: hsa_v2"),
        ("3075.10 (PAL,LC)", "gfx906", "PAL gfx906: hsa_v3, hsa_v2"),
        ("2841.4 (PAL,HSAIL)", "gfx906", "PAL gfx906: amdcl2 -cl-std=CL2.0"),
        ("3584.0 (PAL,HSAIL)", "gfx90c", "PAL gfx90c: amdcl2 -cl-std=CL2.0"),
        ("2639.3", "Ellesmere", "Orca gfx803: amdcl2 -cl-std=CL2.0, catalyst -legacy"),
        ("3243.0 (GSL)", "Ellesmere", "Orca gfx803: amdcl2 -cl-std=CL2.0, catalyst -legacy"),
        ("2004.6 (VM)", "Bonaire", "Orca gfx704: amdcl2 -cl-std=CL2.0, catalyst -legacy"),
        ("2639.3", "Tahiti", "Orca gfx600: catalyst"),
        ("1912.5 (VM)", "Tonga", "Orca gfx802: catalyst"),
        ("1800.11 (VM)", "Tahiti", "Orca gfx600: catalyst"),
        ("1800.11 (VM)", "Tonga", "Orca gfx802: catalyst"),
    ] {
        assert_eq!(describe(AMD_PLATFORM, driver, device), expected);
    }
    let family = Identity::of(AMD_PLATFORM, "3075.10 (PAL,LC)", "gfx900").unwrap().family;
    assert_eq!(family, Family::Pal(DriverBuild::new(3075, 10)));
}

#[test]
#[rustfmt::skip]
fn mesa_versions_are_told_apart() {
    use CloverLayout::*;
    for (driver, device, layout, expected) in [
        ("11.2.0", "AMD TAHITI (DRM 2.43.0, LLVM 3.8.0)", Mesa13, "Clover gfx600: clover_old"),
        ("17.0.7", "AMD TONGA (DRM 3.9.0 / 4.10.0, LLVM 3.9.1)", Mesa17, "Clover gfx802: clover_old"),
        ("17.2.6", "AMD Radeon (TM) RX 480 Graphics (AMD POLARIS10 / DRM 3.19.0 / 4.14.3-1-MANJARO, LLVM 5.0.0)", Mesa17, "Clover gfx803: clover"),
        ("22.1.7", "AMD Radeon RX 570 Series (polaris10, LLVM 12.0.1, DRM 3.46, 5.18.19_1)", Mesa21, "Clover gfx803: clover"),
    ] {
        assert_eq!(describe(CLOVER_PLATFORM, driver, device), expected);
        let family = Identity::of(CLOVER_PLATFORM, driver, device).unwrap().family;
        assert_eq!(family, Family::Clover(layout));
    }
}

#[test]
fn every_device_name_has_its_target() {
    for (amd, mesa, id) in [
        ("Tahiti", "tahiti", "gfx600"),
        ("Capeverde Pitcairn", "verde pitcairn", "gfx601"),
        ("Oland Hainan", "oland hainan", "gfx602"),
        ("Spectre Spooky", "kaveri", "gfx700"),
        ("Kalindi Mullins", "kabini mullins", "gfx703"),
        ("Bonaire", "bonaire", "gfx704"),
        ("Hawaii gfx702", "hawaii", "gfx701"),
        ("Iceland Tonga", "iceland tonga", "gfx802"),
        ("Carrizo", "carrizo", "gfx801"),
        ("Stoney", "stoney", "gfx810"),
        (
            "Fiji Ellesmere Baffin gfx804 gfx803",
            "fiji polaris10 polaris11 polaris12 vegam",
            "gfx803",
        ),
        ("gfx900", "vega10", "gfx900"),
        ("gfx902", "raven", "gfx902"),
        ("gfx904", "vega12", "gfx904"),
        ("gfx906", "vega20", "gfx906"),
        ("gfx901", "", "gfx900:xnack+"),
        ("gfx903", "", "gfx902:xnack+"),
        ("gfx905", "", "gfx904:xnack+"),
        ("gfx907", "", "gfx906:xnack+"),
    ] {
        for name in amd.split_whitespace() {
            assert_eq!(Identity::of(AMD_PLATFORM, "2639.3", name).unwrap().id.to_string(), id);
        }
        for name in mesa.split_whitespace() {
            let name = format!("AMD Radeon Graphics ({name}, LLVM 15.0.6, DRM 3.49, 6.1.0)");
            assert_eq!(Identity::of(CLOVER_PLATFORM, "22.3.6", &name).unwrap().id.to_string(), id);
        }
    }
}

#[test]
fn other_devices_get_a_reason() {
    for (platform, driver, device, reason) in [
        (AMD_PLATFORM, "3075.10 (PAL,LC)", "gfx1010", "`gfx1010` names no GCN"),
        (AMD_PLATFORM, "1800.11 (VM)", "Cayman", "`Cayman` names no GCN"),
        (AMD_PLATFORM, "1800.11 (VM)", "gfx900", "no format"),
        (AMD_PLATFORM, "", "gfx900", "not a number"),
        (CLOVER_PLATFORM, "22.1.7", "NV134", "names no GCN"),
        ("rusticl", "24.0.5", "AMD Radeon RX 570 Series (polaris10)", "only AMD's OpenCL"),
        ("NVIDIA CUDA", "550.54", "NVIDIA GeForce GTX 1060", "only AMD's OpenCL"),
    ] {
        let error = Identity::of(platform, driver, device).unwrap_err();
        assert!(error.contains(reason), "{device}: {error}");
    }
}
