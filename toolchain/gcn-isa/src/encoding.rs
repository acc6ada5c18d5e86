//! The microcode formats: how each is recognised, and where its fields lie.

use crate::{Instruction, Target, TargetSet, Traits};

/// A microcode format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "these are the manuals' names")]
pub enum Encoding {
    Sop1,
    Sop2,
    Sopk,
    Sopc,
    Sopp,
    Smrd,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Sdwa,
    Dpp,
    Vintrp,
    Ds,
    Mubuf,
    Mtbuf,
    Mimg,
    Flat,
    Global,
    Scratch,
    Exp,
}

/// What the first source field holds to announce a second dword.
pub(crate) const SDWA_CODE: u32 = 249;
pub(crate) const DPP_CODE: u32 = 250;
pub(crate) const LITERAL_CODE: u32 = 255;

impl Encoding {
    /// Whether the scalar ALU runs it.
    #[inline(always)]
    pub const fn is_salu(self) -> bool {
        matches!(self, Self::Sop1 | Self::Sop2 | Self::Sopk | Self::Sopc | Self::Sopp)
    }

    /// Whether it goes to scalar memory.
    #[inline(always)]
    pub const fn is_smem(self) -> bool {
        matches!(self, Self::Smrd | Self::Smem)
    }

    /// Whether the vector ALU runs it.
    #[inline(always)]
    pub const fn is_valu(self) -> bool {
        self as u8 >= Self::Vop1 as u8 && self as u8 <= Self::Vintrp as u8
    }

    /// Whether it is a buffer, image, flat, global or scratch instruction.
    #[inline(always)]
    pub const fn is_vmem(self) -> bool {
        self as u8 >= Self::Mubuf as u8 && self as u8 <= Self::Scratch as u8
    }

    /// Whether it has a second dword, a literal aside.
    #[inline(always)]
    pub(crate) const fn is_wide(self) -> bool {
        !self.is_salu()
            && !matches!(self, Self::Smrd | Self::Vop1 | Self::Vop2 | Self::Vopc | Self::Vintrp)
    }

    /// The bits that mark the format, but for SDWA and DPP, which extend another.
    pub(crate) const fn marker(self, target: Target) -> u32 {
        let old = target.is(TargetSet::GFX6_7);
        match self {
            Self::Sop1 => 0xbe80_0000,
            Self::Sop2 => 0x8000_0000,
            Self::Sopk => 0xb000_0000,
            Self::Sopc => 0xbf00_0000,
            Self::Sopp => 0xbf80_0000,
            Self::Smrd | Self::Smem => 0xc000_0000,
            Self::Vop1 => 0x7e00_0000,
            Self::Vop2 => 0,
            Self::Vopc => 0x7c00_0000,
            Self::Vop3 => 0xd000_0000,
            Self::Vop3p => 0xd380_0000,
            Self::Sdwa => SDWA_CODE,
            Self::Dpp => DPP_CODE,
            Self::Vintrp if old => 0xc800_0000,
            Self::Vintrp => 0xd400_0000,
            Self::Ds => 0xd800_0000,
            Self::Mubuf => 0xe000_0000,
            Self::Mtbuf => 0xe800_0000,
            Self::Mimg => 0xf000_0000,
            Self::Flat => 0xdc00_0000,
            Self::Scratch => 0xdc00_4000,
            Self::Global => 0xdc00_8000,
            Self::Exp if old => 0xf800_0000,
            Self::Exp => 0xc400_0000,
        }
    }

    /// The format that an instruction's first dword is marked as.
    pub(crate) const fn recognise(target: Target, word: u32) -> Option<Encoding> {
        let old = target.is(TargetSet::GFX6_7);
        let gfx9 = target.is(TargetSet::GFX9);
        Some(match word >> 23 {
            0..0x0f8 => Self::Vop2,
            0x0f8..0x0fc => Self::Vopc,
            0x0fc..0x100 => Self::Vop1,
            0x100..0x160 => Self::Sop2,
            0x160..0x17d => Self::Sopk,
            0x17d => Self::Sop1,
            0x17e => Self::Sopc,
            0x17f => Self::Sopp,
            0x1a7 if gfx9 => Self::Vop3p,
            _ => match (word >> 26, old) {
                (0x30 | 0x31, true) => Self::Smrd,
                (0x30, false) => Self::Smem,
                (0x3e, true) | (0x31, false) => Self::Exp,
                (0x32, true) | (0x35, false) => Self::Vintrp,
                (0x34, _) => Self::Vop3,
                (0x36, _) => Self::Ds,
                (0x37, _) => match word >> 14 & 3 {
                    1 if gfx9 => Self::Scratch,
                    2 if gfx9 => Self::Global,
                    3 if gfx9 => return None,
                    _ => Self::Flat,
                },
                (0x38, _) => Self::Mubuf,
                (0x3a, _) => Self::Mtbuf,
                (0x3c, _) => Self::Mimg,
                _ => return None,
            },
        })
    }

