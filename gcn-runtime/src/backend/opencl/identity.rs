//! Telling drivers and GPUs apart by the strings that OpenCL reports.

use gcn_isa::TargetSet;
use gcn_object::{CloverLayout, DriverBuild, TargetId};

use crate::{Format, Target};

const AMD_PLATFORM: &str = "AMD Accelerated Parallel Processing";
const CLOVER_PLATFORM: &str = "Clover";

/// The build from which AMDCL2 has the layout that is written here, and is the default.
const AMDCL2_BUILD: DriverBuild = DriverBuild::new(2004, 6);
/// The HSA formats, the best first, each with the first build that loads it.
const HSA_BUILDS: [(Format, u32); 5] = [
    (Format::HsaV4, 3239),
    (Format::HsaV5, 3419),
    (Format::HsaV3, 2875),
    (Format::HsaV2, 0),
    (Format::HsaV6, 3635),
];

/// An OpenCL implementation that loads GCN code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    /// AMD's, on ROCr.
    Rocm,
    /// AMD's, on Windows and in AMDGPU-PRO from Vega on.
    Pal(DriverBuild),
    /// AMD's, in Catalyst, older Adrenalin and the legacy part of AMDGPU-PRO.
    Orca(DriverBuild),
    /// Mesa's.
    Clover(CloverLayout),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Identity {
    pub(super) family: Family,
    pub(super) id: TargetId,
    /// The best first.
    pub(super) formats: Vec<Format>,
}

pub(super) fn loads_gcn(platform: &str) -> bool {
    [AMD_PLATFORM, CLOVER_PLATFORM].contains(&platform)
}

impl Identity {
    /// From the platform's name, `CL_DRIVER_VERSION` and `CL_DEVICE_NAME`. The error is the reason
    /// that the device cannot be used.
    pub(super) fn of(platform: &str, driver: &str, device: &str) -> Result<Self, String> {
        if !loads_gcn(platform) {
            return Err("only AMD's OpenCL and Mesa's Clover load GCN binaries".to_owned());
        }
        let version = version(driver).ok_or("its driver's version is not a number")?;
        let mut identity = match platform {
            AMD_PLATFORM => Self::amd(version, driver, device)?,
            _ => Self::clover(version, device)?,
        };
        let target = identity.id.target;
        identity.formats.retain(|format| format.supports(target));
        if identity.formats.is_empty() {
            return Err(format!("its driver takes no format that is known for {target}"));
        }
        Ok(identity)
    }

    fn amd([major, minor]: [u32; 2], driver: &str, device: &str) -> Result<Self, String> {
        let build = DriverBuild::new(major, minor);
        let family = match () {
            () if driver.contains("(PAL") => Family::Pal(build),
            () if driver.contains("(HSA") => Family::Rocm,
            () => Family::Orca(build),
        };
        let formats = match family {
            _ if driver.contains(",LC)") => {
                HSA_BUILDS.iter().filter(|(_, first)| major >= *first).map(|row| row.0).collect()
            }
            Family::Orca(_) if build < AMDCL2_BUILD => vec![Format::Catalyst],
            Family::Orca(_) => vec![Format::Amdcl2, Format::Catalyst],
            _ => vec![Format::Amdcl2],
        };
        let id = amd_target(device, family).ok_or_else(|| not_gcn(device))?;
        Ok(Self { family, id, formats })
    }

    fn clover([major, minor]: [u32; 2], device: &str) -> Result<Self, String> {
        let layout = match (major, minor) {
            (..17, _) => CloverLayout::Mesa13,
            (20, 3..) => return Err("Mesa 20.3 has a container of its own; use another".to_owned()),
            (17..21, _) => CloverLayout::Mesa17,
            (21.., _) => CloverLayout::Mesa21,
        };
        let llvm = device.split_once("LLVM ").and_then(|(_, rest)| version(rest));
        let is_old = llvm.map_or(major < 17, |[llvm, _]| llvm < 4);
        let target = device.split(|c: char| !c.is_ascii_alphanumeric()).find_map(|word| {
            if word.eq_ignore_ascii_case("vegam") {
                Some(Target::Gfx803)
            } else {
                word.parse().ok()
            }
        });
        Ok(Self {
            family: Family::Clover(layout),
            id: target.ok_or_else(|| not_gcn(device))?.into(),
            formats: vec![if is_old { Format::CloverOld } else { Format::Clover }],
        })
    }

    /// What `clBuildProgram` takes with a binary of this format.
    pub(super) fn build_options(&self, format: Format) -> &'static std::ffi::CStr {
        match (format, self.family) {
            (Format::Amdcl2, _) => c"-cl-std=CL2.0",
            (Format::Catalyst, Family::Orca(build))
                if build >= AMDCL2_BUILD && !self.id.target.is(TargetSet::GFX6) =>
            {
                c"-legacy"
            }
            _ => c"",
        }
    }
}

impl Family {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Rocm => "ROCm",
            Self::Pal(_) => "PAL",
            Self::Orca(_) => "Orca",
            Self::Clover(_) => "Clover",
        }
    }
}

fn amd_target(device: &str, family: Family) -> Option<TargetId> {
    match device {
        // Orca's number for Hawaii is not LLVM's.
        "gfx702" if matches!(family, Family::Orca(_)) => Some(Target::Gfx701.into()),
        _ => device.parse().ok(),
    }
}

fn not_gcn(device: &str) -> String {
    format!("`{device}` names no GCN or CDNA processor that is known")
}

/// The `2639.3` at the start of a text.
fn version(text: &str) -> Option<[u32; 2]> {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit()).map(str::parse);
    Some([numbers.next()?.ok()?, numbers.next().and_then(Result::ok).unwrap_or(0)])
}

#[cfg(test)]
mod tests;
