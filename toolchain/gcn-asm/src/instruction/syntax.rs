//! An instruction as any of the three syntaxes hands it over: a mnemonic and a flat list of terms.

use gcn_isa::Register;

/// A place in the source, by two numbers whose meaning is the front end's. A type parameter in its
/// stead would have users compile the matcher once for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

/// One operand or modifier. Commas, and the `&` between counters, are not kept.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Term<'a> {
    pub(crate) value: Value<'a>,
    pub(crate) place: Span,
}

/// What a term says, with its arithmetic done.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value<'a> {
    /// `v1`, `s[4:5]`, `vcc`, `src_shared_base`: see `Register::parse` and `Register::new`.
    Register(Register),
    /// A number or an expression. A leading minus is part of it.
    Number(Number),
    /// A lone name that is no register: `off`, `glc`, `WORD_1`, `attr0.x`, `mrt0`, or a symbol.
    /// Only its position tells which, so the matcher asks [`Symbols`] when it needs a number.
    Name(&'a str),
    /// The text between quotes, as in `swizzle(BITMASK_PERM, "01pi0")`.
    Text(&'a str),
    /// `key:value`.
    Keyed(&'a str, Box<Term<'a>>),
    /// `name(a, b)`, for the names that `is_operand_function` accepts: `vmcnt`, `hwreg`, `abs`...
    Call(&'a str, Vec<Term<'a>>),
    /// `[a, b]`: a list of registers, or the value of `op_sel`, `quad_perm` or `format`.
    /// `{id: 1, size: 4}`, the other spelling of `hwreg`, is a list of [`Value::Keyed`].
    List(Vec<Term<'a>>),
    /// `-x`, where `x` is a register, `|..|` or `abs(..)`.
    Neg(Box<Term<'a>>),
    /// `|x|`.
    Abs(Box<Term<'a>>),
}

/// The value of an expression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Integer(i128),
    Float(f64),
    /// Not known yet. It takes a literal or a whole field, and comes back in a `Fixup`.
    Deferred(Deferred),
}

/// The front end's handle on a label, a later symbol, a relocation or a `const { .. }`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Deferred(pub(crate) u32);

/// Gives meaning to a [`Value::Name`] that stands where a number must.
pub(crate) trait Symbols {
    /// The value of `name`, or `None` if it can never have one.
    fn resolve(&mut self, name: &str, place: Span) -> Option<Number>;

    /// The help for a name that [`Self::resolve`] does not know.
    fn suggest(&self, _name: &str) -> Option<String> {
        None
    }
}
