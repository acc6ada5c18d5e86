//! Finds the row and the formats that a mnemonic stands for, or says why there are none.

use gcn_isa::{Encoding, Opcode, Target, TargetSet, Traits, op};

use super::{Dialect, Span, Term, Value};
use crate::Diagnostic;
use crate::suggest::did_you_mean;

/// A format, or `None` for the shortest one of the row.
type Formats = &'static [Option<Encoding>];

const SHORT: Formats = &[None];
const VOP3: Formats = &[Some(Encoding::Vop3)];
const SDWA: Formats = &[Some(Encoding::Sdwa)];
const DPP: Formats = &[Some(Encoding::Dpp)];
const ANY: Formats = &[None, Some(Encoding::Vop3), Some(Encoding::Sdwa)];

/// The end of a mnemonic that picks a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Suffix {
    E32,
    E64,
    Sdwa,
    Dpp,
}

#[inline]
pub(super) fn split_suffix(mnemonic: &str) -> (&str, Option<Suffix>) {
    let (length, suffix) = match mnemonic.as_bytes() {
        [.., b'_', b'e', b'3', b'2'] => (4, Suffix::E32),
        [.., b'_', b'e', b'6', b'4'] => (4, Suffix::E64),
        [.., b'_', b'd', b'p', b'p'] => (4, Suffix::Dpp),
        [.., b'_', b's', b'd', b'w', b'a'] => (5, Suffix::Sdwa),
        _ => return (mnemonic, None),
    };
    (&mnemonic[..mnemonic.len() - length], Some(suffix))
}

#[derive(Clone, Copy)]
pub(super) struct Mnemonic {
    pub(super) opcode: Opcode,
    pub(super) family: Encoding,
    suffix: Option<Suffix>,
    /// The formats of a gfx9 carry spelling on gfx6 and gfx7, where LLVM knows only VOP3.
    borrowed: Option<Formats>,
}

