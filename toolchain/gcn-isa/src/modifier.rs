//! The modifiers that can follow the operands: their names, order, and which instructions take them.

use crate::{
    Class, Encoding, Field, Instruction, Parameter, Role, SdwaSelect, SdwaUnused, TargetSet,
    Traits, op,
};

/// How a modifier is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// The name alone.
    Flag,
    /// `name:12`, left out when 0.
    Decimal,
    /// `name:0xf`.
    Hexadecimal,
    /// `offset:-8`, with the range that the format gives it.
    Offset,
    /// `name:[0,1]`, one bit per source.
    PerSource,
    /// `name:WORD_1`.
    Choice(&'static [&'static str]),
    /// `mul:2`, `mul:4` or `div:2`.
    OutputModifier,
    /// `row_shr:1`, `quad_perm:[..]` and their kin.
    DppControl,
    /// `bound_ctrl:0` or `bound_ctrl:1`, which both set the bit.
    BoundControl,
    /// `format:[..]`.
    BufferFormat,
}

/// Something that can follow the operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Modifier {
    /// Its name. An output modifier and a DPP control have several, and this is the field's.
    pub name: &'static str,
    /// The field that it sets.
    pub field: Field,
    /// How it is written.
    pub notation: Notation,
    targets: TargetSet,
}

const fn modifier(name: &'static str, field: Field, notation: Notation) -> Modifier {
    Modifier { name, field, notation, targets: TargetSet::ALL }
}

const fn flag(name: &'static str, field: Field) -> Modifier {
    modifier(name, field, Notation::Flag)
}

const fn on(targets: TargetSet, modifier: Modifier) -> Modifier {
    Modifier { targets, ..modifier }
}

const BEFORE_GFX942: TargetSet = TargetSet::ALL.but(TargetSet::GFX942);
const OFFSET: Modifier = modifier("offset", Field::Offset, Notation::Offset);
const CLAMP: Modifier = flag("clamp", Field::Clamp);
const OMOD: Modifier = modifier("omod", Field::Omod, Notation::OutputModifier);
const OP_SEL: Modifier = modifier("op_sel", Field::OpSel, Notation::PerSource);
const SELECT: Notation = Notation::Choice(SdwaSelect::NAMES);

const SMEM: &[Modifier] = &[OFFSET, flag("glc", Field::Glc)];
const VOP3: &[Modifier] = &[OP_SEL, CLAMP, OMOD];
const INTERPOLATION: &[Modifier] = &[flag("high", Field::High), CLAMP, OMOD, OP_SEL];
const VOP3P: &[Modifier] = &[
    OP_SEL,
    modifier("op_sel_hi", Field::OpSelHi, Notation::PerSource),
    modifier("neg_lo", Field::Neg, Notation::PerSource),
    modifier("neg_hi", Field::NegHi, Notation::PerSource),
    CLAMP,
];
const MATRIX: &[Modifier] = &[
    modifier("cbsz", Field::Cbsz, Notation::Decimal),
    modifier("abid", Field::Abid, Notation::Decimal),
    modifier("blgp", Field::Blgp, Notation::Decimal),
    modifier("neg", Field::Blgp, Notation::PerSource),
];
const SDWA: &[Modifier] = &[
    CLAMP,
    OMOD,
    modifier("dst_sel", Field::DstSel, SELECT),
    modifier("dst_unused", Field::DstUnused, Notation::Choice(SdwaUnused::NAMES)),
    modifier("src0_sel", Field::Src0Sel, SELECT),
    modifier("src1_sel", Field::Src1Sel, SELECT),
];
const DPP: &[Modifier] = &[
    modifier("dpp_ctrl", Field::DppCtrl, Notation::DppControl),
    modifier("row_mask", Field::RowMask, Notation::Hexadecimal),
    modifier("bank_mask", Field::BankMask, Notation::Hexadecimal),
    modifier("bound_ctrl", Field::BoundCtrl, Notation::BoundControl),
];
const DS: &[Modifier] = &[
    OFFSET,
    modifier("offset0", Field::Offset0, Notation::Decimal),
    modifier("offset1", Field::Offset1, Notation::Decimal),
    flag("gds", Field::Gds),
];
const VMEM: &[Modifier] = &[
    modifier("format", Field::Format, Notation::BufferFormat),
    flag("idxen", Field::Idxen),
    flag("offen", Field::Offen),
    flag("addr64", Field::Addr64),
    OFFSET,
    modifier("dmask", Field::Dmask, Notation::Hexadecimal),
    flag("unorm", Field::Unorm),
    on(BEFORE_GFX942, flag("glc", Field::Glc)),
    on(BEFORE_GFX942, flag("slc", Field::Slc)),
    on(BEFORE_GFX942, flag("scc", Field::Scc)),
    on(TargetSet::GFX942, flag("sc0", Field::Glc)),
    on(TargetSet::GFX942, flag("nt", Field::Slc)),
    on(TargetSet::GFX942, flag("sc1", Field::Scc)),
    flag("lds", Field::Lds),
    flag("r128", Field::R128),
    flag("a16", Field::A16),
    flag("tfe", Field::Tfe),
    flag("lwe", Field::Lwe),
    flag("da", Field::Da),
    flag("d16", Field::D16),
];
const STORE_LDS: &[Modifier] = &[
    OFFSET,
    flag("lds", Field::Lds),
    flag("glc", Field::Glc),
    flag("slc", Field::Slc),
    flag("scc", Field::Scc),
];
const EXP: &[Modifier] =
    &[flag("done", Field::Done), flag("compr", Field::Compr), flag("vm", Field::Vm)];

