//! Whether a kernel's code can be moved away from the rest of its image.

use gcn_isa::{Instruction, Role, op};

use super::scan::{added_constant, instructions};
use crate::error::{bail, ensure};
use crate::{CodeObject, Kernel, Result, SectionKind};

/// How many instructions after `s_getpc_b64` the addition of the distance may come.
const WINDOW: usize = 8;

impl CodeObject {
    /// Names the first thing outside the kernel's own code that it refers to.
    pub(super) fn check_self_contained(&self, kernel: &Kernel) -> Result<()> {
        let (entry, size) = (kernel.entry, kernel.code_size);
        let own = |place| (entry..entry.after(size)).contains(&place);
        if let Some(relocation) = self.image.relocations.iter().find(|r| own(r.place)) {
            let address = self.image.address(relocation.target);
            bail!("it {}", self.describe_reference(address.wrapping_add_signed(relocation.addend)));
        }
        let code: Vec<_> = instructions(self.target(), self.code(kernel)).collect();
        for (index, (offset, instruction)) in code.iter().enumerate() {
            let distance = match instruction.branch_distance() {
                Some(distance) => i64::from(distance),
                None if instruction.opcode() == op::s_getpc_b64 => {
                    let Some(distance) = distance_from(instruction, &code[index + 1..]) else {
                        bail!(
                            "it takes its own address at {offset:#x}, and may reach outside its code"
                        )
                    };
                    4 + distance
                }
                None => continue,
            };
            let address = self.image.address(entry).wrapping_add_signed(offset + distance);
            let inside = (0..=size as i64).contains(&(offset + distance))
                && (offset + distance < size as i64 || instruction.branch_distance().is_some());
            ensure!(inside, "it {}", self.describe_reference(address));
        }
        Ok(())
    }

    fn describe_reference(&self, address: u64) -> String {
        let Some(location) = self.image.locate(address) else {
            return format!("refers to {address:#x}, outside its code");
        };
        let section = &self.image.sections[location.section.0];
        let before = self.image.symbols.iter().filter(|symbol| {
            symbol.location.section == location.section
                && location.offset.wrapping_sub(symbol.location.offset) < symbol.size.max(1)
        });
        let name = match before.max_by_key(|symbol| symbol.location) {
            Some(symbol) => format!("`{}`", symbol.name),
            None => format!("`{}` + {:#x}", section.name, location.offset),
        };
        match section.kind {
            SectionKind::Code => format!("calls or reads {name}, outside its own code"),
            SectionKind::ReadOnly => format!("reads the constant data {name}"),
            _ if section.name == ".got" => {
                "calls a function or uses data by its address".to_owned()
            }
            _ => format!("uses the variable {name}"),
        }
    }
}

/// What the code adds to the address that `s_getpc_b64` gave it.
fn distance_from(get: &Instruction, after: &[(i64, Instruction)]) -> Option<i64> {
    let pair = get.register(Role::Dst).or(get.register(Role::SDst))?;
    let low = pair.part(0, 1)?;
    let uses = |next: &&Instruction| next.accesses().iter().any(|a| a.register.overlaps(low));
    added_constant(after.iter().take(WINDOW).map(|(_, next)| next).find(uses)?, low)
}
