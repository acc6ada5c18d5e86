//! A processor together with the modes that code may depend on.

use std::fmt;
use std::str::FromStr;

use gcn_isa::{Target, TargetSet};

use crate::error::{bail, ensure, error};
use crate::{Error, Format, Result};

/// The setting of XNACK or SRAM ECC. On a processor without the feature it is `Any`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Feature {
    /// The code runs either way.
    #[default]
    Any,
    /// Off.
    Off,
    /// On.
    On,
}

impl From<bool> for Feature {
    fn from(on: bool) -> Self {
        if on { Self::On } else { Self::Off }
    }
}

/// What LLVM writes as `gfx906:sramecc+:xnack-`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetId {
    /// The processor.
    pub target: Target,
    /// Whether memory instructions are replayed after a page fault.
    pub xnack: Feature,
    /// Whether on-chip memory has error correction.
    pub sram_ecc: Feature,
}

impl From<Target> for TargetId {
    fn from(target: Target) -> Self {
        Self { target, xnack: Feature::Any, sram_ecc: Feature::Any }
    }
}

impl TargetId {
    /// Leaves out the features that the processor lacks.
    pub fn new(target: Target, xnack: Feature, sram_ecc: Feature) -> Self {
        let keep = |set, feature| if target.is(set) { feature } else { Feature::Any };
        Self {
            target,
            xnack: keep(TargetSet::XNACK, xnack),
            sram_ecc: keep(TargetSet::SRAM_ECC, sram_ecc),
        }
    }

    /// The settings as `format` records them: `Any` becomes `Off` where the format must choose.
    pub fn in_format(self, format: Format) -> Self {
        let choose = |feature| match feature {
            Feature::Any if !format.has_any_feature() => Feature::Off,
            _ => feature,
        };
        let sram_ecc = if format.is_hsa() { choose(self.sram_ecc) } else { Feature::Any };
        // HSA v2 knows these two APUs only with XNACK on.
        let always = format == Format::HsaV2 && self.target.is(TargetSet::GFX8);
        let xnack = if always && self.xnack == Feature::Any { Feature::On } else { self.xnack };
        Self::new(self.target, choose(xnack), sram_ecc)
    }

    /// Whether the code has to survive the replay of memory instructions.
    pub fn may_replay(self) -> bool {
        self.target.is(TargetSet::XNACK) && self.xnack != Feature::Off
    }

    /// Explains why code for `self` cannot run on `device`.
    pub fn check_runs_on(self, device: TargetId) -> Result<()> {
        ensure!(
            self.target == device.target,
            "the code is for {}, but the device is a {1}; assemble it for {1}",
            self.target,
            device.target
        );
        for (name, code, device) in
            [("XNACK", self.xnack, device.xnack), ("SRAM ECC", self.sram_ecc, device.sram_ecc)]
        {
            let (needed, found) = match (code, device) {
                (Feature::On, Feature::Off) => ("on", "off"),
                (Feature::Off, Feature::On) => ("off", "on"),
                _ => continue,
            };
            bail!(
                "the code needs {name} {needed}, but the device has it {found}; \
                 from hsa_v4 on, a code object can leave {name} open"
            );
        }
        Ok(())
    }
}

impl fmt::Display for TargetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.target)?;
        for (name, feature) in [("sramecc", self.sram_ecc), ("xnack", self.xnack)] {
            match feature {
                Feature::Any => {}
                Feature::Off => write!(f, ":{name}-")?,
                Feature::On => write!(f, ":{name}+")?,
            }
        }
        Ok(())
    }
}

/// AMD's earlier names for four processors with XNACK on.
const WITH_XNACK: [(&str, Target); 4] = [
    ("gfx901", Target::Gfx900),
    ("gfx903", Target::Gfx902),
    ("gfx905", Target::Gfx904),
    ("gfx907", Target::Gfx906),
];

/// Takes `gfx906:sramecc+:xnack-` and the older `gfx906+xnack+sram-ecc`, with or without a triple.
impl FromStr for TargetId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (head, features) = text.split_at(text.find([':', '+']).unwrap_or(text.len()));
        let name = head.rsplit('-').next().unwrap_or(head);
        let odd = WITH_XNACK.iter().find(|(odd, _)| odd.eq_ignore_ascii_case(name));
        let mut id = match odd {
            Some(&(_, target)) => Self::new(target, Feature::On, Feature::Any),
            None => name.parse::<Target>().map_err(|unknown| error!("{unknown}"))?.into(),
        };
        let separator = if features.starts_with('+') { '+' } else { ':' };
        for feature in features.split(separator).skip(1) {
            let (name, on) = match (separator, feature.strip_suffix(['+', '-'])) {
                ('+', _) => (feature, true),
                (_, Some(name)) => (name, feature.ends_with('+')),
                _ => bail!("the feature `{feature}` in `{text}` needs a `+` or `-` after it"),
            };
            let (setting, targets) = match name {
                "xnack" => (&mut id.xnack, TargetSet::XNACK),
                "sramecc" | "sram-ecc" => (&mut id.sram_ecc, TargetSet::SRAM_ECC),
                _ => bail!(
                    "unknown feature `{name}` in `{text}`; the features are xnack and sramecc"
                ),
            };
            ensure!(!on || id.target.is(targets), "{} has no {name}; {targets} have it", id.target);
            *setting = on.into();
        }
        Ok(Self::new(id.target, id.xnack, id.sram_ecc))
    }
}
