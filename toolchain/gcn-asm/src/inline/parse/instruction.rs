//! Instructions and directives: where their operands end and the next statement starts.

use super::{Parsed, Parser, fail_with, is_keyword};
use crate::inline::Diagnostic;
use crate::inline::ast::{Directive, Expr, ExprKind, Ident, StatementKind};
use crate::inline::name::{Operands, Role, Symbol};
use crate::inline::scalar::Scalar;
use crate::inline::token::{Delimiter, Kind};
use crate::suggest::did_you_mean;

const DIRECTIVES: &[(&str, Directive)] = &[
    ("byte", Directive::Integers(1)),
    ("short", Directive::Integers(2)),
    ("long", Directive::Integers(4)),
    ("int", Directive::Integers(4)),
    ("quad", Directive::Integers(8)),
    ("float", Directive::Floats(Scalar::F32)),
    ("double", Directive::Floats(Scalar::F64)),
    ("p2align", Directive::AlignToPower),
    ("balign", Directive::AlignToBytes),
    ("zero", Directive::Zeros),
    ("fill", Directive::Fill),
];

impl Parser<'_> {
    pub(super) fn directive(&self, name: Symbol) -> Option<Directive> {
        let name = self.text(name);
        DIRECTIVES.iter().find(|row| row.0 == name).map(|row| row.1)
    }

    pub(super) fn directive_statement(&mut self) -> Parsed<StatementKind> {
        let dot = self.bump();
        let name = self.ident("a directive or a label")?;
        let Some(directive) = self.directive(name.symbol) else {
            let text = format!(".{}", self.text(name.symbol));
            let help = match text.as_str() {
                ".set" | ".equ" => "write `const NAME: u32 = ..;` or `let name = ..;`".to_owned(),
                ".macro" => "write `macro name(a, b) { .. }`".to_owned(),
                ".rept" | ".irp" => "write `for i in 0..n { .. }`".to_owned(),
                ".if" => "write `if condition { .. }`".to_owned(),
                _ => did_you_mean(&text, DIRECTIVES.iter().map(|row| format!(".{}", row.0)))
                    .unwrap_or(
                        "a whole file in LLVM's syntax goes in `source = \"..\"`".to_owned(),
                    ),
            };
            return fail_with(
                dot.to(name.span),
                format!("`{text}` is not a directive of the inline syntax"),
                help,
            );
        };
        let mut values = vec![self.expression()?];
        while self.eat(b',') {
            values.push(self.expression()?);
        }
        Ok(StatementKind::Directive(directive, values))
    }

    pub(super) fn instruction(&mut self, mnemonic: Ident) -> Parsed<StatementKind> {
        // A word that is no mnemonic may be a macro's parameter, or a misspelling.
        let shape = match self.role(mnemonic.symbol) {
            Role::Mnemonic(shape) => shape,
            _ => Operands::List,
        };
        let mut operands = Vec::with_capacity(4);
        if !matches!(shape, Operands::None) && !self.starts_statement() {
            operands.push(self.term()?);
            if matches!(shape, Operands::Export) && !self.is_mark(b',') {
                operands.push(self.term()?);
            }
        }
        loop {
            if self.is_mark(b',') && !operands.is_empty() {
                let comma = self.bump();
                if self.lacks_value() {
                    return fail_with(
                        comma,
                        "expected an operand after this comma",
                        "add the operand, or remove the comma",
                    );
                }
            } else if !self.starts_modifier() && !self.eat_counter_joint() {
                break;
            } else if let Kind::Word(flag) = self.peek()
                && !matches!(self.role(flag), Role::Counter)
                && !matches!(self.ahead(1), Kind::Mark(b':', _))
            {
                operands.push(Expr { kind: ExprKind::Flag(flag), span: self.bump() });
                continue;
            }
            operands.push(self.term()?);
        }
        self.refuse_leftovers(mnemonic, shape)?;
        Ok(StatementKind::Instruction { mnemonic, operands })
    }

    /// Takes the `&` of `vmcnt(0) & lgkmcnt(0)`.
    fn eat_counter_joint(&mut self) -> bool {
        self.is_mark(b'&')
            && matches!(self.ahead(1), Kind::Word(word) if matches!(self.role(word), Role::Counter))
            && self.eat(b'&')
    }

    fn starts_modifier(&self) -> bool {
        let Kind::Word(word) = self.peek() else { return false };
        match (self.role(word), self.ahead(1)) {
            (Role::Key, Kind::Mark(b':', _))
            | (Role::Counter, Kind::Group(Delimiter::Parenthesis, _)) => true,
            (_, Kind::Mark(b':' | b'!', _)) => false,
            (Role::Flag, _) => true,
            (Role::Key, _) => crate::instruction::is_modifier_flag(self.text(word)),
            (Role::Register(_), _) => self.text(word) == "scc",
            _ => false,
        }
    }

    /// Whether the next tokens can only be the start of a statement, or its end.
    pub(super) fn starts_statement(&self) -> bool {
        match self.peek() {
            Kind::End | Kind::Mark(b';' | b'#', _) | Kind::Group(Delimiter::Brace, _) => true,
            Kind::Mark(b'.', _) => match self.ahead(1) {
                Kind::Word(name) => {
                    matches!(self.ahead(2), Kind::Mark(b':', _)) || self.directive(name).is_some()
                }
                _ => false,
            },
            Kind::Word(word) => match (self.role(word), self.ahead(1)) {
                (Role::Mnemonic(_), _) => true,
                (Role::Key | Role::Register(_), Kind::Mark(b':', _)) => false,
                (_, Kind::Mark(b':', _)) => !matches!(self.ahead(2), Kind::Mark(b':', _)),
                (_, Kind::Mark(b'!', _)) => matches!(self.ahead(2), Kind::Group(..)),
                (_, Kind::Group(Delimiter::Brace, _)) if word == Symbol::CONST => false,
                _ => is_keyword(word),
            },
            _ => false,
        }
    }

    /// After a comma or a colon, an `if` is a value too.
    fn lacks_value(&self) -> bool {
        self.starts_statement() && !matches!(self.peek(), Kind::Word(Symbol::IF))
    }

    /// An operand or a modifier.
    fn term(&mut self) -> Parsed<Expr> {
        let first = self.at;
        let Kind::Word(symbol) = self.peek() else { return self.expression() };
        let kind = match (self.role(symbol), self.ahead(1)) {
            (Role::Key, Kind::Mark(b':', _)) => {
                let key = self.bump().to(self.bump());
                if self.lacks_value() {
                    let message = format!("expected a value after `{}:`", self.text(symbol));
                    return fail_with(key, message, "a modifier's name cannot be a label");
                }
                ExprKind::Keyed(symbol, Box::new(self.expression()?))
            }
            (Role::Counter, Kind::Group(Delimiter::Parenthesis, _)) => {
                ExprKind::Call(Ident { symbol, span: self.bump() }, self.arguments()?)
            }
            _ => return self.expression(),
        };
        Ok(self.node(first, kind))
    }

    /// Explains tokens that neither belong to the instruction nor start a statement.
    fn refuse_leftovers(&self, mnemonic: Ident, shape: Operands) -> Parsed<()> {
        let is_value = |kind| match kind {
            Kind::Word(word) => matches!(self.role(word), Role::Register(_)),
            Kind::Group(delimiter, _) => delimiter != Delimiter::Brace,
            Kind::Mark(mark, _) => matches!(mark, b'-' | b'|'),
            Kind::Literal(_) => true,
            Kind::End => false,
        };
        match self.peek() {
            Kind::Word(word) if matches!(self.role(word), Role::Mnemonic(_)) => Ok(()),
            Kind::Literal(_) if matches!(self.ahead(1), Kind::Mark(b':', _)) => Ok(()),
            Kind::Word(word) if matches!(self.ahead(1), Kind::Mark(b':', _)) => {
                let is_numeric_label = matches!(self.ahead(3), Kind::Mark(b':', _));
                let is_choice =
                    matches!(self.ahead(2), Kind::Word(choice) if is_selector(self.text(choice)));
                if is_choice || is_value(self.ahead(2)) && !is_numeric_label {
                    self.unknown_modifier(word)
                } else {
                    Ok(())
                }
            }
            next if is_value(next) && shape == Operands::None => {
                let name = self.text(mnemonic.symbol);
                let help =
                    if name == "s_endpgm" { "its operand is for files only" } else { "remove it" };
                fail_with(self.here(), format!("`{name}` takes no operand"), help)
            }
            Kind::Word(word) if matches!(self.role(word), Role::Key) && is_value(self.ahead(1)) => {
                let key = self.text(word);
                fail_with(
                    self.here(),
                    format!("expected `:` after `{key}`"),
                    format!("write `{key}:16`"),
                )
            }
            next if is_value(next)
                || matches!(
                    (next, self.ahead(1)),
                    (Kind::Word(_), Kind::Mark(b',', _) | Kind::Group(Delimiter::Bracket, _))
                ) =>
            {
                fail_with(
                    self.here(),
                    "expected a comma before this operand",
                    "operands are separated by commas",
                )
            }
            _ => Ok(()),
        }
    }

    fn unknown_modifier(&self, word: Symbol) -> Parsed<()> {
        let text = self.text(word);
        let error = Diagnostic::error(self.here(), format!("unknown modifier `{text}`"));
        Err(Box::new(error.with_help(did_you_mean(text, crate::instruction::modifier_names()))))
    }
}

/// Whether the word is a value of an SDWA modifier.
fn is_selector(word: &str) -> bool {
    gcn_isa::SdwaSelect::NAMES.contains(&word) || gcn_isa::SdwaUnused::NAMES.contains(&word)
}
