//! From a mnemonic and its terms to an instruction. All three syntaxes come through here.
//!
//! The formats that the mnemonic allows are tried in LLVM's order, shortest first. In each, the
//! modifiers go in before the operands, because they decide how wide some operands are. The first
//! format whose operands fit is the one, and `legality` then has the last word.

mod buffer_format;
mod clrx;
mod constant;
mod fixup;
mod immediate;
mod lanes;
mod legality;
mod literal;
mod matcher;
mod mnemonic;
mod modifier;
mod offset;
mod quirk;
mod register;
mod source;
mod syntax;
mod vocabulary;

use gcn_check::Hint;
use gcn_isa::{Encoding, Instruction, Target};

pub(crate) use constant::half;
pub(crate) use fixup::{Fixup, Slot};
use matcher::Matcher;
use mnemonic::Mnemonic;
pub(crate) use syntax::{Deferred, Number, Span, Symbols, Term, Value};
pub(crate) use vocabulary::{
    Shape, is_modifier_flag, is_modifier_key, is_operand_function, modifier_names, shape,
};

use crate::Diagnostic;

/// Whose spellings and choices of encoding apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// What llvm-mc takes.
    Llvm,
    /// What clrxasm takes.
    Clrx,
    /// LLVM's, with gfx9's carry spellings on every target and modifiers in any order.
    Inline,
}

/// An instruction, and what its bytes do not say.
#[derive(Debug)]
pub(crate) struct Assembled {
    /// Its deferred values are 0.
    pub(crate) instruction: Instruction,
    pub(crate) fixups: Vec<Fixup>,
    /// How its constants were written, where the checks want to know.
    pub(crate) hint: Option<Hint>,
    pub(crate) warning: Option<Box<Diagnostic<Span>>>,
}

/// Assembles one instruction. `place` is that of the mnemonic, which may be in capitals.
///
/// `symbols` may be asked for the same name several times.
pub(crate) fn assemble(
    target: Target,
    dialect: Dialect,
    mnemonic: &str,
    place: Span,
    terms: &[Term<'_>],
    symbols: &mut dyn Symbols,
) -> Result<Assembled, Box<Diagnostic<Span>>> {
    if !matches!(dialect, Dialect::Clrx) {
        return match_formats(target, dialect, mnemonic, place, terms, symbols);
    }
    let clrx = clrx::Translated::new(target, mnemonic, place, terms);
    let mut assembled =
        match_formats(target, dialect, &clrx.mnemonic, place, &clrx.terms, symbols)?;
    clrx.adjust(&mut assembled.instruction);
    Ok(assembled)
}

#[inline(always)]
fn match_formats(
    target: Target,
    dialect: Dialect,
    mnemonic: &str,
    place: Span,
    terms: &[Term<'_>],
    symbols: &mut dyn Symbols,
) -> Result<Assembled, Box<Diagnostic<Span>>> {
    let mnemonic = Mnemonic::find(target, dialect, mnemonic, place, terms)?;
    let mut formats = mnemonic.formats(terms);
    // VOP3 takes the most, so its complaint is the one that no other format would answer.
    let mut widest = None;
    while let [format, rest @ ..] = formats {
        formats = rest;
        let encoding = match format {
            Some(encoding) => *encoding,
            None => mnemonic.family,
        };
        let Some(blank) = Instruction::new(target, mnemonic.opcode, encoding) else { continue };
        let mut matcher = Matcher::new(blank, dialect, place, symbols, false);
        if matcher.fill(terms).is_ok() {
            return matcher.finish();
        }
        if widest.is_none() || matches!(encoding, Encoding::Vop3) {
            widest = Some(blank);
        }
    }
    let Some(blank) = widest else { return Err(mnemonic.lacks_format(target, place, terms)) };
    let mut matcher = Matcher::new(blank, dialect, place, symbols, true);
    match matcher.fill(terms) {
        Ok(()) => matcher.finish(),
        Err(refused) => Err(matcher.complaint(refused)),
    }
}
