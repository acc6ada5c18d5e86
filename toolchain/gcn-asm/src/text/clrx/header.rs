//! From a kernel's settings and the registers that it uses to its header, with clrxasm's defaults.

use gcn_check::Usage;
use gcn_isa::{Generation, Target};
use gcn_object::{ExtraSgprs, Header, HeaderKind, RawHeader, UserSgpr, UserSgprs};

use super::{Declared, Use};
use crate::text::fault::Parsed;

/// The settings that every format has.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Setup {
    /// The axes of the group ids and, if they are given apart, of the local ids.
    pub(super) dimensions: Option<(u32, Option<u32>)>,
    pub(super) sgprs: Option<u32>,
    pub(super) vgprs: Option<u32>,
    pub(super) user_sgprs: Option<u32>,
    pub(super) lds: Option<u32>,
    pub(super) scratch: Option<u32>,
    pub(super) gds: u32,
    pub(super) float_mode: Option<u32>,
    pub(super) priority: u32,
    pub(super) exceptions: u32,
    pub(super) group_info: bool,
    /// The switches in `COMPUTE_PGM_RSRC1`.
    pub(super) modes: u32,
    /// `.pgmrsrc1` and `.pgmrsrc2`.
    pub(super) given: [u32; 2],
}

/// The bits of `COMPUTE_PGM_RSRC2` that no setting gives, or that settings only add to.
const KEPT: u32 = 0xffff_e440;
const DX10_CLAMP: u32 = 1 << 21;
/// What each [`Use`] adds to the user SGPRs.
const LOADED_BY_USE: [UserSgpr; 4] =
    [UserSgpr::Kernarg, UserSgpr::Dispatch, UserSgpr::FlatScratchInit, UserSgpr::Queue];

impl Setup {
    /// With what Gallium's `.hsa_*` settings add.
    fn with(self, hsa: Self) -> Self {
        let dimensions = match (self.dimensions, hsa.dimensions) {
            (Some(_), Some(_)) => {
                Some((self.groups() | hsa.groups(), Some(self.locals() | hsa.locals())))
            }
            (own, other) => own.or(other),
        };
        Self {
            dimensions,
            sgprs: hsa.sgprs.or(self.sgprs),
            vgprs: hsa.vgprs.or(self.vgprs),
            user_sgprs: hsa.user_sgprs.or(self.user_sgprs),
            lds: hsa.lds.or(self.lds),
            scratch: hsa.scratch.or(self.scratch),
            gds: self.gds,
            float_mode: Some(self.float_mode() | hsa.float_mode()),
            priority: self.priority.max(hsa.priority),
            exceptions: self.exceptions | hsa.exceptions,
            group_info: self.group_info || hsa.group_info,
            modes: self.modes | hsa.modes,
            given: [0, 1].map(|index| self.given[index] | hsa.given[index]),
        }
    }

    fn float_mode(&self) -> u32 {
        self.float_mode.unwrap_or(0xc0)
    }

    fn groups(&self) -> u32 {
        self.dimensions.map_or(self.given[1] >> 7 & 7, |(groups, _)| groups)
    }

    /// clrxasm lets `.dims` drop the local ids that `.pgmrsrc2` asks for. Here they stay.
    fn locals(&self) -> u32 {
        let asked = [0, 2, 4, 4][self.given[1] as usize >> 11 & 3];
        self.dimensions.map_or(1, |(groups, locals)| locals.unwrap_or(groups)) | asked
    }

    /// Whether `.dims` leaves out a group id that `.pgmrsrc2` asks for.
    pub(super) fn drops_group_id(&self) -> bool {
        self.given[1] >> 7 & 7 & !self.groups() != 0
    }

    /// The SGPRs without the extras, and the VGPRs, that are loaded or used.
    fn needs(&self, user_sgprs: u32, usage: &Usage) -> [u32; 2] {
        let has_scratch = self.scratch.unwrap_or(0) != 0;
        let system =
            self.groups().count_ones() + u32::from(self.group_info) + u32::from(has_scratch);
        let locals = u32::BITS - self.locals().leading_zeros();
        [(user_sgprs + system).max(usage.sgprs.into()), locals.max(usage.vgprs.into())]
    }

    /// `COMPUTE_PGM_RSRC1` and `2`, without the size of LDS.
    fn registers(&self, [sgprs, vgprs]: [u32; 2], user_sgprs: u32) -> [u32; 2] {
        let first = ((vgprs.max(1) - 1) / 4)
            | ((sgprs.max(1) - 1) / 8) << 6
            | self.priority << 10
            | self.float_mode() << 12;
        let second = u32::from(self.scratch.unwrap_or(0) != 0)
            | user_sgprs << 1
            | self.groups() << 7
            | u32::from(self.group_info) << 10
            | (self.locals() | 1).ilog2() << 11
            | self.exceptions << 24;
        [first | self.modes | self.given[0], second | self.given[1] & KEPT]
    }

