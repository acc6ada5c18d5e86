//! Operands that are registers.

use gcn_isa::{
    Bank, Class, Encoding, Field, Operand, Parameter, Register, Role, TargetSet, Traits,
};

use super::matcher::{Fit, Matcher, refuse};
use super::{Dialect, Span, Term, Value};

impl Matcher<'_> {
    #[inline]
    pub(super) fn register(
        &mut self,
        parameter: &Parameter,
        register: Register,
        place: Span,
    ) -> Fit {
        let target = self.instruction.target();
        let Some(code) = register.code(target) else {
            return self.absent_register(register, place);
        };
        let is_result = matches!(parameter.role, Role::Dst | Role::SDst);
        self.scalar_sources += (!register.bank().is_vector() && !is_result) as u8;
        if self.is_ordinary(parameter, register) {
            self.instruction.set_field(parameter.field, code.into());
            return Ok(());
        }
        self.checked_register(parameter, register, place)
    }

    fn checked_register(&mut self, parameter: &Parameter, register: Register, place: Span) -> Fit {
        if !parameter.class.admits(register.bank()) {
            return self.wrong_kind(parameter, place);
        }
        self.reads_lds |= matches!(register.bank(), Bank::LdsDirect);
        let was_agpr = self.instruction.flag(Field::Acc);
        self.instruction.set_operand(parameter, Some(Operand::Register(register)));
        self.check_width(parameter, register, place)?;
        self.check_bank(parameter, register, place, was_agpr)?;
        let alignment = self.alignment(parameter, register);
        if !register.first().is_multiple_of(alignment) {
            let first = register.first() / alignment * alignment;
            refuse!(
                self,
                place,
                format!("`{register}` is misaligned: it must start at a multiple of {alignment}"),
                Register::new(register.bank(), first, register.count())
                    .map(|r| format!("use `{r}`"))
            );
        }
        Ok(())
    }

    /// Whether an ALU instruction takes these registers by their code alone. That goes for most
    /// operands, and no check of this file could refuse them.
    #[inline(always)]
    fn is_ordinary(&self, parameter: &Parameter, register: Register) -> bool {
        use Bank::{Exec, Sgpr, Vcc, Vgpr};
        use Encoding::{Sop1, Sop2, Sopc, Vop1, Vop2, Vop3, Vopc};
        let (bank, count) = (register.bank(), register.count());
        let suits = match (bank, parameter.class, self.instruction.encoding()) {
            (Vgpr, Class::Vgpr | Class::Source, Vop1 | Vop2 | Vopc | Vop3)
            | (Sgpr, Class::Source | Class::Mask, Vop3)
            | (Vcc, Class::Mask, Vop2 | Vopc | Vop3)
            | (Sgpr | Vcc | Exec, Class::Scalar | Class::ScalarSource, Sop1 | Sop2 | Sopc) => true,
            (Sgpr, Class::Source, Vop1 | Vop2 | Vopc) => matches!(parameter.field, Field::Src0),
            _ => false,
        };
        suits
            && count == parameter.ty.dwords()
            && register.first() & (Register::alignment(bank, count, self.instruction.target()) - 1)
                == 0
    }

    fn alignment(&self, parameter: &Parameter, register: Register) -> u16 {
        let target = self.instruction.target();
        let is_gws_data = matches!((parameter.role, parameter.field), (Role::Data, Field::Addr));
        let count = if is_gws_data { 2 } else { register.count() };
        Register::alignment(register.bank(), count, target)
    }

    fn absent_register(&mut self, register: Register, place: Span) -> Fit {
        let (target, bank) = (self.instruction.target(), register.bank());
        let last = bank.count_on(target).checked_sub(1).and_then(|n| Register::new(bank, n, 1));
        refuse!(
            self,
            place,
            format!("{target} has no register `{register}`"),
            match last {
                Some(last) => format!("the last one is `{last}`"),
                None => {
                    let targets = TargetSet::ALL.iter().filter(|&t| register.code(t).is_some());
                    format!("it exists on {}", TargetSet::of(&targets.collect::<Vec<_>>()))
                }
            }
        )
    }

    pub(super) fn wrong_kind(&mut self, parameter: &Parameter, place: Span) -> Fit {
        let wanted = match parameter.class {
            Class::Agpr => "an AGPR",
            Class::VgprOrAgpr | Class::Accumulator
                if self.instruction.target().is(TargetSet::CDNA) =>
            {
                "a VGPR or an AGPR"
            }
            Class::Vgpr | Class::VectorSource | Class::VgprOrAgpr | Class::Accumulator => "a VGPR",
            Class::Scalar => "an SGPR",
            Class::Mask => "`vcc` or a pair of SGPRs",
            Class::ScalarSource | Class::ScalarOffset => "an SGPR or a constant",
            Class::Literal => "a constant",
            _ => "a VGPR, an SGPR or a constant",
        };
        refuse!(self, place, format!("expected {wanted}"), self.usage())
    }

    fn check_width(&mut self, parameter: &Parameter, register: Register, place: Span) -> Fit {
        let (encoding, count) = (self.instruction.encoding(), register.count());
        let wanted = self.instruction.dwords(parameter);
        let fits = match (encoding, parameter.role) {
            _ if register.bank().is_read_only() => {
                wanted == 1 || wanted == 2 && !matches!(register.bank(), Bank::LdsDirect)
            }
            // The descriptor, which the assembler cannot see, says how many are read.
            (Encoding::Mimg, Role::Addr) => {
                let most = most_image_addresses(self.name());
                (wanted..=most).contains(&count)
                    || (5..8).contains(&most) && count == 8
                    || matches!(self.dialect, Dialect::Clrx) && count >= wanted && count <= 16
            }
            (Encoding::Mimg, Role::Base) if matches!(self.dialect, Dialect::Clrx) => {
                count == if self.instruction.flag(Field::R128) { 4 } else { 8 }
            }
            (_, Role::Dst) if wanted == 0 => count == 1,
            // Which width is right is known once the base has been seen.
            (Encoding::Global, Role::Addr) => {
                self.whole_address = count == 2;
                count <= 2
            }
            (Encoding::Scratch, Role::Addr) => {
                self.whole_address = true;
                count == 1
            }
            _ => count == wanted,
        };
        if fits {
            return self.check_addressing(parameter, true, place);
        }
        let plural = if wanted == 1 { "" } else { "s" };
        refuse!(
            self,
            place,
            match wanted {
                0 => format!("expected `off`, not `{register}`"),
                _ => format!("expected {wanted} register{plural}, and `{register}` is {count}"),
            },
            match (encoding, parameter.role) {
                (Encoding::Mubuf | Encoding::Mtbuf, Role::Addr) => Some(BUFFER_ADDRESS.to_owned()),
                (Encoding::Mimg, Role::Dst | Role::Data) =>
                    Some("`dmask`, `d16` and `tfe` decide how many there are".to_owned()),
                _ => Register::new(register.bank(), register.first(), wanted)
                    .map(|right| format!("did you mean `{right}`?")),
            }
        )
    }

    /// The VGPR address of a global or scratch instruction must suit its base, which comes last.
    fn check_addressing(&mut self, parameter: &Parameter, has_base: bool, place: Span) -> Fit {
        if !matches!(parameter.role, Role::Base) || has_base != self.whole_address {
            return Ok(());
        }
        match self.instruction.encoding() {
            Encoding::Global => refuse!(
                self,
                place,
                "the address does not suit this base",
                "write a pair of VGPRs and `off`, or one VGPR and a pair of SGPRs".to_owned()
            ),
            Encoding::Scratch if !self.instruction.target().is(TargetSet::GFX942) => refuse!(
                self,
                place,
                "a scratch address is in one VGPR or one SGPR",
                "write `off` for exactly one of the two".to_owned()
            ),
            _ => Ok(()),
        }
    }

    /// What the format, rather than the row, rules out.
    fn check_bank(
        &mut self,
        parameter: &Parameter,
        register: Register,
        place: Span,
        was_agpr: bool,
    ) -> Fit {
        let (instruction, bank) = (self.instruction, register.bank());
        match parameter.class {
            Class::Source if !bank.is_vector() && !instruction.is_source_field(parameter) => {
                self.needs_vgpr(place)
            }
            Class::Mask
                if !matches!(bank, Bank::Vcc)
                    && instruction.register(parameter.role) != Some(register) =>
            {
                refuse!(
                    self,
                    place,
                    "this format can only use `vcc` as its lane mask",
                    self.usage()
                )
            }
            Class::Scalar | Class::Mask | Class::ScalarOffset
                if bank.is_read_only() && !takes_read_only(parameter, bank) =>
            {
                refuse!(
                    self,
                    place,
                    format!("`{register}` can only be the source of an ALU operation")
                )
            }
            Class::Scalar
                if instruction.encoding().is_smem()
                    && !matches!(parameter.role, Role::Base)
                    && matches!(bank, Bank::M0 | Bank::Exec) =>
            {
                refuse!(
                    self,
                    place,
                    format!("scalar memory cannot use `{register}` for its data"),
                    "go through an SGPR".to_owned()
                )
            }
            Class::Scalar
                if matches!((instruction.encoding(), bank), (Encoding::Global, Bank::Exec))
                    || matches!(instruction.encoding(), Encoding::Scratch)
                        && instruction.register(Role::Base).is_none() =>
            {
                refuse!(
                    self,
                    place,
                    format!("`{register}` cannot hold an address"),
                    "use SGPRs".to_owned()
                )
            }
            Class::VgprOrAgpr | Class::Accumulator => {
                self.check_file(parameter, bank, place, was_agpr)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn needs_vgpr(&mut self, place: Span) -> Fit {
        refuse!(
            self,
            place,
            "expected a VGPR",
            match self.instruction.encoding() {
                Encoding::Sdwa | Encoding::Dpp => "move the value into one first",
                _ => "swap the sources, or drop the `_e32` to allow the 64-bit form",
            }
            .to_owned()
        )
    }

    /// One bit says for all of an instruction's data whether they are in VGPRs or in AGPRs.
    fn check_file(
        &mut self,
        parameter: &Parameter,
        bank: Bank,
        place: Span,
        was_agpr: bool,
    ) -> Fit {
        let (instruction, is_agpr) = (self.instruction, matches!(bank, Bank::Agpr));
        let target = instruction.target();
        match parameter.class {
            Class::VgprOrAgpr if instruction.traits().has(Traits::MATRIX) => return Ok(()),
            Class::Accumulator if target.is(TargetSet::GFX908) && !is_agpr => {
                refuse!(self, place, "expected an AGPR", "gfx908 accumulates only there".to_owned())
            }
            Class::VgprOrAgpr if is_agpr && target.is(TargetSet::GFX908) => refuse!(
                self,
                place,
                "gfx908 cannot load or store AGPRs",
                "go through a VGPR with `v_accvgpr_read_b32` or `v_accvgpr_write_b32`".to_owned()
            ),
            _ => {}
        }
        if self.has_data && is_agpr != was_agpr && target.is(TargetSet::CDNA2_UP) {
            refuse!(self, place, "the data and the result must both be VGPRs, or both AGPRs");
        }
        self.has_data = true;
        Ok(())
    }

    pub(super) fn off(&mut self, parameter: &Parameter, place: Span) -> Fit {
        self.instruction.set_operand(parameter, None);
        let encoding = self.instruction.encoding();
        match (encoding, parameter.role) {
            (Encoding::Scratch, Role::Addr) => Ok(()),
            _ if self.instruction.dwords(parameter) == 0 => {
                self.check_addressing(parameter, false, place)
            }
            (Encoding::Mubuf | Encoding::Mtbuf, Role::Addr) => {
                refuse!(self, place, "expected a VGPR", BUFFER_ADDRESS.to_owned())
            }
            _ => self.wrong_kind(parameter, place),
        }
    }

    pub(super) fn register_list(&mut self, items: &[Term<'_>], place: Span) -> Fit<Register> {
        let mut whole: Option<Register> = None;
        for item in items {
            whole = match (&item.value, whole) {
                (Value::Register(one), None) if one.count() == 1 => Some(*one),
                (Value::Register(one), Some(so_far))
                    if (one.bank(), one.first(), one.count())
                        == (so_far.bank(), so_far.end(), 1) =>
                {
                    Register::new(one.bank(), so_far.first(), so_far.count() + 1)
                }
                _ => refuse!(
                    self,
                    item.place,
                    "a list must name single registers in a row, such as `[s0, s1]`"
                ),
            };
        }
        match whole {
            Some(whole) => Ok(whole),
            None => refuse!(self, place, "the list names no register"),
        }
    }
}

/// Of the operands that take no constant, only a lane mask and a 32-bit first source do.
fn takes_read_only(parameter: &Parameter, bank: Bank) -> bool {
    let is_flag = matches!(bank, Bank::Scc | Bank::Vccz | Bank::Execz | Bank::PopsExitingWaveId);
    match parameter.field {
        Field::Src0 => is_flag && parameter.ty.dwords() == 1,
        field => matches!(field, Field::Src2),
    }
}

/// Three coordinates, and whatever else the mnemonic names; or four, with a level or a fragment.
fn most_image_addresses(mnemonic: &str) -> u16 {
    let extras = mnemonic.split('_').map(|word| match word {
        "b" | "c" | "cl" | "l" | "o" => 1,
        "d" | "cd" => 6,
        _ => 0,
    });
    (3 + extras.sum::<u16>()).max(4)
}

const BUFFER_ADDRESS: &str =
    "the address is `off`, one VGPR with `offen` or `idxen`, or two with both or with `addr64`";
