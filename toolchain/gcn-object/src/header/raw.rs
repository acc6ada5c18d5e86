//! The two header structures as bytes, and their translation from and to a [`Header`].

use gcn_isa::{Target, TargetSet};

use super::fields::{DESCRIPTOR, KERNEL_CODE};
use super::index::Index;
use crate::error::{ensure, error};
use crate::{
    ExtraSgprs, Feature, Format, Header, HeaderField, Preload, Result, TargetId, UserSgpr,
    UserSgprs,
};

static KERNEL_CODE_INDEX: Index = Index::new(KERNEL_CODE);
static DESCRIPTOR_INDEX: Index = Index::new(DESCRIPTOR);

/// The structures that describe a kernel to the command processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeaderKind {
    /// `amd_kernel_code_t`, in front of the code.
    KernelCode,
    /// The kernel descriptor of HSA v3 and later, in `.rodata`.
    Descriptor,
}

impl HeaderKind {
    /// The size in bytes, which is also the alignment.
    pub const fn size(self) -> usize {
        match self {
            Self::KernelCode => 256,
            Self::Descriptor => 64,
        }
    }

    /// All fields, by rising offset. A whole register comes before its parts.
    pub const fn fields(self) -> &'static [HeaderField] {
        match self {
            Self::KernelCode => KERNEL_CODE,
            Self::Descriptor => DESCRIPTOR,
        }
    }

    /// The field with this name or alias.
    pub fn field(self, name: &str) -> Option<HeaderField> {
        self.position(name).map(|position| self.fields()[position])
    }

    /// Where among the [`fields`](Self::fields) the one with this name or alias is.
    pub fn position(self, name: &str) -> Option<usize> {
        match self {
            Self::KernelCode => KERNEL_CODE_INDEX.find(name),
            Self::Descriptor => DESCRIPTOR_INDEX.find(name),
        }
    }
}

/// A header as a file holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RawHeader {
    kind: HeaderKind,
    bytes: [u8; 256],
}

impl RawHeader {
    /// The offset of the signed distance from either header to its code.
    pub const ENTRY_OFFSET: u64 = 16;

    /// A header of zeros.
    pub const fn zeroed(kind: HeaderKind) -> Self {
        Self { kind, bytes: [0; 256] }
    }

    /// What LLVM makes of an `.amd_kernel_code_t` or `.amdhsa_kernel` block that sets nothing.
    pub fn llvm_default(kind: HeaderKind, target: Target) -> Self {
        let mut raw = Self::zeroed(kind);
        if kind == HeaderKind::Descriptor {
            raw.put(&[("compute_pgm_rsrc1", 0xac_0000), ("system_sgpr_workgroup_id_x", 1)]);
            return raw;
        }
        let [major, minor, stepping] = target.version().map(u64::from);
        raw.put(KERNEL_CODE_CONSTANTS);
        raw.put(&[
            ("amd_code_version_minor", 2),
            ("amd_machine_version_major", major),
            ("amd_machine_version_minor", minor),
            ("amd_machine_version_stepping", stepping),
            ("call_convention", u32::MAX.into()),
        ]);
        raw
    }

    /// The header at the start of `bytes`.
    pub fn parse(kind: HeaderKind, bytes: &[u8]) -> Result<Self> {
        let (size, found) = (kind.size(), bytes.len());
        ensure!(found >= size, "the header is cut off after {found} of its {size} bytes");
        let mut raw = Self::zeroed(kind);
        raw.bytes[..size].copy_from_slice(&bytes[..size]);
        Ok(raw)
    }

    /// Which structure this is.
    pub const fn kind(&self) -> HeaderKind {
        self.kind
    }

