//! Random operands and modifiers, in every spelling that llvm-mc knows.

use conformance_tools::Random;
use gcn_isa::{
    Bank, BufferFormat, Counter, DppControl, GPR_INDEX_MODES, Hwreg, Message, Modifier, Notation,
    OperandType, Register, Target,
};

const INLINE: &[&str] = &[
    "0", "1", "64", "-1", "-16", "17", "0x20", "0.0", "0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0",
    "4.0", "-4.0",
];

/// Constants at the edges of each width, and the inline ones in disguise.
#[rustfmt::skip]
pub(crate) const EDGES: &[&str] = &[
    "65", "-17", "255", "256", "4095", "4096", "-4096", "-4097", "8191", "0x7fff", "0x8000", "0xffff",
    "0xfff0", "0xffef", "0x10000", "-32768", "-32769", "0xfffff", "0x100000", "-0x100000",
    "-0x100001", "0x7fffffff", "0x80000000", "0xffffffff", "0xfffffff0", "0xffffffef", "-0x80000000",
    "-0x80000001", "0x100000000", "0xffffffffffffffff", "0xffffffffffffff00", "0x3c00", "0xc400",
    "0x3118", "0x3c003c00", "0x3f800000", "0xbf000000", "0x3e22f983", "0x3ff00000", "0x3fc45f30",
    "0x3ff0000000000000", "0x3fc45f306dc9c882", "0x4008000000000000", "-0.0", "1.5", "-3.25", "0.1",
    "65504.0", "65520.0", "1e-7", "1e-5", "5.9604644775390625e-8", "1e-40", "1e30", "1e39", "1e300",
    "0.15915494", "0.15915494309189532", "0.1592", "1.00000001", "lit(1)", "lit(1.0)", "lit(-1)",
    "lit(0x1234)",
];

/// The words of one target.
pub(crate) struct Words<'r> {
    pub(crate) target: Target,
    pub(crate) random: &'r mut Random,
}

