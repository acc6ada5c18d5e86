//! CLRX's own spellings and defaults, as a translation into those that the matcher knows.

use gcn_isa::{Encoding, Field, Instruction, Register, Target, TargetSet};

use super::mnemonic::{Suffix, split_suffix};
use super::{Number, Span, Term, Value};

/// Parts of mnemonics, by what the whole starts and ends with.
const RENAMED: &[(&str, &str, &str, &[&str])] = &[
    ("v_cmp", "_lg_", "_ne_", INTEGERS),
    ("v_cmp", "_tru_", "_t_", INTEGERS),
    ("v_cmp", "_t_", "_tru_", &["f16", "f32", "f64"]),
    ("s_cmp", "_ne_", "_lg_", &["u64"]),
    ("v_", "qsad_u8", "qsad_pk_u16_u8", &["qsad_u8"]),
];
const INTEGERS: &[&str] = &["i16", "i32", "i64", "u16", "u32", "u64"];

/// The hardware registers that LLVM has no name for, or a different one.
#[rustfmt::skip]
const HARDWARE_REGISTERS: &[(&str, i128)] = &[
    ("pc_lo", 8), ("pc_hi", 9), ("inst_dw0", 10), ("inst_dw1", 11), ("ib_dbg0", 12), ("ib_dbg1", 13),
    ("flush_ib", 14), ("tba_lo", 16), ("tba_hi", 17), ("tma_lo", 18), ("tma_hi", 19),
];

/// Flags that stand for a key and a value.
#[rustfmt::skip]
const SHORTHANDS: &[(&str, &str, i128)] = &[
    ("wave_shl", "wave_shl", 1), ("wave_shr", "wave_shr", 1), ("wave_rol", "wave_rol", 1),
    ("wave_ror", "wave_ror", 1), ("row_bcast15", "row_bcast", 15), ("row_bcast31", "row_bcast", 31),
];

/// An instruction in LLVM's spelling.
pub(super) struct Translated<'a> {
    pub(super) mnemonic: String,
    pub(super) terms: Vec<Term<'a>>,
    place: Span,
    /// A register that CLRX encodes although the instruction does not use it.
    unused: Option<(Field, Register)>,
}

impl<'a> Translated<'a> {
    pub(super) fn new(target: Target, mnemonic: &str, place: Span, terms: &[Term<'a>]) -> Self {
        let mut mnemonic = mnemonic.to_ascii_lowercase();
        let (name, suffix) = split_suffix(&mnemonic);
        let renamed = RENAMED.iter().find(|(start, old, _, ends)| {
            name.starts_with(start)
                && name.contains(old)
                && ends.iter().any(|end| name.ends_with(end))
        });
        if !name.starts_with("v_") {
            mnemonic.truncate(name.len());
        }
        if let Some((_, old, new, _)) = renamed {
            mnemonic = mnemonic.replacen(old, new, 1);
        }
        if mnemonic == "buffer_wbinvl1_sc" && target.is(TargetSet::GFX7) {
            "buffer_wbinvl1_vol".clone_into(&mut mnemonic);
        }
        let mut this = Self { mnemonic, terms: terms.to_vec(), place, unused: None };
        match this.mnemonic.split('_').next().unwrap_or_default() {
            "v" => this.vector(),
            "buffer" | "tbuffer" => this.buffer(),
            "flat" | "global" if this.mnemonic.contains("_atomic_") => this.atomic(),
            "image" if this.keyed("dmask").is_none() => this.add("dmask", this.integer(1).value),
            "s" => this.scalar(suffix == Some(Suffix::E64)),
            _ => {}
        }
        this
    }

    /// Gives the fields whose defaults differ from LLVM's their values.
    pub(super) fn adjust(&self, instruction: &mut Instruction) {
        if let Some((field, register)) = self.unused {
            instruction.set_field(field, register.first().into());
        }
        match (instruction.encoding(), self.keyed("op_sel_hi").map(|term| &term.value)) {
            // What a write to part of a register leaves of the rest is zero, and not preserved.
            (Encoding::Sdwa, _)
                if self.keyed("dst_unused").is_none()
                    && instruction.locate(Field::DstUnused).is_some() =>
            {
                instruction.set_field(Field::DstUnused, 0);
            }
            (Encoding::Vop3p, None) => instruction.set_field(Field::OpSelHi, 7),
            (Encoding::Vop3p, Some(Value::List(bits))) if bits.len() == 2 => {
                instruction.set_bit(Field::OpSelHi, 2, false)
            }
            _ => {}
        }
    }

    fn integer(&self, value: i128) -> Term<'a> {
        Term { value: Value::Number(Number::Integer(value)), place: self.place }
    }

