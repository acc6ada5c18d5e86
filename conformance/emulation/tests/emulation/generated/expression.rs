//! Random expressions of OpenCL C whose value the language fixes exactly.

use std::fmt;

use conformance_tools::Random;

const INTEGERS: [&str; 8] = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];
/// `narrow` is the prelude's half.
const FLOATS: [&str; 4] = ["narrow", "float", "float", "double"];

/// In a pattern, `@` is an operand and `$` a variable, both of the result's type. `T` is that type,
/// `U` its unsigned twin, and `W` an unsigned type in which the arithmetic cannot overflow.
#[rustfmt::skip]
const ON_INTEGERS: &[&str] = &[
    "convert_W(@) + convert_W(@)", "convert_W(@) - convert_W(@)", "convert_W(@) * convert_W(@)",
    "convert_W(@) * convert_W(@) + convert_W(@)", "convert_W(@) + convert_W(@) + convert_W(@)",
    "@ & @", "@ | @", "@ ^ @", "~@", "@ & ~@", "@ | ~@", "~(@ ^ @)", "(@ & @) | @",
    "convert_W(@) << convert_W(@)", "@ >> @", "(@ >> @) & (T)(63)", "rotate(@, @)",
    "@ / ((@ | (T)(2)) & (T)(-2))", "@ % ((@ | (T)(2)) & (T)(-2))", "@ / (T)(7)",
    "min(@, @)", "max(@, @)", "min(min(@, @), @)", "max(@, max(@, @))", "clamp(@, (T)(3), (T)(99))",
    "add_sat(@, @)", "sub_sat(@, @)", "hadd(@, @)", "rhadd(@, @)", "mul_hi(@, @)",
    "abs_diff(convert_U(@), convert_U(@))", "abs(@ | (T)(1))", "clz(@)", "popcount(@)",
    "bitselect(@, @, @)", "@ < @ ? @ : @", "@ >= @ ? @ : @", "@ == @ ? @ : @", "@ != @ && @ <= @",
];

#[rustfmt::skip]
const ON_FLOATS: &[&str] = &[
    "@ + @", "@ - @", "@ * @", "@ + @", "@ * @", "-@", "fabs(@)", "-fabs(@)", "@ * (T)(2)",
    "fmin(@, @)", "fmax(@, @)", "fmin(fmin(@, @), @)", "fmin(fmax(@, (T)(0)), (T)(1))",
    "floor(@)", "ceil(@)", "rint(@)", "trunc(@)", "copysign(@, $)",
    "@ < @ ? @ : @", "@ >= @ ? @ : @", "@ != @ ? @ : @", "!(@ > @) ? @ : @",
];

/// These would round twice where a float stands in for a half.
const ON_WIDE_FLOATS: &[&str] =
    &["fma(@, @, @)", "fma(@, $, @)", "@ / $", "sqrt(fabs(@))", "ldexp(@, 3)", "round(@)"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Type {
    element: &'static str,
    width: usize,
}

impl Type {
    pub(super) const UINT: Self = Self { element: "uint", width: 1 };

    pub(super) fn integer(random: &mut Random) -> Self {
        Self { element: *random.pick(&INTEGERS), width: *random.pick(&[1, 1, 1, 2, 2, 4]) }
    }

    pub(super) fn any(random: &mut Random) -> Self {
        let integer = Self::integer(random);
        if random.one_in(3) { integer.of(FLOATS[random.below(FLOATS.len())]) } else { integer }
    }

    fn of(self, element: &'static str) -> Self {
        Self { element, ..self }
    }

    fn is_float(self) -> bool {
        FLOATS.contains(&self.element)
    }

    /// Brings a value of this type into the range that variables keep to.
    pub(super) fn tame(self, value: &str) -> String {
        match self.element {
            "narrow" => format!("rounded(tame(convert_{}({value})))", self.of("float")),
            _ if self.is_float() => format!("tame({value})"),
            _ => value.to_owned(),
        }
    }

    /// A `ulong` that changes with the value.
    pub(super) fn bits(self, value: &str) -> String {
        let wide = match self.element {
            "narrow" => "float",
            element if self.is_float() => element,
            _ => "ulong",
        };
        format!("bits(convert_{}({value}))", self.of(wide))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.element)?;
        if self.width > 1 { write!(f, "{}", self.width) } else { Ok(()) }
    }
}

