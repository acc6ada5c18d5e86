//! How operands are stored in fields, read back and written.

use crate::encoding::LITERAL_CODE;
use crate::{
    Bank, Class, Encoding, Field, Inline, Instruction, Operand, OperandType, Parameter, Register,
    Role, TargetSet, Traits,
};

/// What SADDR holds when there is none.
const NO_SADDR: u32 = 0x7f;

/// How one operand is stored.
enum Storage {
    /// An immediate, or an operand that the modifiers turn off.
    Nothing,
    /// The format has no field for it, and always uses VCC.
    Vcc,
    Literal,
    /// The number of a register in this bank.
    Vector(Bank),
    /// A source code, whose VGPR range stands for this bank.
    Source(Bank),
    /// A scalar register's code, less this many low bits.
    Scalar(u32),
}

impl Instruction {
    /// The row's operand with this role.
    ///
    /// The row does not list the addend of `v_mac` and its kin, nor the result of an atomic
    /// that returns into its data registers; both are made up here.
    pub fn parameter(&self, role: Role) -> Option<Parameter> {
        let mut parameters = self.opcode().parameters();
        while let [parameter, rest @ ..] = parameters {
            if parameter.role as u8 == role as u8 {
                return Some(*parameter);
            }
            parameters = rest;
        }
        match role {
            Role::Src2 if self.traits().has(Traits::ACCUMULATES) && self.encoding().is_valu() => {
                Some(Parameter { role, ..self.parameter(Role::Dst)? })
            }
            Role::Dst if self.returns_into_data() => {
                let data = self.parameter(Role::Data)?;
                let ty = match data.ty {
                    OperandType::B128 => OperandType::B64,
                    _ if self.traits().has(Traits::COMPARE_SWAP) => OperandType::B32,
                    ty => ty,
                };
                Some(Parameter { role, ty, ..data })
            }
            _ => None,
        }
    }

