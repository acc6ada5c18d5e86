//! What `gcn_kernel!` embeds: a kernel's description and its binaries.

use std::fmt;

use crate::source_map::SourceMap;
use crate::{Device, Emulator, Format, Resources, Target};

/// A kernel as [`gcn_kernel!`](crate::gcn_kernel) assembled it, found at `name::KERNEL`.
#[derive(Debug)]
pub struct Kernel {
    pub(crate) name: &'static str,
    pub(crate) arguments: &'static [Argument],
    pub(crate) binaries: &'static [Binary],
    pub(crate) reads_offset: bool,
}

impl Kernel {
    /// The name of the `fn`, which is also the kernel's name in each binary.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The declared arguments, without the lengths that a launch adds.
    pub const fn arguments(&self) -> &'static [Argument] {
        self.arguments
    }

    /// One binary for each pair of target and format.
    pub const fn binaries(&self) -> &'static [Binary] {
        self.binaries
    }

    /// One emulator for each binary, in the same order, with all checks on. Each takes only the
    /// format of its binary, so that a loop over them tests every binary.
    pub fn emulators(&self) -> Vec<Device> {
        self.binaries.iter().map(|binary| binary.emulator().build()).collect()
    }
}

/// A declared argument of a [`Kernel`]. It prints as it is declared: `y: &mut [f32]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument {
    pub(crate) name: &'static str,
    pub(crate) kind: ArgumentKind,
    pub(crate) type_name: &'static str,
    pub(crate) passes_len: bool,
}

/// How an [`Argument`] is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ArgumentKind {
    /// A number or a vector.
    Value,
    /// `&[T]`.
    Slice,
    /// `&mut [T]`.
    SliceMut,
    /// `Local<T>`.
    Local,
}

impl Argument {
    /// The argument's name.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// How it is passed.
    pub const fn kind(&self) -> ArgumentKind {
        self.kind
    }

    /// The type of a value, or of the elements of a slice or a `Local`.
    pub const fn type_name(&self) -> &'static str {
        self.type_name
    }

    /// Whether the kernel names this slice in `len`, so that a launch also passes its length.
    pub const fn passes_len(&self) -> bool {
        self.passes_len
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, type_name, .. } = self;
        match self.kind {
            ArgumentKind::Value => write!(f, "{name}: {type_name}"),
            ArgumentKind::Slice => write!(f, "{name}: &[{type_name}]"),
            ArgumentKind::SliceMut => write!(f, "{name}: &mut [{type_name}]"),
            ArgumentKind::Local => write!(f, "{name}: Local<{type_name}>"),
        }
    }
}

/// A [`Kernel`] assembled for one target in one format. It prints as `gfx803 amdcl2`.
pub struct Binary {
    pub(crate) target: Target,
    pub(crate) format: Format,
    pub(crate) bytes: &'static [u8],
    pub(crate) listing: &'static str,
    pub(crate) resources: Resources,
    pub(crate) source_map: SourceMap,
}

impl Binary {
    /// The GPU that it runs on.
    pub const fn target(&self) -> Target {
        self.target
    }

    /// Its container and ABI.
    pub const fn format(&self) -> Format {
        self.format
    }

    /// The whole code object, as a driver takes it.
    pub const fn bytes(&self) -> &'static [u8] {
        self.bytes
    }

    /// The instructions in LLVM's syntax, with names resolved and macros and loops expanded.
    pub const fn listing(&self) -> &'static str {
        self.listing
    }

    /// The registers and memory that it takes.
    pub const fn resources(&self) -> Resources {
        self.resources
    }

    /// A checking emulator that takes only this binary.
    pub(crate) fn emulator(&self) -> Emulator {
        Emulator::new(self.target).format(self.format).checked(true)
    }
}

impl fmt::Display for Binary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.target, self.format)
    }
}

impl fmt::Debug for Binary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Binary")
            .field("target", &self.target)
            .field("format", &self.format)
            .field("resources", &self.resources)
            .finish_non_exhaustive()
    }
}
