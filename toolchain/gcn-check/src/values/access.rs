//! `kernarg_bounds`, `lds_bounds` and `read_only`: accesses whose address is known to be wrong.

use gcn_isa::{Encoding, Field, Instruction, Role, TargetSet, Traits, op};
use gcn_object::{Access, Argument, ArgumentKind, Hidden, Kernel};

use super::arithmetic::add;
use super::state::{State, Value};
use super::{Fact, Reach, Values};
use crate::program::Step;
use crate::{Finding, Hint, Rule, StaleKernarg};

impl Values<'_> {
    /// Looks at the address of a memory instruction.
    pub(super) fn inspect(
        &self,
        index: usize,
        step: &Step,
        state: &State,
        from_aperture: bool,
        output: &mut Vec<Fact>,
    ) {
        let encoding = step.instruction.encoding();
        if matches!(encoding, Encoding::Flat) {
            let address = self.program.uses(step).iter().find(|used| used.role == Some(Role::Addr));
            let from_aperture =
                from_aperture && address.is_some_and(|used| state.aperture.has_any(used.span));
            match self.reach(step, state, from_aperture) {
                Reach::Memory => {}
                reach => output.push(Fact::Flat(index, reach)),
            }
        }
        let Some(kernel) = self.program.kernel else { return };
        if encoding.is_smem() {
            output.extend(self.stale_kernarg(step, state).map(Fact::StaleKernarg));
        }
        let traits = step.instruction.traits();
        let finding = match encoding {
            Encoding::Ds => self.lds_bounds(kernel, step, state),
            _ if traits.has(Traits::STORE.or(Traits::ATOMIC)) => {
                self.read_only(kernel, step, state)
            }
            _ if traits.has(Traits::LOAD) => self.kernarg_bounds(kernel, step, state),
            _ => None,
        };
        if let Some(finding) = finding {
            output.push(Fact::Finding(Box::new(finding)));
        }
    }

    fn stale_kernarg(&self, step: &Step, state: &State) -> Option<StaleKernarg> {
        let overwritten_at = self.program.steps[state.kernarg_overwritten?].offset;
        let halves = [0, 1].map(|half| self.operand(step, state, Role::Base, half));
        let restored = halves == [Some(Value::Kernarg(0)), Some(Value::KernargHigh)];
        (!restored && self.program.code.has_hint(step.offset, Hint::Kernarg))
            .then_some(StaleKernarg { offset: step.offset, overwritten_at })
    }

    /// The first register of a vector access's whole address, without its constant offset.
    fn address(&self, step: &Step, state: &State) -> Option<Value> {
        let part = |role| self.operand(step, state, role, 0);
        match step.instruction.encoding() {
            Encoding::Flat => part(Role::Addr),
            Encoding::Global if step.instruction.register(Role::Base).is_none() => part(Role::Addr),
            Encoding::Global => add(part(Role::Base), part(Role::Addr)),
            Encoding::Mubuf | Encoding::Mtbuf | Encoding::Smem => {
                add(add(part(Role::Base), part(Role::Addr)), part(Role::SOffset))
            }
            _ => None,
        }
    }

    fn read_only(&self, kernel: &Kernel, step: &Step, state: &State) -> Option<Finding> {
        let Value::Buffer(index) = self.address(step, state)? else { return None };
        let argument = &kernel.launch_arguments()[index as usize];
        let ArgumentKind::Buffer { access: Access::Read, .. } = argument.kind else { return None };
        let name = describe(argument);
        let message = format!("`{}` writes to {name}, which is read-only", step.mnemonic());
        let help = format!(
            "store through another pointer, or declare {name} writable: `&mut [T]` in Rust"
        );
        Some(Finding::new(Rule::ReadOnly, "store", step.offset, message).help(help))
    }

    fn kernarg_bounds(&self, kernel: &Kernel, step: &Step, state: &State) -> Option<Finding> {
        let instruction = &step.instruction;
        let (base, offset) = match instruction.encoding() {
            Encoding::Flat | Encoding::Global => (self.address(step, state)?, instruction.offset()),
            _ => self.scalar_source(step, state)?,
        };
        let Value::Kernarg(base) = base else { return None };
        let (size, start) = (i64::from(size_of_arguments(kernel)?), i64::from(base) + offset);
        let end = start + i64::from(width(instruction, Role::Dst));
        if (0..size).contains(&start) && end <= (size + 15) & !15
            || self.program.code.has_hint(step.offset, Hint::Unknown)
        {
            return None;
        }
        let name = step.mnemonic();
        let message = format!(
            "`{name}` reads bytes {start} to {} of the arguments, which have only {size}",
            end - 1
        );
        let in_dwords = self.program.target.is(TargetSet::GFX6_7) && instruction.flag(Field::Imm);
        let help = if in_dwords && start / 4 < size {
            format!(
                "this offset counts dwords on gfx6 and gfx7, so byte {} is written as {}",
                start / 4,
                start / 16
            )
        } else if (0..size).contains(&start) {
            "load fewer dwords; a load may run only up to the next multiple of 16".to_owned()
        } else {
            match kernel.parameters().last() {
                Some(last) => format!(
                    "correct the offset; the last argument, {}, starts at byte {}",
                    describe(last),
                    last.offset
                ),
                None => {
                    "correct the offset, or declare the arguments that the kernel takes".to_owned()
                }
            }
        };
        Some(Finding::new(Rule::KernargBounds, "load", step.offset, message).help(help))
    }

    fn lds_bounds(&self, kernel: &Kernel, step: &Step, state: &State) -> Option<Finding> {
        let instruction = &step.instruction;
        let Value::Between(lowest, highest) = self.operand(step, state, Role::Addr, 0)? else {
            return None;
        };
        let (offset, width) = furthest_part(instruction)?;
        let is_gds = instruction.flag(Field::Gds);
        let (space, size) =
            if is_gds { ("GDS", kernel.header.gds) } else { ("LDS", kernel.header.lds) };
        // The sum wraps, so an offset can bring a negative address back.
        let start = lowest.wrapping_add(offset);
        if start > highest.wrapping_add(offset)
            || u64::from(start) + u64::from(width) <= size.into()
        {
            return None;
        }
        let grows = |argument: &Argument| {
            matches!(
                argument.kind,
                ArgumentKind::Local(_) | ArgumentKind::Hidden(Hidden::DynamicLdsSize)
            )
        };
        let is_open = match is_gds {
            true => self.program.code.format.is_some_and(|format| !format.declares_gds()),
            false => kernel.launch_arguments().iter().any(grows),
        };
        if is_open || self.program.code.has_hint(step.offset, Hint::Unknown) {
            return None;
        }
        let (name, further) = (step.mnemonic(), if lowest == highest { "" } else { " or further" });
        let message = format!(
            "`{name}` accesses {space} at byte {start}{further}, but the kernel declares {size} bytes"
        );
        let help = format!(
            "correct the address, or declare at least {} bytes of {space}",
            u64::from(start) + u64::from(width)
        );
        Some(Finding::new(Rule::LdsBounds, space, step.offset, message).help(help))
    }
}

