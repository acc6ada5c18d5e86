//! Watches a run instruction by instruction, on one thread: the sanitizer, `dbg!`, the trace and
//! the profile.

mod backlog;
mod banks;
mod effects;
mod findings;
mod history;
mod order;
mod print;
mod races;
mod runs;
mod sanitizer;
mod shadow;
mod sites;
mod slot;
mod trials;
mod uninitialized;
mod waits;

use gcn_isa::Mode;

use crate::code::{Block, Flow, Line};
use crate::dispatch::{Job, Observer, Stopped};
use crate::memory::{Bus, Event, Space, Touch};
use crate::wave::Wave;
use crate::{Counts, Error, Fault, Listener, Options, Profile, Report, WaveId};
use effects::{Effects, Reach};
use findings::{Findings, Scene};
use sanitizer::{Sanitizer, Shadow};
use sites::{SiteId, Sites};

/// The most workgroups whose waves the sanitizer can tell apart.
const MAX_CHECKED_WORKGROUPS: u64 = (1 << order::Serial::BITS) / order::WAVES as u64;

pub(crate) struct Watcher<'a> {
    job: &'a Job<'a>,
    options: &'a Options,
    listener: &'a mut dyn Listener,
    sites: Sites,
    findings: Findings<'a>,
    sanitizer: Option<Sanitizer>,
    /// The profile's counts, by site.
    counts: Vec<Counts>,
    /// How many times a wave has reached a `dbg!`.
    probed: u64,
}

#[derive(Default)]
pub(crate) struct Watched {
    id: [u32; 3],
    shadow: Shadow,
}

impl<'a> Watcher<'a> {
    /// Whether a dispatch needs one.
    pub(crate) fn is_needed(job: &Job<'_>, options: &Options) -> bool {
        options.checked
            || options.profile
            || options.trace.is_some()
            || !job.names.source.probes.is_empty()
    }

    pub(crate) fn new(
        job: &'a Job<'a>,
        workgroups: u64,
        options: &'a Options,
        listener: &'a mut dyn Listener,
    ) -> Result<Watcher<'a>, Error> {
        if options.checked && workgroups > MAX_CHECKED_WORKGROUPS {
            let cause = format!(
                "a checked launch has at most {MAX_CHECKED_WORKGROUPS} workgroups, not {workgroups}"
            );
            return Err(Error::Refused(cause));
        }
        if let Some(wave) = options.trace.filter(|&wave| !job.has_wave(wave)) {
            return Err(Error::Refused(format!("the launch has no {wave} to trace")));
        }
        Ok(Watcher {
            job,
            options,
            listener,
            sites: Sites::default(),
            findings: Findings::new(options),
            sanitizer: options.checked.then(|| Sanitizer::new(job)),
            counts: Vec::new(),
            probed: 0,
        })
    }

    /// `last` is the report that ended the run, if one did.
    pub(crate) fn finish(self, last: Option<Report>) -> Result<Option<Profile>, Fault> {
        if let omitted @ 1.. = self.probed.saturating_sub(self.options.print_limit) {
            self.listener.print(&format!("dbg!: {omitted} more were not printed"));
        }
        let profile = self.options.profile.then(|| self.sites.profile(self.job, &self.counts));
        self.findings.into_fault(last).map_or(Ok(profile), Err)
    }

    /// Prints the probes in front of an instruction, and counts it.
    #[inline(never)]
    fn announce(&mut self, site: SiteId, id: WaveId, shadow: &Shadow, wave: &mut Wave) {
        for &probe in &self.sites[site].probes {
            self.probed += 1;
            if self.probed <= self.options.print_limit {
                let probe = &self.job.names.source.probes[probe];
                let undefined = shadow.registers(id.wave.into());
                let text =
                    print::probe(&probe.name, probe.register, self.job.target, wave, undefined);
                self.listener.print(&format!("[{}] {id}: {text}", probe.location));
            }
        }
        if self.options.profile {
            self.counts.resize(self.counts.len().max(site as usize + 1), Counts::default());
            self.counts[site as usize] +=
                Counts { executions: 1, lanes: wave.exec().count_ones().into(), bank_conflicts: 0 };
        }
    }

    /// Traces an instruction that has run with this EXEC, M0 and MODE, and counts its conflicts.
    #[inline(never)]
    fn review(
        &mut self,
        site: SiteId,
        id: WaveId,
        before: (u64, u32, crate::mode::Mode),
        shadow: &Shadow,
        wave: &mut Wave,
        events: &[Event],
    ) {
        for event in events.iter().filter(|_| self.options.profile) {
            if let Event::Touch(touch @ Touch { space: Space::Lds, .. }) = event {
                self.counts[site as usize].bank_conflicts += banks::conflicts(touch);
            }
        }
        let Some(instruction) =
            self.sites[site].line.instruction.filter(|_| self.options.trace == Some(id))
        else {
            return;
        };
        let (exec, m0, mode) = before;
        let effects =
            Effects::of(&instruction, Effects::is_indexed(&instruction, mode).then_some(m0));
        let lanes = if matches!(effects.reach, Reach::Enabled | Reach::Neighbours) {
            exec
        } else {
            effects.reach.lanes(wave)
        };
        let mut text = self.sites.place(self.job, site).to_string();
        for used in effects.uses.iter().filter(|used| used.mode != Mode::Read) {
            let value =
                print::value(used.slot, wave, lanes, shadow.registers(id.wave.into()), false);
            text += &format!("\n    {} = {value}", used.slot.name(self.job.target));
        }
        self.listener.print(&text);
    }
}

