//! `allow` and `deny`.

use gcn_check::{Level, Rule, Rules, UnknownRule};

use crate::Severity;
use crate::suggest::closest;

/// The rules that are allowed or denied at one place. The last word on a rule stands, so a nested
/// scope starts from a copy of the one around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Levels {
    allowed: Rules,
    denied: Rules,
}

impl Levels {
    /// These, with nothing reported for `rules`.
    #[must_use]
    pub const fn allow(self, rules: Rules) -> Levels {
        Levels { allowed: self.allowed.or(rules), denied: self.denied.but(rules) }
    }

    /// These, with every finding of `rules` an error.
    #[must_use]
    pub const fn deny(self, rules: Rules) -> Levels {
        Levels { allowed: self.allowed.but(rules), denied: self.denied.or(rules) }
    }

    /// The rules that are not allowed.
    pub const fn checked(self) -> Rules {
        Rules::ALL.but(self.allowed)
    }

    /// How a finding is reported, unless its rule is allowed.
    pub const fn severity(self, rule: Rule, level: Level) -> Option<Severity> {
        match level {
            _ if self.allowed.has(rule) => None,
            Level::Warning if !self.denied.has(rule) => Some(Severity::Warning),
            _ => Some(Severity::Error),
        }
    }
}

/// The rules that one argument of `allow` or `deny` stands for: a rule's name, or `all`.
///
/// # Errors
/// A message that names the closest rule, or lists them all.
pub fn rules_named(name: &str) -> Result<Rules, String> {
    name.parse().map_err(|unknown: UnknownRule| {
        match closest(name, Rule::ALL.iter().map(|rule| rule.name())) {
            Some(rule) => format!("unknown rule `{name}`; did you mean `{rule}`?"),
            None => unknown.to_string(),
        }
    })
}