/// The bytes of the arguments without the padding after them, if the header tells.
fn size_of_arguments(kernel: &Kernel) -> Option<u32> {
    let listed = kernel.launch_arguments().iter().map(Argument::end).max().unwrap_or(0);
    match kernel.kernarg_size {
        0 if kernel.arguments_unknown => None,
        size if size.div_ceil(16) > listed.div_ceil(16) => Some(size),
        _ => Some(listed),
    }
}

/// The bytes that an operand moves.
fn width(instruction: &Instruction, role: Role) -> u32 {
    let name = instruction.opcode().name();
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    match instruction.register(role) {
        _ if has(&["byte", "_b8", "_u8", "_i8"]) => 1,
        _ if has(&["short", "_b16", "_u16", "_i16"]) => 2,
        register => register.map_or(4, |register| 4 * u32::from(register.count())),
    }
}

/// The offset and the size of the last piece of memory that a DS instruction touches.
fn furthest_part(instruction: &Instruction) -> Option<(u32, u32)> {
    let traits = instruction.traits();
    let moves_data = instruction.register(Role::Data).is_some() || traits.has(Traits::LOAD);
    if !moves_data || traits.has(Traits::CROSS_LANE) || instruction.opcode() == op::ds_ordered_count
    {
        return None;
    }
    let role = if traits.has(Traits::LOAD) { Role::Dst } else { Role::Data };
    let width = width(instruction, role);
    if !traits.has(Traits::TWO_OFFSETS) {
        return Some((instruction.field(Field::Offset), width));
    }
    let width = if role == Role::Dst { width / 2 } else { width };
    let stride = if instruction.opcode().name().contains("st64") { 64 * width } else { width };
    Some((stride * instruction.field(Field::Offset0).max(instruction.field(Field::Offset1)), width))
}

fn describe(argument: &Argument) -> String {
    match argument.name.as_str() {
        "" => format!("the argument at byte {}", argument.offset),
        name => format!("`{}`", name.escape_debug()),
    }
}
