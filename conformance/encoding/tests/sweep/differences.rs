//! The deliberate differences from llvm-mc-22. `docs/instructions.md` lists the same ones.

/// What a line must contain, and what our error must, for us to refuse what LLVM takes.
const REFUSED: &[(&str, &str)] = &[
    // LLVM drops bits of the value.
    ("", "is out of range for this operand"),
    ("", "is out of range for dmask"),
    ("", "is out of range for row_mask"),
    ("", "is out of range for bank_mask"),
    ("buffer_", "is out of range for the offset"),
    ("s_setreg_imm32_b32", "does not fit in 32 bits"),
    ("s_", "must be an integer"),
    ("", "has no operand for this bit"),
    ("compr", "names each of its two sources twice"),
    ("v_pk_fmac_f16", "does not take `op_sel`"),
    ("v_div_scale", "cannot have `abs`"),
    ("v_div_scale", "does not take `clamp`"),
    ("atomic", "cannot have `scc`"),
    ("buffer_", "does not take `nt`"),
    ("_f16", "out of range for a"),
    ("v_pk_", "does not fit in 32 bits"),
    // LLVM writes the code for a literal, and not the literal.
    ("lit(", "no room for a literal"),
    ("lit(", "only one literal"),
    ("lit(", "constant bus"),
    ("_sel", "no room for a literal"),
    ("_sdwa", "no room for a literal"),
    ("sext(", "no room for a literal"),
    ("sext(", "cannot have `sext`"),
    ("sext(", "does not take `clamp`"),
    // The hardware cannot do what is written.
    ("", "can only be the source of an ALU operation"),
    ("", "can only use `vcc` as its lane mask"),
    ("v_mfma", "expected a VGPR or an AGPR"),
    ("v_writelane_b32", "expected an SGPR or a constant"),
    ("cmpswap", "`dmask` must be"),
    ("exec", "cannot hold an address"),
    ("scratch_", "scc"),
    ("scc", "is out of order"),
    ("scc", "operands, not"),
    // It says nothing.
    ("lit(", "expected a number"),
    (" no", "unknown name `no"),
    (" no", "does not take `no"),
];

/// Whether we mean to refuse, with `error`, a line that LLVM takes.
pub(crate) fn refused_on_purpose(line: &str, error: &str) -> bool {
    let is_dpp = ["row_", "wave_", "quad_perm"].iter().any(|control| line.contains(control));
    REFUSED.iter().any(|(written, cause)| line.contains(written) && error.contains(cause))
        || is_dpp && error.starts_with("expected") && error.contains(" register")
}

/// Whether we mean to take a line that LLVM refuses with `complaint`.
pub(crate) fn accepted_on_purpose(line: &str, complaint: &str) -> bool {
    let (mnemonic, operands) = line.split_once(' ').unwrap_or_default();
    mnemonic.starts_with("v_read") && operands.trim_start_matches('[').starts_with("m0")
        || mnemonic.contains("_co_")
            && complaint.starts_with("operands are not valid")
            && operands.matches(", ").count() == 3
        || is_returning_float_atomic_in_agprs(line)
        || line.contains(", scc") && complaint.starts_with("scc modifier")
        || mnemonic.starts_with("buffer_load")
            && line.contains(" lds")
            && operands.matches(", ").count() == 3
}

/// On gfx942 LLVM refuses some of these, and drops the `sc1` of the others.
pub(crate) fn is_returning_float_atomic_in_agprs(line: &str) -> bool {
    let (mnemonic, operands) = line.split_once(' ').unwrap_or_default();
    let is_float = ["_f16", "_f32", "_f64"].iter().any(|ty| mnemonic.contains(ty));
    mnemonic.contains("_atomic_")
        && is_float
        && line.contains(" sc0")
        && operands.trim_start_matches('[').starts_with('a')
}
