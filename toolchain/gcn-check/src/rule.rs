//! The rules by name, and how severe their findings are.

use std::fmt;
use std::str::FromStr;

/// Whether a finding stops the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// The code is probably wrong, or wrong on some paths or drivers.
    Warning,
    /// The code is wrong.
    Error,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Level::Warning => "warning",
            Level::Error => "error",
        })
    }
}

macro_rules! rules {
    ($(#[doc = $doc:literal] $variant:ident $name:literal $level:ident,)*) => {
        /// A kind of mistake that is found at compile time.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule {
            $(#[doc = $doc] $variant,)*
        }

        impl Rule {
            /// Every rule, in the manual's order.
            pub const ALL: &'static [Rule] = &[$(Rule::$variant),*];

            /// The name that messages show, and that `allow` and `deny` take.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Rule::$variant => $name,)*
                }
            }

            /// The level of a finding that is certain. [`Finding::level`](crate::Finding::level)
            /// may be lower.
            pub const fn level(self) -> Level {
                match self {
                    $(Rule::$variant => Level::$level,)*
                }
            }
        }
    };
}

rules! {
    /// A register is used or overwritten while its load may be pending.
    MissingWait "missing_wait" Error,
    /// Too few wait states lie between two instructions.
    Hazard "hazard" Error,
    /// A register is read that nothing wrote or loaded.
    Uninitialized "uninitialized" Error,
    /// A register lies past the header's count or the target's limit.
    RegisterBudget "register_budget" Error,
    /// LDS, GDS or indexing is used with M0 unset.
    M0Unset "m0_unset" Error,
    /// A path runs past the last instruction or into data.
    FallsOffEnd "falls_off_end" Error,
    /// A load lies past the arguments.
    KernargBounds "kernarg_bounds" Error,
    /// A known LDS or GDS address lies past the declared size.
    LdsBounds "lds_bounds" Error,
    /// A store goes through a read-only argument.
    ReadOnly "read_only" Error,
    /// The header's `occupancy` is missed. The assembler finds this.
    Occupancy "occupancy" Error,
    /// Tokens follow a `;` on its line. The macro finds this.
    SemicolonComment "semicolon_comment" Error,
    /// An LDS write is still pending at `s_barrier`.
    BarrierWithoutWait "barrier_without_wait" Warning,
    /// Only some waves of a workgroup may reach a barrier.
    DivergentBarrier "divergent_barrier" Warning,
    /// A compare's result is overwritten before it is read.
    UnusedCompare "unused_compare" Warning,
    /// A constant is read otherwise than it was written.
    SuspiciousLiteral "suspicious_literal" Warning,
    /// A memory instruction spoils the replay of its clause where XNACK may be on.
    XnackReplay "xnack_replay" Warning,
    /// The kernel needs GDS, or more LDS than a format's drivers allow.
    Unportable "unportable" Warning,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Rule {
    type Err = UnknownRule;

    fn from_str(name: &str) -> Result<Rule, UnknownRule> {
        (Rule::ALL.iter().copied())
            .find(|rule| rule.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| UnknownRule(name.to_owned()))
    }
}

/// The error of parsing a name that no [`Rule`] has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownRule(String);

impl fmt::Display for UnknownRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = Rule::ALL.iter().map(|rule| rule.name()).collect();
        write!(f, "unknown rule `{}`; the rules are {}", self.0, names.join(", "))
    }
}

impl std::error::Error for UnknownRule {}

/// Some rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rules(u32);

impl Rules {
    /// No rule.
    pub const NONE: Rules = Rules(0);
    /// Every rule.
    pub const ALL: Rules = Rules((1 << Rule::ALL.len()) - 1);

    /// These and `rule`.
    pub const fn with(self, rule: Rule) -> Rules {
        Rules(self.0 | 1 << rule as u32)
    }

    /// The rules in either.
    pub const fn or(self, other: Rules) -> Rules {
        Rules(self.0 | other.0)
    }

    /// The rules among these that are not among the others.
    pub const fn but(self, other: Rules) -> Rules {
        Rules(self.0 & !other.0)
    }

    /// Whether `rule` is among these.
    pub const fn has(self, rule: Rule) -> bool {
        self.0 >> rule as u32 & 1 != 0
    }
}

/// One rule's name, or `all`.
impl FromStr for Rules {
    type Err = UnknownRule;

    fn from_str(name: &str) -> Result<Rules, UnknownRule> {
        if name.eq_ignore_ascii_case("all") {
            return Ok(Rules::ALL);
        }
        name.parse().map(|rule| Rules::NONE.with(rule))
    }
}
