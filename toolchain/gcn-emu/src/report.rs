//! What goes wrong in a dispatch.

use std::fmt;

use gcn_isa::Instruction;

use crate::Location;

/// A kind of fault that is found while a kernel runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rule {
    /// An access, or a jump, outside all that the kernel was given.
    OutOfBounds,
    /// A write to a read-only argument, to the argument block or to code.
    ReadOnly,
    /// A graphics or trap instruction, or bytes that are no instruction.
    UnsupportedInstruction,
    /// A workgroup ran for longer than [`Options::step_limit`](crate::Options::step_limit).
    StepLimit,
    /// A register was used or overwritten while its load could still be pending.
    MissingWait,
    /// A value that nothing wrote reached memory, an address or a branch.
    Uninitialized,
    /// An access past the LDS or GDS that the kernel has.
    LdsBounds,
    /// Two waves touched the same bytes in no fixed order, and one of them wrote.
    Race,
    /// A wave ended while others of its workgroup waited for it at a barrier.
    DivergentBarrier,
}

impl Rule {
    /// Every rule. The first four are always on, and end the run.
    pub const ALL: [Rule; 9] = [
        Rule::OutOfBounds,
        Rule::ReadOnly,
        Rule::UnsupportedInstruction,
        Rule::StepLimit,
        Rule::MissingWait,
        Rule::Uninitialized,
        Rule::LdsBounds,
        Rule::Race,
        Rule::DivergentBarrier,
    ];

    /// The name that messages show.
    pub const fn name(self) -> &'static str {
        match self {
            Rule::OutOfBounds => "out_of_bounds",
            Rule::ReadOnly => "read_only",
            Rule::UnsupportedInstruction => "unsupported_instruction",
            Rule::StepLimit => "step_limit",
            Rule::MissingWait => "missing_wait",
            Rule::Uninitialized => "uninitialized",
            Rule::LdsBounds => "lds_bounds",
            Rule::Race => "race",
            Rule::DivergentBarrier => "divergent_barrier",
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One wave of a dispatch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct WaveId {
    /// The workgroup's id in x, y and z.
    pub workgroup: [u32; 3],
    /// The wave's number within the workgroup.
    pub wave: u8,
}

impl fmt::Display for WaveId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.workgroup {
            [x, 0, 0] => write!(f, "workgroup {x}")?,
            [x, y, 0] => write!(f, "workgroup ({x}, {y})")?,
            [x, y, z] => write!(f, "workgroup ({x}, {y}, {z})")?,
        }
        write!(f, ", wave {}", self.wave)
    }
}

/// A place in the code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The source line, if the kernel came with a [`SourceMap`](crate::SourceMap).
    pub location: Option<Location>,
    /// The address by symbol and offset, such as `saxpy+0x1c`.
    pub address: String,
    /// The instruction, unless the bytes there are none.
    pub instruction: Option<Instruction>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Some(location) => write!(f, "{location} ({})", self.address)?,
            None => f.write_str(&self.address)?,
        }
        self.instruction.map_or(Ok(()), |instruction| write!(f, ": {instruction}"))
    }
}

/// An instruction, and who executed it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// The instruction.
    pub place: Place,
    /// The wave.
    pub wave: WaveId,
    /// The first lane at fault, unless the wave is as a whole.
    pub lane: Option<u8>,
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "    at {}\n    in {}", self.place, self.wave)?;
        self.lane.map_or(Ok(()), |lane| write!(f, ", lane {lane}"))
    }
}

/// The first time that an instruction broke a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// The rule.
    pub rule: Rule,
    /// What happened, in one line.
    pub message: String,
    /// Where it happened.
    pub site: Site,
    /// The other side, such as the load that was not waited for, after words that introduce it.
    pub other: Option<(String, Site)>,
    /// How to mend it.
    pub help: String,
    /// How many times a wave broke this rule at this instruction.
    pub count: u64,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error[{}]: {}\n{}", self.rule, self.message, self.site)?;
        if self.count > 1 {
            write!(f, " (the first of {} times)", self.count)?;
        }
        if let Some((introduction, site)) = &self.other {
            write!(f, "\n  {introduction}\n{site}")?;
        }
        write!(f, "\n  help: {}", self.help)
    }
}

/// All that a dispatch was found to do wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The first reports, in the order in which they arose but for uneven barriers, which come first,
    /// and last the one that ended the run if one did. There is at least one.
    pub reports: Vec<Report>,
    /// How many more there were.
    pub omitted: u64,
    /// How many times each rule was broken, the omitted reports included.
    pub totals: Vec<(Rule, u64)>,
}

impl Fault {
    /// The rule of the first report.
    pub fn rule(&self) -> Rule {
        self.reports[0].rule
    }
}

impl From<Report> for Fault {
    fn from(report: Report) -> Fault {
        Fault { totals: vec![(report.rule, report.count)], reports: vec![report], omitted: 0 }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reports: Vec<_> = self.reports.iter().map(Report::to_string).collect();
        f.write_str(&reports.join("\n\n"))?;
        if self.omitted > 0 {
            write!(f, "\n\nreports left out: {}", self.omitted)?;
        }
        if self.omitted > 0 || reports.len() > 1 {
            let totals: Vec<_> =
                self.totals.iter().map(|(rule, count)| format!("{count} {rule}")).collect();
            write!(f, "\n\nin all: {}", totals.join(", "))?;
        }
        Ok(())
    }
}

impl std::error::Error for Fault {}

/// Why a kernel was not loaded, was not started, or failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The code object or the launch is one that no GPU would take.
    Refused(String),
    /// The kernel ran, and broke rules.
    Fault(Fault),
}

impl Error {
    /// The first rule that the kernel broke, if it ran.
    pub fn rule(&self) -> Option<Rule> {
        match self {
            Error::Refused(_) => None,
            Error::Fault(fault) => Some(fault.rule()),
        }
    }

    pub(crate) fn refused(reason: impl fmt::Display) -> Error {
        Error::Refused(reason.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Refused(reason) => f.write_str(reason),
            Error::Fault(fault) => fault.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