    /// Where the opcode lies.
    pub(crate) const fn opcode_bits(self, target: Target) -> Bits {
        let old = target.is(TargetSet::GFX6_7);
        match self {
            Self::Sop1 => Bits::new(8, 8),
            Self::Sop2 => Bits::new(23, 7),
            Self::Sopk => Bits::new(23, 5),
            Self::Sopc | Self::Sopp | Self::Vop3p => Bits::new(16, 7),
            Self::Smrd => Bits::new(22, 5),
            Self::Smem => Bits::new(18, 8),
            Self::Vop1 => Bits::new(9, 8),
            Self::Vop2 => Bits::new(25, 6),
            Self::Vopc => Bits::new(17, 8),
            Self::Vop3 if old => Bits::new(17, 9),
            Self::Vop3 => Bits::new(16, 10),
            Self::Vintrp => Bits::new(16, 2),
            Self::Ds if old => Bits::new(18, 8),
            Self::Ds => Bits::new(17, 8),
            Self::Mtbuf if old => Bits::new(16, 3),
            Self::Mtbuf => Bits::new(15, 4),
            Self::Mubuf | Self::Mimg | Self::Flat | Self::Global | Self::Scratch => {
                Bits::new(18, 7)
            }
            Self::Sdwa | Self::Dpp | Self::Exp => Bits::new(0, 0),
        }
    }

    /// The VOP3 opcode of this family's opcode 0, if its instructions have a VOP3 form.
    pub(crate) const fn vop3_base(self, target: Target) -> Option<u16> {
        let old = target.is(TargetSet::GFX6_7);
        match self {
            Self::Vopc => Some(0),
            Self::Vop2 => Some(0x100),
            Self::Vop1 if old => Some(0x180),
            Self::Vop1 => Some(0x140),
            Self::Vintrp if !old => Some(0x270),
            _ => None,
        }
    }
}

/// A bit field of an instruction. [`Instruction::field`] reads one that a format lacks as 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "those without a comment have the manuals' names")]
pub enum Field {
    Dst,
    SDst,
    Src0,
    Src1,
    Src2,
    Src3,
    Addr,
    Data,
    Data1,
    /// SBASE, SRSRC or SADDR.
    Base,
    SOffset,
    Sampler,
    Simm16,
    /// Unscaled and unsigned: see [`Instruction::offset`].
    Offset,
    Offset0,
    Offset1,
    Imm,
    Soe,
    /// Also gfx942's `sc0`. On an atomic it asks for the old value.
    Glc,
    /// Also gfx942's `nt`.
    Slc,
    /// gfx90a's `scc`, and gfx942's `sc1`.
    Scc,
    Gds,
    Offen,
    Idxen,
    Addr64,
    Lds,
    Tfe,
    /// The data and the result are in AGPRs.
    Acc,
    /// gfx942: a scratch instruction has a VGPR address.
    Sve,
    /// DFMT in bits 0 to 3, NFMT in bits 4 to 6.
    Format,
    Dmask,
    Unorm,
    Da,
    R128,
    A16,
    Lwe,
    D16,
    Clamp,
    /// 1 doubles, 2 quadruples, 3 halves.
    Omod,
    /// One bit per source. In VOP3P it is `neg_lo`.
    Neg,
    /// One bit per source.
    NegHi,
    /// One bit per source.
    Abs,
    /// One bit per source.
    Sext,
    /// One bit per source. In VOP3, bit 3 is for the result.
    OpSel,
    /// One bit per source.
    OpSelHi,
    DstSel,
    DstUnused,
    Src0Sel,
    Src1Sel,
    /// One bit per source: in SDWA it is scalar; in a matrix instruction it is in AGPRs.
    SrcBank,
    /// An SDWA compare names its destination.
    Sd,
    DppCtrl,
    RowMask,
    BankMask,
    BoundCtrl,
    Cbsz,
    Abid,
    /// For gfx942's f64 matrix instructions it is `neg`.
    Blgp,
    Attr,
    AttrChan,
    High,
    Enable,
    ExpTarget,
    Compr,
    Done,
    Vm,
}

/// Where a field lies in the 64 bits of an instruction: a run of bits, and at most one more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    /// The number of the lowest bit.
    pub shift: u8,
    /// The length of the run.
    pub width: u8,
    /// The place of the field's top bit, where it lies apart from the others.
    top: Option<u8>,
}

