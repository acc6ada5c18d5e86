//! The kinds of code object, and what each can hold.

use std::fmt;
use std::str::FromStr;

use gcn_isa::{Target, TargetSet};

use crate::HeaderKind;
use crate::error::ensure;

/// A container together with its ABI: what a driver loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Format {
    /// `hsa_v2`: HSA code object version 2, for early ROCm.
    HsaV2,
    /// `hsa_v3`: HSA code object version 3.
    HsaV3,
    /// `hsa_v4`, or `hsa`: HSA code object version 4, which ROCm loads since 4.1.
    HsaV4,
    /// `hsa_v5`: HSA code object version 5.
    HsaV5,
    /// `hsa_v6`: HSA code object version 6, which needs ROCm 6.3.
    HsaV6,
    /// `amdcl2`: for Catalyst, Adrenalin and AMDGPU-PRO.
    Amdcl2,
    /// `clover`: for Mesa with LLVM 4 or later.
    Clover,
    /// `clover_old`: for Mesa with LLVM 3.
    CloverOld,
    /// `catalyst`: the OpenCL 1.2 binaries of Catalyst.
    Catalyst,
}

impl Format {
    /// Every format.
    pub const ALL: &'static [Format] = &[
        Self::HsaV2,
        Self::HsaV3,
        Self::HsaV4,
        Self::HsaV5,
        Self::HsaV6,
        Self::Amdcl2,
        Self::Clover,
        Self::CloverOld,
        Self::Catalyst,
    ];

    /// The name in a kernel's header and on the command line, such as `hsa_v4`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::HsaV2 => "hsa_v2",
            Self::HsaV3 => "hsa_v3",
            Self::HsaV4 => "hsa_v4",
            Self::HsaV5 => "hsa_v5",
            Self::HsaV6 => "hsa_v6",
            Self::Amdcl2 => "amdcl2",
            Self::Clover => "clover",
            Self::CloverOld => "clover_old",
            Self::Catalyst => "catalyst",
        }
    }

    /// The code object version, for an HSA format.
    pub const fn hsa_version(self) -> Option<u8> {
        match self {
            Self::HsaV2 => Some(2),
            Self::HsaV3 => Some(3),
            Self::HsaV4 => Some(4),
            Self::HsaV5 => Some(5),
            Self::HsaV6 => Some(6),
            _ => None,
        }
    }

    /// The HSA format with this code object version.
    #[doc(hidden)]
    pub fn from_hsa_version(version: u8) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.hsa_version() == Some(version))
    }

    /// Whether this is an HSA code object of any version.
    pub const fn is_hsa(self) -> bool {
        self.hsa_version().is_some()
    }

    /// Whether this is HSA v5 or later, which changed the hidden arguments and the dynamic stack.
    pub(crate) const fn is_hsa_v5_up(self) -> bool {
        matches!(self.hsa_version(), Some(5..))
    }

    /// The targets for which some driver loads the format.
    #[doc(hidden)]
    pub const fn targets(self) -> TargetSet {
        use Target::*;
        let vega = TargetSet::of(&[Gfx900, Gfx902, Gfx904, Gfx906, Gfx90c]);
        match self {
            Self::HsaV2 => TargetSet::ALL.but(TargetSet::CDNA).but(TargetSet::of(&[Gfx909])),
            Self::HsaV3 => TargetSet::ALL.but(TargetSet::GFX942),
            Self::HsaV4 | Self::HsaV5 | Self::HsaV6 => TargetSet::ALL,
            Self::Amdcl2 => {
                TargetSet::GFX7.or(TargetSet::GFX8).or(vega).but(TargetSet::of(&[Gfx705, Gfx805]))
            }
            Self::Clover => TargetSet::ALL.but(TargetSet::CDNA),
            Self::CloverOld => TargetSet::GFX6_7.or(TargetSet::GFX8),
            Self::Catalyst => {
                TargetSet::GFX6_7.or(TargetSet::GFX8).but(TargetSet::of(&[Gfx705, Gfx805]))
            }
        }
    }

    /// Whether some driver loads the format on the target.
    pub const fn supports(self, target: Target) -> bool {
        target.is(self.targets())
    }

    pub(crate) fn check_supports(self, target: Target) -> crate::Result<()> {
        let targets = self.targets();
        ensure!(self.supports(target), "no driver loads {self} on {target}; it is for {targets}");
        Ok(())
    }

    /// The structure that describes a kernel to the driver, where the format has one.
    #[doc(hidden)]
    pub const fn header_kind(self) -> Option<HeaderKind> {
        match self {
            Self::HsaV2 | Self::Amdcl2 | Self::Clover => Some(HeaderKind::KernelCode),
            Self::CloverOld | Self::Catalyst => None,
            _ => Some(HeaderKind::Descriptor),
        }
    }

    /// Whether a header has a field for the size of GDS.
    #[doc(hidden)]
    pub const fn declares_gds(self) -> bool {
        matches!(self.header_kind(), Some(HeaderKind::KernelCode))
    }

    /// Whether XNACK and SRAM ECC can be left open.
    pub(crate) const fn has_any_feature(self) -> bool {
        matches!(self, Self::HsaV4 | Self::HsaV5 | Self::HsaV6)
    }

    /// The bytes of LDS that every driver of the format gives to a workgroup.
    #[doc(hidden)]
    pub const fn portable_lds(self, target: Target) -> u32 {
        match self {
            Self::Amdcl2 | Self::Catalyst => 32 << 10,
            _ => crate::Header::max_lds(target),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(text: &str) -> Result<Self, UnknownFormat> {
        let name = if text.eq_ignore_ascii_case("hsa") { "hsa_v4" } else { text };
        (Self::ALL.iter().copied())
            .find(|format| format.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| UnknownFormat(text.to_owned()))
    }
}

/// The error of parsing a name that no [`Format`] has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownFormat(String);

impl fmt::Display for UnknownFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = Format::ALL.iter().map(|format| format.name()).collect();
        write!(f, "unknown format `{}`; the formats are hsa, {}", self.0, names.join(", "))
    }
}

impl std::error::Error for UnknownFormat {}