    fn lds_field(&self, target: Target) -> u32 {
        Header { lds: self.lds.unwrap_or(0), ..Header::default() }.lds_field(target)
    }
}

/// What a header is computed for.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) target: Target,
    pub(super) usage: &'a Usage,
    /// Whether every `.sgprsnum` includes the extras.
    pub(super) counts_extras: bool,
    /// What the header is to say of the GPU.
    pub(super) version: [u32; 3],
    pub(super) kernarg_size: u32,
}

/// How the formats with `amd_kernel_code_t` differ in what they do unasked.
#[derive(Clone, Copy)]
pub(super) struct Defaults {
    pub(super) minor_version: i64,
    /// `COMPUTE_PGM_RSRC2` holds the size of LDS.
    pub(super) has_lds_field: bool,
    /// The first reserved registers are the first free ones.
    pub(super) marks_free: bool,
}

impl Declared {
    /// The header of `.hsaconfig`, and of Gallium's and ROCm's `.config`.
    pub(super) fn hsa_header(
        &self,
        context: Context<'_>,
        defaults: Defaults,
        is_gallium: bool,
    ) -> Parsed<RawHeader> {
        let mut raw = RawHeader::llvm_default(HeaderKind::KernelCode, context.target);
        let mut setup = if is_gallium { self.setup.with(self.hsa_setup) } else { self.setup };
        let field = |name| {
            self.fields.iter().find(|(field, _)| *field == name).map(|&(_, value)| value as u32)
        };
        setup.lds = field("workgroup_group_segment_byte_size").or(setup.lds);
        setup.scratch = field("workitem_private_segment_byte_size").or(setup.scratch);
        let (user_sgprs, extras) = self.enabled(context);
        let user_sgprs = setup.user_sgprs.unwrap_or(user_sgprs);
        let [sgprs, vgprs] = setup.needs(user_sgprs, context.usage);
        let counts = [setup.sgprs.unwrap_or(sgprs + extras), setup.vgprs.unwrap_or(vgprs)]
            .map(|count| count.max(1));
        let [first, second] = setup.registers(counts, user_sgprs);
        let lds_field = if defaults.has_lds_field { setup.lds_field(context.target) } else { 0 };
        let free = if defaults.marks_free {
            [counts[0].saturating_sub(extras), counts[1]]
        } else {
            [0; 2]
        };
        let [major, minor, stepping] = context.version;
        let computed = [
            ("amd_machine_version_major", major),
            ("amd_machine_version_minor", minor),
            ("amd_machine_version_stepping", stepping),
            ("compute_pgm_rsrc1", first),
            ("compute_pgm_rsrc2", second | lds_field),
            ("workitem_private_segment_byte_size", setup.scratch.unwrap_or(0)),
            ("workgroup_group_segment_byte_size", setup.lds.unwrap_or(0)),
            ("gds_segment_byte_size", setup.gds),
            ("kernarg_segment_byte_size", context.kernarg_size),
            ("wavefront_sgpr_count", counts[0]),
            ("workitem_vgpr_count", counts[1]),
            ("reserved_sgpr_first", free[0]),
            ("reserved_vgpr_first", free[1]),
            ("call_convention", 0),
        ];
        raw.set("amd_code_version_minor", defaults.minor_version)?;
        for (name, value) in computed {
            raw.set(name, value.into())?;
        }
        for &(name, value) in &self.fields {
            raw.set(name, value)?;
        }
        Ok(raw)
    }

    /// How many user SGPRs the `.use_*` settings enable, and how many extras the kernel has.
    fn enabled(&self, context: Context<'_>) -> (u32, u32) {
        let mut raw = RawHeader::zeroed(HeaderKind::KernelCode);
        self.fields.iter().for_each(|&(name, value)| _ = raw.set(name, value));
        let properties = raw.get("code_properties").unwrap_or(0);
        let user_sgprs = UserSgprs::from_bits(properties as u16);
        let extras = ExtraSgprs {
            vcc: true,
            flat_scratch: context.usage.flat_scratch
                || user_sgprs.contains(UserSgpr::FlatScratchInit),
            xnack: context.usage.xnack_mask || raw.get("is_xnack_enabled") == Some(1),
        };
        let group_counts = (properties >> 7 & 7).count_ones();
        (
            (u32::from(user_sgprs.count()) + group_counts).min(16),
            extras.count(context.target).into(),
        )
    }

