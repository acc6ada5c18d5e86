//! What a row says besides its operands.

/// A set of properties of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Traits(u64);

macro_rules! traits {
    ($(#[doc = $doc:literal] $name:ident,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "it numbers the constants")]
        enum Bit { $($name),* }

        impl Traits {
            $(#[doc = $doc] pub const $name: Traits = Traits(1 << Bit::$name as u8);)*
        }
    };
}

traits! {
    /// Reads SCC without naming it.
    READS_SCC,
    /// Writes SCC without naming it.
    WRITES_SCC,
    /// Reads VCC without naming it.
    READS_VCC,
    /// A scalar instruction that reads EXEC without naming it.
    READS_EXEC,
    /// Writes EXEC without naming it.
    WRITES_EXEC,
    /// A vector instruction that runs whatever EXEC holds.
    IGNORES_EXEC,
    /// Reads M0 on every target.
    READS_M0,
    /// Changes part of M0.
    MODIFIES_M0,
    /// Reads its destination. In the vector ALU that is also the third source.
    ACCUMULATES,
    /// May leave some or all of its destination as it was.
    MERGES,
    /// Writes its first source too.
    SWAPS,
    /// M0 is added to the source's register number.
    INDEXED_SOURCE,
    /// M0 is added to the destination's register number.
    INDEXED_DESTINATION,
    /// Reads memory.
    LOAD,
    /// Writes memory.
    STORE,
    /// Reads and writes memory in one step.
    ATOMIC,
    /// The data is a pair, new value and comparand, and twice as wide as the result.
    COMPARE_SWAP,
    /// Loads into LDS at M0, or stores from there, whatever its modifiers.
    LDS_DMA,
    /// A load that takes the `lds` modifier.
    MAY_LOAD_TO_LDS,
    /// Goes to the place that [`Instruction::branch_distance`](crate::Instruction::branch_distance) gives.
    BRANCH,
    /// Goes to an address held in registers.
    JUMP,
    /// The branch or jump may not be taken.
    CONDITIONAL,
    /// The branch or jump saves the next instruction's address in its destination.
    CALL,
    /// Ends the wave.
    ENDS,
    /// Compares, and gives only SCC or a lane mask.
    COMPARE,
    /// Has a lane mask as a second result, so that its VOP3 form is VOP3B.
    CARRY_OUT,
    /// Takes `clamp` in VOP3, on gfx6 and gfx7 only if its result is a float.
    CLAMP,
    /// Takes `mul:` and `div:` in VOP3.
    OMOD,
    /// Takes `op_sel`, from gfx9 on.
    OP_SEL,
    /// Takes `neg` and `abs` although its sources are plain bits.
    FLOAT_MODIFIERS,
    /// Has no VOP3, SDWA or DPP form.
    SHORT_ONLY,
    /// Has no SDWA form.
    NO_SDWA,
    /// Its SDWA form has no `dst_sel`, `dst_unused` or `sext`.
    WHOLE_RESULT,
    /// Takes its sources in reverse order, so that the first cannot be `lds_direct`.
    REVERSED,
    /// Its destination must not overlap a source.
    DISTINCT_DESTINATION,
    /// Runs in the transcendental unit.
    TRANSCENDENTAL,
    /// A dot product.
    DOT,
    /// `op_sel_hi` says which sources are half floats.
    MIX,
    /// A matrix multiply and add.
    MATRIX,
    /// A matrix instruction with a sparse first source. The third source holds its indices.
    SPARSE,
    /// Interpolates a vertex attribute.
    INTERPOLATES,
    /// Has `offset0` and `offset1` in place of `offset`.
    TWO_OFFSETS,
    /// Must have the `gds` modifier.
    GDS_ONLY,
    /// Moves data between lanes, and touches no memory.
    CROSS_LANE,
    /// Its data are 16-bit components, two to a register where the target packs them.
    D16,
    /// Gathers one channel of four texels.
    GATHER,
}

impl Traits {
    /// No property.
    pub const NONE: Traits = Traits(0);
    /// The three ways to touch memory.
    pub const MEMORY: Traits = Traits::LOAD.or(Traits::STORE).or(Traits::ATOMIC);

    /// The properties of either.
    #[inline(always)]
    pub const fn or(self, other: Traits) -> Traits {
        Traits(self.0 | other.0)
    }

    /// Whether any of `other` is among these.
    #[inline(always)]
    pub const fn has(self, other: Traits) -> bool {
        self.0 & other.0 != 0
    }
}