    fn add(&mut self, key: &'a str, value: Value<'a>) {
        let place = self.place;
        self.terms.push(Term { value: Value::Keyed(key, Box::new(Term { value, place })), place });
    }

    fn keyed(&self, key: &str) -> Option<&Term<'a>> {
        self.terms.iter().find_map(|term| match &term.value {
            Value::Keyed(name, value) if name.eq_ignore_ascii_case(key) => Some(&**value),
            _ => None,
        })
    }

    /// Whether a flag is there, alone or with a value other than zero.
    fn has(&self, flag: &str) -> bool {
        let is_alone = |term: &Term<'a>| matches!(term.value, Value::Name(name) if name.eq_ignore_ascii_case(flag));
        self.terms.iter().any(is_alone)
            || self
                .keyed(flag)
                .is_some_and(|term| !matches!(term.value, Value::Number(Number::Integer(0))))
    }

    fn vector(&mut self) {
        let is_flag = |term: &Term<'a>| {
            matches!(term.value, Value::Keyed(..) | Value::Name("clamp" | "vop3" | "high"))
        };
        let operands = self.terms.iter().position(is_flag).unwrap_or(self.terms.len());
        let mut suffix = None;
        for mut term in std::mem::take(&mut self.terms) {
            let is_modifier = self.terms.len() > 1 || self.mnemonic == "v_nop";
            match &mut term.value {
                Value::Name(name) if is_modifier && name.eq_ignore_ascii_case("vop3") => {
                    suffix = Some("_e64");
                    continue;
                }
                Value::Name(name @ "row_hmirror") => *name = "row_half_mirror",
                Value::Name("lds") => {
                    term.value = Register::parse("lds_direct").map_or(term.value, Value::Register)
                }
                Value::Name(name) if is_modifier => {
                    if let Some(&(_, key, value)) =
                        SHORTHANDS.iter().find(|row| row.0.eq_ignore_ascii_case(name))
                    {
                        term.value = Value::Keyed(key, Box::new(self.integer(value)));
                    }
                }
                Value::Keyed(key @ "dst_un", _) => *key = "dst_unused",
                Value::Keyed(key @ "omod", value) => {
                    if let Value::Number(Number::Integer(code @ 0..=3)) = &mut value.value {
                        (*key, *code) =
                            [("mul", 1), ("mul", 2), ("mul", 4), ("div", 2)][*code as usize];
                    }
                }
                Value::Keyed("op_sel" | "op_sel_hi" | "neg_lo" | "neg_hi", value) => {
                    self.spread(value)
                }
                Value::Keyed(key @ "neg", value) if self.mnemonic.starts_with("v_pk_") => {
                    *key = "neg_lo";
                    self.spread(value);
                }
                Value::Keyed(key @ ("neg" | "abs" | "sext"), value) => {
                    self.spread(value);
                    if self.wrap_sources(key, value, operands) {
                        continue;
                    }
                }
                _ => {}
            }
            self.terms.push(term);
        }
        if let (Some(suffix), (_, None)) = (suffix, split_suffix(&self.mnemonic)) {
            self.mnemonic.push_str(suffix);
        }
        let is_control = |term: &Term<'a>| {
            matches!(term.value, Value::Keyed(name, _) | Value::Name(name)
                if ["quad_perm", "row_s", "row_r", "row_mi", "row_h", "row_b", "wave_"].iter().any(|start| name.starts_with(start)))
        };
        let is_dpp = self.mnemonic.ends_with("_dpp")
            || self.has("bound_ctrl")
            || self.keyed("row_mask").or(self.keyed("bank_mask")).is_some();
        if is_dpp && !self.terms.iter().any(is_control) {
            self.add("quad_perm", Value::List((0..4).map(|lane| self.integer(lane)).collect()));
        }
        // CLRX writes the mask of classes as wide as the double that it tests.
        if self.mnemonic.contains("_class_f64")
            && let Some(Term { value: Value::Register(mask), .. }) = self.terms.get_mut(2)
        {
            *mask = mask.part(0, 1).unwrap_or(*mask);
        }
    }

    /// Turns a mask into the list of its bits.
    fn spread(&self, term: &mut Term<'a>) {
        if let Value::Number(Number::Integer(mask @ 0..16)) = term.value {
            let count = if mask < 8 { 3 } else { 4 };
            term.value = Value::List((0..count).map(|bit| self.integer(mask >> bit & 1)).collect());
        }
    }

    /// Puts `neg:[0,1]` and its kin round the sources, which follow the result and any carry.
    fn wrap_sources(&mut self, key: &'a str, bits: &Term<'a>, operands: usize) -> bool {
        let Value::List(bits) = &bits.value else { return false };
        let has_carry = ["v_div_scale", "v_mad_u64", "v_mad_i64"]
            .iter()
            .any(|start| self.mnemonic.starts_with(start))
            || operands > 3
                && ["v_add", "v_sub"].iter().any(|start| self.mnemonic.starts_with(start))
                && !self.mnemonic.starts_with("v_add3");
        let first = 1 + usize::from(has_carry);
        for (index, bit) in bits.iter().enumerate() {
            match (
                &bit.value,
                self.terms.get_mut(first + index).filter(|_| first + index < operands),
            ) {
                (Value::Number(Number::Integer(0)), _) => {}
                (Value::Number(Number::Integer(1)), Some(source)) => {
                    // A minus stays outside `abs`.
                    let inner = match &mut source.value {
                        Value::Call("neg", inner) if key == "abs" && inner.len() == 1 => {
                            &mut inner[0]
                        }
                        Value::Neg(inner) if key == "abs" => inner,
                        _ => source,
                    };
                    inner.value = Value::Call(key, vec![inner.clone()]);
                }
                _ => return false,
            }
        }
        true
    }

    /// Without an index or an offset in a VGPR, the address is left out, or is any register.
    fn buffer(&mut self) {
        if ["idxen", "offen", "addr64"].iter().any(|flag| self.has(flag)) {
            return;
        }
        let off = Term { value: Value::Name("off"), place: self.place };
        match self.terms.get(1).map(|term| &term.value) {
            Some(&Value::Register(address)) if address.bank().is_vector() => {
                self.unused = Some((Field::Addr, address));
                self.terms[1] = off;
            }
            Some(Value::Register(descriptor)) if descriptor.count() == 4 => {
                self.terms.insert(1, off)
            }
            _ => {}
        }
    }

    /// An atomic has a result operand even without `glc`, when it writes nothing there.
    fn atomic(&mut self) {
        let is_vector = |term: &&Term<'a>| matches!(term.value, Value::Register(register) if register.bank().is_vector());
        if self.terms.iter().take_while(is_vector).count() == 3
            && !self.has("glc")
            && let Value::Register(result) = self.terms.remove(0).value
        {
            self.unused = Some((Field::Dst, result));
        }
    }

    /// `_e64` asks for a literal where an inline constant would do.
    fn scalar(&mut self, is_long: bool) {
        let mut constants = self
            .terms
            .iter_mut()
            .filter(|term| matches!(term.value, Value::Number(_) | Value::Name(_)));
        if let Some(constant) =
            constants.next().filter(|_| is_long && !self.mnemonic.contains("_dword"))
        {
            constant.value = Value::Call("lit", vec![constant.clone()]);
        }
        for term in &mut self.terms {
            let Value::Call(function, arguments) = &mut term.value else { continue };
            let Some(first) = arguments.first_mut() else { continue };
            let Value::Name(name) = first.value else { continue };
            let name = name.to_ascii_lowercase();
            let name = ["hwreg_", "hw_reg_", "sq_shader_", "msg_"]
                .iter()
                .fold(&*name, |name, prefix| name.trim_start_matches(prefix));
            let known = match *function {
                "hwreg" => HARDWARE_REGISTERS,
                // As numbers, these are not held to the operations that LLVM allows them.
                "sendmsg" => &[("gs", 2), ("sysmsg", 15), ("system", 15)],
                _ => &[],
            };
            if let Some(&(_, number)) = known.iter().find(|row| row.0 == name) {
                first.value = Value::Number(Number::Integer(number));
            }
        }
    }
}
