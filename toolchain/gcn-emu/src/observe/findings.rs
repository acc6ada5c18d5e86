//! Gathers the sanitizer's reports: one per rule and instruction, up to a limit.

use std::collections::{BTreeMap, HashMap};

use gcn_isa::Instruction;

use super::sites::{SiteId, Sites};
use crate::dispatch::Job;
use crate::{Fault, Options, Report, Rule, Site, WaveId};

pub(super) struct Findings<'a> {
    options: &'a Options,
    reports: Vec<Report>,
    /// The index of each report, or `None` if it was left out.
    seen: HashMap<(Rule, SiteId), Option<usize>>,
    totals: BTreeMap<Rule, u64>,
}

impl<'a> Findings<'a> {
    pub(super) fn new(options: &'a Options) -> Findings<'a> {
        Findings { options, reports: Vec::new(), seen: HashMap::new(), totals: BTreeMap::new() }
    }

    /// `last` is the report that ended the run, if one did.
    pub(super) fn into_fault(mut self, last: Option<Report>) -> Option<Fault> {
        let omitted = (self.seen.len() - self.reports.len()) as u64;
        if let Some(report) = last {
            *self.totals.entry(report.rule).or_default() += 1;
            self.reports.push(report);
        }
        let totals = self.totals.into_iter().collect();
        (!self.reports.is_empty()).then_some(Fault { reports: self.reports, omitted, totals })
    }
}

/// The words of a report.
pub(super) struct Finding {
    pub(super) message: String,
    pub(super) lane: Option<usize>,
    pub(super) other: Option<(String, Site)>,
    pub(super) help: String,
}

/// An instruction that a wave is executing, and where its faults go.
pub(super) struct Scene<'a, 'b> {
    pub(super) job: &'a Job<'a>,
    pub(super) sites: &'a Sites,
    pub(super) findings: &'a mut Findings<'b>,
    pub(super) wave: WaveId,
    pub(super) site: SiteId,
}

impl Scene<'_, '_> {
    pub(super) fn instruction(&self) -> Option<&Instruction> {
        self.sites[self.site].line.instruction.as_ref()
    }

    /// A scalar instruction has no lane.
    pub(super) fn site(&self, site: SiteId, wave: WaveId, lane: Option<usize>) -> Site {
        let place = self.sites.place(self.job, site);
        let scalar =
            place.instruction.is_none_or(|at| at.encoding().is_salu() || at.encoding().is_smem());
        Site { place, wave, lane: lane.filter(|_| !scalar).map(|lane| lane as u8) }
    }

    /// Counts a fault. `describe` is called only if the report is new, and is kept.
    #[cold]
    pub(super) fn report(&mut self, rule: Rule, describe: &dyn Fn(&Self) -> Finding) {
        if self.findings.options.allowed.contains(&rule) {
            return;
        }
        *self.findings.totals.entry(rule).or_default() += 1;
        let count = self.findings.reports.len();
        match self.findings.seen.get(&(rule, self.site)) {
            Some(&Some(index)) => self.findings.reports[index].count += 1,
            Some(None) => {}
            None if count >= self.findings.options.report_limit.max(1) => {
                self.findings.seen.insert((rule, self.site), None);
            }
            None => {
                let Finding { message, lane, other, help } = describe(self);
                let site = self.site(self.site, self.wave, lane);
                self.findings.reports.push(Report { rule, message, site, other, help, count: 1 });
                self.findings.seen.insert((rule, self.site), Some(count));
            }
        }
    }
}
