//! Where each field of the two header structures lies, under LLVM's name for it.

/// A field of a [`RawHeader`](crate::RawHeader).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeaderField {
    /// Its name in an `.amd_kernel_code_t` block, or its directive without `.amdhsa_`.
    pub name: &'static str,
    /// Another name that LLVM takes, or the empty string.
    pub alias: &'static str,
    /// The offset of the little-endian word that holds it, in bytes.
    pub offset: u16,
    /// Its lowest bit in that word.
    pub shift: u8,
    /// Its width in bits.
    pub bits: u8,
}

macro_rules! fields {
    ($($offset:literal $shift:literal $bits:literal $name:ident $($alias:ident)?;)*) => {
        &[$(HeaderField {
            name: stringify!($name),
            alias: concat!("" $(, stringify!($alias))?),
            offset: $offset,
            shift: $shift,
            bits: $bits,
        }),*]
    };
}

/// `amd_kernel_code_t`. A whole register comes before its parts.
pub(super) const KERNEL_CODE: &[HeaderField] = fields! {
    0   0  32 amd_code_version_major kernel_code_version_major;
    4   0  32 amd_code_version_minor kernel_code_version_minor;
    8   0  16 amd_machine_kind machine_kind;
    10  0  16 amd_machine_version_major machine_version_major;
    12  0  16 amd_machine_version_minor machine_version_minor;
    14  0  16 amd_machine_version_stepping machine_version_stepping;
    16  0  64 kernel_code_entry_byte_offset;
    24  0  64 kernel_code_prefetch_byte_offset;
    32  0  64 kernel_code_prefetch_byte_size;
    40  0  64 max_scratch_backing_memory_byte_size;
    48  0  64 compute_pgm_resource_registers;
    48  0  32 compute_pgm_rsrc1;
    48  0  6  granulated_workitem_vgpr_count compute_pgm_rsrc1_vgprs;
    48  6  4  granulated_wavefront_sgpr_count compute_pgm_rsrc1_sgprs;
    48  10 2  priority compute_pgm_rsrc1_priority;
    48  12 8  float_mode compute_pgm_rsrc1_float_mode;
    48  20 1  priv compute_pgm_rsrc1_priv;
    48  21 1  enable_dx10_clamp compute_pgm_rsrc1_dx10_clamp;
    48  22 1  debug_mode compute_pgm_rsrc1_debug_mode;
    48  23 1  enable_ieee_mode compute_pgm_rsrc1_ieee_mode;
    48  29 1  enable_wgp_mode compute_pgm_rsrc1_wgp_mode;
    48  30 1  enable_mem_ordered compute_pgm_rsrc1_mem_ordered;
    48  31 1  enable_fwd_progress compute_pgm_rsrc1_fwd_progress;
    52  0  32 compute_pgm_rsrc2;
    52  0  1  enable_sgpr_private_segment_wave_byte_offset compute_pgm_rsrc2_scratch_en;
    52  1  5  user_sgpr_count compute_pgm_rsrc2_user_sgpr;
    52  6  1  enable_trap_handler compute_pgm_rsrc2_trap_handler;
    52  7  1  enable_sgpr_workgroup_id_x compute_pgm_rsrc2_tgid_x_en;
    52  8  1  enable_sgpr_workgroup_id_y compute_pgm_rsrc2_tgid_y_en;
    52  9  1  enable_sgpr_workgroup_id_z compute_pgm_rsrc2_tgid_z_en;
    52  10 1  enable_sgpr_workgroup_info compute_pgm_rsrc2_tg_size_en;
    52  11 2  enable_vgpr_workitem_id compute_pgm_rsrc2_tidig_comp_cnt;
    52  13 2  enable_exception_msb compute_pgm_rsrc2_excp_en_msb;
    52  15 9  granulated_lds_size compute_pgm_rsrc2_lds_size;
    52  24 7  enable_exception compute_pgm_rsrc2_excp_en;
    56  0  32 code_properties;
    56  0  1  enable_sgpr_private_segment_buffer;
    56  1  1  enable_sgpr_dispatch_ptr;
    56  2  1  enable_sgpr_queue_ptr;
    56  3  1  enable_sgpr_kernarg_segment_ptr;
    56  4  1  enable_sgpr_dispatch_id;
    56  5  1  enable_sgpr_flat_scratch_init;
    56  6  1  enable_sgpr_private_segment_size;
    56  7  1  enable_sgpr_grid_workgroup_count_x;
    56  8  1  enable_sgpr_grid_workgroup_count_y;
    56  9  1  enable_sgpr_grid_workgroup_count_z;
    56  10 1  enable_wavefront_size32;
    56  16 1  enable_ordered_append_gds;
    56  17 2  private_element_size;
    56  19 1  is_ptr64;
    56  20 1  is_dynamic_callstack;
    56  21 1  is_debug_enabled;
    56  22 1  is_xnack_enabled;
    60  0  32 workitem_private_segment_byte_size;
    64  0  32 workgroup_group_segment_byte_size;
    68  0  32 gds_segment_byte_size;
    72  0  64 kernarg_segment_byte_size;
    80  0  32 workgroup_fbarrier_count;
    84  0  16 wavefront_sgpr_count;
    86  0  16 workitem_vgpr_count;
    88  0  16 reserved_vgpr_first;
    90  0  16 reserved_vgpr_count;
    92  0  16 reserved_sgpr_first;
    94  0  16 reserved_sgpr_count;
    96  0  16 debug_wavefront_private_segment_offset_sgpr;
    98  0  16 debug_private_segment_buffer_sgpr;
    100 0  8  kernarg_segment_alignment;
    101 0  8  group_segment_alignment;
    102 0  8  private_segment_alignment;
    103 0  8  wavefront_size;
    104 0  32 call_convention;
    120 0  64 runtime_loader_kernel_symbol;
};