impl Modifier {
    /// How a list of modifiers shows it: `glc`, `offset:`, `mul:, div:`.
    pub fn spelling(&self) -> String {
        match self.notation {
            Notation::Flag => self.name.to_owned(),
            Notation::OutputModifier => "mul:, div:".to_owned(),
            Notation::DppControl => "a DPP control".to_owned(),
            _ => format!("{}:", self.name),
        }
    }

    /// Every modifier of every format. Some come more than once.
    pub fn all() -> impl Iterator<Item = &'static Modifier> {
        [SMEM, VOP3, INTERPOLATION, VOP3P, MATRIX, SDWA, DPP, DS, VMEM, EXP].into_iter().flatten()
    }
}

impl Instruction {
    /// The modifiers of this format, in LLVM's order. See [`Self::takes`].
    pub fn modifiers(&self) -> &'static [Modifier] {
        match self.encoding() {
            Encoding::Smrd | Encoding::Smem => SMEM,
            Encoding::Vop3 if self.traits().has(Traits::INTERPOLATES) => INTERPOLATION,
            Encoding::Vop3 => VOP3,
            Encoding::Vop3p if self.traits().has(Traits::MATRIX) => MATRIX,
            Encoding::Vop3p => VOP3P,
            Encoding::Sdwa => SDWA,
            Encoding::Dpp => DPP,
            Encoding::Ds => DS,
            Encoding::Exp => EXP,
            Encoding::Mubuf if self.traits().has(Traits::LDS_DMA) => STORE_LDS,
            encoding if encoding.is_vmem() => VMEM,
            _ => &[],
        }
    }

    /// Whether this instruction can have `modifier`, one of [`Self::modifiers`].
    pub fn takes(&self, modifier: &Modifier) -> bool {
        if !self.target().is(modifier.targets) || self.locate(modifier.field).is_none() {
            return false;
        }
        if self.encoding().is_valu() {
            self.alu_takes(modifier)
        } else {
            self.memory_takes(modifier)
        }
    }

    fn alu_takes(&self, modifier: &Modifier) -> bool {
        let (traits, target) = (self.traits(), self.target());
        let sdwa = matches!(self.encoding(), Encoding::Sdwa);
        let float_result = || self.operand_type(Role::Dst).is_some_and(|ty| ty.is_float());
        match modifier.field {
            Field::Clamp if sdwa => !self.opcode().parameters().is_empty(),
            Field::Clamp if matches!(self.opcode(), op::v_alignbit_b32 | op::v_alignbyte_b32) => {
                target.is(TargetSet::GFX9)
            }
            Field::Clamp => {
                traits.has(Traits::CLAMP) && (target.is(TargetSet::GFX8_9) || float_result())
            }
            Field::Omod => traits.has(Traits::OMOD) && (!sdwa || float_result()),
            Field::OpSelHi if traits.has(Traits::DOT) && target.is(TargetSet::GFX942) => false,
            Field::OpSel | Field::OpSelHi => traits.has(Traits::OP_SEL),
            Field::Neg | Field::NegHi => traits.has(Traits::CLAMP) && !traits.has(Traits::MIX),
            Field::High => !matches!(self.family(), Encoding::Vintrp),
            Field::DstSel | Field::DstUnused => {
                self.parameter(Role::Dst).is_some() && !traits.has(Traits::WHOLE_RESULT)
            }
            Field::Src0Sel => self.parameter(Role::Src0).is_some(),
            Field::Src1Sel => self.parameter(Role::Src1).is_some(),
            Field::Blgp => {
                let double = self.operand_type(Role::Src0) == Some(crate::OperandType::F64);
                let negates = double && target.is(TargetSet::GFX942);
                !traits.has(Traits::SPARSE) && negates == (modifier.notation == Notation::PerSource)
            }
            _ => true,
        }
    }

    fn memory_takes(&self, modifier: &Modifier) -> bool {
        let (traits, target, encoding) = (self.traits(), self.target(), self.encoding());
        match (encoding, modifier.field) {
            (Encoding::Exp, _) => true,
            (Encoding::Smrd | Encoding::Smem, Field::Offset) => {
                target.is(TargetSet::GFX9) && self.parameter(Role::SOffset).is_some()
            }
            (Encoding::Smem, _) => traits.has(Traits::MEMORY),
            (Encoding::Ds, Field::Gds) if traits.has(Traits::GDS_ONLY) => true,
            (Encoding::Ds, Field::Gds) => {
                let permutes =
                    traits.has(Traits::CROSS_LANE) && self.opcode() != op::ds_swizzle_b32;
                !permutes && self.opcode() != op::ds_nop && !target.is(TargetSet::CDNA2_UP)
            }
            (Encoding::Ds, _) => self.opcode() != op::ds_nop,
            (Encoding::Mimg, Field::D16) => traits.has(Traits::D16),
            (Encoding::Mimg, _) => true,
            (_, Field::Glc | Field::Slc | Field::Scc) => {
                traits.has(Traits::MEMORY)
                    || target.is(TargetSet::GFX942)
                        && modifier.field != Field::Slc
                        && matches!(self.opcode(), op::buffer_inv | op::buffer_wbl2)
            }
            _ if !traits.has(Traits::MEMORY) => false,
            (_, Field::Idxen | Field::Offen | Field::Addr64) => {
                self.parameter(Role::Addr).is_some()
            }
            (_, Field::Lds) => traits.has(Traits::LDS_DMA.or(Traits::MAY_LOAD_TO_LDS)),
            (_, Field::Tfe) => {
                matches!(encoding, Encoding::Mubuf)
                    && !traits.has(Traits::ATOMIC.or(Traits::LDS_DMA))
            }
            _ => true,
        }
    }

    /// Whether a source can have the modifier in `field`: [`Field::Neg`], `Abs` or `Sext`.
    pub fn source_takes(&self, source: &Parameter, field: Field) -> bool {
        let is_source = matches!(source.role, Role::Src0 | Role::Src1 | Role::Src2)
            && matches!(source.class, Class::Source | Class::Vgpr);
        let float = source.ty.is_float() || self.traits().has(Traits::FLOAT_MODIFIERS);
        let packed = matches!(self.encoding(), Encoding::Vop3p) && !self.traits().has(Traits::MIX);
        is_source
            && !packed
            && !self.traits().has(Traits::WHOLE_RESULT)
            && self.locate(field).is_some()
            && float != matches!(field, Field::Sext)
    }

    /// The bits of a per-source field that are written, in their order.
    pub fn listed_bits(&self, field: Field) -> &'static [u32] {
        // The stochastic conversions pick their result's byte with the last two bits.
        let three = self.parameter(Role::Src2).is_some()
            || matches!(self.opcode(), op::v_cvt_sr_fp8_f32 | op::v_cvt_sr_bf8_f32);
        match (self.encoding(), field) {
            (Encoding::Vop3, _) if three => &[0, 1, 2, 3],
            (Encoding::Vop3, _) => &[0, 1, 3],
            _ if three => &[0, 1, 2],
            _ => &[0, 1],
        }
    }
}
