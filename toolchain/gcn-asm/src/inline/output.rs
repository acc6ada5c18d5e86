//! What `gcn_kernel!` turns into Rust.

use std::path::PathBuf;

use gcn_isa::{Register, Target};
use gcn_object::{Format, Resources};

use super::TokenId;
use crate::Severity;

/// All that one `gcn_kernel!` defines.
#[derive(Debug)]
pub struct Expansion {
    /// The block's constants.
    pub constants: Vec<Constant>,
    /// The kernels, also those with errors.
    pub kernels: Vec<Kernel>,
    /// The errors that belong to no kernel.
    pub messages: Vec<Message>,
    /// The files that were included.
    pub files: Vec<PathBuf>,
}

/// Some Rust, to be copied to the output.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    /// One of the caller's tokens, or a whole group.
    Token(TokenId),
    /// Text from an included file.
    Text(String),
}

/// A constant that stands directly in the block, or in a file that it includes.
#[derive(Debug)]
pub struct Constant {
    /// Its attributes and visibility.
    pub prefix: Vec<Piece>,
    /// Its name. That of an included constant is text.
    pub name: Piece,
    /// Its type in Rust.
    pub ty: String,
    /// Its value in Rust, unless it has an error.
    pub value: Option<String>,
}

/// A `fn`.
#[derive(Debug)]
pub struct Kernel {
    /// Its `#[cfg]` attributes, which gate all the rest.
    pub conditions: Vec<Piece>,
    /// Its doc comments, and the other attributes that are Rust's.
    pub attributes: Vec<Piece>,
    /// Markdown on its arguments and resources.
    pub documentation: String,
    /// Its visibility.
    pub visibility: Vec<Piece>,
    /// The token of its name.
    pub ident: Piece,
    /// Its name in the binaries.
    pub name: String,
    /// The declared arguments.
    pub arguments: Vec<Argument>,
    /// Whether the code may read the global offset.
    pub reads_offset: bool,
    /// One for each target and format, or none if there is an error.
    pub binaries: Vec<Binary>,
    /// Its errors and warnings, in the order of the source.
    pub messages: Vec<Message>,
    /// The files that it was assembled from.
    pub files: Vec<PathBuf>,
}

/// A kernel's argument.
#[derive(Debug)]
pub struct Argument {
    /// Its name in Rust, which is valid as a raw identifier.
    pub ident: Piece,
    /// Its name.
    pub name: String,
    /// How it is passed.
    pub kind: ArgumentKind,
    /// The type of the value, or of the elements.
    pub ty: Vec<Piece>,
    /// The same, as text.
    pub type_name: String,
    /// Whether the launch passes its length too.
    pub passes_len: bool,
}

/// How an argument is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    /// A number, or an array of numbers.
    Value,
    /// `&[T]`.
    Slice,
    /// `&mut [T]`.
    SliceMut,
    /// `Local<T>`.
    Local,
    /// Its type has an error.
    Unknown,
}

/// A code object.
#[derive(Debug)]
pub struct Binary {
    /// The processor.
    pub target: Target,
    /// The container.
    pub format: Format,
    /// The file, with zeros where `patches` go.
    pub bytes: Vec<u8>,
    /// The code in LLVM's syntax.
    pub listing: String,
    /// What the kernel takes of the hardware.
    pub resources: Resources,
    /// The values that rustc has to put in.
    pub patches: Vec<Patch>,
    /// The names of the source files.
    pub files: Vec<String>,
    /// From each offset in the code on: the index of the file, and the line.
    pub lines: Vec<[u32; 3]>,
    /// Each register in a `dbg!`.
    pub watches: Vec<Watch>,
}

/// A place for a value that rustc evaluates.
#[derive(Clone, Debug)]
pub struct Patch {
    /// The value.
    pub value: RustValue,
    /// Where an error about it belongs.
    pub token: TokenId,
    /// The smallest and the largest value that fit.
    pub range: (i128, i128),
    /// Its first bit in the file.
    pub bit: usize,
    /// How many bits it has.
    pub width: u32,
    /// Where the listing has [`Patch::BLANK`] in its stead.
    pub in_listing: Option<usize>,
}

impl Patch {
    /// Room for a sign and sixteen hexadecimal digits.
    pub const BLANK: &str = "                  0";
}

/// An integer that rustc evaluates.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RustValue {
    /// A literal, or an array of them.
    Literal(String),
    /// The braces of a `const { .. }`, and the assembler's values that they name.
    Block(Vec<Binding>, Piece),
    /// The size of a type.
    SizeOf(Vec<Piece>),
    /// An operator on two `i128`s.
    Binary(&'static str, Box<[RustValue; 2]>),
}

/// A name that a `const { .. }` sees.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    /// The name, where the block uses it.
    pub name: Piece,
    /// The type of a constant. A loop variable's is inferred.
    pub ty: Option<String>,
    /// The value.
    pub value: RustValue,
}

/// A register that the emulator prints.
#[derive(Debug)]
pub struct Watch {
    /// The offset in the code, the index of the file, and the line.
    pub place: [u32; 3],
    /// How the source names it.
    pub name: String,
    /// The register.
    pub register: Register,
}

/// A line of a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// The file's name.
    pub file: String,
    /// From 1.
    pub number: u32,
}

/// An error or a warning, ready to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// Whether it stops the build.
    pub severity: Severity,
    /// The rule that raised it, if any.
    pub rule: Option<&'static str>,
    /// The first and the last token to underline.
    pub tokens: Option<[TokenId; 2]>,
    /// What is wrong, then a line for each note and for the help.
    pub text: String,
}