    /// The header of AMDCL2's `.config`.
    pub(super) fn amdcl2_header(&self, context: Context<'_>, is_64bit: bool) -> Parsed<RawHeader> {
        let mut plain = UserSgprs::default().with(UserSgpr::ScratchDescriptor);
        let switches = self.uses.iter().rposition(|&used| used).map_or(0, |last| last + 1);
        for &user_sgpr in &LOADED_BY_USE[..switches] {
            plain = plain.with(user_sgpr);
        }
        let is_gfx9 = context.target.generation() == Generation::Gfx9;
        let enabled = if is_gfx9 { plain.with(UserSgpr::FlatScratchInit) } else { plain };
        let flat_scratch = plain.contains(UserSgpr::FlatScratchInit);
        let extras =
            u32::from(ExtraSgprs { vcc: true, flat_scratch, xnack: false }.count(context.target));
        let mut setup = Setup { modes: self.setup.modes | DX10_CLAMP, ..self.setup };
        if let Some((_, locals @ None)) = &mut setup.dimensions
            && self.uses(Use::Enqueue)
        {
            *locals = Some(7);
        }
        let [sgprs, vgprs] = setup.needs(plain.count().into(), context.usage);
        let included = if context.counts_extras { extras } else { 0 };
        let sgprs = setup.sgprs.map_or(sgprs, |given| given.saturating_sub(included));
        let vgprs = setup.vgprs.unwrap_or(vgprs);
        let [first, second] = setup.registers([sgprs + extras, vgprs], enabled.count().into());
        // On gfx906 clrxasm leaves room for `flat_scratch_init`, but does not ask for it.
        let loaded = if context.target == Target::Gfx906 { plain } else { enabled };
        let mut raw = RawHeader::llvm_default(HeaderKind::KernelCode, context.target);
        for (name, value) in [
            ("amd_code_version_minor", 1),
            ("amd_machine_version_major", 0),
            ("amd_machine_version_minor", 0),
            ("amd_machine_version_stepping", 0),
            ("compute_pgm_rsrc1", first),
            ("compute_pgm_rsrc2", second),
            ("code_properties", loaded.bits().into()),
            ("private_element_size", 1),
            ("is_ptr64", is_64bit.into()),
            ("workitem_private_segment_byte_size", setup.scratch.unwrap_or(0)),
            ("workgroup_group_segment_byte_size", setup.lds.unwrap_or(0)),
            ("gds_segment_byte_size", setup.gds),
            ("kernarg_segment_byte_size", context.kernarg_size),
            ("wavefront_sgpr_count", sgprs + extras),
            ("workitem_vgpr_count", vgprs),
            ("reserved_sgpr_first", sgprs),
            ("reserved_vgpr_first", vgprs),
            ("call_convention", 0),
        ] {
            raw.set(name, value.into())?;
        }
        Ok(raw)
    }

    /// The values of Gallium's two program registers, and the counts that they are rounded from.
    pub(super) fn gallium_registers(
        &self,
        context: Context<'_>,
        has_header: bool,
    ) -> ([u32; 2], [u32; 2]) {
        let (setup, (enabled, extras)) = (&self.setup, self.enabled(context));
        let user_sgprs = setup.user_sgprs.unwrap_or(if has_header { enabled } else { 4 });
        let [sgprs, vgprs] = setup.needs(user_sgprs, context.usage);
        let counts = [setup.sgprs.unwrap_or(sgprs + extras), setup.vgprs.unwrap_or(vgprs)];
        let [first, second] = setup.registers(counts, user_sgprs);
        ([first, second | setup.lds_field(context.target)], counts)
    }

    /// The header of Catalyst's `.config`.
    pub(super) fn catalyst_header(&self, context: Context<'_>) -> Header {
        let setup = &self.setup;
        let loaded =
            Header { user_data: self.user_data.clone(), ..Header::default() }.loaded_user_sgprs();
        let [sgprs, vgprs] = setup.needs(loaded.into(), context.usage);
        let included = if context.counts_extras { 2 } else { 0 };
        let counts = [
            setup.sgprs.map_or(sgprs, |given| given.saturating_sub(included)) + 2,
            setup.vgprs.unwrap_or(vgprs),
        ];
        let [first, second] = setup.registers(counts, if loaded == 0 { 2 } else { loaded.into() });
        Header {
            sgprs: counts[0] as u16,
            vgprs: counts[1] as u16,
            lds: setup.lds.unwrap_or(0),
            gds: setup.gds,
            scratch: setup.scratch.unwrap_or(0),
            user_data: self.user_data.clone(),
            ..Header::from_program_resources(context.target, [first, second, 0])
        }
    }
}
