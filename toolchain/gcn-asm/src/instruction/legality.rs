//! The limits that span several operands, checked once each of them has fitted.

use gcn_check::Rule;
use gcn_isa::{
    Bank, DppControl, Encoding, Field, Operand, Register, Role, SdwaSelect, TargetSet, Traits, op,
};

use super::matcher::{Fit, Matcher, refuse};
use crate::Diagnostic;

const SOURCES: [Role; 3] = [Role::Src0, Role::Src1, Role::Src2];

impl Matcher<'_> {
    pub(super) fn legality(&mut self) -> Fit {
        if self.instruction.traits().has(Traits::ATOMIC) {
            self.atomic()?;
        }
        match self.instruction.encoding() {
            encoding if encoding.is_valu() => self.vector_alu(),
            Encoding::Mubuf | Encoding::Mtbuf => self.buffer(),
            Encoding::Mimg => self.image(),
            _ => Ok(()),
        }
    }

    /// The float atomics that came with CDNA lack some cache bits at first.
    fn atomic(&mut self) -> Fit {
        let (instruction, target) = (self.instruction, self.instruction.target());
        if instruction.opcode().targets().but(TargetSet::CDNA) != TargetSet::NONE {
            return Ok(());
        }
        if target.is(TargetSet::GFX908) && instruction.flag(Field::Glc) {
            refuse!(self, self.place, "on gfx908 a float atomic cannot return the old value");
        }
        if target.is(TargetSet::GFX90A) && instruction.flag(Field::Scc) {
            refuse!(self, self.place, "on gfx90a a float atomic cannot have `scc`");
        }
        Ok(())
    }

    fn vector_alu(&mut self) -> Fit {
        let traits = self.instruction.traits();
        // To read the sources back takes long, and a single scalar one is seldom wrong.
        let implied = traits.has(Traits::READS_VCC.or(Traits::READS_M0)) as u8;
        let is_limited = self.reads_lds || self.instruction.target().is(TargetSet::GFX908);
        if self.scalar_sources + implied > 1 || self.scalar_sources > 0 && is_limited {
            self.constant_bus()?;
        }
        if traits.has(Traits::DISTINCT_DESTINATION.or(Traits::MATRIX)) {
            self.overlaps()?;
        }
        if let Some(dpp) = self.instruction.dpp()
            && self.instruction.target().is(TargetSet::CDNA2_UP)
            && [Role::Dst, Role::Src0]
                .iter()
                .any(|&role| self.instruction.register(role).is_some_and(|r| r.count() > 1))
            && !matches!(dpp.control, Some(DppControl::RowNewBcast(_)))
        {
            refuse!(self, self.place, "the only DPP control for 64-bit operands is `row_newbcast`");
        }
        let instruction = &self.instruction;
        if traits.has(Traits::ACCUMULATES)
            && instruction.target().is(TargetSet::GFX8)
            && instruction.sdwa().is_some_and(|sdwa| sdwa.dst != SdwaSelect::Dword)
        {
            refuse!(self, self.place, "the result is also a source, so `dst_sel` must be `DWORD`");
        }
        if traits.has(Traits::DOT)
            && instruction.target().is(TargetSet::GFX942)
            && instruction.flag(Field::OpSel)
        {
            refuse!(self, self.place, "on gfx942 a dot product cannot swap halves with `op_sel`");
        }
        Ok(())
    }

    /// All scalar values reach the vector ALU over one bus, which carries one per instruction.
    fn constant_bus(&mut self) -> Fit {
        let instruction = self.instruction;
        let mut on_bus = match instruction.traits() {
            traits if traits.has(Traits::READS_VCC) => Some(Operand::Register(Register::VCC)),
            traits if traits.has(Traits::READS_M0) => Some(Operand::Register(Register::M0)),
            _ => None,
        };
        let mut index = 0;
        while index < SOURCES.len() {
            let (operand, place) = (instruction.operand(SOURCES[index]), self.source_places[index]);
            self.source_kind(index, operand)?;
            index += 1;
            let Some(operand) = operand.filter(|operand| self.uses_bus(*operand, index == 2))
            else {
                continue;
            };
            match on_bus {
                Some(first) if first != operand => refuse!(
                    self,
                    if instruction.locate(Field::Src2).is_none() {
                        self.source_places[0]
                    } else {
                        place
                    },
                    format!(
                        "{} and {} both need the constant bus, which carries one scalar value",
                        describe(first),
                        describe(operand)
                    ),
                    "move one of them into a VGPR first, with `v_mov_b32`".to_owned()
                ),
                _ => on_bus = Some(operand),
            }
        }
        Ok(())
    }

    fn uses_bus(&self, operand: Operand, is_second: bool) -> bool {
        match operand {
            Operand::Register(register) => match register.bank() {
                Bank::Vgpr | Bank::Agpr | Bank::LdsDirect => false,
                Bank::M0 => !(is_second && self.instruction.opcode() == op::v_writelane_b32),
                _ => true,
            },
            Operand::Inline(_) => false,
            Operand::Literal(_) => true,
        }
    }

    fn source_kind(&mut self, index: usize, operand: Option<Operand>) -> Fit {
        let (instruction, place) = (&self.instruction, self.source_places[index]);
        let on_gfx908 = instruction.target().is(TargetSet::GFX908);
        match operand {
            Some(Operand::Register(register)) if matches!(register.bank(), Bank::LdsDirect) => {
                if instruction.traits().has(Traits::REVERSED)
                    || instruction.encoding() == Encoding::Sdwa
                {
                    refuse!(self, place, "this instruction cannot read `lds_direct`");
                }
                if index > 0 {
                    refuse!(self, place, "`lds_direct` can only be the first source");
                }
            }
            Some(Operand::Register(register))
                if on_gfx908
                    && instruction.opcode() == op::v_accvgpr_write_b32
                    && !register.bank().is_vector() =>
            {
                refuse!(self, place, "on gfx908 the source must be a VGPR or an inline constant")
            }
            Some(Operand::Inline(_)) if on_gfx908 && instruction.traits().has(Traits::MATRIX) => {
                refuse!(
                    self,
                    place,
                    "on gfx908 the addend cannot be a constant",
                    "fill the AGPRs with `v_accvgpr_write_b32` first".to_owned()
                )
            }
            _ => {}
        }
        Ok(())
    }

    fn overlaps(&mut self) -> Fit {
        let instruction = self.instruction;
        let Some(result) = instruction.register(Role::Dst) else { return Ok(()) };
        let matrix = instruction.traits().has(Traits::MATRIX);
        for (role, place) in SOURCES.into_iter().zip(self.source_places) {
            let Some(source) = instruction.register(role).filter(|r| r.overlaps(result)) else {
                continue;
            };
            if !matrix {
                let message =
                    format!("the result, `{result}`, may overwrite `{source}` before it is read");
                let warning = Diagnostic::warning(place, message)
                    .with_help("use other registers for the result".to_owned());
                self.warning =
                    Some(Box::new(Diagnostic { rule: Some(Rule::Hazard.name()), ..warning }));
                continue;
            }
            let dense = !instruction.traits().has(Traits::SPARSE);
            if dense && role == Role::Src2 && source != result && result.count() > 4 {
                refuse!(
                    self,
                    place,
                    format!("`{source}` overlaps a part of the result, `{result}`"),
                    "use the same registers, or others altogether".to_owned()
                );
            }
        }
        Ok(())
    }

    fn buffer(&mut self) -> Fit {
        let instruction = self.instruction;
        let flag = |field| instruction.flag(field);
        if flag(Field::Addr64) && (flag(Field::Offen) || flag(Field::Idxen)) {
            refuse!(self, self.place, "`addr64` cannot go with `offen` or `idxen`");
        }
        if flag(Field::Tfe) && (flag(Field::Lds) || instruction.traits().has(Traits::STORE)) {
            refuse!(self, self.place, "`tfe` is only for loads into VGPRs");
        }
        Ok(())
    }

    fn image(&mut self) -> Fit {
        let (traits, dmask) = (self.instruction.traits(), self.instruction.field(Field::Dmask));
        if traits.has(Traits::GATHER) && dmask.count_ones() != 1 {
            refuse!(self, self.place, "a gather reads one channel, so `dmask` must have one bit");
        }
        if traits.has(Traits::GATHER)
            && self.instruction.register(Role::Dst).is_some_and(|r| r.count() == 3)
        {
            refuse!(self, self.place, "a gather cannot have both `d16` and `tfe` here");
        }
        let allowed = if traits.has(Traits::COMPARE_SWAP) { [0x3, 0xf] } else { [0x1, 0x3] };
        if traits.has(Traits::ATOMIC) && !allowed.contains(&dmask) {
            let [narrow, wide] = allowed;
            refuse!(
                self,
                self.place,
                format!("`dmask` must be {narrow:#x}, or {wide:#x} for 64 bits")
            );
        }
        Ok(())
    }
}

fn describe(operand: Operand) -> String {
    operand.register().map_or("the literal".to_owned(), |register| format!("`{register}`"))
}
