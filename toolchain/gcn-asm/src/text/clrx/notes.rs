//! What only Catalyst's kernels have: user data and buffer ids, or else notes written out in full.

use gcn_object::UserData;

use super::{Block, Container, Declared, choice};
use crate::text::assembler::Assembler;
use crate::text::cursor::Cursor;
use crate::text::fault::{Fault, Parsed};
use crate::text::sections::Kind;

/// The directives that start a note, from type 1 on.
#[rustfmt::skip]
const NOTES: [&str; 17] = [
    ".proginfo", ".inputs", ".outputs", ".condout", ".floatconsts", ".intconsts", ".boolconsts",
    ".earlyexit", ".globalbuffers", ".constantbuffers", ".inputsamplers", ".persistentbuffers",
    ".scratchbuffers", ".subconstantbuffers", ".uavmailboxsize", ".uav", ".uavopmask",
];
const UAV: u32 = 16;

/// The classes of user data, from 0 on.
#[rustfmt::skip]
const CLASSES: [&str; 33] = [
    "imm_resource", "imm_sampler", "imm_const_buffer", "imm_vertex_buffer", "imm_uav",
    "imm_alu_float_const", "imm_alu_bool32_const", "imm_gds_counter_range", "imm_gds_memory_range",
    "imm_gws_base", "imm_work_item_range", "imm_work_group_range", "imm_dispatch_id",
    "imm_scratch_buffer", "imm_heap_buffer", "imm_kernel_arg", "sub_ptr_fetch_shader",
    "ptr_resource_table", "ptr_internal_resource_table", "ptr_sampler_table",
    "ptr_const_buffer_table", "ptr_vertex_buffer_table", "ptr_so_buffer_table", "ptr_uav_table",
    "ptr_internal_global_table", "ptr_extended_user_data", "ptr_indirect_resource",
    "ptr_indirect_internal_resource", "ptr_indirect_uav", "imm_context_base", "imm_lds_esgs_size",
    "imm_global_offset", "imm_generic_user_data",
];

impl Assembler<'_> {
    /// Carries out a directive that starts a note or adds to one.
    pub(super) fn note_directive(&mut self, name: &str, cursor: &mut Cursor<'_>) -> Parsed<bool> {
        let kernel = self.clrx.current.map(|index| &self.clrx.kernels[index]);
        let Some(kernel) =
            kernel.filter(|k| !k.has_config && self.container() == Container::Catalyst)
        else {
            return Ok(false);
        };
        let words = match (name, kernel.block) {
            (".entry", Block::Note(UAV)) => self.dwords::<4>(cursor)?.to_vec(),
            (".entry" | ".cbmask" | ".segment" | ".sampler", Block::Note(_)) => {
                self.dwords::<2>(cursor)?.to_vec()
            }
            _ => {
                let section = format!("note {} of {}", kernel.notes.len(), kernel.name);
                let kind = match NOTES.iter().position(|&note| note == name) {
                    Some(index) => index as u32 + 1,
                    None if name == ".calnote" => self.dword(cursor)?,
                    None => return Ok(false),
                };
                self.sections.switch(&section, Kind::Unloaded)?;
                let (id, kernel) = (self.sections.here().section, self.kernel(name)?);
                kernel.notes.push((kind, id));
                kernel.block = Block::Note(kind);
                if cursor.is_at_end() { Vec::new() } else { vec![self.dword(cursor)?] }
            }
        };
        words.into_iter().try_for_each(|word| self.emit_data(&word.to_le_bytes(), 1))?;
        Ok(true)
    }

    pub(super) fn catalyst_setting(
        &mut self,
        kernel: &mut Declared,
        name: &str,
        cursor: &mut Cursor<'_>,
    ) -> Parsed<bool> {
        let options = &mut kernel.catalyst;
        match name {
            ".uavid" => options.uav_id = Some(self.unsigned(cursor, 1023, "the id")?),
            ".printfid" => options.printf_id = Some(self.unsigned(cursor, 1023, "the id")?),
            ".cbid" => options.constants_id = Some(self.unsigned(cursor, 1023, "the id")?),
            ".privateid" => options.private_id = Some(self.unsigned(cursor, 1023, "the id")?),
            ".uavprivate" => options.uav_private = Some(self.dword(cursor)?),
            ".earlyexit" => options.early_exit = self.dword(cursor)?,
            ".condout" => options.conditional_output = self.dword(cursor)?,
            ".useprintf" => options.uses_printf = true,
            ".useconstdata" => options.uses_constants = true,
            ".sampler" => self.each(cursor, |this, cursor| {
                this.dword(cursor).map(|value| options.samplers.push(value))
            })?,
            ".userdata" => {
                let classes: Vec<_> = CLASSES.into_iter().zip(0..).collect();
                let class = choice(cursor, "a class of user data", &classes)?;
                cursor.expect(b',')?;
                let [slot, first, count] = self.dwords(cursor)?;
                if first.saturating_add(count) > 16 || kernel.user_data.len() == 16 {
                    return Err(Fault::statement("the user data must lie in s0 to s15"));
                }
                kernel.user_data.push(UserData {
                    class,
                    slot,
                    first: first as u8,
                    count: count as u8,
                });
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
