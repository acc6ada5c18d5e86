//! Runs each instruction under all the checks.

use gcn_isa::{Instruction, Register};

use super::backlog::Backlog;
use super::effects::{Effects, Kind, Reach};
use super::findings::{Finding, Scene};
use super::history::History;
use super::order::{Local, Order, Scope};
use super::races;
use super::shadow::{Bytes, Registers};
use super::sites::{SiteId, Way};
use super::slot::Slot;
use super::trials::Trials;
use super::uninitialized;
use super::waits::{Stream, Waits};
use crate::code::{Step, stack_entry};
use crate::dispatch::{Job, Stopped};
use crate::host::per_host;
use crate::memory::{Bus, Event, Share, Space, Touch};
use crate::trap::Trapped;
use crate::wave::{Wave, lanes_of};
use crate::{Rule, WaveId};

#[derive(Default)]
struct WaveShadow {
    registers: Registers,
    scratch: Bytes,
    waits: Waits,
}

/// What the sanitizer knows of a workgroup.
#[derive(Default)]
pub(super) struct Shadow {
    waves: Vec<WaveShadow>,
    lds: Bytes,
    lds_history: History,
    lds_backlog: Backlog,
    order: Local,
}

impl Shadow {
    pub(super) fn registers(&self, wave: usize) -> Option<&Registers> {
        self.waves.get(wave).map(|wave| &wave.registers)
    }
}

/// What the sanitizer knows of a dispatch.
pub(super) struct Sanitizer {
    /// The registers that have a value at entry.
    loaded: Vec<Slot>,
    /// How many VGPRs and AGPRs a wave has.
    allocated: [usize; 2],
    lds_size: u32,
    order: Order,
    /// By the index of the region.
    global: Vec<History>,
    gds: History,
    trials: Trials,
}

impl Sanitizer {
    pub(super) fn new(job: &Job<'_>) -> Sanitizer {
        let (header, target) = (job.header, job.target);
        let entry = header.entry_registers(target).into_iter().map(|(_, register)| register);
        Sanitizer {
            loaded: entry
                .chain([Register::EXEC])
                .flat_map(|each| Slot::all(each, target))
                .collect(),
            allocated: job.vector_registers().map(usize::from),
            lds_size: job.packet.lds,
            order: Order::new(),
            global: job.map.regions.iter().map(|_| History::default()).collect(),
            gds: History::default(),
            trials: Trials::default(),
        }
    }

    pub(super) fn start(&mut self, shadow: &mut Shadow, workgroup: u64, waves: usize) {
        shadow.waves.resize_with(waves, WaveShadow::default);
        for wave in &mut shadow.waves {
            wave.registers.reset(self.allocated, &self.loaded);
            wave.scratch.reset();
            wave.waits.reset();
        }
        shadow.lds.reset();
        shadow.order.reset(workgroup, waves);
        // What earlier workgroups did in the same LDS lies before this.
        self.barrier(shadow);
    }

    /// The waves of a workgroup pass a barrier.
    pub(super) fn barrier(&mut self, shadow: &mut Shadow) {
        self.order.barrier(&mut shadow.order);
        shadow.lds_backlog.reset(self.lds_size);
    }

    /// Checks the instruction that ends a block, which is about to run.
    #[inline(always)]
    pub(super) fn exit(scene: &mut Scene<'_, '_>, shadow: &mut Shadow, wave: &mut Wave) {
        let Some(effects) =
            scene.sites[scene.site].effects.as_ref().filter(|e| e.kind == Kind::Control)
        else {
            return;
        };
        let own = &mut shadow.waves[usize::from(scene.wave.wave)];
        own.waits.check(scene, effects, u64::MAX);
        if own.registers.taints(effects, 0) {
            uninitialized::check_control(scene, effects, &own.registers, wave);
        }
        own.registers.define(effects, 0);
        // A fork pushes registers that it does not name.
        if effects.writes_exec() {
            let entry = stack_entry(wave.mode());
            (0..4).for_each(|dword| own.registers.set(Slot::scalar(entry.plus(dword)), 0, 0, None));
        }
    }

    /// Runs steps of a block, which have these sites.
    pub(super) fn run(
        &mut self,
        scene: &mut Scene<'_, '_>,
        shadow: &mut Shadow,
        (steps, sites): (&[Step], &[SiteId]),
        wave: &mut Wave,
        bus: &mut Bus<'_>,
    ) -> Result<(), Stopped> {
        run(self, scene, shadow, (steps, sites), wave, bus)
    }

