//! The DS instructions that move data between lanes, and touch no memory.

use gcn_isa::{Instruction, Role, Swizzle, op};

use super::{Access, Bus, vector};
use crate::trap::Trapped;
use crate::wave::{LANES, Lanes, Vreg, Wave, lanes_of};

pub(crate) struct Permute {
    route: Route,
    data: Vreg,
    result: Vreg,
}

enum Route {
    /// The lane that each lane reads.
    Fixed([u8; LANES]),
    /// Each lane reads the lane that a register and an offset address.
    Backward(Vreg, u32),
    /// Each lane writes that lane.
    Forward(Vreg, u32),
}

impl Permute {
    pub(super) fn compile(instruction: &Instruction) -> Option<Permute> {
        let (address, offset) = (vector(instruction, Role::Addr)?, instruction.offset() as u32);
        let route = match instruction.opcode() {
            op::ds_permute_b32 => Route::Forward(address, offset),
            op::ds_bpermute_b32 => Route::Backward(address, offset),
            _ => {
                let swizzle = Swizzle::from_bits(instruction.target(), offset);
                Route::Fixed(std::array::from_fn(|lane| source(swizzle, lane as u8)))
            }
        };
        let data = vector(instruction, Role::Data).unwrap_or(address);
        Some(Permute { route, data, result: vector(instruction, Role::Dst)? })
    }
}

impl Access for Permute {
    /// A lane that is off gives zero.
    fn run(&self, wave: &mut Wave, _: &mut Bus<'_>) -> Trapped {
        let (exec, data) = (wave.exec(), &wave[self.data]);
        let read = |lane: usize| if exec >> lane & 1 != 0 { data[lane] } else { 0 };
        let addressed = |address: Vreg, offset: u32, lane: usize| {
            wave[address][lane].wrapping_add(offset) as usize / 4 % LANES
        };
        let values = match self.route {
            Route::Fixed(sources) => {
                Lanes::from_fn(|lane| read(usize::from(sources[lane]) % LANES))
            }
            Route::Backward(address, offset) => {
                Lanes::from_fn(|lane| read(addressed(address, offset, lane)))
            }
            Route::Forward(address, offset) => {
                let mut values = Lanes::ZERO;
                lanes_of(exec)
                    .for_each(|lane| values[addressed(address, offset, lane)] = data[lane]);
                values
            }
        };
        match exec {
            u64::MAX => wave[self.result] = values,
            _ => lanes_of(exec).for_each(|lane| wave[self.result][lane] = values[lane]),
        }
        Ok(())
    }
}

fn source(swizzle: Swizzle, lane: u8) -> u8 {
    let within_half = match swizzle {
        Swizzle::QuadPerm(lanes) => lane & !3 | lanes >> (2 * (lane & 3)) & 3,
        Swizzle::Bitmask { and, or, xor } => (lane & and | or) ^ xor,
        Swizzle::Fft(mask) => (lane << 3).reverse_bits() >> mask.count_ones() | lane & mask,
        Swizzle::Rotate { right, amount, mask } => {
            let moved = if right { lane.wrapping_sub(amount) } else { lane + amount };
            lane & mask | moved & !mask
        }
    };
    lane & 32 | within_half & 31
}