    /// The bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.kind.size()]
    }

    /// The value of a field, by name or alias.
    pub fn get(&self, name: &str) -> Option<u64> {
        let field = self.kind.field(name)?;
        Some(self.word(field) >> field.shift & mask(field))
    }

    /// Sets a field. A negative value is taken if the field is a word of 32 or 64 bits.
    pub fn set(&mut self, name: &str, value: i64) -> Result<()> {
        let field = self.kind.field(name).ok_or_else(|| error!("unknown header field `{name}`"))?;
        let most = mask(field);
        ensure!(
            value as u64 <= most || field.bits == 32 && i32::try_from(value).is_ok(),
            "{value} does not fit `{name}`, which takes 0 to {most}"
        );
        self.write(field, value as u64);
        Ok(())
    }

    fn word(&self, field: HeaderField) -> u64 {
        self.bytes[field.offset.into()..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word))
    }

    fn write(&mut self, field: HeaderField, value: u64) {
        let place = mask(field) << field.shift;
        let word = self.word(field) & !place | value << field.shift & place;
        self.bytes[field.offset.into()..][..8].copy_from_slice(&word.to_le_bytes());
    }

    /// Sets those of the fields that this kind of header has.
    pub(crate) fn put(&mut self, values: &[(&str, u64)]) {
        for &(name, value) in values {
            if let Some(field) = self.kind.field(name) {
                self.write(field, value);
            }
        }
    }

    /// The first of the fields that this kind of header has, or zero.
    fn any(&self, names: &[&str]) -> u64 {
        names.iter().find_map(|name| self.get(name)).unwrap_or(0)
    }

    /// The distance from the header to the first instruction.
    pub fn entry_offset(&self) -> i64 {
        self.any(&["kernel_code_entry_byte_offset"]) as i64
    }

    /// The size of the argument block. Early descriptors leave it zero.
    pub fn kernarg_size(&self) -> u64 {
        self.any(&["kernarg_size", "kernarg_segment_byte_size"])
    }

    /// What the header says.
    pub fn decode(&self, target: Target) -> Header {
        let word = |names: &[&str]| self.any(names) as u32;
        let half = |name| self.any(&[name]) as u16;
        let registers = ["compute_pgm_rsrc1", "compute_pgm_rsrc2", "compute_pgm_rsrc3"];
        let mut header = Header {
            lds: word(&["group_segment_fixed_size", "workgroup_group_segment_byte_size"]),
            gds: word(&["gds_segment_byte_size"]),
            scratch: word(&["private_segment_fixed_size", "workitem_private_segment_byte_size"]),
            dynamic_stack: word(&["uses_dynamic_stack", "is_dynamic_callstack"]) != 0,
            user_sgprs: UserSgprs::from_bits(half("code_properties")),
            preload: Preload {
                first: half("user_sgpr_kernarg_preload_offset"),
                dwords: half("user_sgpr_kernarg_preload_length"),
            },
            ..Header::from_program_resources(target, registers.map(|name| word(&[name])))
        };
        header.refine_counts(target, half("wavefront_sgpr_count"), half("workitem_vgpr_count"), 0);
        header.forget_implied_count();
        header
    }

    /// The header as `format` records it. A descriptor's distance to its code is left zero.
    pub fn encode(
        header: &Header,
        id: TargetId,
        format: Format,
        kernarg_size: u32,
    ) -> Result<Self> {
        let target = id.target;
        header.check(target)?;
        let kind = format.header_kind().ok_or_else(|| error!("{format} has no kernel header"))?;
        ensure!(
            header.gds == 0 || format.declares_gds(),
            "{format} cannot declare GDS; hsa_v2 and amdcl2 can"
        );
        let mut raw = Self::llvm_default(kind, target);
        let [first, second, third] = header.program_resources(target).map(u64::from);
        let lds_field = if format == Format::Clover { header.lds_field(target) } else { 0 };
        let bug = target.is(TargetSet::SGPR_INIT_BUG);
        let sgprs = if bug { header.allocated_sgprs(target) } else { header.sgprs };
        raw.put(&[
            ("compute_pgm_rsrc1", first),
            ("compute_pgm_rsrc2", second | u64::from(lds_field)),
            ("compute_pgm_rsrc3", third),
            ("code_properties", header.user_sgprs.bits().into()),
            ("private_element_size", 1),
            ("is_ptr64", 1),
            ("is_xnack_enabled", (id.xnack == Feature::On).into()),
            ("is_dynamic_callstack", header.dynamic_stack.into()),
            ("uses_dynamic_stack", (header.dynamic_stack && format.is_hsa_v5_up()).into()),
            ("user_sgpr_kernarg_preload_offset", header.preload.first.into()),
            ("user_sgpr_kernarg_preload_length", header.preload.dwords.into()),
            ("group_segment_fixed_size", header.lds.into()),
            ("workgroup_group_segment_byte_size", header.lds.into()),
            ("private_segment_fixed_size", header.scratch.into()),
            ("workitem_private_segment_byte_size", header.scratch.into()),
            ("gds_segment_byte_size", header.gds.into()),
            ("kernarg_size", kernarg_size.into()),
            ("kernarg_segment_byte_size", kernarg_size.into()),
            ("wavefront_sgpr_count", sgprs.into()),
            ("workitem_vgpr_count", header.vgprs.into()),
        ]);
        if format == Format::Amdcl2 {
            raw.imitate_amdcl2(header, id, sgprs);
        }
        Ok(raw)
    }

    /// AMD's finalizer writes an earlier revision of the structure than LLVM does.
    fn imitate_amdcl2(&mut self, header: &Header, id: TargetId, sgprs: u16) {
        // On gfx9 every kernel asks for it, so there it does not show that FLAT_SCRATCH is used.
        let flat_scratch =
            header.user_sgprs.contains(UserSgpr::FlatScratchInit) && !id.target.is(TargetSet::GFX9);
        let extras = ExtraSgprs { vcc: true, flat_scratch, xnack: id.xnack == Feature::On };
        self.put(&[
            ("amd_code_version_minor", 1),
            ("amd_machine_version_major", 0),
            ("amd_machine_version_minor", 0),
            ("amd_machine_version_stepping", 0),
            ("call_convention", 0),
            ("reserved_vgpr_first", header.vgprs.into()),
            ("reserved_sgpr_first", sgprs.saturating_sub(extras.count(id.target)).into()),
        ]);
    }
}

/// The alignments and the wave's size are logarithms.
const KERNEL_CODE_CONSTANTS: &[(&str, u64)] = &[
    ("amd_code_version_major", 1),
    ("amd_machine_kind", 1),
    ("kernel_code_entry_byte_offset", 256),
    ("kernarg_segment_alignment", 4),
    ("group_segment_alignment", 4),
    ("private_segment_alignment", 4),
    ("wavefront_size", 6),
];

const fn mask(field: HeaderField) -> u64 {
    u64::MAX >> (64 - field.bits)
}
