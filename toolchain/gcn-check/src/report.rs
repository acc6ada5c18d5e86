//! What the checks return.

use gcn_isa::{Bank, Instruction, Register};
use gcn_object::{ExtraSgprs, TargetId};

use crate::{Level, Rule};

/// A mistake, at one instruction.
///
/// An instruction has at most one finding for each rule and `kind`, so those two and the source
/// statement identify the same mistake in the binaries of other targets and formats.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The rule that is broken.
    pub rule: Rule,
    /// Which of the rule's cases this is, such as the name of a hazard.
    pub kind: &'static str,
    /// How sure it is.
    pub level: Level,
    /// The offset of the instruction that goes wrong.
    pub offset: usize,
    /// What goes wrong, in a line. It names no target.
    pub message: String,
    /// The other instruction that is involved.
    pub cause: Option<Cause>,
    /// How to mend it.
    pub help: String,
}

impl Finding {
    /// A finding at the rule's own level.
    pub(crate) fn new(rule: Rule, kind: &'static str, offset: usize, message: String) -> Finding {
        let (level, help) = (rule.level(), String::new());
        Finding { rule, kind, level, offset, message, cause: None, help }
    }

    pub(crate) fn at_level(self, level: Level) -> Finding {
        Finding { level, ..self }
    }

    pub(crate) fn because(self, offset: usize, label: impl Into<String>) -> Finding {
        Finding { cause: Some(Cause { offset, label: label.into() }), ..self }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Finding {
        Finding { help: help.into(), ..self }
    }
}

/// The instruction that leads to a [`Finding`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// Its offset.
    pub offset: usize,
    /// What it does there, such as "the load is issued here".
    pub label: String,
}

/// All that the checks learn about the code that one entry reaches.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// The mistakes, by rising offset.
    pub findings: Vec<Finding>,
    /// The instructions with [`Hint::Kernarg`](crate::Hint::Kernarg) whose base may have been
    /// overwritten.
    pub stale_kernargs: Vec<StaleKernarg>,
    /// The offsets of the subroutines that were followed.
    pub callees: Vec<usize>,
}

/// A load of an argument through registers that may no longer point at the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StaleKernarg {
    /// The offset of the load.
    pub offset: usize,
    /// The offset of an instruction that overwrites its base.
    pub overwritten_at: usize,
}

/// What [`insert`](crate::insert) may add.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Insert {
    /// `s_waitcnt`.
    pub waits: bool,
    /// `s_nop`.
    pub nops: bool,
}

/// An instruction to add.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Insertion {
    /// The offset of the instruction that it goes before. It goes after any label there.
    pub before: usize,
    /// What to add.
    pub instruction: Instruction,
}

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
