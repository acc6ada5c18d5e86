//! An instruction: its bits, and the row and format that give them meaning.

use crate::encoding::{DPP_CODE, LITERAL_CODE, SDWA_CODE};
use crate::{Class, Encoding, Field, Opcode, OperandType, Role, Target, TargetSet, Traits};

/// One machine instruction of one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    target: Target,
    opcode: Opcode,
    family: Encoding,
    encoding: Encoding,
    traits: Traits,
    bits: u64,
    pub(crate) literal: Option<u32>,
}

/// The bytes of an instruction.
#[derive(Clone, Copy, Debug)]
pub struct Encoded {
    /// The bytes, and zeros after them.
    pub padded: [u8; 8],
    /// Whether there are 8, and not 4.
    pub is_long: bool,
}

impl std::ops::Deref for Encoded {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.padded[..if self.is_long { 8 } else { 4 }]
    }
}

impl Instruction {
    /// `opcode` in the format `encoding`, with each field at its default; `None` if the target
    /// lacks the instruction, or the instruction that format.
    pub fn new(target: Target, opcode: Opcode, encoding: Encoding) -> Option<Instruction> {
        let code = opcode.code(target)?;
        let mut new = Instruction::blank(target, opcode, code.family, encoding)?;
        let (outer, number) = match (encoding, code.family.vop3_base(target)) {
            (Encoding::Sdwa | Encoding::Dpp, _) => (code.family, code.number),
            (Encoding::Vop3, Some(base)) => (encoding, base + code.number),
            _ => (encoding, code.number),
        };
        let marker = outer.marker(target) | encoding.marker(target);
        new.bits = outer.opcode_bits(target).set(marker as u64, number as u32);
        new.set_defaults();
        Some(new)
    }

    fn blank(target: Target, opcode: Opcode, family: Encoding, encoding: Encoding) -> Option<Self> {
        let traits = opcode.traits();
        let blank =
            Instruction { target, opcode, family, encoding, traits, bits: 0, literal: None };
        if encoding as u8 == family as u8 || blank.is_other_form() { Some(blank) } else { None }
    }

    /// Whether the instruction exists in this longer form of its family.
    fn is_other_form(&self) -> bool {
        if self.traits.has(Traits::SHORT_ONLY) || self.family.vop3_base(self.target).is_none() {
            return false;
        }
        if matches!(self.encoding, Encoding::Vop3) {
            return true;
        }
        if self.target.is(TargetSet::GFX6_7) || self.traits.has(Traits::INTERPOLATES) {
            return false;
        }
        let indexed = self.traits.has(Traits::INDEXED_SOURCE.or(Traits::INDEXED_DESTINATION));
        let mut wide =
            self.opcode.parameters().iter().filter(|p| p.class != Class::Mask && p.ty.dwords() > 1);
        let wide_source = wide.any(|parameter| parameter.role != Role::Dst);
        match self.encoding {
            _ if indexed || self.opcode == crate::op::v_clrexcp => false,
            Encoding::Sdwa => {
                let accumulates = self.traits.has(Traits::ACCUMULATES);
                !wide_source
                    && !self.traits.has(Traits::NO_SDWA)
                    && (!accumulates
                        || self.target.is(TargetSet::GFX8)
                        || self.opcode == crate::op::v_pk_fmac_f16)
            }
            Encoding::Dpp => {
                !matches!(self.family, Encoding::Vopc)
                    && (!wide_source || self.target.is(TargetSet::CDNA2_UP))
            }
            _ => false,
        }
    }

    fn set_defaults(&mut self) {
        const DWORD: u32 = 6;
        const PRESERVE: u32 = 2;
        match self.encoding {
            Encoding::Sdwa => {
                for parameter in self.opcode.parameters() {
                    match parameter.role {
                        Role::Src0 => self.set_field(Field::Src0Sel, DWORD),
                        Role::Src1 => self.set_field(Field::Src1Sel, DWORD),
                        Role::Dst => {
                            self.set_field(Field::DstSel, DWORD);
                            if !self.traits.has(Traits::WHOLE_RESULT) {
                                self.set_field(Field::DstUnused, PRESERVE);
                            }
                        }
                        _ => {}
                    }
                }
            }
            Encoding::Dpp => {
                self.set_field(Field::RowMask, 0xf);
                self.set_field(Field::BankMask, 0xf);
            }
            Encoding::Vop3p if !self.traits.has(Traits::MIX) => self.set_field(Field::OpSelHi, 7),
            Encoding::Mtbuf => self.set_field(Field::Format, crate::BufferFormat::DEFAULT.bits()),
            Encoding::Mubuf if self.traits.has(Traits::LDS_DMA) => self.set_field(Field::Lds, 1),
            _ => {}
        }
    }

