//! The syntax tree. It is built once, and expanded for each binary.

use std::ops::Range;

use gcn_check::Rules;
use gcn_isa::{Bank, Register};

use super::Diagnostic;
use super::name::Symbol;
use super::scalar::Scalar;
use super::token::{Kind, Span, Tokens};
use crate::verify::Levels;

/// A name where it is written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ident {
    pub(super) symbol: Symbol,
    pub(super) span: Span,
}

impl Ident {
    pub(super) fn defined_twice(self, first: Ident, tokens: &Tokens) -> Diagnostic {
        let message = format!("`{}` is defined twice", tokens.names.text(self.symbol));
        Diagnostic::error(self.span, message).with_note(Some(first.span), "first defined here")
    }
}

/// All of one `gcn_kernel!`.
#[derive(Debug, Default)]
pub(super) struct Unit {
    pub(super) items: Items,
    pub(super) functions: Vec<Function>,
    /// Some items are missing because of an error, so an unknown name may be one of them.
    pub(super) is_partial: bool,
}

/// What a whole block can use, wherever in it they stand.
#[derive(Debug, Default)]
pub(super) struct Items {
    pub(super) constants: Vec<Constant>,
    pub(super) macros: Vec<Macro>,
}

#[derive(Debug)]
pub(super) struct Constant {
    /// The tokens of its attributes and visibility.
    pub(super) prefix: Range<u32>,
    pub(super) name: Ident,
    /// `None` after a syntax error.
    pub(super) definition: Option<(Type, Expr)>,
}

#[derive(Debug)]
pub(super) enum Type {
    Scalar(Scalar),
    Array(Box<Type>, Expr),
}

#[derive(Debug)]
pub(super) struct Macro {
    pub(super) name: Ident,
    /// `None` after a syntax error.
    pub(super) parameters: Option<Vec<Ident>>,
    pub(super) body: Block,
}

#[derive(Debug)]
pub(super) struct Function {
    /// The `#[cfg]` attributes.
    pub(super) conditions: Vec<Range<u32>>,
    /// The attributes that are Rust's to read, doc comments among them.
    pub(super) attributes: Vec<Range<u32>>,
    pub(super) levels: Vec<Level>,
    pub(super) header: Option<Header>,
    pub(super) visibility: Range<u32>,
    pub(super) name: Ident,
    pub(super) parameters: Vec<Parameter>,
    pub(super) body: Body,
    /// Its syntax errors, which its `#[cfg]` gates.
    pub(super) diagnostics: Vec<Diagnostic>,
}

/// `#[kernel(..)]`.
#[derive(Debug)]
pub(super) struct Header {
    pub(super) span: Span,
    /// A value is `None` after a syntax error.
    pub(super) entries: Vec<(Ident, Option<Expr>)>,
}

#[derive(Debug)]
pub(super) struct Parameter {
    pub(super) name: Ident,
    pub(super) ty: ParameterType,
    pub(super) ty_span: Span,
}

#[derive(Debug)]
pub(super) enum ParameterType {
    Value(Type),
    /// The element is any Rust type, kept as tokens.
    Slice {
        element: Range<u32>,
        mutable: bool,
    },
    Local {
        element: Range<u32>,
    },
    /// What a syntax error left.
    Broken,
}

#[derive(Debug)]
pub(super) enum Body {
    Block(Block),
    /// One string, in a file's syntax.
    Text(String, Span),
    /// The signature ends with `;`.
    Absent,
}

/// `#[allow(rule)]` or `#[deny(rule)]`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Level {
    pub(super) rules: Rules,
    pub(super) deny: bool,
}

impl Level {
    /// The levels inside what the attributes stand on.
    pub(super) fn apply(attributes: &[Level], outer: Levels) -> Levels {
        attributes.iter().fold(outer, |levels, level| {
            if level.deny { levels.deny(level.rules) } else { levels.allow(level.rules) }
        })
    }
}

#[derive(Debug, Default)]
pub(super) struct Block {
    pub(super) items: Items,
    pub(super) statements: Vec<Statement>,
    /// The labels that stand directly in it.
    pub(super) labels: Vec<Ident>,
    /// The labels in its plain blocks and `if` branches, at any depth.
    pub(super) inner_labels: Vec<Ident>,
}

#[derive(Debug)]
pub(super) struct Statement {
    pub(super) kind: StatementKind,
    pub(super) span: Span,
}

