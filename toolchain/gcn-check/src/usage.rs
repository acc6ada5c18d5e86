//! Counting the registers that code names.

use gcn_isa::{Bank, Instruction, Register};
use gcn_object::{ExtraSgprs, TargetId};

/// The registers that code names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// One more than the highest SGPR.
    pub sgprs: u16,
    /// One more than the highest VGPR.
    pub vgprs: u16,
    /// One more than the highest AGPR.
    pub agprs: u16,
    /// Whether VCC is used, by name or not.
    pub vcc: bool,
    /// Whether `flat_scratch` is used, by name or not.
    pub flat_scratch: bool,
    /// Whether `xnack_mask` is used.
    pub xnack_mask: bool,
}

impl Usage {
    /// The special registers that the header's count of SGPRs must include.
    pub fn extras(&self, id: TargetId) -> ExtraSgprs {
        let xnack = self.xnack_mask || id.may_replay();
        ExtraSgprs { vcc: self.vcc, flat_scratch: self.flat_scratch, xnack }
    }

    /// Counts one more instruction.
    pub fn add(&mut self, instruction: &Instruction) {
        let accesses = instruction.accesses();
        let mut rest: &[_] = &accesses;
        while let [access, tail @ ..] = rest {
            self.count(access.register);
            rest = tail;
        }
    }

    #[inline(always)]
    pub(crate) const fn count(&mut self, register: Register) {
        let end = register.end();
        match register.bank() {
            Bank::Sgpr if end > self.sgprs => self.sgprs = end,
            Bank::Vgpr if end > self.vgprs => self.vgprs = end,
            Bank::Agpr if end > self.agprs => self.agprs = end,
            Bank::Vcc => self.vcc = true,
            Bank::FlatScratch => self.flat_scratch = true,
            Bank::XnackMask => self.xnack_mask = true,
            _ => {}
        }
    }
}
