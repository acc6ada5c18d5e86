//! The instruction table: one row per instruction, one file per family.
//!
//! A row reads `mnemonic [targets opcode, ..] (operands) TRAITS;`. The mnemonic is that of the
//! newest target, and `spellings` has the others. An opcode belongs to the file's family unless
//! another is named before it. `parameter` and `traits` hold the words that rows use.

mod index;
mod parameter;
mod sets;
mod spellings;
mod traits;

use std::fmt;

pub use parameter::{Class, Parameter, Role};
pub use traits::Traits;

use crate::{Encoding, Target, TargetSet};

/// An instruction's opcode on some targets.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Code {
    targets: TargetSet,
    pub(crate) family: Encoding,
    pub(crate) number: u16,
}

struct Row {
    name: &'static str,
    codes: &'static [Code],
    parameters: &'static [Parameter],
    traits: Traits,
}

/// Defines a family's rows, and an [`Opcode`] for each, numbered on from the family before.
macro_rules! rows {
    (
        $family:ident after $previous:ident;
        $($name:ident [$($set:ident $($other:ident)? $number:literal),*]
            ($($word:ident $($ty:ident)?),*) $($trait:ident)*;)*
    ) => {
        use super::{Code, Row, Traits, parameter::words, sets};

        const FAMILY: $crate::Encoding = $crate::Encoding::$family;
        const FIRST: usize = super::$previous::END;
        pub(super) const END: usize = FIRST + ROWS.len();

        pub(super) const ROWS: &[Row] = &[$(Row {
            name: stringify!($name),
            codes: &[$(Code {
                targets: sets::$set,
                family: [$($crate::Encoding::$other,)? FAMILY][0],
                number: $number,
            }),*],
            parameters: &[$(words::$word $(.typed($crate::OperandType::$ty))?),*],
            traits: Traits::NONE $(.or(Traits::$trait))*,
        }),*];

        #[allow(non_camel_case_types, non_upper_case_globals, missing_docs, reason = "mnemonics")]
        pub(super) mod op {
            enum Index { $($name),* }

            $(pub const $name: $crate::Opcode =
                $crate::Opcode(super::FIRST as u16 + Index::$name as u16);)*
        }
    };
}

macro_rules! families {
    ($($family:ident)*) => {
        /// One constant per row, named by its mnemonic: `op::v_add_f32`.
        pub mod op {
            $(pub use super::$family::op::*;)*
        }

        const FAMILIES: &[&[Row]] = &[$($family::ROWS),*];
    };
}

mod start {
    pub(super) const END: usize = 0;
}

mod ds;
mod exp;
mod flat;
mod global;
mod matrix;
mod mimg;
mod mtbuf;
mod mubuf;
mod scratch;
mod smem;
mod sop1;
mod sop2;
mod sopc;
mod sopk;
mod sopp;
mod vintrp;
mod vop1;
mod vop2;
mod vop3;
mod vop3p;
mod vopc;

families! {
    sop1 sop2 sopk sopc sopp smem vop1 vop2 vopc vop3 vop3p matrix vintrp
    ds mubuf mtbuf mimg flat global scratch exp
}

static ROWS: [&Row; Opcode::COUNT] = {
    let mut rows = [&FAMILIES[0][0]; Opcode::COUNT];
    let (mut family, mut within, mut index) = (0, 0, 0);
    while index < Opcode::COUNT {
        rows[index] = &FAMILIES[family][within];
        (index, within) = (index + 1, within + 1);
        if within == FAMILIES[family].len() {
            (family, within) = (family + 1, 0);
        }
    }
    rows
};

/// An instruction of the table, whatever its name and number on a target. See [`op`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(pub(crate) u16);

impl Opcode {
    /// The number of rows.
    pub const COUNT: usize = exp::END;

    /// Every row, family by family.
    pub fn all() -> impl Iterator<Item = Opcode> {
        (0..Self::COUNT as u16).map(Opcode)
    }

    /// The row's number, below [`Opcode::COUNT`].
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The row's name, which is its mnemonic on the newest target that has it.
    pub fn name(self) -> &'static str {
        ROWS[self.index()].name
    }

    /// The operands, in the order in which they are written.
    #[inline(always)]
    pub fn parameters(self) -> &'static [Parameter] {
        ROWS[self.index()].parameters
    }

    /// What the instruction does besides reading and writing its operands.
    #[inline(always)]
    pub fn traits(self) -> Traits {
        ROWS[self.index()].traits
    }

    /// The targets that have the instruction.
    pub fn targets(self) -> TargetSet {
        ROWS[self.index()].codes.iter().fold(TargetSet::NONE, |all, code| all.or(code.targets))
    }

    /// The instruction's shortest format on `target`, if the target has it.
    pub fn family(self, target: Target) -> Option<Encoding> {
        self.code(target).map(|code| code.family)
    }

    pub(crate) fn code(self, target: Target) -> Option<Code> {
        let mut codes = ROWS[self.index()].codes;
        while let [code, rest @ ..] = codes {
            if target.is(code.targets) {
                return Some(*code);
            }
            codes = rest;
        }
        None
    }
}

impl fmt::Debug for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
