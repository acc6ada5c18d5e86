//! Global wave sync: barriers and semaphores for all the waves of a dispatch.

use std::sync::{Mutex, PoisonError};

use gcn_isa::{Instruction, Opcode, Role, op};

use super::{Access, Bus, Event, vector};
use crate::trap::{Trap, Trapped};
use crate::wave::{Vreg, Wave, lanes_of};

const RESOURCES: usize = 64;

#[derive(Clone, Copy, Default)]
struct Resource {
    /// `None` until something sets it, which a driver may have done before the launch.
    counter: Option<u32>,
    /// Counts the times that all waiting waves were let go.
    round: u32,
}

/// The state of a dispatch's barriers and semaphores.
pub(crate) struct Resources(Mutex<[Resource; RESOURCES]>);

impl Default for Resources {
    fn default() -> Resources {
        Resources(Mutex::new([Resource::default(); RESOURCES]))
    }
}

/// A wave's place in the queues that it can wait in.
#[derive(Clone, Copy, Default)]
pub(crate) struct Turn {
    /// The round of the resource for whose end it waits.
    pub(crate) round: Option<u32>,
    /// Whether all earlier waves are done with `ds_ordered_count`.
    pub(crate) is_first: bool,
    /// Whether it has let later waves go on with `ds_ordered_count`.
    pub(crate) has_released: bool,
}

pub(crate) struct WaveSync {
    opcode: Opcode,
    offset: u32,
    data: Option<Vreg>,
}

impl WaveSync {
    pub(super) fn compile(instruction: &Instruction) -> WaveSync {
        let (opcode, offset) = (instruction.opcode(), instruction.offset() as u32);
        WaveSync { opcode, offset, data: vector(instruction, Role::Data) }
    }
}

impl Access for WaveSync {
    /// A wave that has to wait runs the instruction again later.
    fn run(&self, wave: &mut Wave, bus: &mut Bus<'_>) -> Trapped {
        let lane = lanes_of(wave.exec()).next().unwrap_or(0);
        let value = self.data.map_or(0, |data| wave[data][lane]);
        let mut resources = bus.resources.0.lock().unwrap_or_else(PoisonError::into_inner);
        let resource = &mut resources[((wave.m0() >> 16) + self.offset) as usize % RESOURCES];
        let (count, next_round) = (resource.counter.unwrap_or(0), resource.round.wrapping_add(1));
        let waited = bus.turn.round.take();
        let mut waits = false;
        match self.opcode {
            _ if waited.is_some_and(|round| round != resource.round) => {}
            op::ds_gws_init => resource.counter = Some(value),
            op::ds_gws_sema_v => resource.counter = Some(count.wrapping_add(1)),
            op::ds_gws_sema_br => resource.counter = Some(count.wrapping_add(value)),
            op::ds_gws_sema_release_all => resource.round = next_round,
            op::ds_gws_sema_p if count > 0 => resource.counter = Some(count - 1),
            op::ds_gws_barrier if waited.is_none() => match resource.counter.unwrap_or(value) {
                0 => *resource = Resource { counter: Some(value), round: next_round },
                missing => (resource.counter, waits) = (Some(missing - 1), true),
            },
            _ => waits = true,
        }
        if let Some(events) = &mut bus.events {
            let may_wait = matches!(self.opcode, op::ds_gws_barrier | op::ds_gws_sema_p);
            events.push(Event::Synchronised { acquires: may_wait && !waits });
        }
        if waits {
            bus.turn.round = Some(resource.round);
            return Err(Box::new(Trap::Blocked));
        }
        Ok(())
    }
}
