//! Random lines for a row of the table. Most are legal, and llvm-mc says which.

use conformance_tools::Random;
use gcn_isa::{
    Bank, Class, Encoding, Field, Instruction, Modifier, Notation, Opcode, Parameter, Role, Target,
    TargetSet, Traits, VERTICES, op,
};

use crate::Line;
use crate::words::Words;

/// Every instruction of `target` in each of its formats, with its fields at their defaults.
pub fn forms(target: Target) -> impl Iterator<Item = Instruction> {
    Opcode::all().filter_map(move |opcode| Some((opcode, opcode.family(target)?))).flat_map(
        move |(opcode, family)| {
            let others = [Encoding::Vop3, Encoding::Sdwa, Encoding::Dpp].into_iter();
            let formats =
                std::iter::once(family).chain(others.filter(move |&other| other != family));
            formats.filter_map(move |encoding| Instruction::new(target, opcode, encoding))
        },
    )
}

/// A line for `form`, with random operands and modifiers.
pub fn generate(form: Instruction, random: &mut Random) -> Line {
    let agprs = form.target().is(TargetSet::CDNA2_UP) && random.one_in(3);
    let words = Words { target: form.target(), random };
    let mut generator = Generator { form, words, agprs, bus_taken: false };
    let modifiers = generator.modifiers();
    let mut operands = generator.operands();
    if form.encoding() == Encoding::Mtbuf && generator.words.random.one_in(4) {
        let (data, number) = (generator.words.number(0, 15), generator.words.number(0, 7));
        operands.insert(3, format!("dfmt:{data}, nfmt:{number}"));
    }
    Line { mnemonic: generator.mnemonic(), operands, modifiers }
}

struct Generator<'r> {
    /// Takes each choice as it is made, since some decide the width of later operands.
    form: Instruction,
    words: Words<'r>,
    agprs: bool,
    bus_taken: bool,
}