    /// The operands that are written: a flat atomic that returns nothing leaves out its result,
    /// and so does a load into LDS.
    #[inline]
    pub fn written_parameters(&self) -> &'static [Parameter] {
        match self.opcode().parameters() {
            [first, rest @ ..] if matches!(first.role, Role::Dst) && self.dwords(first) == 0 => {
                rest
            }
            all => all,
        }
    }

    fn returns_into_data(&self) -> bool {
        self.traits().has(Traits::ATOMIC)
            && matches!(self.encoding(), Encoding::Smem | Encoding::Mubuf | Encoding::Mimg)
            && self.flag(Field::Glc)
    }

    /// The operand with this role; `None` if there is none, or it is `off`.
    pub fn operand(&self, role: Role) -> Option<Operand> {
        self.read(&self.parameter(role)?)
    }

    /// The registers with this role; `None` if there are none, or a constant stands there.
    pub fn register(&self, role: Role) -> Option<Register> {
        self.operand(role)?.register()
    }

    /// How many registers the operand has, given the modifiers: 0 if they turn it off.
    pub fn dwords(&self, parameter: &Parameter) -> u16 {
        let listed = parameter.ty.dwords();
        let count = |field| self.field(field) as u16;
        match (self.encoding(), parameter.role) {
            (_, Role::Immediate) => 0,
            (encoding, _) if encoding.is_valu() || encoding.is_salu() => listed,
            (Encoding::Smrd | Encoding::Smem, Role::SOffset) => {
                let constant = self.flag(Field::Imm) || self.literal.is_some();
                (!constant || self.flag(Field::Soe)) as u16
            }
            (Encoding::Mubuf | Encoding::Mtbuf, Role::Addr) if self.flag(Field::Addr64) => 2,
            (Encoding::Mubuf | Encoding::Mtbuf, Role::Addr) => {
                count(Field::Idxen) + count(Field::Offen)
            }
            (encoding, Role::Dst) if encoding.is_vmem() && self.flag(Field::Lds) => 0,
            (Encoding::Mubuf | Encoding::Mtbuf, Role::Dst | Role::Data) => {
                self.packed(listed, self.traits().has(Traits::D16)) + count(Field::Tfe)
            }
            (Encoding::Mimg, Role::Dst | Role::Data) => {
                let channels = match self.field(Field::Dmask).count_ones().max(1) as u16 {
                    _ if self.traits().has(Traits::GATHER) => 4,
                    channels => channels,
                };
                self.packed(channels, self.flag(Field::D16)) + count(Field::Tfe)
            }
            (Encoding::Flat | Encoding::Global, Role::Dst) if self.traits().has(Traits::ATOMIC) => {
                listed * count(Field::Glc)
            }
            (Encoding::Global | Encoding::Scratch, Role::Base) => listed * self.has_saddr() as u16,
            (Encoding::Global, Role::Addr) => 2 - self.has_saddr() as u16,
            (Encoding::Scratch, Role::Addr) if self.target().is(TargetSet::GFX942) => {
                count(Field::Sve)
            }
            (Encoding::Scratch, Role::Addr) => !self.has_saddr() as u16,
            (Encoding::Exp, role) => count(Field::Enable) >> (role as u8 - Role::Src0 as u8) & 1,
            _ => listed,
        }
    }

    fn packed(&self, components: u16, d16: bool) -> u16 {
        if d16 && self.target().is(TargetSet::PACKED_D16) {
            components.div_ceil(2)
        } else {
            components
        }
    }

    fn has_saddr(&self) -> bool {
        self.field(Field::Base) != NO_SADDR
    }

    /// Whether the operand's field holds a source code, rather than a VGPR's number.
    pub fn is_source_field(&self, parameter: &Parameter) -> bool {
        match self.encoding() {
            Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc => {
                matches!(parameter.field, Field::Src0)
                    || matches!(parameter.class, Class::ScalarSource)
            }
            Encoding::Vop3 | Encoding::Vop3p => !matches!(parameter.field, Field::Dst),
            Encoding::Sdwa => self.source_bank_bit(parameter),
            _ => matches!(parameter.class, Class::ScalarSource),
        }
    }

    fn source_bank_bit(&self, parameter: &Parameter) -> bool {
        match parameter.field {
            Field::Src0 => self.field(Field::SrcBank) & 1 != 0,
            Field::Src1 => self.field(Field::SrcBank) & 2 != 0,
            _ => false,
        }
    }

    #[inline]
    fn storage(&self, parameter: &Parameter) -> Storage {
        let bank = match parameter.class {
            Class::Vgpr | Class::Source | Class::ScalarSource | Class::VectorSource => Bank::Vgpr,
            Class::Agpr => Bank::Agpr,
            Class::VgprOrAgpr | Class::Accumulator => self.selected_bank(parameter),
            Class::Literal => return Storage::Literal,
            Class::Mask if self.locate(parameter.field).is_none() => return Storage::Vcc,
            Class::Mask if matches!(self.encoding(), Encoding::Sdwa) && !self.flag(Field::Sd) => {
                return Storage::Vcc;
            }
            Class::Mask | Class::Scalar | Class::ScalarOffset => {
                return Storage::Scalar(match (self.encoding(), parameter.field) {
                    (Encoding::Smrd | Encoding::Smem, Field::Base) => 1,
                    (Encoding::Global | Encoding::Scratch, _) => 0,
                    (_, Field::Base | Field::Sampler) => 2,
                    _ => 0,
                });
            }
            _ => return Storage::Nothing,
        };
        if self.is_source_field(parameter) { Storage::Source(bank) } else { Storage::Vector(bank) }
    }

    fn selected_bank(&self, parameter: &Parameter) -> Bank {
        let agpr = match parameter.class {
            Class::Accumulator => self.target().is(TargetSet::GFX908) || self.flag(Field::Acc),
            _ if self.traits().has(Traits::MATRIX) => self.source_bank_bit(parameter),
            _ => self.flag(Field::Acc),
        };
        if agpr { Bank::Agpr } else { Bank::Vgpr }
    }

    #[inline]
    fn field_of(&self, parameter: &Parameter) -> Field {
        match parameter.field {
            Field::Offset if self.flag(Field::Soe) => Field::SOffset,
            // A compressed export has two sources, each written twice.
            Field::Src1 if matches!(self.encoding(), Encoding::Exp) && self.flag(Field::Compr) => {
                Field::Src0
            }
            Field::Src2 | Field::Src3 if self.flag(Field::Compr) => Field::Src1,
            field => field,
        }
    }

    pub(crate) fn read(&self, parameter: &Parameter) -> Option<Operand> {
        let dwords = self.dwords(parameter);
        if dwords == 0 {
            return None;
        }
        let (target, value) = (self.target(), self.field(self.field_of(parameter)));
        let register = match self.storage(parameter) {
            Storage::Nothing => None,
            Storage::Vcc => Some(Register::VCC),
            Storage::Literal => return self.literal.map(Operand::Literal),
            Storage::Vector(bank) => Register::new(bank, value as u16, dwords),
            Storage::Source(bank) if value >= 256 => {
                Register::new(bank, value as u16 - 256, dwords)
            }
            Storage::Source(_) if value == LITERAL_CODE => {
                return self.literal.map(Operand::Literal);
            }
            Storage::Source(_) => match Inline::from_code(target, value as u16) {
                Some(inline) => return Some(Operand::Inline(inline)),
                None => Register::from_code(target, value as u16, dwords),
            },
            Storage::Scalar(_) if value >= 256 => None,
            Storage::Scalar(shift) => Register::from_code(target, (value << shift) as u16, dwords),
        };
        Some(Operand::Register(register?))
    }

    /// Whether each operand field names something that the target has, and that can stand there.
    pub(crate) fn operands_exist(&self) -> bool {
        let mut parameters = self.opcode().parameters();
        while let [parameter, rest @ ..] = parameters {
            let exists = match self.read(parameter) {
                Some(Operand::Register(register)) if register.bank().is_read_only() => {
                    !matches!(parameter.role, Role::Dst | Role::SDst | Role::Data | Role::Base)
                        && parameter.class.admits(register.bank())
                }
                Some(Operand::Register(register)) => parameter.class.admits(register.bank()),
                Some(_) => parameter.class.admits_constants(),
                None => self.dwords(parameter) == 0,
            };
            if !exists {
                return false;
            }
            parameters = rest;
        }
        true
    }

    /// Stores an operand, or `off`, together with the bits that say which kind it is.
    ///
    /// Nothing is checked: what cannot be stored does not come back from [`Self::operand`].
    pub fn set_operand(&mut self, parameter: &Parameter, operand: Option<Operand>) {
        let code = match operand {
            Some(Operand::Register(register)) => register.code(self.target()).unwrap_or(0) as u32,
            Some(Operand::Inline(inline)) => inline.code() as u32,
            Some(Operand::Literal(bits)) => {
                self.literal = Some(bits);
                LITERAL_CODE
            }
            None if matches!(parameter.role, Role::Base) => NO_SADDR,
            None => 0,
        };
        self.set_kind(parameter, operand);
        let value = match self.storage(parameter) {
            Storage::Nothing | Storage::Vcc | Storage::Literal => return,
            Storage::Vector(_) | Storage::Source(_) => code,
            Storage::Scalar(shift) => code >> shift,
        };
        self.set_field(self.field_of(parameter), value);
    }

    fn set_kind(&mut self, parameter: &Parameter, operand: Option<Operand>) {
        let bank = match operand {
            Some(Operand::Register(register)) => Some(register.bank()),
            _ => None,
        };
        let agpr = matches!(bank, Some(Bank::Agpr));
        let source = matches!(parameter.field, Field::Src1) as u32;
        match (self.encoding(), parameter.class) {
            (Encoding::Sdwa, Class::Source) => {
                self.set_bit(Field::SrcBank, source, !matches!(bank, Some(Bank::Vgpr)));
            }
            (Encoding::Sdwa, Class::Mask) => {
                self.set_field(Field::Sd, !matches!(bank, Some(Bank::Vcc)) as u32);
            }
            (Encoding::Vop3p, Class::VgprOrAgpr) => self.set_bit(Field::SrcBank, source, agpr),
            (_, Class::VgprOrAgpr | Class::Accumulator) if agpr => self.set_field(Field::Acc, 1),
            (Encoding::Scratch, Class::Vgpr) => self.set_field(Field::Sve, bank.is_some() as u32),
            (Encoding::Exp, Class::Vgpr) => {
                let index = parameter.role as u32 - Role::Src0 as u32;
                self.set_bit(Field::Enable, index, bank.is_some());
            }
            _ => {}
        }
    }
}

impl Class {
    /// Whether registers of `bank` can stand in an operand of this class, in some format.
    #[inline]
    pub const fn admits(self, bank: Bank) -> bool {
        match self {
            Class::Vgpr => matches!(bank, Bank::Vgpr),
            Class::Agpr => matches!(bank, Bank::Agpr),
            Class::VgprOrAgpr | Class::Accumulator => bank.is_vector(),
            Class::VectorSource => matches!(bank, Bank::Vgpr | Bank::LdsDirect),
            Class::Source => !matches!(bank, Bank::Agpr),
            Class::Scalar | Class::ScalarSource | Class::Mask | Class::ScalarOffset => {
                !bank.is_vector() && !matches!(bank, Bank::LdsDirect)
            }
            _ => false,
        }
    }

    /// Whether a constant can stand in an operand of this class, in some format.
    pub const fn admits_constants(self) -> bool {
        matches!(self, Class::Source | Class::ScalarSource | Class::Accumulator | Class::Literal)
    }
}
