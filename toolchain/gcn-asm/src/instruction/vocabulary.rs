//! What a parser must know of the instruction set to split a statement into terms.

use gcn_isa::{Class, DppControl, Modifier, Notation, Opcode};

use super::mnemonic::split_suffix;

/// The keys that stand for a field of another name.
const OTHER_KEYS: [&str; 5] = ["mul", "div", "quad_perm", "dfmt", "nfmt"];

/// What follows a mnemonic, before any modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Nothing. `s_endpgm` counts as this, although files may give it a number.
    Bare,
    /// Operands with commas between them.
    Operands,
    /// A number, or counters such as `vmcnt(0)` with a space, `&` or a comma between them.
    Counters,
    /// An export's target, and without a comma its operands.
    Export,
}

/// What follows `mnemonic`; `None` if no target has it.
pub(crate) fn shape(mnemonic: &str) -> Option<Shape> {
    let opcode = Opcode::all_named(split_suffix(mnemonic).0).next()?;
    Some(match opcode.parameters() {
        [] => Shape::Bare,
        [first, ..] => match first.class {
            Class::Optional => Shape::Bare,
            Class::Waitcnt => Shape::Counters,
            Class::ExportTarget => Shape::Export,
            _ => Shape::Operands,
        },
    })
}

/// Whether `name(..)` is a [`Value::Call`](super::Value::Call), rather than part of an expression.
pub(crate) fn is_operand_function(name: &str) -> bool {
    matches!(
        name.as_bytes(),
        b"vmcnt"
            | b"lgkmcnt"
            | b"expcnt"
            | b"vmcnt_sat"
            | b"lgkmcnt_sat"
            | b"expcnt_sat"
            | b"abs"
            | b"neg"
            | b"sext"
            | b"lit"
            | b"hwreg"
            | b"sendmsg"
            | b"gpr_idx"
            | b"swizzle"
    )
}

/// Whether `name:` starts a modifier in some format.
pub(crate) fn is_modifier_key(name: &str) -> bool {
    keys().any(|key| key == name)
}

/// Whether `name` alone is a modifier in some format.
pub(crate) fn is_modifier_flag(name: &str) -> bool {
    let positive = name.strip_prefix("no").unwrap_or(name);
    flags().any(|flag| flag == positive)
}

/// The name of every modifier.
pub(crate) fn modifier_names() -> impl Iterator<Item = &'static str> {
    keys().chain(flags())
}

pub(super) fn keys() -> impl Iterator<Item = &'static str> {
    let named = Modifier::all().filter(|modifier| {
        !matches!(
            modifier.notation,
            Notation::Flag | Notation::OutputModifier | Notation::DppControl
        )
    });
    named.map(|modifier| modifier.name).chain(dpp_controls(true)).chain(OTHER_KEYS)
}

pub(super) fn flags() -> impl Iterator<Item = &'static str> {
    let named = Modifier::all().filter(|modifier| matches!(modifier.notation, Notation::Flag));
    named.map(|modifier| modifier.name).chain(dpp_controls(false))
}

fn dpp_controls(with_value: bool) -> impl Iterator<Item = &'static str> {
    let rows = DppControl::NAMES.iter().filter(move |(_, (_, last), _)| (*last > 0) == with_value);
    rows.map(|row| row.0)
}