impl Bits {
    #[inline(always)]
    const fn new(shift: u8, width: u8) -> Bits {
        Bits { shift, width, top: None }
    }

    /// The largest value that fits.
    #[inline(always)]
    pub const fn max(self) -> u32 {
        (1 << (self.width + self.top.is_some() as u8)) - 1
    }

    #[inline(always)]
    pub(crate) const fn get(self, bits: u64) -> u32 {
        let run = (bits >> self.shift) as u32 & ((1 << self.width) - 1);
        match self.top {
            None => run,
            Some(top) => run | ((bits >> top & 1) as u32) << self.width,
        }
    }

    #[inline(always)]
    pub(crate) const fn set(self, bits: u64, value: u32) -> u64 {
        let mask = (1 << self.width) - 1;
        let bits = bits & !(mask << self.shift) | (value as u64 & mask) << self.shift;
        match self.top {
            None => bits,
            Some(top) => bits & !(1 << top) | (value as u64 >> self.width & 1) << top,
        }
    }
}

/// Lists the fields of a format as `Name shift:width [+ top bit] [if condition]`.
macro_rules! layout {
    ($field:ident: $($($name:ident)|+ $shift:literal:$width:literal $(+ $top:literal)? $(if $when:expr)?,)*) => {
        match $field {
            $($(Field::$name)|+ $(if $when)? => {
                Some(Bits { shift: $shift, width: $width, top: [$(Some($top),)? None][0] })
            })*
            _ => None,
        }
    };
}

impl Instruction {
    /// Where `field` lies, if this instruction's format has it on this target.
    pub fn locate(&self, field: Field) -> Option<Bits> {
        match self.encoding() {
            Encoding::Sdwa | Encoding::Dpp => self.locate_in_extension(field),
            Encoding::Vop3 | Encoding::Vop3p => self.locate_in_vop3(field),
            Encoding::Ds | Encoding::Exp => self.locate_in_ds_or_exp(field),
            encoding if encoding.is_vmem() => self.locate_in_vmem(field),
            encoding => self.locate_in_short(encoding, field),
        }
    }

    #[rustfmt::skip]
    fn locate_in_short(&self, encoding: Encoding, field: Field) -> Option<Bits> {
        let gfx9 = self.target().is(TargetSet::GFX9);
        match encoding {
            Encoding::Sop1 => layout!(field: Src0 0:8, Dst 16:7,),
            Encoding::Sop2 => layout!(field: Src0 0:8, Src1 8:8, Dst 16:7,),
            Encoding::Sopk => layout!(field: Simm16 0:16, Dst 16:7,),
            Encoding::Sopc => layout!(field: Src0 0:8, Src1 8:8,),
            Encoding::Sopp => layout!(field: Simm16 0:16,),
            Encoding::Smrd => layout!(field: Offset 0:8, Imm 8:1, Base 9:6, Dst 15:7,),
            Encoding::Smem => layout!(field:
                Base 0:6, Dst | Data 6:7, Soe 14:1 if gfx9, Glc 16:1, Imm 17:1,
                Offset 32:21 if gfx9, Offset 32:20, SOffset 57:7 if gfx9,),
            Encoding::Vop1 => layout!(field: Src0 0:9, Dst 17:8,),
            Encoding::Vop2 => layout!(field: Src0 0:9, Src1 9:8, Dst 17:8,),
            Encoding::Vopc => layout!(field: Src0 0:9, Src1 9:8,),
            _ => layout!(field: Src1 0:8, AttrChan 8:2, Attr 10:6, Dst 18:8,),
        }
    }

    #[rustfmt::skip]
    fn locate_in_vop3(&self, field: Field) -> Option<Bits> {
        let (target, traits) = (self.target(), self.traits());
        let (old, gfx9) = (target.is(TargetSet::GFX6_7), target.is(TargetSet::GFX9));
        if traits.has(Traits::MATRIX) {
            return layout!(field:
                Dst 0:8, Cbsz 8:3, Abid 11:4, Acc 15:1 if target.is(TargetSet::CDNA2_UP),
                Src0 32:9, Src1 41:9, Src2 50:9, SrcBank 59:2, Blgp 61:3,);
        }
        if matches!(self.encoding(), Encoding::Vop3p) {
            let mix = traits.has(Traits::MIX);
            return layout!(field:
                Dst 0:8, Abs 8:3 if mix, NegHi 8:3 if !mix, OpSel 11:3, Clamp 15:1,
                Src0 32:9, Src1 41:9, Src2 50:9, OpSelHi 59:2 + 14, Neg 61:3,);
        }
        let (vop3b, interp) = (traits.has(Traits::CARRY_OUT), traits.has(Traits::INTERPOLATES));
        layout!(field:
            Dst 0:8, SDst 8:7 if vop3b, SDst 0:8 if matches!(self.family(), Encoding::Vopc),
            Abs 8:3 if !vop3b, Clamp 15:1 if !old, Clamp 11:1 if !vop3b, OpSel 11:4 if gfx9 && !vop3b,
            Attr 32:6 if interp, AttrChan 38:2 if interp, High 40:1 if interp,
            Src0 32:9, Src1 41:9, Src2 50:9, Omod 59:2, Neg 61:3,)
    }