impl Mnemonic {
    #[inline]
    pub(super) fn find(
        target: Target,
        dialect: Dialect,
        written: &str,
        place: Span,
        terms: &[Term<'_>],
    ) -> Result<Mnemonic, Box<Diagnostic<Span>>> {
        if let Some(found) = Mnemonic::exact(target, dialect, written, terms) {
            return Ok(found);
        }
        let lowered = written.to_ascii_lowercase();
        Mnemonic::exact(target, dialect, &lowered, terms)
            .ok_or_else(|| Box::new(unknown(target, &lowered, place)))
    }

    #[inline]
    fn exact(
        target: Target,
        dialect: Dialect,
        written: &str,
        terms: &[Term<'_>],
    ) -> Option<Mnemonic> {
        let (name, suffix) = split_suffix(written);
        let opcode = match (dialect, Opcode::named(name, target)) {
            (Dialect::Clrx, named) if terms.len() > 3 && has_mask_second(terms) => {
                with_carry(name).or(named)?
            }
            (_, Some(opcode)) => opcode,
            (Dialect::Llvm, None) => return None,
            (_, None) => with_carry(name).filter(|opcode| opcode.name() == name)?,
        };
        let is_borrowed = target.is(TargetSet::GFX6_7)
            && matches!(name, "v_add_co_u32" | "v_sub_co_u32" | "v_subrev_co_u32");
        let borrowed: Option<Formats> = match (is_borrowed, dialect, suffix) {
            (true, Dialect::Llvm, None) => Some(VOP3),
            (true, Dialect::Llvm, Some(Suffix::E32)) => Some(&[]),
            (true, Dialect::Inline, None) => Some(&[Some(Encoding::Vop3), None]),
            _ => None,
        };
        Some(Mnemonic { opcode, family: opcode.family(target)?, suffix, borrowed })
    }

    /// The formats to try, in order.
    #[inline]
    pub(super) fn formats(&self, terms: &[Term<'_>]) -> Formats {
        if let Some(formats) = self.borrowed {
            return formats;
        }
        let long = matches!(self.family, Encoding::Vop3 | Encoding::Vop3p);
        let short = matches!(
            self.family,
            Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc | Encoding::Vintrp
        );
        // These have no VOP3 form by LLVM's reckoning, although gfx8 encodes them so.
        let lane = matches!(self.opcode, op::v_readlane_b32 | op::v_writelane_b32);
        match self.suffix {
            Some(Suffix::E32) if long && !lane => &[],
            Some(Suffix::E64) if lane => &[],
            Some(Suffix::E32) => SHORT,
            Some(Suffix::E64) if long => SHORT,
            Some(Suffix::E64) => VOP3,
            Some(Suffix::Sdwa) => SDWA,
            Some(Suffix::Dpp) => DPP,
            None if short => implied_by_modifiers(terms),
            None => SHORT,
        }
    }

    /// The error for when none of [`Self::formats`] exists.
    pub(super) fn lacks_format(
        &self,
        target: Target,
        place: Span,
        terms: &[Term<'_>],
    ) -> Box<Diagnostic<Span>> {
        let name = self.opcode.mnemonic(target);
        let (format, extension) = match self.formats(terms) {
            SDWA => ("SDWA", true),
            DPP => ("DPP", true),
            _ if self.suffix == Some(Suffix::E32) => ("32-bit", false),
            _ => ("VOP3", false),
        };
        let help = if !extension {
            format!("write `{name}`, with no suffix")
        } else if target.is(TargetSet::GFX6_7) {
            format!("{format} came with gfx8")
        } else {
            format!("move the operand with `v_mov_b32_{}` first", format.to_ascii_lowercase())
        };
        let message = format!("`{name}` has no {format} form on {target}");
        Box::new(Diagnostic::error(place, message).with_help(help))
    }
}

fn implied_by_modifiers(mut terms: &[Term<'_>]) -> Formats {
    while let [rest @ .., term] = terms {
        let (Value::Keyed(name, _) | Value::Name(name)) = &term.value else { break };
        match name.as_bytes() {
            [b'r', b'o', b'w', b'_', ..] | [b'w', b'a', b'v', b'e', b'_', ..]
                if is_modifier(term) =>
            {
                return DPP;
            }
            b"quad_perm" | b"bank_mask" | b"bound_ctrl" => return DPP,
            b"dst_sel" | b"dst_unused" | b"src0_sel" | b"src1_sel" => return SDWA,
            _ => terms = rest,
        }
    }
    ANY
}

fn is_modifier(term: &Term<'_>) -> bool {
    matches!(term.value, Value::Keyed(..) | Value::Name("row_mirror" | "row_half_mirror"))
}

/// The addition or subtraction with a carry that some target calls `name`.
fn with_carry(name: &str) -> Option<Opcode> {
    Opcode::all_named(name).find(|opcode| {
        opcode.traits().has(Traits::CARRY_OUT)
            && opcode.family(Target::Gfx900) == Some(Encoding::Vop2)
    })
}

fn has_mask_second(terms: &[Term<'_>]) -> bool {
    matches!(terms[1].value, Value::Register(mask) if mask.count() == 2 && !mask.bank().is_vector())
}

#[cold]
fn unknown(target: Target, written: &str, place: Span) -> Diagnostic<Span> {
    let (name, _) = split_suffix(written);
    if Opcode::all_named(name).next().is_none() {
        let here = Opcode::mnemonics().filter(|other| Opcode::named(other, target).is_some());
        let help = did_you_mean(name, here).or_else(|| did_you_mean(name, Opcode::mnemonics()));
        return Diagnostic::error(place, format!("unknown instruction `{written}`"))
            .with_help(help);
    }
    let help = match Opcode::all_named(name).find(|opcode| opcode.family(target).is_some()) {
        Some(renamed) => format!("on {target} it is called `{}`", renamed.mnemonic(target)),
        None => {
            let sets = Opcode::all_named(name).map(Opcode::targets);
            format!("it exists on {}", sets.fold(TargetSet::NONE, TargetSet::or))
        }
    };
    Diagnostic::error(place, format!("{target} has no instruction `{name}`")).with_help(help)
}