#[derive(Clone)]
pub(super) struct Variable {
    pub(super) name: String,
    pub(super) kind: Type,
}

/// Makes expressions of some variables.
pub(super) struct Scope<'a> {
    pub(super) variables: &'a [Variable],
    pub(super) random: &'a mut Random,
}

impl Scope<'_> {
    pub(super) fn expression(&mut self, kind: Type, depth: usize) -> String {
        if depth == 0 || self.random.one_in(5) {
            return if self.random.one_in(5) { self.constant(kind) } else { self.variable(kind) };
        }
        if self.random.one_in(5) {
            let from = Type { width: kind.width, ..Type::any(self.random) };
            let value = self.expression(from, depth - 1);
            return self.convert(&value, from, kind);
        }
        let patterns = match kind.element {
            "float" | "double" if self.random.one_in(3) => ON_WIDE_FLOATS,
            _ if kind.is_float() => ON_FLOATS,
            _ => ON_INTEGERS,
        };
        let place = INTEGERS.iter().position(|&element| element == kind.element).unwrap_or(0);
        let pattern = *self.random.pick(patterns);
        let fill = |letter: char| match letter {
            '@' => self.expression(kind, depth - 1),
            '$' => self.variable(kind),
            'T' => kind.to_string(),
            'U' => kind.of(INTEGERS[place | 1]).to_string(),
            'W' => kind.of(INTEGERS[place.max(4) | 1]).to_string(),
            _ => letter.to_string(),
        };
        let text: String = pattern.chars().map(fill).collect();
        if kind.element == "narrow" {
            format!("rounded({text})")
        } else {
            format!("convert_{kind}({text})")
        }
    }

    fn constant(&mut self, kind: Type) -> String {
        let element = kind.element;
        let mut number = || match self.random.below(3) {
            _ if kind.is_float() => {
                self.random.pick(&["0.5", "1.0", "-2.0", "4.0", "0.15625", "-7.25"]).to_string()
            }
            0 => format!("{:#x}ul", self.random.u64() >> self.random.below(64)),
            1 => self.random.pick(&["8", "16", "24", "255", "0xffff", "0xff00ff"]).to_string(),
            _ => (self.random.below(81) as i32 - 16).to_string(),
        };
        let numbers: Vec<_> = (0..kind.width).map(|_| format!("({element}){}", number())).collect();
        format!("(({kind})({}))", numbers.join(", "))
    }

    fn variable(&mut self, kind: Type) -> String {
        let alike: Vec<_> =
            self.variables.iter().filter(|v| v.kind.element == kind.element).collect();
        let Variable { name, kind: from } = match alike.is_empty() || self.random.one_in(4) {
            true => self.random.pick(self.variables),
            false => *self.random.pick(&alike),
        };
        let resized = Type { width: kind.width, ..*from };
        let value = match from.width {
            1 => format!("(({resized})({name}))"),
            width => {
                let lanes = (0..kind.width).map(|_| self.random.below(width).to_string());
                format!("{name}.s{}", lanes.collect::<String>())
            }
        };
        self.convert(&value, resized, kind)
    }

    fn convert(&mut self, value: &str, from: Type, to: Type) -> String {
        match (from.is_float(), to.is_float()) {
            _ if from == to => value.to_owned(),
            (false, false) => {
                format!("convert_{to}{}({value})", self.random.pick(&["", "", "_sat"]))
            }
            (true, false) => {
                let rounding = self.random.pick(&["", "_rte", "_rtp", "_rtn"]);
                let (single, int) = (to.of("float"), to.of("int"));
                format!(
                    "convert_{to}(convert_{int}{rounding}(tame(convert_{single}({value})) * 9e6f))"
                )
            }
            (is_float, true) => {
                let wide = if to.element == "narrow" { to.of("float") } else { to };
                let bits =
                    8 << INTEGERS.iter().position(|&e| e == from.element).map_or(0, |at| at / 2);
                let scale = if is_float { 0 } else { bits - 4 };
                let value = format!("tame(convert_{wide}({value}) * 0x1p-{scale}f)");
                if wide == to { value } else { format!("rounded({value})") }
            }
        }
    }
}
