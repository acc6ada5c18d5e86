//! How a missing wait is explained.

use super::pending::{Effect, Queue};
use super::{Demand, Reason};
use crate::program::Program;
use crate::{Finding, Rule};

impl Demand {
    /// The finding, unless only unknown code could need the wait.
    pub(super) fn finding(&self, program: &Program<'_>) -> Option<Finding> {
        let (step, source) = (&program.steps[self.step], &program.steps[self.operation.step]);
        let (name, issuer) = (step.mnemonic(), source.mnemonic());
        let new = |rule, kind, message| Finding::new(rule, kind, step.offset, message);
        let put = format!("put `s_waitcnt {}` before this instruction", self.wait);
        let finding = match (self.reason, self.operation.effect) {
            (Reason::Register(used), Effect::Fill(span)) => {
                let (verb, register) = (used.verb(), used.within(span));
                let message =
                    format!("`{name}` {verb} `{register}` while its load may still be pending");
                new(Rule::MissingWait, "load", message).help(put + &self.lesson())
            }
            (Reason::Register(used), Effect::Read(span)) => {
                let register = used.within(span);
                let message = format!(
                    "`{name}` overwrites `{register}` while `{issuer}` may not have read it yet"
                );
                new(Rule::MissingWait, "source", message).help(put)
            }
            (Reason::LdsRead, _) => {
                let message =
                    format!("`{name}` reads LDS while the load that fills it may still be pending");
                new(Rule::MissingWait, "lds", message)
                    .help(put + "; a load into LDS counts on vmcnt")
            }
            (Reason::Barrier, _) => {
                let message = "an LDS write may still be pending at this barrier".to_owned();
                let help = put + "; a barrier waits for the other waves, not for memory";
                new(Rule::BarrierWithoutWait, "lds", message).help(help)
            }
            (Reason::Vccz, _) => {
                let message = format!("`{name}` tests VCCZ, which a pending scalar load can spoil");
                let help = format!(
                    "put `s_waitcnt {}` and `s_mov_b64 vcc, vcc` before this instruction",
                    self.wait
                );
                new(Rule::Hazard, "scalar_load_then_vccz", message).help(help)
            }
            _ => return None,
        };
        let round =
            if self.operation.step >= self.step { ", in an earlier round of the loop" } else { "" };
        let finding = finding.at_level(self.level(program));
        Some(finding.because(source.offset, format!("`{issuer}` is issued here{round}")))
    }

    /// Why the wait has this counter and this count.
    fn lesson(&self) -> String {
        let position = self.operation.position;
        match (position.queue, position.later) {
            (Queue::Scalar, _) => "; scalar loads return in any order, so only 0 covers one".to_owned(),
            (Queue::FlatMemory | Queue::FlatLds, _) => {
                "; a flat address may lie in LDS, so only 0 on both vmcnt and lgkmcnt covers the load".to_owned()
            }
            (Queue::Lds | Queue::Gds, 0) => "; DS instructions count on lgkmcnt".to_owned(),
            (_, 0) => String::new(),
            (_, 1) => "; the one later operation may stay pending".to_owned(),
            (_, later) => format!("; the {later} later operations may stay pending"),
        }
    }
}
