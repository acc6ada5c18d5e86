//! The directives inside `.config` and `.hsaconfig`.

use std::ops::RangeInclusive;

use gcn_object::{Header, HeaderKind, Kernel, RawHeader};

use super::header::Setup;
use super::{Block, Container, Declared, Use, has_value};
use crate::text::assembler::Assembler;
use crate::text::cursor::Cursor;
use crate::text::fault::{Fault, Parsed};

/// The settings that no table below has.
#[rustfmt::skip]
pub(super) const NAMES: &[&str] = &[
    ".arg", ".cbid", ".codeversion", ".condout", ".cws", ".default_hsa_features", ".dims",
    ".earlyexit", ".entry", ".exceptions", ".fixed_work_group_size", ".floatmode",
    ".gdssize", ".hwlocal", ".hwregion", ".localsize", ".machine", ".max_flat_work_group_size",
    ".pgmrsrc1", ".pgmrsrc2", ".printfid", ".priority", ".private_elem_size", ".privateid",
    ".reqd_work_group_size", ".reserved_sgprs", ".reserved_vgprs", ".runtime_handle", ".sampler",
    ".scratchbuffer", ".setupargs", ".sgprsnum", ".spilledsgprs", ".spilledvgprs", ".tgsize",
    ".uavid", ".uavprivate", ".use_grid_workgroup_count", ".useconstdata", ".useprintf",
    ".userdata", ".userdatanum", ".vectypehint", ".vgprsnum", ".work_group_size_hint",
];

const USES: [(&str, Use); 4] = [
    (".useargs", Use::Args),
    (".usesetup", Use::Setup),
    (".useenqueue", Use::Enqueue),
    (".usegeneric", Use::Generic),
];

/// The switches in `COMPUTE_PGM_RSRC1`, with their bits.
const MODES: [(&str, u32); 4] =
    [(".privmode", 20), (".dx10clamp", 21), (".debugmode", 22), (".ieeemode", 23)];

#[derive(Clone, Copy)]
pub(crate) enum Takes {
    Nothing,
    Number,
    /// A power of two, of which the field holds the exponent.
    Power,
}

/// The directives that set one field of `amd_kernel_code_t`.
#[rustfmt::skip]
pub(crate) const FIELDS: &[(&str, Takes, &str)] = &[
    (".use_private_segment_buffer", Takes::Nothing, "enable_sgpr_private_segment_buffer"),
    (".use_dispatch_ptr",           Takes::Nothing, "enable_sgpr_dispatch_ptr"),
    (".use_queue_ptr",              Takes::Nothing, "enable_sgpr_queue_ptr"),
    (".use_kernarg_segment_ptr",    Takes::Nothing, "enable_sgpr_kernarg_segment_ptr"),
    (".use_dispatch_id",            Takes::Nothing, "enable_sgpr_dispatch_id"),
    (".use_flat_scratch_init",      Takes::Nothing, "enable_sgpr_flat_scratch_init"),
    (".use_private_segment_size",   Takes::Nothing, "enable_sgpr_private_segment_size"),
    (".use_ordered_append_gds",     Takes::Nothing, "enable_ordered_append_gds"),
    (".use_ptr64",                  Takes::Nothing, "is_ptr64"),
    (".use_dynamic_call_stack",     Takes::Nothing, "is_dynamic_callstack"),
    (".use_debug_enabled",          Takes::Nothing, "is_debug_enabled"),
    (".use_xnack_enabled",          Takes::Nothing, "is_xnack_enabled"),
    (".kernel_code_entry_offset",   Takes::Number,  "kernel_code_entry_byte_offset"),
    (".kernel_code_prefetch_offset", Takes::Number, "kernel_code_prefetch_byte_offset"),
    (".kernel_code_prefetch_size",  Takes::Number,  "kernel_code_prefetch_byte_size"),
    (".max_scratch_backing_memory", Takes::Number,  "max_scratch_backing_memory_byte_size"),
    (".workitem_private_segment_size", Takes::Number, "workitem_private_segment_byte_size"),
    (".workgroup_group_segment_size", Takes::Number, "workgroup_group_segment_byte_size"),
    (".private_segment_fixed_size", Takes::Number,  "workitem_private_segment_byte_size"),
    (".group_segment_fixed_size",   Takes::Number,  "workgroup_group_segment_byte_size"),
    (".gds_segment_size",           Takes::Number,  "gds_segment_byte_size"),
    (".kernarg_segment_size",       Takes::Number,  "kernarg_segment_byte_size"),
    (".workgroup_fbarrier_count",   Takes::Number,  "workgroup_fbarrier_count"),
    (".wavefront_sgpr_count",       Takes::Number,  "wavefront_sgpr_count"),
    (".workitem_vgpr_count",        Takes::Number,  "workitem_vgpr_count"),
    (".debug_wavefront_private_segment_offset_sgpr", Takes::Number, "debug_wavefront_private_segment_offset_sgpr"),
    (".debug_private_segment_buffer_sgpr", Takes::Number, "debug_private_segment_buffer_sgpr"),
    (".call_convention",            Takes::Number,  "call_convention"),
    (".runtime_loader_kernel_symbol", Takes::Number, "runtime_loader_kernel_symbol"),
    (".kernarg_segment_align",      Takes::Power,   "kernarg_segment_alignment"),
    (".group_segment_align",        Takes::Power,   "group_segment_alignment"),
    (".private_segment_align",      Takes::Power,   "private_segment_alignment"),
    (".wavefront_size",             Takes::Power,   "wavefront_size"),
];

