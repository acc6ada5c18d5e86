//! Interpolation.

rows! {
    Vintrp after matrix;

    v_interp_p1_f32  [TO_908 0] (vdst F32, vsrc1 F32, attr) CLAMP OMOD INTERPOLATES READS_M0;
    v_interp_p2_f32  [TO_908 1] (vdst F32, vsrc1 F32, attr) CLAMP OMOD MERGES INTERPOLATES READS_M0;
    v_interp_mov_f32 [TO_908 2] (vdst F32, vertex, attr)    CLAMP OMOD INTERPOLATES READS_M0;
}
