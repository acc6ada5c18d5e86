//! The processors, and what sets them apart.

use std::fmt;
use std::str::FromStr;

/// A generation of the instruction set. CDNA processors count as gfx9.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Generation {
    /// Southern Islands.
    Gfx6 = 6,
    /// Sea Islands.
    Gfx7,
    /// Volcanic Islands.
    Gfx8,
    /// Vega, and CDNA.
    Gfx9,
}

struct Processor {
    name: &'static str,
    version: [u8; 3],
    elf_machine: u8,
    aliases: &'static [&'static str],
}

macro_rules! targets {
    ($($variant:ident $name:literal $version:tt $machine:literal [$($alias:literal),*];)*) => {
        /// A GPU, by the name that LLVM gives it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Target {
            $(#[doc = concat!("`", $name, "`" $(, ", `", $alias, "`")*)] $variant,)*
        }

        impl Target {
            /// Every target, oldest first.
            pub const ALL: &'static [Target] = &[$(Target::$variant),*];
        }

        const PROCESSORS: &[Processor] = &[$(Processor {
            name: $name,
            version: $version,
            elf_machine: $machine,
            aliases: &[$($alias),*],
        }),*];
    };
}

targets! {
    Gfx600 "gfx600" [6, 0, 0]  0x20 ["tahiti"];
    Gfx601 "gfx601" [6, 0, 1]  0x21 ["pitcairn", "verde", "capeverde"];
    Gfx602 "gfx602" [6, 0, 2]  0x3a ["oland", "hainan"];
    Gfx700 "gfx700" [7, 0, 0]  0x22 ["kaveri", "spectre", "spooky"];
    Gfx701 "gfx701" [7, 0, 1]  0x23 ["hawaii"];
    Gfx702 "gfx702" [7, 0, 2]  0x24 [];
    Gfx703 "gfx703" [7, 0, 3]  0x25 ["kabini", "kalindi", "mullins"];
    Gfx704 "gfx704" [7, 0, 4]  0x26 ["bonaire"];
    Gfx705 "gfx705" [7, 0, 5]  0x3b [];
    Gfx801 "gfx801" [8, 0, 1]  0x28 ["carrizo"];
    Gfx802 "gfx802" [8, 0, 2]  0x29 ["tonga", "iceland"];
    Gfx803 "gfx803" [8, 0, 3]  0x2a ["fiji", "ellesmere", "baffin", "polaris10", "polaris11", "polaris12", "gfx804"];
    Gfx805 "gfx805" [8, 0, 5]  0x3c ["tongapro"];
    Gfx810 "gfx810" [8, 1, 0]  0x2b ["stoney"];
    Gfx900 "gfx900" [9, 0, 0]  0x2c ["vega10"];
    Gfx902 "gfx902" [9, 0, 2]  0x2d ["raven"];
    Gfx904 "gfx904" [9, 0, 4]  0x2e ["vega12"];
    Gfx906 "gfx906" [9, 0, 6]  0x2f ["vega20"];
    Gfx908 "gfx908" [9, 0, 8]  0x30 ["arcturus", "mi100"];
    Gfx909 "gfx909" [9, 0, 9]  0x31 ["raven2"];
    Gfx90a "gfx90a" [9, 0, 10] 0x3f ["aldebaran", "mi200"];
    Gfx90c "gfx90c" [9, 0, 12] 0x32 ["renoir"];
    Gfx942 "gfx942" [9, 4, 2]  0x4c ["mi300"];
}

impl Target {
    const fn processor(self) -> &'static Processor {
        &PROCESSORS[self as usize]
    }

    /// LLVM's name, such as `gfx803`.
    pub const fn name(self) -> &'static str {
        self.processor().name
    }

    /// The other names that [`str::parse`] takes, such as `fiji`.
    pub const fn aliases(self) -> &'static [&'static str] {
        self.processor().aliases
    }

    /// The ISA version: major, minor and stepping.
    pub const fn version(self) -> [u8; 3] {
        self.processor().version
    }

    /// The low byte of `e_flags` in an HSA code object.
    #[doc(hidden)]
    pub const fn elf_machine(self) -> u8 {
        self.processor().elf_machine
    }

    /// The generation of the instruction set.
    #[doc(hidden)]
    pub const fn generation(self) -> Generation {
        match self.processor().version[0] {
            6 => Generation::Gfx6,
            7 => Generation::Gfx7,
            8 => Generation::Gfx8,
            _ => Generation::Gfx9,
        }
    }

    /// Whether the target belongs to a generation or has a feature.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn is(self, set: TargetSet) -> bool {
        set.0 >> self as u32 & 1 != 0
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Target {
    type Err = UnknownTarget;

    fn from_str(text: &str) -> Result<Self, UnknownTarget> {
        let matches = |name: &&str| name.eq_ignore_ascii_case(text);
        (Target::ALL.iter().copied())
            .find(|target| matches(&target.name()) || target.aliases().iter().any(matches))
            .ok_or_else(|| UnknownTarget(text.to_owned()))
    }
}

