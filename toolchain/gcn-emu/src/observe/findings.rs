//! Gathers the sanitizer's reports: one per rule and instruction.

use std::collections::{HashMap, HashSet};

use gcn_isa::Instruction;
use gcn_object::sort;

use super::sites::{SiteId, Sites};
use crate::dispatch::Job;
use crate::{Fault, Options, Report, Rule, Site, WaveId};

pub(super) struct Findings<'a> {
    options: &'a Options,
    /// Each with the read of LDS that found nothing written, if that is its cause.
    reports: Vec<(Report, Option<SiteId>)>,
    indices: HashMap<(Rule, SiteId), usize>,
    /// The accesses to LDS that a later write has raced with.
    overtaken: HashSet<SiteId>,
}

impl<'a> Findings<'a> {
    pub(super) fn new(options: &'a Options) -> Findings<'a> {
        Findings {
            options,
            reports: Vec::new(),
            indices: HashMap::new(),
            overtaken: HashSet::new(),
        }
    }

    /// Notes that an access to LDS ran before the write that it races with. What it read only
    /// seemed uninitialised, and the race is the fault to report.
    pub(super) fn overtake(&mut self, site: SiteId) {
        if !self.options.allowed.contains(&Rule::Race) {
            self.overtaken.insert(site);
        }
    }

    /// `last` is the report that ended the run, if one did.
    pub(super) fn into_fault(self, last: Option<Report>) -> Option<Fault> {
        let stands = |read: Option<SiteId>| read.is_none_or(|site| !self.overtaken.contains(&site));
        let mut reports: Vec<_> = self
            .reports
            .into_iter()
            .filter_map(|(report, read)| stands(read).then_some(report))
            .collect();
        // Such a barrier is the cause of the races around it, though it is found after them.
        sort::by_key(&mut reports, |report| report.rule != Rule::DivergentBarrier);
        let mut totals = Rule::ALL.map(|rule| (rule, 0)).to_vec();
        for report in reports.iter().chain(&last) {
            totals[report.rule as usize].1 += report.count;
        }
        totals.retain(|&(_, count)| count > 0);
        let omitted = reports.len().saturating_sub(self.options.report_limit.max(1));
        reports.truncate(reports.len() - omitted);
        reports.extend(last);
        (!reports.is_empty()).then_some(Fault { reports, omitted: omitted as u64, totals })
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

    /// Counts a fault. `describe` is called only the first time.
    pub(super) fn report(&mut self, rule: Rule, describe: &dyn Fn(&Self) -> Finding) {
        self.report_caused(rule, None, describe);
    }

    /// The same for a fault that may be due to a read of LDS which came too early.
    #[cold]
    pub(super) fn report_caused(
        &mut self,
        rule: Rule,
        read: Option<SiteId>,
        describe: &dyn Fn(&Self) -> Finding,
    ) {
        if self.findings.options.allowed.contains(&rule) {
            return;
        }
        if let Some(&index) = self.findings.indices.get(&(rule, self.site)) {
            return self.findings.reports[index].0.count += 1;
        }
        let Finding { message, lane, other, help } = describe(self);
        let site = self.site(self.site, self.wave, lane);
        self.findings.indices.insert((rule, self.site), self.findings.reports.len());
        self.findings.reports.push((Report { rule, message, site, other, help, count: 1 }, read));
    }
}