    /// Runs an instruction whose results depend on registers alone.
    #[inline(never)]
    fn compute(
        &mut self,
        scene: &mut Scene<'_, '_>,
        own: &mut WaveShadow,
        (step, instruction, mut effects): (&Step, &Instruction, &Effects),
        wave: &mut Wave,
        bus: &mut Bus<'_>,
    ) -> Trapped {
        let (indexed, mut can_vary) = (Effects::is_indexed(instruction, wave.mode()), true);
        let moved = indexed.then(|| Effects::of(instruction, Some(wave.m0())));
        if let Some(moved) = &moved {
            effects = moved;
            // Trials with another M0 would write other registers.
            can_vary = uninitialized::check_index(scene, &own.registers)
                && !(effects.used.contains(Slot::M0) && own.registers.lanes(Slot::M0) != 0);
        }
        let lanes = effects.reach.lanes(wave);
        own.waits.check(scene, effects, lanes);
        if own.registers.taints(effects, lanes) && can_vary && !matches!(step, Step::Direct(_)) {
            let (known, mut result) = ((scene.site, instruction, effects), Ok(()));
            let mut execute = |wave: &mut Wave| result = step.run(wave, bus);
            self.trials.run(known, &mut own.registers, wave, &mut execute);
            return result;
        }
        own.registers.define(effects, written_lanes(effects, lanes, wave));
        step.run(wave, bus)
    }

    /// Checks what an instruction that has just run did to memory, and starts to count it.
    #[inline(always)]
    fn conclude(
        &mut self,
        scene: &mut Scene<'_, '_>,
        shadow: &mut Shadow,
        (stream, effects, exec): (Option<Stream>, &Effects, u64),
        events: &[Event],
    ) {
        let wave = usize::from(scene.wave.wave);
        for event in events {
            match *event {
                Event::Touch(ref touch) => self.check_touch(scene, shadow, touch),
                Event::Dropped { share, lane, address, transfer } => {
                    out_of_share(scene, share, lane, address, transfer.size());
                }
                Event::Synchronised { acquires } => {
                    self.order.release(&mut shadow.order, wave, Scope::Dispatch);
                    if acquires {
                        shadow.order.acquire(wave, Scope::Dispatch, self.order.now);
                    }
                }
            }
        }
        if let Some(stream) = stream {
            shadow.waves[wave].waits.issue(scene, (stream, effects), exec, events);
        }
    }

    #[inline(always)]
    fn check_touch(&mut self, scene: &mut Scene<'_, '_>, shadow: &mut Shadow, touch: &Touch) {
        let own = &mut shadow.waves[usize::from(scene.wave.wave)];
        let (memory, past) = match touch.space {
            Space::Global(index) if !scene.job.map.regions[index].writable => (None, None),
            Space::Global(index) => (None, Some((&mut self.global[index], None))),
            Space::Gds => (None, Some((&mut self.gds, None))),
            Space::Scratch => (Some(&mut own.scratch), None),
            Space::Lds => {
                own.waits.check_lds(scene, touch);
                // The hardware allocates more than was asked for, but that is no promise.
                let (size, bytes) =
                    (self.lds_size.next_multiple_of(4) as usize, touch.transfer.size());
                if touch.end() > size
                    && let Some(lane) =
                        lanes_of(touch.mask).find(|&lane| touch.offset(lane) + bytes > size)
                {
                    out_of_share(scene, Share::LDS, lane, touch.offset(lane) as u32, bytes);
                }
                (
                    Some(&mut shadow.lds),
                    Some((&mut shadow.lds_history, Some(&mut shadow.lds_backlog))),
                )
            }
        };
        if let Some(past) = past {
            races::check(scene, touch, past, &mut self.order, &mut shadow.order);
        }
        uninitialized::follow(scene, touch, &mut own.registers, memory);
    }
}

impl WaveShadow {
    /// Makes the results of plain instructions defined, if they use nothing that is pending or
    /// undefined. Then they can run unwatched.
    #[inline(always)]
    fn passes(&mut self, effects: &Effects, wave: &Wave) -> bool {
        let exec = wave.exec();
        let is_clean = !self.waits.may_clash(effects) && !self.registers.taints(effects, exec);
        if is_clean {
            self.registers.define(effects, exec);
        }
        is_clean
    }
}

