//! What the checks return.

use gcn_isa::Register;
use gcn_object::sort;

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
    /// The offsets that calls and jumps, which may be tail calls, were followed to.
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

/// A register as a message names it. SCC is `src_scc` only as an operand.
pub(crate) fn name_of(register: Register) -> String {
    register.to_string().replace("src_", "")
}

/// Whether an analysis that goes on as if each finding were mended may have missed something: a
/// warning may stay unmended.
pub(crate) fn may_hide_more(found: &[Finding]) -> bool {
    found.iter().any(|finding| finding.level == Level::Warning)
}

/// Adds the findings that only a second run has, which mended no warning. They are warnings too,
/// since mending the first ones may remove them.
pub(crate) fn add_hidden(found: &mut Vec<Finding>, second_run: Vec<Finding>) {
    let place = |finding: &Finding| (finding.offset, finding.rule);
    let mut known: Vec<_> = found.iter().map(place).collect();
    sort::ascending(&mut known);
    let hidden = second_run.into_iter().filter(|it| known.binary_search(&place(it)).is_err());
    found.extend(hidden.map(|finding| finding.at_level(Level::Warning)));
}
