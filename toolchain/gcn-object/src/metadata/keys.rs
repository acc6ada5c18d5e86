//! The names of the metadata's keys and values in HSA v2 and from v3 on.

use crate::Format;

/// The two vocabularies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Schema {
    V2,
    V3,
}

impl Schema {
    pub(super) fn of(format: Format) -> Self {
        if format == Format::HsaV2 { Self::V2 } else { Self::V3 }
    }

    /// This vocabulary's name for what v3 calls `name`; empty if it has none.
    pub(super) fn name(self, name: &'static str) -> &'static str {
        match self {
            Self::V2 => NAMES.iter().find(|row| row.0 == name).map_or("", |row| row.1),
            Self::V3 => name,
        }
    }

    /// What v3 calls a key or value of this vocabulary.
    pub(super) fn to_v3(self, name: &str) -> &str {
        match self {
            Self::V2 => NAMES.iter().find(|row| row.1 == name).map_or(name, |row| row.0),
            Self::V3 => name,
        }
    }
}

/// Whether a key's value is text even if it looks like a number.
pub(super) fn holds_text(key: &str) -> bool {
    let key = if key.starts_with('.') { key } else { Schema::V2.to_v3(key) };
    matches!(key, ".name" | ".symbol" | ".type_name" | ".language" | ".vec_type_hint")
}

const NAMES: &[(&str, &str)] = &[
    ("amdhsa.version", "Version"),
    ("amdhsa.kernels", "Kernels"),
    ("amdhsa.printf", "Printf"),
    (".name", "Name"),
    (".symbol", "SymbolName"),
    (".language", "Language"),
    (".language_version", "LanguageVersion"),
    (".args", "Args"),
    (".reqd_workgroup_size", "ReqdWorkGroupSize"),
    (".workgroup_size_hint", "WorkGroupSizeHint"),
    (".vec_type_hint", "VecTypeHint"),
    (".kernarg_segment_size", "KernargSegmentSize"),
    (".group_segment_fixed_size", "GroupSegmentFixedSize"),
    (".private_segment_fixed_size", "PrivateSegmentFixedSize"),
    (".kernarg_segment_align", "KernargSegmentAlign"),
    (".wavefront_size", "WavefrontSize"),
    (".sgpr_count", "NumSGPRs"),
    (".vgpr_count", "NumVGPRs"),
    (".max_flat_workgroup_size", "MaxFlatWorkGroupSize"),
    (".uses_dynamic_stack", "IsDynamicCallStack"),
    (".type_name", "TypeName"),
    (".size", "Size"),
    (".value_kind", "ValueKind"),
    (".value_type", "ValueType"),
    (".pointee_align", "PointeeAlign"),
    (".address_space", "AddrSpaceQual"),
    (".access", "AccQual"),
    (".actual_access", "ActualAccQual"),
    (".is_const", "IsConst"),
    (".is_restrict", "IsRestrict"),
    (".is_volatile", "IsVolatile"),
    ("by_value", "ByValue"),
    ("global_buffer", "GlobalBuffer"),
    ("dynamic_shared_pointer", "DynamicSharedPointer"),
    ("sampler", "Sampler"),
    ("image", "Image"),
    ("pipe", "Pipe"),
    ("queue", "Queue"),
    ("hidden_global_offset_x", "HiddenGlobalOffsetX"),
    ("hidden_global_offset_y", "HiddenGlobalOffsetY"),
    ("hidden_global_offset_z", "HiddenGlobalOffsetZ"),
    ("hidden_none", "HiddenNone"),
    ("hidden_printf_buffer", "HiddenPrintfBuffer"),
    ("hidden_hostcall_buffer", "HiddenHostcallBuffer"),
    ("hidden_default_queue", "HiddenDefaultQueue"),
    ("hidden_completion_action", "HiddenCompletionAction"),
    ("hidden_multigrid_sync_arg", "HiddenMultiGridSyncArg"),
    ("global", "Global"),
    ("constant", "Constant"),
    ("local", "Local"),
    ("read_only", "ReadOnly"),
    ("write_only", "WriteOnly"),
    ("read_write", "ReadWrite"),
];