impl Observer for Watcher<'_> {
    type Workgroup = Watched;
    const WATCHES: bool = true;

    fn start_workgroup(&mut self, workgroup: &mut Watched, index: u64, waves: usize) {
        workgroup.id = self.job.workgroup_id(index);
        if let Some(sanitizer) = &mut self.sanitizer {
            sanitizer.start(&mut workgroup.shadow, index, waves);
        }
    }

    fn barrier(&mut self, workgroup: &mut Watched, waves: &mut dyn Iterator<Item = (Line, bool)>) {
        let Some(sanitizer) = &mut self.sanitizer else { return };
        sanitizer.barrier(&mut workgroup.shadow);
        let (mut waiting, mut ended) = (None, None);
        for (wave, (line, has_ended)) in (0..).zip(waves) {
            let first = if has_ended { &mut ended } else { &mut waiting };
            first.get_or_insert((WaveId { workgroup: workgroup.id, wave }, line));
        }
        if let Some((waiting, ended)) = waiting.zip(ended) {
            let [(wave, site), ended] =
                [waiting, ended].map(|(wave, line)| (wave, self.sites.id(self.job, line, true)));
            let mut scene = Scene {
                job: self.job,
                sites: &self.sites,
                findings: &mut self.findings,
                wave,
                site,
            };
            sanitizer::divergent_barrier(&mut scene, ended);
        }
    }

    fn run(
        &mut self,
        workgroup: &mut Watched,
        index: usize,
        block: &mut Block,
        wave: &mut Wave,
        bus: &mut Bus<'_>,
    ) -> Result<Flow, Stopped> {
        if block.sites.is_empty() || block.is_volatile() {
            self.sites.number(self.job, block);
        }
        let (id, shadow) =
            (WaveId { workgroup: workgroup.id, wave: index as u8 }, &mut workgroup.shadow);
        let tells = self.options.profile
            || self.options.trace == Some(id)
            || !self.job.names.source.probes.is_empty();
        let (steps, sites) = (&block.steps[..], &block.sites[..block.length as usize]);
        let (mut line, mut flow) = (0, None);
        while let Some(&site) = sites.get(line) {
            let before = (wave.exec(), wave.m0(), wave.mode());
            if tells {
                bus.forget_events();
                self.announce(site, id, shadow, wave);
            }
            let (job, findings) = (self.job, &mut self.findings);
            let mut scene = Scene { job, sites: &self.sites, findings, wave: id, site };
            let mut end = line + 1;
            match (steps.get(line), &mut self.sanitizer) {
                (Some(_), Some(sanitizer)) => {
                    end = if tells { end } else { steps.len() };
                    let part = (&steps[line..end], &sites[line..end]);
                    let result = sanitizer.run(&mut scene, shadow, part, wave, bus);
                    result.map_err(|(done, trap)| (line + done, trap))?;
                }
                (Some(step), None) => step.run(wave, bus).map_err(|trap| (line, trap))?,
                (None, sanitizer) => {
                    if sanitizer.is_some() {
                        Sanitizer::exit(&mut scene, shadow, wave);
                    }
                    flow = Some(block.leave(wave));
                }
            }
            if tells {
                self.review(site, id, before, shadow, wave, bus.events());
            }
            line = end;
        }
        flow.unwrap_or_else(|| block.leave(wave))
    }

    fn progress(&mut self, finished: u64, workgroups: u64) {
        self.listener.progress(finished, workgroups);
    }
}