per_host! {
    fn run<_>(
        sanitizer: &mut Sanitizer,
        scene: &mut Scene<'_, '_>,
        shadow: &mut Shadow,
        block: (&[Step], &[SiteId]),
        wave: &mut Wave,
        bus: &mut Bus<'_>,
    ) -> Result<(), Stopped> {
        let ((steps, sites), mut line) = (block, 0);
        let is_ordinary = !wave.mode().indexes_gprs() && !wave.mode().skips_vectors();
        while let Some((step, &site)) = steps.get(line).zip(sites.get(line)) {
            let (known, own) = (&scene.sites[site], &mut shadow.waves[usize::from(scene.wave.wave)]);
            if let Some((count, effects)) = &known.stretch
                && let Some(stretch) = steps.get(line..line + count)
                && is_ordinary
                && own.passes(effects, wave)
            {
                for step in stretch {
                    if let Err(trap) = step.run(wave, bus) {
                        return Err((line, trap));
                    }
                }
                line += count;
                continue;
            }
            (scene.site, line) = (site, line + 1);
            let (Some(instruction), Some(effects)) = (&known.line.instruction, &known.effects) else {
                continue;
            };
            let exec = wave.exec();
            let (result, stream) = match (known.way, step) {
                (Way::Wait(wait), _) => {
                    own.waits.wait(wait);
                    continue;
                }
                (_, Step::Nothing) => continue,
                (Way::Plain, Step::Alu(op))
                    if is_ordinary && effects.reach == Reach::Enabled && own.passes(effects, wave) =>
                {
                    op.run(wave);
                    continue;
                }
                (Way::Access { stream, keeps_half }, _) => {
                    own.waits.check(scene, effects, exec);
                    if own.registers.taints(effects, exec) {
                        uninitialized::check_access(scene, instruction, effects, &own.registers, exec);
                    }
                    match keeps_half {
                        true => uninitialized::define_half(instruction, effects, &mut own.registers, exec),
                        false => own.registers.define(effects, exec),
                    }
                    bus.forget_events();
                    (step.run(wave, bus), stream)
                }
                _ => {
                    bus.forget_events();
                    let result = sanitizer.compute(scene, own, (step, instruction, effects), wave, bus);
                    (result, Stream::of(instruction))
                }
            };
            let issued = (stream.filter(|_| result.is_ok()), effects, exec);
            sanitizer.conclude(scene, shadow, issued, bus.events());
            if let Err(trap) = result {
                return Err((line - 1, trap));
            }
        }
        Ok(())
    }
}

/// DPP reads all lanes, but writes only those that are on.
#[inline(always)]
fn written_lanes(effects: &Effects, read: u64, wave: &Wave) -> u64 {
    if effects.reach == Reach::Neighbours { wave.exec() } else { read }
}

/// The scene's wave passes a barrier only because another has ended, at this site.
pub(super) fn divergent_barrier(scene: &mut Scene<'_, '_>, (wave, site): (WaveId, SiteId)) {
    scene.report(Rule::DivergentBarrier, &|scene| Finding {
        message: format!(
            "wave {} waits at a barrier that wave {} never reaches",
            scene.wave.wave, wave.wave
        ),
        lane: None,
        other: Some(("that wave has ended".to_owned(), scene.site(site, wave, None))),
        help: "let every wave pass as many barriers; to leave work out, turn lanes off".to_owned(),
    });
}

#[cold]
fn out_of_share(scene: &mut Scene<'_, '_>, share: Share, lane: usize, address: u32, bytes: usize) {
    scene.report(Rule::LdsBounds, &|scene| {
        let (name, key, size) = match share.space {
            Space::Gds => ("GDS", "gds", scene.job.header.gds),
            _ => ("LDS", "lds", scene.job.packet.lds),
        };
        let start = u64::from(share.base) + u64::from(address);
        let (limit, help) = match share.space {
            _ if start + bytes as u64 > size.into() => (
                format!("the kernel has {size}"),
                format!("check the address, or raise the header's `{key}`"),
            ),
            Space::Gds => (
                format!("`m0` allows {}", share.size),
                "put the size into the low half of `m0`, and the base into the high half"
                    .to_owned(),
            ),
            _ => (
                format!("`m0` allows {}", share.size),
                "put `s_mov_b32 m0, -1` before it".to_owned(),
            ),
        };
        let message = format!("an access of {bytes} bytes at byte {start} of {name}, but {limit}");
        Finding { message, lane: Some(lane), other: None, help }
    });
}
