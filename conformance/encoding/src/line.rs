//! An instruction as words, so that it can be mutated before it is printed.

use std::fmt;

/// One line of assembly, legal or not.
#[derive(Clone, Debug)]
pub struct Line {
    pub(crate) mnemonic: String,
    pub(crate) operands: Vec<String>,
    pub(crate) modifiers: Vec<String>,
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.mnemonic)?;
        for (index, operand) in self.operands.iter().enumerate() {
            let follows_export_target = index == 1 && self.mnemonic == "exp";
            write!(f, "{} {operand}", if index == 0 || follows_export_target { "" } else { "," })?;
        }
        self.modifiers.iter().try_for_each(|modifier| write!(f, " {modifier}"))
    }
}
