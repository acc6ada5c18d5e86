//! A kernel's arguments.

use std::fmt;

use crate::Hidden;

/// A number type of OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named like Rust's types")]
pub enum Scalar {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
}

impl Scalar {
    /// All of them.
    pub const ALL: [Self; 11] = {
        use Scalar::*;
        [I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64]
    };

    /// The size in bytes.
    pub const fn size(self) -> u32 {
        [1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8][self as usize]
    }

    /// Rust's name, such as `u32`.
    pub const fn name(self) -> &'static str {
        ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "f32", "f64"][self as usize]
    }

    /// OpenCL's name, such as `uint`.
    pub const fn opencl_name(self) -> &'static str {
        [
            "char", "short", "int", "long", "uchar", "ushort", "uint", "ulong", "half", "float",
            "double",
        ][self as usize]
    }
}

/// A number, or a vector of numbers. Prints as in OpenCL: `float4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueType {
    /// The type of an element.
    pub scalar: Scalar,
    /// 1, 2, 3, 4, 8 or 16.
    pub lanes: u8,
}

impl ValueType {
    /// A single number.
    pub const fn scalar(scalar: Scalar) -> Self {
        Self { scalar, lanes: 1 }
    }

    /// The size in bytes. Three elements take the room of four.
    pub const fn size(self) -> u32 {
        self.scalar.size() * (self.lanes as u32).next_power_of_two()
    }

    /// The type that OpenCL C calls `name`.
    pub fn from_opencl(name: &str) -> Option<Self> {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let lanes = match &name[stem.len()..] {
            "" => 1,
            digits => digits.parse().ok().filter(|lanes| [2, 3, 4, 8, 16].contains(lanes))?,
        };
        let scalar = Scalar::ALL.into_iter().find(|scalar| scalar.opencl_name() == stem)?;
        Some(Self { scalar, lanes })
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.scalar.opencl_name())?;
        if self.lanes == 1 { Ok(()) } else { write!(f, "{}", self.lanes) }
    }
}

/// What a pointer points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pointee {
    /// Numbers or vectors.
    Value(ValueType),
    /// Structures, or what the file does not tell.
    Opaque {
        /// In bytes.
        alignment: u32,
    },
}

impl Pointee {
    /// OpenCL's `void`.
    pub const VOID: Self = Self::Opaque { alignment: 1 };

    /// The alignment in bytes.
    pub const fn alignment(self) -> u32 {
        match self {
            Self::Value(value) => value.size(),
            Self::Opaque { alignment } => alignment,
        }
    }
}

/// The address space of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// `global`.
    Global,
    /// `constant`.
    Constant,
}

/// What a kernel does to a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// It only reads.
    Read,
    /// It only writes.
    Write,
    /// Both, or the file does not tell.
    ReadWrite,
}

/// A kind of object that only a driver can make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Handle {
    /// An image of any shape.
    Image,
    /// `sampler_t`.
    Sampler,
    /// `pipe`.
    Pipe,
    /// `queue_t`.
    Queue,
    /// Catalyst's `counter32_t`.
    Counter,
    /// AMDCL2's `clk_event_t`.
    Event,
}

impl Handle {
    /// Those that HSA's metadata has.
    pub(crate) const HSA: [Self; 4] = [Self::Image, Self::Sampler, Self::Pipe, Self::Queue];

    /// Its name in messages, and its `.value_kind` in HSA's metadata.
    pub const fn name(self) -> &'static str {
        ["image", "sampler", "pipe", "queue", "counter", "event"][self as usize]
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// What an argument is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArgumentKind {
    /// Bytes passed by value, and their type if it is known and no structure.
    Value(Option<ValueType>),
    /// A structure that the driver copies and passes by address, as AMDCL2 does.
    Indirect {
        /// The structure's size in bytes.
        size: u32,
    },
    /// The address of a buffer.
    Buffer {
        /// Where the buffer lies.
        space: Space,
        /// What the kernel does to it.
        access: Access,
        /// What it holds.
        pointee: Pointee,
        /// Under Catalyst, where in the block its descriptor is. The argument is then zero.
        descriptor: Option<u32>,
    },
    /// The offset of LDS whose size the launch gives.
    Local(Pointee),
    /// A value that the driver adds.
    Hidden(Hidden),
    /// An object of the driver's, which no launch here can pass.
    Handle(Handle),
}