    /// The instruction at the start of `bytes`; `None` if they hold none, or end too early.
    ///
    /// Bits that the instruction does not use are kept, and mean nothing.
    pub fn decode(target: Target, bytes: &[u8]) -> Option<Instruction> {
        let [a, b, c, d, rest @ ..] = bytes else { return None };
        let word = u32::from_le_bytes([*a, *b, *c, *d]);
        let second = match rest {
            [a, b, c, d, ..] => Some(u32::from_le_bytes([*a, *b, *c, *d])),
            _ => None,
        };
        let outer = Encoding::recognise(target, word)?;
        let number = outer.opcode_bits(target).get(word as u64) as u16;
        let (family, opcode) = match Opcode::numbered(target, outer, number) {
            Some(opcode) => (outer, opcode),
            None if matches!(outer, Encoding::Vop3) => Self::promoted(target, number)?,
            None => return None,
        };
        let encoding = match (outer, word & 0x1ff) {
            (Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc, SDWA_CODE) => Encoding::Sdwa,
            (Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc, DPP_CODE) => Encoding::Dpp,
            _ => outer,
        };
        let mut decoded = Instruction::blank(target, opcode, family, encoding)?;
        decoded.bits = word as u64;
        if encoding.is_wide() {
            decoded.bits |= (second? as u64) << 32;
        } else if decoded.wants_literal() {
            decoded.literal = Some(second?);
        }
        if decoded.operands_exist() { Some(decoded) } else { None }
    }

    /// The instruction of a 32-bit family that has this VOP3 opcode.
    fn promoted(target: Target, number: u16) -> Option<(Encoding, Opcode)> {
        for family in [Encoding::Vintrp, Encoding::Vop1, Encoding::Vop2, Encoding::Vopc] {
            if let Some(base) = family.vop3_base(target)
                && number >= base
            {
                return Some((family, Opcode::numbered(target, family, number - base)?));
            }
        }
        None
    }

    fn wants_literal(&self) -> bool {
        let mut parameters = self.opcode.parameters();
        while let [parameter, rest @ ..] = parameters {
            let wanted = match parameter.class {
                Class::Literal => true,
                Class::Source | Class::ScalarSource => {
                    self.field(parameter.field) == LITERAL_CODE && self.is_source_field(parameter)
                }
                Class::ScalarOffset => {
                    self.target.is(TargetSet::GFX7)
                        && !self.flag(Field::Imm)
                        && self.field(Field::Offset) == LITERAL_CODE
                }
                _ => false,
            };
            if wanted {
                return true;
            }
            parameters = rest;
        }
        false
    }

    /// The machine code.
    #[inline]
    pub fn encode(&self) -> Encoded {
        let bits = match self.literal {
            Some(literal) => self.bits | (literal as u64) << 32,
            None => self.bits,
        };
        Encoded { padded: bits.to_le_bytes(), is_long: self.size() == 8 }
    }

    /// The length in bytes: 4 or 8.
    #[inline(always)]
    pub const fn size(&self) -> usize {
        if self.encoding.is_wide() || self.literal.is_some() { 8 } else { 4 }
    }

    /// The target that it is for.
    #[inline(always)]
    pub const fn target(&self) -> Target {
        self.target
    }

    /// Its row of the table.
    #[inline(always)]
    pub const fn opcode(&self) -> Opcode {
        self.opcode
    }

    /// The format that it is in.
    #[inline(always)]
    pub const fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The shortest format of its opcode: VOP2 for every form of `v_add_f32`.
    #[inline(always)]
    pub const fn family(&self) -> Encoding {
        self.family
    }

    /// The traits of its row.
    #[inline(always)]
    pub const fn traits(&self) -> Traits {
        self.traits
    }

    /// The dword that follows a 32-bit format, if there is one.
    #[inline(always)]
    pub const fn literal(&self) -> Option<u32> {
        self.literal
    }

    /// The value of a field, or 0 if the format lacks it.
    pub fn field(&self, field: Field) -> u32 {
        match self.locate(field) {
            Some(place) => place.get(self.bits),
            None => 0,
        }
    }

    /// Whether any bit of a field is set.
    #[inline(always)]
    pub fn flag(&self, field: Field) -> bool {
        self.field(field) != 0
    }

    /// Sets a field, if the format has it. The caller sees to it that `value` fits.
    pub fn set_field(&mut self, field: Field, value: u32) {
        if let Some(place) = self.locate(field) {
            self.bits = place.set(self.bits, value);
        }
    }

    /// Sets or clears one bit of a field that has a bit per source.
    pub fn set_bit(&mut self, field: Field, index: u32, on: bool) {
        self.set_field(field, self.field(field) & !(1 << index) | (on as u32) << index);
    }

    /// The 16-bit immediate of SOPK or SOPP, extended as the instruction extends it.
    pub fn immediate(&self) -> i32 {
        let bits = self.field(Field::Simm16);
        let signed = |p: &crate::Parameter| matches!(p.class, Class::Signed | Class::Branch);
        if self.opcode.parameters().iter().any(signed) { bits as i16 as i32 } else { bits as i32 }
    }

    /// The distance in bytes from the start of a branch to its target.
    pub fn branch_distance(&self) -> Option<i32> {
        if self.traits.has(Traits::BRANCH) { Some(4 + 4 * self.immediate()) } else { None }
    }

    /// The constant part of a memory instruction's address, in bytes on every target.
    ///
    /// It is 0 for a DS instruction with two offsets.
    pub fn offset(&self) -> i64 {
        let bits = self.field(Field::Offset) as i64;
        match self.encoding {
            Encoding::Smrd if self.flag(Field::Imm) => bits * 4,
            Encoding::Smrd => self.literal.unwrap_or(0) as i64 * 4,
            Encoding::Smem if self.flag(Field::Imm) => bits << 43 >> 43,
            Encoding::Smem => 0,
            Encoding::Global | Encoding::Scratch => bits << 51 >> 51,
            _ => bits,
        }
    }

    /// How the operand with this role is read or written.
    pub fn operand_type(&self, role: Role) -> Option<OperandType> {
        self.parameter(role).map(|parameter| parameter.ty)
    }
}