/// The kernel descriptor. A whole register comes before its parts.
pub(super) const DESCRIPTOR: &[HeaderField] = fields! {
    0  0  32 group_segment_fixed_size;
    4  0  32 private_segment_fixed_size;
    8  0  32 kernarg_size;
    16 0  64 kernel_code_entry_byte_offset;
    44 0  32 compute_pgm_rsrc3;
    44 0  6  granulated_accum_offset;
    44 16 1  tg_split;
    48 0  32 compute_pgm_rsrc1;
    48 0  6  granulated_workitem_vgpr_count;
    48 6  4  granulated_wavefront_sgpr_count;
    48 12 2  float_round_mode_32;
    48 14 2  float_round_mode_16_64;
    48 16 2  float_denorm_mode_32;
    48 18 2  float_denorm_mode_16_64;
    48 21 1  dx10_clamp;
    48 23 1  ieee_mode;
    48 26 1  fp16_overflow;
    52 0  32 compute_pgm_rsrc2;
    52 0  1  system_sgpr_private_segment_wavefront_offset enable_private_segment;
    52 1  5  user_sgpr_count;
    52 7  1  system_sgpr_workgroup_id_x;
    52 8  1  system_sgpr_workgroup_id_y;
    52 9  1  system_sgpr_workgroup_id_z;
    52 10 1  system_sgpr_workgroup_info;
    52 11 2  system_vgpr_workitem_id;
    52 24 1  exception_fp_ieee_invalid_op;
    52 25 1  exception_fp_denorm_src;
    52 26 1  exception_fp_ieee_div_zero;
    52 27 1  exception_fp_ieee_overflow;
    52 28 1  exception_fp_ieee_underflow;
    52 29 1  exception_fp_ieee_inexact;
    52 30 1  exception_int_div_zero;
    56 0  16 code_properties;
    56 0  1  user_sgpr_private_segment_buffer;
    56 1  1  user_sgpr_dispatch_ptr;
    56 2  1  user_sgpr_queue_ptr;
    56 3  1  user_sgpr_kernarg_segment_ptr;
    56 4  1  user_sgpr_dispatch_id;
    56 5  1  user_sgpr_flat_scratch_init;
    56 6  1  user_sgpr_private_segment_size;
    56 11 1  uses_dynamic_stack;
    58 0  7  user_sgpr_kernarg_preload_length;
    58 7  9  user_sgpr_kernarg_preload_offset;
};