impl Words<'_> {
    pub(crate) fn number(&mut self, min: i64, max: i64) -> i64 {
        match self.random.below(6) {
            0 => min,
            1 => max,
            _ => min + self.random.below((max - min + 1) as usize) as i64,
        }
    }

    pub(crate) fn one_of(&mut self, words: &[&str]) -> String {
        (*self.random.pick(words)).to_owned()
    }

    /// Aligned registers of `bank`; `None` if the target has too few.
    pub(crate) fn registers(&mut self, bank: Bank, count: u16) -> Option<Register> {
        let alignment = Register::alignment(bank, count, self.target);
        let last = bank.count_on(self.target).checked_sub(count)? / alignment;
        Register::new(bank, self.number(0, last.into()) as u16 * alignment, count)
    }

    pub(crate) fn spell(&mut self, register: Register) -> String {
        let text = register.to_string();
        match self.random.below(12) {
            0 if !register.bank().is_read_only() => {
                let each: Vec<_> = register.each().map(|one| one.to_string()).collect();
                format!("[{}]", each.join(","))
            }
            1 if register.count() == 1 && matches!(register.bank(), Bank::Vgpr | Bank::Sgpr) => {
                format!("{}[{}]", &text[..1], register.first())
            }
            2 if register.bank() == Bank::Agpr => text.replacen('a', "acc", 1),
            2..6 => text.trim_start_matches("src_").to_owned(),
            _ => text,
        }
    }

    pub(crate) fn vector(&mut self, bank: Bank, count: u16) -> String {
        let register = self.registers(bank, count).expect("the target has the bank");
        self.spell(register)
    }

    pub(crate) fn scalar(&mut self, count: u16) -> String {
        use Bank::{Exec, FlatScratch, M0, Sgpr, Tba, Tma, Ttmp, Vcc, XnackMask};
        let special = *self.random.pick(&[Ttmp, Vcc, Exec, M0, FlatScratch, XnackMask, Tba, Tma]);
        let special = self.registers(special, count).filter(|_| self.random.one_in(4));
        let register = special.or_else(|| self.registers(Sgpr, count)).expect("enough SGPRs");
        self.spell(register)
    }

    pub(crate) fn read_only(&mut self) -> String {
        use Bank::{
            Execz, LdsDirect, PopsExitingWaveId, PrivateBase, PrivateLimit, Scc, SharedBase,
            SharedLimit, Vccz,
        };
        let banks = [
            Scc,
            Vccz,
            Execz,
            SharedBase,
            SharedLimit,
            PrivateBase,
            PrivateLimit,
            PopsExitingWaveId,
            LdsDirect,
        ];
        let bank = *self.random.pick(&banks);
        let register = self.registers(bank, 1).unwrap_or(Register::SCC);
        self.spell(register)
    }

    pub(crate) fn inline(&mut self) -> String {
        self.one_of(INLINE)
    }

    pub(crate) fn literal(&mut self, ty: OperandType) -> String {
        match self.random.below(4) {
            0 | 1 => self.one_of(EDGES),
            2 if ty.is_float() => format!("{:?}", self.random.float(-1000.0..1000.0)),
            _ if matches!(ty, OperandType::B16 | OperandType::F16) => {
                self.number(0, 0xffff).to_string()
            }
            _ => format!("{:#x}", self.random.u32()),
        }
    }

    pub(crate) fn counters(&mut self) -> String {
        let (target, mut parts) = (self.target, Vec::new());
        for _ in 0..self.number(1, 3) {
            let counter = *self.random.pick(&Counter::ALL);
            parts.push(match self.random.one_in(5) {
                true => format!("{}_sat({})", counter.name(), self.number(0, 100)),
                false => {
                    format!("{}({})", counter.name(), self.number(0, counter.limit(target).into()))
                }
            });
        }
        parts.join(&self.one_of(&[" ", " & ", ", "]))
    }

    pub(crate) fn hwreg(&mut self) -> String {
        let id = match self.random.one_in(3) {
            true => self.number(0, 63).to_string(),
            false => self.random.pick(Hwreg::NAMES).0.to_owned(),
        };
        let (offset, size) = (self.number(0, 31), self.number(1, 32));
        match self.random.below(5) {
            0 => format!("{{size: {size}, id: {}, offset: {offset}}}", self.number(0, 63)),
            1 | 2 => format!("hwreg({id})"),
            _ => format!("hwreg({id}, {offset}, {size})"),
        }
    }

    pub(crate) fn message(&mut self) -> String {
        let (name, id, _) = *self.random.pick(Message::NAMES);
        let mut parts = vec![if self.random.one_in(4) { id.to_string() } else { name.to_owned() }];
        match Message::operations(id) {
            _ if self.random.one_in(5) => parts.push(self.number(0, 7).to_string()),
            [] => {}
            operations => parts.push(self.random.pick(operations).0.to_owned()),
        }
        if self.random.one_in(3) {
            parts.push(self.number(0, 3).to_string());
        }
        format!("sendmsg({})", parts.join(", "))
    }

    pub(crate) fn index_modes(&mut self) -> String {
        let modes: Vec<_> = GPR_INDEX_MODES.into_iter().filter(|_| self.random.one_in(2)).collect();
        format!("gpr_idx({})", modes.join(","))
    }

    pub(crate) fn swizzle(&mut self) -> String {
        let size = 1 << self.number(0, 5);
        let inner = match self.random.below(7) {
            0 => format!("QUAD_PERM,{}", self.list(4, 3)),
            1 => format!(
                "BITMASK_PERM,\"{}\"",
                [(); 5].map(|()| self.one_of(&["0", "1", "p", "i"])).concat()
            ),
            2 => format!("BROADCAST,{size},{}", self.number(0, size - 1)),
            3 => format!("SWAP,{size}"),
            4 => format!("REVERSE,{size}"),
            5 => format!("FFT,{}", self.number(0, 31)),
            _ => format!("ROTATE,{},{}", self.number(0, 1), self.number(0, 31)),
        };
        format!("swizzle({inner})")
    }

    fn list(&mut self, length: usize, max: i64) -> String {
        (0..length).map(|_| self.number(0, max).to_string()).collect::<Vec<_>>().join(",")
    }

    /// `modifier` with a value from `min` to `max`, or a list of `length` bits.
    pub(crate) fn modifier(&mut self, modifier: &Modifier, value: i64, length: usize) -> String {
        let name = modifier.name;
        match modifier.notation {
            Notation::Flag if value == 0 => format!("no{name}"),
            Notation::Flag => name.to_owned(),
            Notation::Decimal | Notation::Offset | Notation::BoundControl => {
                format!("{name}:{value}")
            }
            Notation::Hexadecimal => format!("{name}:{value:#x}"),
            Notation::PerSource => format!("{name}:[{}]", self.list(length, 1)),
            Notation::Choice(names) => format!("{name}:{}", self.random.pick(names)),
            Notation::OutputModifier => self.one_of(&["mul:2", "mul:4", "div:2", "mul:1", "div:1"]),
            Notation::DppControl => match *self.random.pick(DppControl::NAMES) {
                _ if self.random.one_in(4) => format!("quad_perm:[{}]", self.list(4, 3)),
                (name, (_, 0), _) => name.to_owned(),
                (name, (first, last), _) => {
                    format!("{name}:{}", self.number(first.into(), last.into()))
                }
            },
            Notation::BufferFormat => {
                let data =
                    [BufferFormat::DATA_PREFIX, *self.random.pick(&BufferFormat::DATA_NAMES)]
                        .concat();
                let numbers = BufferFormat::number_names(self.target);
                let number = [BufferFormat::NUMBER_PREFIX, *self.random.pick(&numbers)].concat();
                match self.random.below(5) {
                    0 => format!("format:{value}"),
                    1 => format!("format:[{data}]"),
                    2 => format!("format:[{number}]"),
                    3 => format!("format:[{number},{data}]"),
                    _ => format!("format:[{data},{number}]"),
                }
            }
        }
    }
}