/// An argument, and its place in the argument block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// Its name; empty if the file has none.
    pub name: String,
    /// Its type as the source spelt it; empty if the file has none.
    pub type_name: String,
    /// What it is.
    pub kind: ArgumentKind,
    /// Its byte offset in the block.
    pub offset: u32,
    /// The bytes that it takes there.
    pub size: u32,
    /// OpenCL's `const`.
    pub is_const: bool,
    /// OpenCL's `restrict`.
    pub is_restrict: bool,
    /// OpenCL's `volatile`.
    pub is_volatile: bool,
    /// What the kernel does to what is no buffer: an image, a pipe or LDS.
    pub usage: Access,
    /// The slot of an image or a sampler, in the formats that number them.
    pub resource_id: Option<u32>,
}

impl Argument {
    /// An argument that [`Kernel::lay_out`](crate::Kernel::lay_out) has yet to place.
    pub fn new(name: &str, type_name: &str, kind: ArgumentKind, size: u32) -> Self {
        Self {
            name: name.to_owned(),
            type_name: type_name.to_owned(),
            kind,
            offset: 0,
            size,
            is_const: false,
            is_restrict: false,
            is_volatile: false,
            usage: Access::ReadWrite,
            resource_id: None,
        }
    }

    /// A number or a vector.
    pub fn value(name: &str, value: ValueType) -> Self {
        Self::new(name, &value.to_string(), ArgumentKind::Value(Some(value)), value.size())
    }

    /// A pointer to global memory.
    pub fn buffer(name: &str, pointee: Pointee, access: Access) -> Self {
        let kind = ArgumentKind::Buffer { space: Space::Global, access, pointee, descriptor: None };
        Self { is_const: access == Access::Read, ..Self::new(name, &pointer_to(pointee), kind, 8) }
    }

    /// A pointer to LDS.
    pub fn local(name: &str, pointee: Pointee) -> Self {
        Self::new(name, &pointer_to(pointee), ArgumentKind::Local(pointee), 4)
    }

    pub(crate) fn hidden(hidden: Hidden, offset: u32, size: u32) -> Self {
        Self { offset, ..Self::new("", "", ArgumentKind::Hidden(hidden), size) }
    }

    /// The offset of the first byte after it.
    pub const fn end(&self) -> u32 {
        self.offset.saturating_add(self.size)
    }

    /// Whether the driver supplies it.
    pub const fn is_hidden(&self) -> bool {
        matches!(self.kind, ArgumentKind::Hidden(_))
    }
}

fn pointer_to(pointee: Pointee) -> String {
    match pointee {
        Pointee::Value(value) => format!("{value}*"),
        Pointee::Opaque { .. } => "void*".to_owned(),
    }
}

/// As a parameter of OpenCL C: `global const float* x`.
impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (space, unnamed) = match self.kind {
            ArgumentKind::Hidden(hidden) => return f.write_str(hidden.name()),
            ArgumentKind::Buffer { space: Space::Global, pointee, .. } => {
                ("global ", pointer_to(pointee))
            }
            ArgumentKind::Buffer { pointee, .. } => ("constant ", pointer_to(pointee)),
            ArgumentKind::Local(pointee) => ("local ", pointer_to(pointee)),
            ArgumentKind::Value(Some(value)) => ("", value.to_string()),
            ArgumentKind::Value(None) => ("", format!("uchar[{}]", self.size)),
            ArgumentKind::Indirect { size } => ("", format!("uchar[{size}]")),
            ArgumentKind::Handle(kind) => ("", kind.to_string()),
        };
        let constant = if self.is_const && space == "global " { "const " } else { "" };
        let type_name = if self.type_name.is_empty() { &unnamed } else { &self.type_name };
        write!(f, "{space}{constant}{type_name}")?;
        if self.name.is_empty() { Ok(()) } else { write!(f, " {}", self.name) }
    }
}