    #[rustfmt::skip]
    fn locate_in_extension(&self, field: Field) -> Option<Bits> {
        let gfx9 = self.target().is(TargetSet::GFX9);
        let compare = matches!(self.family(), Encoding::Vopc);
        let own = if matches!(self.encoding(), Encoding::Dpp) {
            layout!(field:
                Src0 32:8, DppCtrl 40:9, BoundCtrl 51:1, Neg 52:1 + 54, Abs 53:1 + 55,
                BankMask 56:4, RowMask 60:4,)
        } else {
            layout!(field:
                Src0 32:8, SDst 40:7 if compare && gfx9, Sd 47:1 if compare && gfx9,
                DstSel 40:3 if !compare, DstUnused 43:2 if !compare,
                Clamp 45:1 if !(compare && gfx9), Omod 46:2 if gfx9 && !compare,
                Src0Sel 48:3, Sext 51:1 + 59, Neg 52:1 + 60, Abs 53:1 + 61,
                SrcBank 55:1 + 63 if gfx9, Src1Sel 56:3,)
        };
        if own.is_some() { own } else { self.locate_in_short(self.family(), field) }
    }

    #[rustfmt::skip]
    fn locate_in_ds_or_exp(&self, field: Field) -> Option<Bits> {
        if matches!(self.encoding(), Encoding::Exp) {
            return layout!(field:
                Enable 0:4, ExpTarget 4:6, Compr 10:1, Done 11:1, Vm 12:1,
                Src0 32:8, Src1 40:8, Src2 48:8, Src3 56:8,);
        }
        let (target, two) = (self.target(), self.traits().has(Traits::TWO_OFFSETS));
        layout!(field:
            Offset 0:16 if !two, Offset0 0:8 if two, Offset1 8:8 if two,
            Gds 17:1 if target.is(TargetSet::GFX6_7), Gds 16:1,
            Acc 25:1 if target.is(TargetSet::CDNA2_UP),
            Addr 32:8, Data 40:8, Data1 48:8, Dst 56:8,)
    }

    #[rustfmt::skip]
    fn locate_in_vmem(&self, field: Field) -> Option<Bits> {
        let target = self.target();
        let (old, gfx9) = (target.is(TargetSet::GFX6_7), target.is(TargetSet::GFX9));
        let (cdna2, gfx942) = (target.is(TargetSet::CDNA2_UP), target.is(TargetSet::GFX942));
        match self.encoding() {
            encoding @ (Encoding::Mubuf | Encoding::Mtbuf) => {
                let typed = matches!(encoding, Encoding::Mtbuf);
                layout!(field:
                    Offset 0:12, Offen 12:1, Idxen 13:1, Glc 14:1, Addr64 15:1 if old,
                    Scc 15:1 if cdna2 && !typed, Scc 53:1 if cdna2, Lds 16:1 if !typed,
                    Slc 54:1 if old || typed, Slc 17:1, Format 19:7 if typed,
                    Addr 32:8, Dst | Data 40:8, Base 48:5, Tfe 55:1 if !cdna2, Acc 55:1 if cdna2,
                    SOffset 56:8,)
            }
            Encoding::Mimg => layout!(field:
                Scc 7:1 if cdna2, Dmask 8:4, Unorm 12:1, Glc 13:1, Da 14:1,
                R128 15:1 if !gfx9, A16 15:1 if gfx9, Tfe 16:1 if !cdna2, Acc 16:1 if cdna2,
                Lwe 17:1, Slc 25:1, Addr 32:8, Dst | Data 40:8, Base 48:5, Sampler 53:5,
                D16 63:1 if !old,),
            encoding => {
                let flat = matches!(encoding, Encoding::Flat);
                layout!(field:
                    Offset 0:12 if gfx9 && flat, Offset 0:13 if gfx9,
                    Sve 13:1 if gfx942 && matches!(encoding, Encoding::Scratch),
                    Lds 13:1 if !gfx942 && !flat, Glc 16:1, Slc 17:1, Scc 25:1 if cdna2,
                    Addr 32:8, Data 40:8, Base 48:7 if !flat, Acc 55:1 if cdna2, Dst 56:8,)
            }
        }
    }
}