impl Generator<'_> {
    fn mnemonic(&mut self) -> String {
        let (target, opcode) = (self.form.target(), self.form.opcode());
        let mut name = opcode.mnemonic(target);
        if self.words.random.one_in(8) {
            let aliases =
                Opcode::mnemonics().filter(|name| Opcode::named(name, target) == Some(opcode));
            name = aliases.last().unwrap_or(name);
        }
        let suffix = match self.form.encoding() {
            _ if self.words.random.one_in(2) => "",
            Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc | Encoding::Vintrp => "_e32",
            Encoding::Vop3 => "_e64",
            Encoding::Sdwa => "_sdwa",
            Encoding::Dpp => "_dpp",
            _ => "",
        };
        [name, suffix].concat()
    }

    fn modifiers(&mut self) -> Vec<String> {
        let form = self.form;
        let taken = form.modifiers().iter().filter(|modifier| form.takes(modifier));
        taken.filter_map(|modifier| self.modifier(modifier)).collect()
    }

    fn modifier(&mut self, modifier: &Modifier) -> Option<String> {
        let (field, traits) = (modifier.field, self.form.traits());
        let needed = match field {
            Field::DppCtrl | Field::Dmask => true,
            Field::Gds => traits.has(Traits::GDS_ONLY),
            Field::Lds => traits.has(Traits::LDS_DMA),
            _ => false,
        };
        if !needed && !self.words.random.one_in(3) {
            return None;
        }
        let max = i64::from(self.form.locate(field)?.max());
        let signed = self.form.encoding().is_smem()
            || matches!(self.form.encoding(), Encoding::Global | Encoding::Scratch);
        let value = match modifier.notation {
            Notation::Offset if self.form.opcode() == op::ds_swizzle_b32 => {
                return Some(format!("offset:{}", self.words.swizzle()));
            }
            Notation::DppControl if self.needs_row_newbcast() => {
                return Some(format!("row_newbcast:{}", self.words.number(0, 15)));
            }
            Notation::Offset if signed => self.words.number(-max / 2 - 1, max / 2),
            Notation::Flag => i64::from(needed || !self.words.random.one_in(10)),
            _ if field == Field::Dmask && traits.has(Traits::GATHER.or(Traits::ATOMIC)) => {
                *self.words.random.pick(&[1, 1, 2, 3, 3, 8, 15])
            }
            _ => self.words.number(0, max),
        };
        self.form.set_field(field, value as u32);
        if self.form.encoding().is_smem() && field == Field::Offset {
            self.form.set_field(Field::Soe, 1);
        }
        Some(self.words.modifier(modifier, value, self.form.listed_bits(field).len()))
    }

    fn needs_row_newbcast(&mut self) -> bool {
        let is_wide = |p: &Parameter| p.class != Class::Mask && p.ty.dwords() > 1;
        self.form.target().is(TargetSet::CDNA2_UP)
            && self.form.opcode().parameters().iter().any(is_wide)
            && !self.words.random.one_in(8)
    }

    fn operands(&mut self) -> Vec<String> {
        // These make `dwords` say which of the optional registers there are.
        let random = &mut *self.words.random;
        if matches!(self.form.encoding(), Encoding::Global | Encoding::Scratch) && random.one_in(2)
        {
            self.form.set_field(Field::Base, u32::MAX);
        }
        self.form.set_field(Field::Sve, random.u32());
        self.form.set_field(Field::Enable, random.u32());
        self.bus_taken = self.form.traits().has(Traits::READS_VCC.or(Traits::READS_M0))
            || self.form.parameter(Role::Src2).is_some_and(|source| source.class == Class::Mask);
        let parameters = self.form.written_parameters().iter();
        let mut operands: Vec<_> =
            parameters.filter_map(|parameter| self.operand(parameter)).collect();
        if self.form.flag(Field::Compr) {
            (operands[2], operands[4]) = (operands[1].clone(), operands[3].clone());
        }
        operands
    }

    fn operand(&mut self, parameter: &Parameter) -> Option<String> {
        let (form, count) = (self.form, self.form.dwords(parameter));
        let words = &mut self.words;
        let max = form.locate(parameter.field).map_or(0, |bits| bits.max().into());
        Some(match parameter.class {
            Class::Optional | Class::ScalarOffset if words.random.one_in(4) => return None,
            Class::Waitcnt | Class::Hwreg | Class::Message if words.random.one_in(8) => {
                words.number(0, max).to_string()
            }
            Class::Signed | Class::Branch => words.number(-0x8000, 0xffff).to_string(),
            Class::Unsigned | Class::Optional => words.number(0, max).to_string(),
            Class::Waitcnt => words.counters(),
            Class::Hwreg => words.hwreg(),
            Class::Message => words.message(),
            Class::GprIndexMode => words.index_modes(),
            Class::Attribute => {
                format!("attr{}.{}", words.number(0, 32), words.one_of(&["x", "y", "z", "w"]))
            }
            Class::Vertex => words.one_of(&VERTICES),
            Class::ExportTarget => {
                words.one_of(&["mrt0", "mrt7", "mrtz", "null", "pos0", "pos3", "param0", "param31"])
            }
            Class::ScalarOffset if form.flag(Field::Soe) || words.random.one_in(3) => {
                words.scalar(1)
            }
            Class::ScalarOffset if words.random.one_in(3) => words.literal(parameter.ty),
            Class::ScalarOffset => words.number(0, max / 2).to_string(),
            _ if count == 0 => "off".to_owned(),
            Class::Mask if form.locate(parameter.field).is_none() => {
                return (!words.random.one_in(10)).then(|| "vcc".to_owned());
            }
            Class::Mask | Class::Scalar => words.scalar(count),
            Class::Literal => words.literal(parameter.ty),
            _ => {
                let source = self.register_or_constant(parameter, count);
                self.wrapped(parameter, source)
            }
        })
    }

    fn register_or_constant(&mut self, parameter: &Parameter, count: u16) -> String {
        let (form, words) = (self.form, &mut self.words);
        let sdwa_scalars = form.encoding() == Encoding::Sdwa && form.target().is(TargetSet::GFX9);
        let any = form.is_source_field(parameter) || sdwa_scalars;
        match parameter.class {
            Class::Source if any && words.random.one_in(2) => self.scalar_source(parameter, count),
            Class::ScalarSource => self.scalar_source(parameter, count),
            Class::Accumulator if parameter.role == Role::Src2 && words.random.one_in(5) => {
                words.inline()
            }
            Class::Accumulator if form.target().is(TargetSet::GFX908) => {
                words.vector(Bank::Agpr, count)
            }
            Class::Accumulator | Class::VgprOrAgpr if self.agprs => words.vector(Bank::Agpr, count),
            Class::Agpr => words.vector(Bank::Agpr, count),
            _ if form.encoding() == Encoding::Mimg && parameter.role == Role::Addr => {
                let count = count + words.number(0, 2) as u16;
                words.vector(Bank::Vgpr, count)
            }
            _ => words.vector(Bank::Vgpr, count),
        }
    }

    fn scalar_source(&mut self, parameter: &Parameter, count: u16) -> String {
        let (encoding, words) = (self.form.encoding(), &mut self.words);
        if self.bus_taken && encoding.is_valu() || words.random.one_in(3) {
            return words.inline();
        }
        self.bus_taken = true;
        match words.random.below(8) {
            0 => words.read_only(),
            1 => words.literal(parameter.ty),
            2..5 if self.form.size() == 4 => words.literal(parameter.ty),
            _ => words.scalar(count),
        }
    }

    fn wrapped(&mut self, parameter: &Parameter, mut source: String) -> String {
        let (form, random) = (self.form, &mut *self.words.random);
        let mut wants = |field| form.source_takes(parameter, field) && random.one_in(4);
        let (sext, abs, neg) = (wants(Field::Sext), wants(Field::Abs), wants(Field::Neg));
        let as_call = random.one_in(2);
        if abs {
            source = if as_call { format!("abs({source})") } else { format!("|{source}|") };
        }
        if neg {
            let is_number = source.starts_with(|c: char| c == '-' || c.is_ascii_digit());
            source =
                if as_call || is_number { format!("neg({source})") } else { format!("-{source}") };
        }
        if sext { format!("sext({source})") } else { source }
    }
}