#[derive(Debug)]
pub(super) enum StatementKind {
    Instruction {
        mnemonic: Ident,
        operands: Vec<Expr>,
    },
    Directive(Directive, Vec<Expr>),
    Label(Symbol),
    Let(Vec<Ident>, Declaration),
    /// Where the block's constant of this name stands. It is evaluated here at the latest.
    Constant(Ident),
    For {
        variable: Ident,
        values: Expr,
        body: Block,
    },
    /// The first branch whose condition holds. An `else` has none.
    If(Vec<(Option<Expr>, Block)>),
    Block(Block),
    Call(Ident, Vec<Expr>),
    WithLevels(Vec<Level>, Box<Statement>),
    /// A `;` that has more tokens to its right, and the statement that it ends, if any.
    BeforeComment(Option<Box<Statement>>, Span, Comment),
    /// What a syntax error left.
    Broken,
}

/// What stands to the right of a `;`, where LLVM would see a comment.
#[derive(Clone, Copy, Debug)]
pub(super) enum Comment {
    CodeAfterInstruction,
    CodeAfterNothing,
    Prose,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Directive {
    /// `.long` and its kin, with the bytes in each value.
    Integers(u8),
    /// `.float` or `.double`.
    Floats(Scalar),
    /// `.p2align`.
    AlignToPower,
    /// `.balign`.
    AlignToBytes,
    /// `.zero`.
    Zeros,
    /// `.fill`.
    Fill,
}

/// What a `let` gives its names.
#[derive(Debug)]
pub(super) enum Declaration {
    Registers(Bank, Option<Expr>),
    Lds(Type),
    Alias(Expr),
    /// What a syntax error left.
    Broken,
}

#[derive(Debug)]
pub(super) struct Expr {
    pub(super) kind: ExprKind,
    pub(super) span: Span,
}

impl Expr {
    /// The word that is all of it. An argument may be called `s0`, so a register's name counts.
    pub(super) fn word(&self, tokens: &Tokens) -> Option<Symbol> {
        match (&self.kind, tokens.kinds[self.span.first as usize]) {
            (&ExprKind::Name(word), _) | (ExprKind::Register(_), Kind::Word(word)) => Some(word),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(super) enum ExprKind {
    Integer(i128, Option<Scalar>),
    Float(f64, Option<Scalar>),
    Bool(bool),
    Text(Symbol),
    Register(Register),
    Name(Symbol),
    /// A modifier without a value, which no declaration can shadow.
    Flag(Symbol),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    Cast(Box<Expr>, Scalar),
    /// `base[index]`.
    Index(Box<[Expr; 2]>),
    /// `base[first:last]`.
    Part(Box<[Expr; 3]>),
    /// `base[first..]`.
    Tail(Box<[Expr; 2]>),
    /// `size_of::<T>()`.
    SizeOf(Box<Type>),
    Call(Ident, Vec<Expr>),
    Method(Box<Expr>, Ident, Vec<Expr>),
    List(Vec<Expr>),
    /// `[value; count]`.
    Repeat(Box<[Expr; 2]>),
    Range {
        bounds: Box<[Expr; 2]>,
        inclusive: bool,
    },
    /// `if condition { a } else { b }`.
    Choice(Box<[Expr; 3]>),
    /// `key:value` after an instruction, or `NAME = value` in a header's list.
    Keyed(Symbol, Box<Expr>),
    /// `const { .. }`, with the index of its braces.
    Rust(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unary {
    Negate,
    /// `!`.
    Not,
    /// `~`.
    Complement,
    /// `|x|`.
    Abs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Binary {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitXor,
    BitOr,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
}

impl Binary {
    /// How it is written, and how tightly it binds in Rust and in LLVM.
    pub(super) fn facts(self) -> (&'static str, u8, u8) {
        match self {
            Binary::Multiply => ("*", 9, 6),
            Binary::Divide => ("/", 9, 6),
            Binary::Remainder => ("%", 9, 6),
            Binary::Add => ("+", 8, 4),
            Binary::Subtract => ("-", 8, 4),
            Binary::ShiftLeft => ("<<", 7, 6),
            Binary::ShiftRight => (">>", 7, 6),
            Binary::BitAnd => ("&", 6, 5),
            Binary::BitXor => ("^", 5, 5),
            Binary::BitOr => ("|", 4, 5),
            Binary::Equal => ("==", 3, 3),
            Binary::NotEqual => ("!=", 3, 3),
            Binary::Less => ("<", 3, 3),
            Binary::LessOrEqual => ("<=", 3, 3),
            Binary::Greater => (">", 3, 3),
            Binary::GreaterOrEqual => (">=", 3, 3),
            Binary::And => ("&&", 2, 2),
            Binary::Or => ("||", 1, 1),
        }
    }
}
