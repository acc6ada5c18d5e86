//! The registers that an instruction reads and writes, named or not.

use crate::{
    Bank, DppControl, Encoding, Field, Instruction, Operand, Parameter, Register, Role, SdwaSelect,
    SdwaUnused, TargetSet, Traits,
};

/// What happens to a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// Its value is used.
    Read,
    /// It is replaced, in the lanes that EXEC enables.
    Write,
    /// It is written, but some bits or enabled lanes may keep their value.
    Merge,
}

/// One use of some registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// The registers. `vccz` and `execz` count as reads of VCC and EXEC.
    pub register: Register,
    /// What happens to them.
    pub mode: Mode,
    /// The operand that names them, unless they are implicit.
    pub role: Option<Role>,
}

/// All of an instruction's accesses, as a slice.
#[derive(Clone, Copy, Debug)]
pub struct Accesses {
    items: [Access; 10],
    length: usize,
}

impl Accesses {
    #[inline(always)]
    fn push(&mut self, register: Register, mode: Mode, role: Option<Role>) {
        self.items[self.length] = Access { register, mode, role };
        self.length += 1;
    }
}

impl std::ops::Deref for Accesses {
    type Target = [Access];

    fn deref(&self) -> &[Access] {
        &self.items[..self.length]
    }
}

const IMPLICIT: [(Traits, Register, Mode); 5] = [
    (Traits::READS_SCC, Register::SCC, Mode::Read),
    (Traits::READS_VCC, Register::VCC, Mode::Read),
    (Traits::WRITES_SCC, Register::SCC, Mode::Write),
    (Traits::WRITES_EXEC, Register::EXEC, Mode::Write),
    (Traits::MODIFIES_M0, Register::M0, Mode::Merge),
];

impl Instruction {
    /// Every register that the instruction reads or writes.
    ///
    /// An indexed operand (`v_movrels_b32`, or any under `s_set_gpr_idx_on`) is given as it is
    /// written, without the index.
    pub fn accesses(&self) -> Accesses {
        const UNUSED: Access = Access { register: Register::M0, mode: Mode::Read, role: None };
        let mut all = Accesses { items: [UNUSED; 10], length: 0 };
        let (traits, encoding) = (self.traits(), self.encoding());
        let mut parameters = self.opcode().parameters();
        let mut lds_direct = false;
        while let [parameter, rest @ ..] = parameters {
            if let Some(Operand::Register(register)) = self.read(parameter) {
                lds_direct |= matches!(register.bank(), Bank::LdsDirect);
                self.add_operand(parameter, register, &mut all);
            }
            parameters = rest;
        }
        let vector = !encoding.is_salu() && !encoding.is_smem();
        if traits.has(Traits::READS_EXEC) || vector && !traits.has(Traits::IGNORES_EXEC) {
            all.push(Register::EXEC, Mode::Read, None);
        }
        if lds_direct || self.reads_m0() {
            all.push(Register::M0, Mode::Read, None);
        }
        if matches!(encoding, Encoding::Scratch) && !self.target().is(TargetSet::GFX942) {
            all.push(Register::FLAT_SCRATCH, Mode::Read, None);
        }
        let mut implicit: &[_] = &IMPLICIT;
        while let [(which, register, mode), rest @ ..] = implicit {
            if traits.has(*which) {
                all.push(*register, *mode, None);
            }
            implicit = rest;
        }
        all
    }

    fn add_operand(&self, parameter: &Parameter, register: Register, all: &mut Accesses) {
        let (traits, role) = (self.traits(), Some(parameter.role));
        match (parameter.role, register.bank()) {
            (Role::SDst, _) => all.push(register, Mode::Write, role),
            (Role::Dst, _) => {
                if traits.has(Traits::ACCUMULATES) {
                    all.push(register, Mode::Read, role);
                }
                all.push(register, if self.merges() { Mode::Merge } else { Mode::Write }, role);
            }
            (_, Bank::Vccz) => all.push(Register::VCC, Mode::Read, role),
            (_, Bank::Execz) => all.push(Register::EXEC, Mode::Read, role),
            _ => all.push(register, Mode::Read, role),
        }
        match parameter.role {
            Role::Src0 if traits.has(Traits::SWAPS) => all.push(register, Mode::Write, role),
            Role::Data
                if !matches!(self.encoding(), Encoding::Flat | Encoding::Global | Encoding::Ds) =>
            {
                if let Some(returned) = self.register(Role::Dst) {
                    all.push(returned, Mode::Write, Some(Role::Dst));
                }
            }
            _ => {}
        }
    }

    /// Whether part of the destination may survive in an enabled lane.
    fn merges(&self) -> bool {
        if self.traits().has(Traits::MERGES) {
            return true;
        }
        match self.encoding() {
            Encoding::Sdwa => self.sdwa().is_some_and(|sdwa| {
                sdwa.dst != SdwaSelect::Dword && sdwa.unused == SdwaUnused::Preserve
            }),
            Encoding::Dpp => self.dpp().is_some_and(|dpp| {
                let fills = dpp.bound_ctrl || dpp.control.is_some_and(DppControl::has_every_source);
                !(fills && dpp.row_mask == 0xf && dpp.bank_mask == 0xf)
            }),
            Encoding::Vop3 => {
                self.traits().has(Traits::OP_SEL) && self.field(Field::OpSel) & 8 != 0
            }
            _ => false,
        }
    }

    fn reads_m0(&self) -> bool {
        let traits = self.traits();
        match self.encoding() {
            _ if traits.has(Traits::READS_M0.or(Traits::LDS_DMA)) => true,
            Encoding::Ds => {
                traits.has(Traits::MEMORY)
                    && (self.flag(Field::Gds) || !self.target().is(TargetSet::GFX9))
            }
            encoding => encoding.is_vmem() && self.flag(Field::Lds),
        }
    }
}