pub(super) fn tabled_names() -> impl Iterator<Item = &'static str> {
    FIELDS
        .iter()
        .map(|row| row.0)
        .chain(USES.iter().map(|row| row.0))
        .chain(MODES.iter().map(|row| row.0))
}

/// `x`, `xy` and so on, or nothing, as a bit for each axis.
fn axes(cursor: &mut Cursor<'_>) -> Parsed<u32> {
    let start = cursor.position();
    let bit = |letter: char| "xyz".find(letter.to_ascii_lowercase()).map(|axis| 1 << axis);
    let bits = cursor.word().chars().try_fold(0, |bits, letter| Some(bits | bit(letter)?));
    bits.ok_or_else(|| {
        Fault::new(cursor.since(start), "expected some of the letters `x`, `y` and `z`")
    })
}

impl Assembler<'_> {
    pub(super) fn kernel_setting(&mut self, name: &str, cursor: &mut Cursor<'_>) -> Parsed<bool> {
        let plain = name.strip_prefix(".hsa_").map(|rest| format!(".{rest}"));
        let plain = plain.as_deref().unwrap_or(name);
        let is_listed = NAMES.contains(&plain) || tabled_names().any(|known| known == plain);
        if !is_listed && !name.starts_with(".md_") {
            return Ok(false);
        }
        // Expressions need the assembler, so the kernel is taken out of it meanwhile.
        let mut kernel = std::mem::take(self.kernel(name)?);
        let result = self.apply_setting(&mut kernel, name, plain, cursor);
        *self.kernel(name)? = kernel;
        result
    }

    fn apply_setting(
        &mut self,
        kernel: &mut Declared,
        name: &str,
        plain: &str,
        cursor: &mut Cursor<'_>,
    ) -> Parsed<bool> {
        let container = self.container();
        let (block, opener) = match name {
            ".arg" if container == Container::Gallium => (Block::Arguments, ".args"),
            ".entry" => (Block::Registers, ".proginfo"),
            _ => (Block::Config, ".config"),
        };
        if kernel.block != block {
            return Err(Fault::statement(format!("`{name}` stands outside `{opener}`"))
                .help(format!("put `{opener}` before it")));
        }
        let setup = if plain == name { &mut kernel.setup } else { &mut kernel.hsa_setup };
        if self.register_setting(setup, plain, cursor)? {
            return Ok(true);
        }
        let fields = self.field_setting(name, cursor)?;
        let is_plain_amdcl2 = container == Container::Amdcl2 && !kernel.is_hsa_config;
        if let Some(fields) = fields {
            let help = match container {
                Container::Catalyst => "Catalyst's kernels have no `amd_kernel_code_t`",
                Container::Gallium if self.llvm_version() < super::program::LLVM_4 => {
                    "it needs `.llvm_version 40000` or later"
                }
                _ if is_plain_amdcl2 => "it needs `.hsaconfig` in place of `.config`",
                _ => {
                    kernel.fields.retain(|(field, _)| fields.iter().all(|(new, _)| new != field));
                    kernel.fields.extend(fields);
                    return Ok(true);
                }
            };
            return Err(
                Fault::statement(format!("`{name}` has no meaning here")).help(help.to_owned())
            );
        }
        if let Some(&(_, switch)) = USES.iter().find(|row| row.0 == name) {
            // A kernel's record says that it launches kernels, whatever gives its header.
            let is_in_record = container == Container::Amdcl2 && matches!(switch, Use::Enqueue);
            if !is_plain_amdcl2 && !is_in_record {
                let help =
                    "here, name each user SGPR, as with `.use_kernarg_segment_ptr`".to_owned();
                return Err(
                    Fault::statement(format!("`{name}` is for AMDCL2's `.config`")).help(help)
                );
            }
            kernel.uses[switch as usize] = true;
            return Ok(true);
        }
        match name {
            ".arg" | ".setupargs" => self.declare_arguments(kernel, name, cursor)?,
            ".cws" | ".reqd_work_group_size" => kernel.required_workgroup = self.sizes(cursor)?,
            ".work_group_size_hint" => kernel.workgroup_hint = self.sizes(cursor)?,
            ".max_flat_work_group_size" => {
                kernel.max_workgroup =
                    Some(self.unsigned(cursor, Kernel::MAX_WORKGROUP, "the size")?)
            }
            ".vectypehint" => cursor.name("a type")?.clone_into(&mut kernel.vector_type_hint),
            ".spilledsgprs" | ".spilledvgprs" => {
                kernel.spilled[usize::from(name != ".spilledsgprs")] = self.dword(cursor)?
            }
            ".entry" => kernel.clover_registers.push(self.dwords(cursor)?),
            // ROCm's metadata is written from the header, so that the two cannot disagree.
            ".fixed_work_group_size" | ".runtime_handle" => _ = cursor.take_rest(),
            _ if name.starts_with(".md_") => _ = cursor.take_rest(),
            _ if plain != name => return Ok(false),
            _ if container == Container::Catalyst => {
                return self.catalyst_setting(kernel, name, cursor);
            }
            _ => {
                return Err(Fault::statement(format!(
                    "`{name}` is supported only for Catalyst's `.amd`"
                )));
            }
        }
        Ok(true)
    }

    /// The settings from which the registers of every format are computed.
    fn register_setting(
        &mut self,
        setup: &mut Setup,
        name: &str,
        cursor: &mut Cursor<'_>,
    ) -> Parsed<bool> {
        match name {
            ".dims" => {
                let groups = axes(cursor)?;
                setup.dimensions =
                    Some((groups, cursor.eat(b',').then(|| axes(cursor)).transpose()?));
            }
            ".sgprsnum" => setup.sgprs = Some(self.unsigned(cursor, 112, "the number of SGPRs")?),
            ".vgprsnum" => setup.vgprs = Some(self.unsigned(cursor, 256, "the number of VGPRs")?),
            ".userdatanum" => {
                setup.user_sgprs = Some(self.unsigned(cursor, 16, "the number of user SGPRs")?)
            }
            ".localsize" | ".hwlocal" => {
                setup.lds = Some(self.unsigned(cursor, 64 << 10, "the size of LDS")?)
            }
            ".gdssize" | ".hwregion" => {
                setup.gds = self.unsigned(cursor, Header::MAX_GDS, "the size of GDS")?
            }
            ".scratchbuffer" => {
                setup.scratch = Some(self.unsigned(cursor, u32::MAX, "the size of scratch")?)
            }
            ".floatmode" => {
                setup.float_mode = Some(self.unsigned(cursor, 0xff, "the float mode")?)
            }
            ".priority" => setup.priority = self.unsigned(cursor, 3, "the priority")?,
            ".exceptions" => setup.exceptions = self.unsigned(cursor, 0x7f, "the mask")?,
            ".tgsize" => setup.group_info = true,
            ".pgmrsrc1" => setup.given[0] = self.dword(cursor)?,
            ".pgmrsrc2" => setup.given[1] = self.dword(cursor)?,
            _ => match MODES.iter().find(|row| row.0 == name) {
                Some((_, bit)) => setup.modes |= 1 << bit,
                None => return Ok(false),
            },
        }
        Ok(true)
    }

    /// The fields of `amd_kernel_code_t` that the directive sets, if it is such a one.
    fn field_setting(
        &mut self,
        name: &str,
        cursor: &mut Cursor<'_>,
    ) -> Parsed<Option<Vec<(&'static str, i64)>>> {
        let start = cursor.position();
        let paired = |fields: &[&'static str], values: &[u32]| {
            fields.iter().copied().zip(values.iter().map(|&value| value.into())).collect()
        };
        let fields: Vec<_> = match name {
            ".codeversion" => paired(
                &["amd_code_version_major", "amd_code_version_minor"],
                &self.dwords::<2>(cursor)?,
            ),
            ".machine" => {
                let fields = [
                    "amd_machine_kind",
                    "amd_machine_version_major",
                    "amd_machine_version_minor",
                    "amd_machine_version_stepping",
                ];
                paired(&fields, &self.dwords::<4>(cursor)?)
            }
            ".reserved_sgprs" | ".reserved_vgprs" => {
                let [first, last] = self.dwords(cursor)?;
                let fields = match name {
                    ".reserved_sgprs" => ["reserved_sgpr_first", "reserved_sgpr_count"],
                    _ => ["reserved_vgpr_first", "reserved_vgpr_count"],
                };
                paired(&fields, &[first, last.wrapping_sub(first).wrapping_add(1)])
            }
            ".use_grid_workgroup_count" => {
                let fields = [
                    "enable_sgpr_grid_workgroup_count_x",
                    "enable_sgpr_grid_workgroup_count_y",
                    "enable_sgpr_grid_workgroup_count_z",
                ];
                let axes = axes(cursor)?;
                paired(&fields, &[0, 1, 2].map(|axis| axes >> axis & 1))
            }
            ".private_elem_size" => {
                vec![("private_element_size", i64::from(self.power_of_two(cursor, 2..=16)?) - 1)]
            }
            ".default_hsa_features" => {
                let is_amdcl2 = self.container() == Container::Amdcl2;
                let fields = [
                    "enable_sgpr_private_segment_buffer",
                    "enable_sgpr_kernarg_segment_ptr",
                    "private_element_size",
                    "is_ptr64",
                    "enable_sgpr_dispatch_ptr",
                ];
                paired(
                    &fields,
                    &[1, 1, 1, (!is_amdcl2 || self.is_64bit()).into(), (!is_amdcl2).into()],
                )
            }
            _ => match FIELDS.iter().find(|row| row.0 == name) {
                Some(&(_, Takes::Nothing, field)) => vec![(field, 1)],
                Some(&(_, Takes::Number, field)) => vec![(field, self.integer(cursor)?)],
                Some(&(_, Takes::Power, field)) => {
                    vec![(field, self.power_of_two(cursor, 1..=1 << 31)?.into())]
                }
                None => return Ok(None),
            },
        };
        let mut trial = RawHeader::zeroed(HeaderKind::KernelCode);
        for &(field, value) in &fields {
            trial.set(field, value).map_err(|error| Fault::from(error).at(cursor.since(start)))?;
        }
        Ok(Some(fields))
    }

    /// Reads a power of two, and gives its exponent.
    pub(super) fn power_of_two(
        &mut self,
        cursor: &mut Cursor<'_>,
        range: RangeInclusive<i64>,
    ) -> Parsed<u32> {
        let start = cursor.position();
        let value = self.integer_in(cursor, range, "the value")? as u64;
        match value.is_power_of_two() {
            true => Ok(value.ilog2()),
            false => Err(Fault::new(cursor.since(start), format!("{value} is not a power of two"))),
        }
    }

    /// Up to three sizes of a workgroup. One that is left out is 1, and zeros stand for none.
    fn sizes(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Option<[u32; 3]>> {
        let mut sizes = [1; 3];
        for (axis, size) in sizes.iter_mut().enumerate() {
            let is_given = match axis {
                0 => !cursor.is_at_end() && cursor.peek() != b',',
                _ => has_value(cursor),
            };
            if is_given {
                *size = self.unsigned(cursor, Kernel::MAX_WORKGROUP, "the size of a workgroup")?;
            }
        }
        Ok((sizes[0] != 0).then(|| sizes.map(|size| size.max(1))))
    }
}