/// The error of parsing a name that no [`Target`] has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownTarget(String);

impl fmt::Display for UnknownTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = Target::ALL.iter().map(|target| target.name()).collect();
        write!(f, "unknown target `{}`; the targets are {}", self.0, names.join(", "))
    }
}

impl std::error::Error for UnknownTarget {}

/// Some targets: a generation, or those with a feature. Test with [`Target::is`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TargetSet(u32);

impl TargetSet {
    /// No target.
    pub const NONE: Self = Self(0);
    /// Every target.
    pub const ALL: Self = Self::range(Target::Gfx600, Target::Gfx942);
    /// Southern Islands.
    pub const GFX6: Self = Self::range(Target::Gfx600, Target::Gfx602);
    /// Sea Islands.
    pub const GFX7: Self = Self::range(Target::Gfx700, Target::Gfx705);
    /// Volcanic Islands.
    pub const GFX8: Self = Self::range(Target::Gfx801, Target::Gfx810);
    /// Vega and CDNA.
    pub const GFX9: Self = Self::range(Target::Gfx900, Target::Gfx942);
    /// The generations with the first layout of encodings.
    pub const GFX6_7: Self = Self::GFX6.or(Self::GFX7);
    /// The generations with the second layout of encodings.
    pub const GFX8_9: Self = Self::GFX8.or(Self::GFX9);
    /// Instinct MI100.
    pub const GFX908: Self = Self::of(&[Target::Gfx908]);
    /// Instinct MI200.
    pub const GFX90A: Self = Self::of(&[Target::Gfx90a]);
    /// Instinct MI300: architected flat scratch, and the cache bits `sc0`, `sc1` and `nt`.
    pub const GFX942: Self = Self::of(&[Target::Gfx942]);
    /// AGPRs and matrix instructions.
    pub const CDNA: Self = Self::GFX908.or(Self::CDNA2_UP);
    /// One file for VGPRs and AGPRs, even-aligned tuples, packed work-item ids and preloaded
    /// arguments; no GDS and no graphics.
    pub const CDNA2_UP: Self = Self::GFX90A.or(Self::GFX942);
    /// Memory instructions can be replayed after a page fault.
    pub const XNACK: Self = Self::of(&[Target::Gfx801, Target::Gfx810]).or(Self::GFX9);
    /// SRAM ECC can be on.
    pub const SRAM_ECC: Self = Self::of(&[Target::Gfx906]).or(Self::CDNA);
    /// A kernel must declare exactly 96 SGPRs.
    pub const SGPR_INIT_BUG: Self = Self::of(&[Target::Gfx802, Target::Gfx805]);
    /// The `d16` formats of buffers and images keep two components in a VGPR.
    pub const PACKED_D16: Self = Self::of(&[Target::Gfx810]).or(Self::GFX9);

    /// The listed targets.
    pub const fn of(targets: &[Target]) -> Self {
        match targets {
            [] => Self::NONE,
            [first, rest @ ..] => Self(1 << *first as u32).or(Self::of(rest)),
        }
    }

    const fn range(first: Target, last: Target) -> Self {
        Self((2 << last as u32) - (1 << first as u32))
    }

    /// The targets in either set.
    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The targets of this set that are not in the other.
    pub const fn but(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The members, oldest first.
    pub fn iter(self) -> impl Iterator<Item = Target> {
        Target::ALL.iter().copied().filter(move |target| target.is(self))
    }
}

/// Lists the members, with a whole generation as one word: `gfx8, gfx900 and gfx902`.
impl fmt::Display for TargetSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names = Vec::new();
        for (name, generation) in
            [("gfx6", Self::GFX6), ("gfx7", Self::GFX7), ("gfx8", Self::GFX8), ("gfx9", Self::GFX9)]
        {
            if generation.but(*self) == Self::NONE {
                names.push(name);
            } else {
                names.extend(generation.iter().filter(|target| target.is(*self)).map(Target::name));
            }
        }
        match names.split_last() {
            None => f.write_str("no target"),
            Some((last, [])) => f.write_str(last),
            Some((last, rest)) => write!(f, "{} and {last}", rest.join(", ")),
        }
    }
}
