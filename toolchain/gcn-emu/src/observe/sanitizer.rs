//! Runs each instruction under all the checks.

use gcn_isa::{Instruction, Register};

use super::effects::{Effects, Kind, Reach, Slot};
use super::findings::{Finding, Scene};
use super::order::{Local, Order, Scope};
use super::races::{self, History};
use super::shadow::{Bytes, Registers};
use super::sites::SiteId;
use super::trials::Trials;
use super::uninitialized;
use super::waits::Waits;
use crate::code::{Step, stack_entry};
use crate::dispatch::Job;
use crate::host::per_host;
use crate::memory::{Bus, Event, Share, Space, Touch};
use crate::trap::Trapped;
use crate::wave::{Sreg, Wave, lanes_of};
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
        self.order.barrier(&mut shadow.order);
    }

    /// The waves of a workgroup pass a barrier.
    pub(super) fn barrier(&mut self, shadow: &mut Shadow) {
        self.order.barrier(&mut shadow.order);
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
        if effects.written.contains(Slot::scalar(Sreg::EXEC)) {
            let entry = stack_entry(wave.mode());
            (0..4).for_each(|dword| own.registers.set(Slot::scalar(entry.plus(dword)), 0, 0, None));
        }
    }

    /// Runs a step.
    #[inline(always)]
    pub(super) fn step(
        &mut self,
        scene: &mut Scene<'_, '_>,
        shadow: &mut Shadow,
        step: &Step,
        wave: &mut Wave,
        bus: &mut Bus<'_>,
    ) -> Trapped {
        let (known, own) =
            (&scene.sites[scene.site], &mut shadow.waves[usize::from(scene.wave.wave)]);
        let (Some(instruction), Some(effects)) = (&known.line.instruction, &known.effects) else {
            return Ok(());
        };
        match step {
            Step::Nothing => {
                known.wait.into_iter().for_each(|wait| own.waits.wait(wait));
                Ok(())
            }
            Step::Alu(op) if !Effects::is_indexed(instruction, wave.mode()) => {
                let lanes = effects.reach.lanes(wave);
                own.waits.check(scene, effects, lanes);
                if own.registers.taints(effects, lanes) {
                    self.trials.run(
                        (scene.site, instruction, effects),
                        &mut own.registers,
                        wave,
                        &mut |wave| op.run(wave),
                    );
                } else {
                    own.registers.define(effects, written_lanes(effects, lanes, wave));
                    op.run(wave);
                }
                Ok(())
            }
            _ => self.other_step(scene, shadow, (step, instruction, effects), wave, bus),
        }
    }

    #[inline(never)]
    fn other_step(
        &mut self,
        scene: &mut Scene<'_, '_>,
        shadow: &mut Shadow,
        (step, instruction, mut effects): (&Step, &Instruction, &Effects),
        wave: &mut Wave,
        bus: &mut Bus<'_>,
    ) -> Trapped {
        let (own, exec) = (&mut shadow.waves[usize::from(scene.wave.wave)], wave.exec());
        bus.forget_events();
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
        let tainted = own.registers.taints(effects, lanes);
        let mut result = Ok(());
        if effects.kind == Kind::Memory {
            if tainted {
                uninitialized::check_access(scene, instruction, effects, &own.registers, exec);
            }
            result = step.run(wave, bus);
            uninitialized::define_results(
                instruction,
                effects,
                &mut own.registers,
                exec,
                scene.job.sram_ecc,
            );
        } else if tainted && can_vary && !matches!(step, Step::Direct(_)) {
            let mut execute = |wave: &mut Wave| result = step.run(wave, bus);
            self.trials.run(
                (scene.site, instruction, effects),
                &mut own.registers,
                wave,
                &mut execute,
            );
        } else {
            own.registers.define(effects, written_lanes(effects, lanes, wave));
            result = step.run(wave, bus);
        }
        let events = bus.events();
        for event in events {
            self.event(scene, shadow, event);
        }
        if result.is_ok() {
            shadow.waves[usize::from(scene.wave.wave)].waits.issue(scene, effects, exec, events);
        }
        result
    }

    #[inline(always)]
    fn event(&mut self, scene: &mut Scene<'_, '_>, shadow: &mut Shadow, event: &Event) {
        let wave = usize::from(scene.wave.wave);
        match *event {
            Event::Touch(ref touch) => check_touch(self, scene, shadow, touch),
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
}

/// DPP reads all lanes, but writes only those that are on.
#[inline(always)]
fn written_lanes(effects: &Effects, read: u64, wave: &Wave) -> u64 {
    if effects.reach == Reach::Neighbours { wave.exec() } else { read }
}

per_host! {
    fn check_touch<_>(sanitizer: &mut Sanitizer, scene: &mut Scene<'_, '_>, shadow: &mut Shadow, touch: &Touch) {
        let wave = usize::from(scene.wave.wave);
        let own = &mut shadow.waves[wave];
        let (memory, history) = match touch.space {
            Space::Global(index) => {
                (None, scene.job.map.regions[index].writable.then(|| &mut sanitizer.global[index]))
            }
            Space::Gds => (None, Some(&mut sanitizer.gds)),
            Space::Scratch => (Some(&mut own.scratch), None),
            Space::Lds => {
                own.waits.check_lds(scene, touch);
                // The hardware allocates more than was asked for, but that is no promise.
                let (size, bytes) = (scene.job.packet.lds.next_multiple_of(4) as usize, touch.transfer.size());
                if touch.end() > size
                    && let Some(lane) = lanes_of(touch.mask).find(|&lane| touch.offset(lane) + bytes > size)
                {
                    out_of_share(scene, Share::LDS, lane, touch.offset(lane) as u32, bytes);
                }
                (Some(&mut shadow.lds), Some(&mut shadow.lds_history))
            }
        };
        if let Some(history) = history {
            races::check(scene, touch, history, &mut sanitizer.order, (&mut shadow.order, wave));
        }
        uninitialized::follow(scene, touch, &mut own.registers, memory);
    }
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
