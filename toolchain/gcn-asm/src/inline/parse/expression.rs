//! Rust's expressions, with the assembler's `|x|` and `v[a:b]`.

use super::{Parsed, Parser, fail, fail_with, is_keyword, literal};
use crate::inline::ast::{Binary, Expr, ExprKind, Ident, Unary};
use crate::inline::name::{Role, Symbol};
use crate::inline::scalar::Scalar;
use crate::inline::token::{Delimiter, Kind, Spacing, Span};

/// An expression, and its outermost operator unless parentheses hide it.
type Chain = (Expr, Option<Binary>);

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let first = self.at;
        let start = self.binary(0)?.0;
        self.range_from(first, start)
    }

    /// The range that begins with `start`, or `start` itself if no `..` follows.
    fn range_from(&mut self, first: u32, start: Expr) -> Parsed<Expr> {
        if !self.eat_pair(*b"..") {
            return Ok(start);
        }
        let inclusive = self.eat(b'=');
        let bounds = Box::new([start, self.binary(0)?.0]);
        Ok(self.node(first, ExprKind::Range { bounds, inclusive }))
    }

    pub(super) fn node(&self, first: u32, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(first) }
    }

    /// The next binary operator, and the number of its marks.
    fn operator(&self) -> Option<(Binary, u32)> {
        let Kind::Mark(mark, spacing) = self.peek() else { return None };
        let next = match (spacing, self.ahead(1)) {
            (Spacing::Joint, Kind::Mark(next, _)) => next,
            _ => b' ',
        };
        Some(match [mark, next] {
            [b'<', b'<'] => (Binary::ShiftLeft, 2),
            [b'>', b'>'] => (Binary::ShiftRight, 2),
            [b'<', b'='] => (Binary::LessOrEqual, 2),
            [b'>', b'='] => (Binary::GreaterOrEqual, 2),
            [b'=', b'='] => (Binary::Equal, 2),
            [b'!', b'='] => (Binary::NotEqual, 2),
            [b'&', b'&'] => (Binary::And, 2),
            [b'|', b'|'] => (Binary::Or, 2),
            [b'*', _] => (Binary::Multiply, 1),
            [b'/', _] => (Binary::Divide, 1),
            [b'%', _] => (Binary::Remainder, 1),
            [b'+', _] => (Binary::Add, 1),
            [b'-', _] => (Binary::Subtract, 1),
            [b'&', _] => (Binary::BitAnd, 1),
            [b'^', _] => (Binary::BitXor, 1),
            [b'|', _] => (Binary::BitOr, 1),
            [b'<', _] => (Binary::Less, 1),
            [b'>', _] => (Binary::Greater, 1),
            _ => return None,
        })
    }

    /// Takes operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u8) -> Parsed<Chain> {
        let (first, depth) = (self.at, self.depth);
        let mut left = (self.unary()?, None);
        while self.eat_word(Symbol::AS) {
            self.descend()?;
            let ty = self.scalar()?;
            left.0 = self.node(first, ExprKind::Cast(Box::new(left.0), ty));
        }
        while let Some((operator, marks)) = self.operator()
            && operator.facts().1 > floor
        {
            self.descend()?;
            for _ in 0..marks {
                self.bump();
            }
            let right = self.binary(operator.facts().1)?;
            agree_with_llvm(operator, &left, &right)?;
            let kind = ExprKind::Binary(operator, Box::new([left.0, right.0]));
            left = (self.node(first, kind), Some(operator));
        }
        self.depth = depth;
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let first = self.at;
        let operator = match self.peek() {
            Kind::Mark(b'-', _) => Unary::Negate,
            Kind::Mark(b'!', _) => Unary::Not,
            Kind::Mark(b'~', _) => Unary::Complement,
            Kind::Mark(b'|', _) => Unary::Abs,
            _ => return self.postfix(),
        };
        self.descend()?;
        self.bump();
        let operand = self.unary()?;
        if matches!(operator, Unary::Abs) {
            self.expect(b'|')?;
        }
        Ok(self.node(first, ExprKind::Unary(operator, Box::new(operand))))
    }

    fn postfix(&mut self) -> Parsed<Expr> {
        let first = self.at;
        let mut value = self.primary()?;
        loop {
            let kind = match self.peek() {
                Kind::Group(Delimiter::Bracket, _) => {
                    self.group(Delimiter::Bracket, |this| this.index(value))?
                }
                Kind::Mark(b'.', _) if self.is_method() => {
                    self.bump();
                    let name = self.ident("a method")?;
                    ExprKind::Method(Box::new(value), name, self.arguments()?)
                }
                Kind::Mark(b'@', _) => {
                    return fail_with(
                        self.here(),
                        "relocations are for files only",
                        "take an address with `address_of!(sgprs, label)`",
                    );
                }
                _ => return Ok(value),
            };
            self.descend()?;
            value = self.node(first, kind);
        }
    }

    /// What stands in the brackets after `base`.
    fn index(&mut self, base: Expr) -> Parsed<ExprKind> {
        let first = self.at;
        let start = match self.is_pair(*b"..") {
            true => Expr { kind: ExprKind::Integer(0, None), span: self.here() },
            false => self.binary(0)?.0,
        };
        if self.eat(b':') {
            return Ok(ExprKind::Part(Box::new([base, start, self.expression()?])));
        }
        if self.at + 2 == self.end && self.eat_pair(*b"..") {
            return Ok(ExprKind::Tail(Box::new([base, start])));
        }
        Ok(ExprKind::Index(Box::new([base, self.range_from(first, start)?])))
    }

    /// Tells `.len()` from a `.long (1)` that starts the next statement.
    fn is_method(&self) -> bool {
        matches!(self.ahead(2), Kind::Group(Delimiter::Parenthesis, _))
            && matches!(self.ahead(1), Kind::Word(name) if self.directive(name).is_none())
    }

    pub(super) fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        self.group(Delimiter::Parenthesis, |this| this.separated(Self::expression))
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let first = self.at;
        let kind = match self.peek() {
            Kind::Word(word) => self.named(word)?,
            Kind::Literal(symbol) => {
                let span = self.bump();
                match literal::string(self.text(symbol)) {
                    Some(contents) => ExprKind::Text(self.tokens.names.add_string(&contents)),
                    None => literal::value(self.text(symbol), span)?,
                }
            }
            Kind::Group(Delimiter::Parenthesis, end) if self.has_comma(first + 1..end) => {
                return fail_with(self.here(), "there are no tuples", "write an array: `[a, b]`");
            }
            Kind::Group(Delimiter::Parenthesis, _) => {
                self.group(Delimiter::Parenthesis, Self::expression)?.kind
            }
            Kind::Group(Delimiter::Bracket, _) => self.group(Delimiter::Bracket, Self::array)?,
            Kind::Mark(b'.', _) => ExprKind::Name(self.dotted_name()?.symbol),
            _ => return self.expected("a value"),
        };
        Ok(self.node(first, kind))
    }

    /// A label such as `.L1`, which Rust reads as two tokens.
    pub(super) fn dotted_name(&mut self) -> Parsed<Ident> {
        let dot = self.bump();
        match self.peek() {
            Kind::Word(word) if !matches!(self.role(word), Role::Mnemonic(_)) => {
                let name = format!(".{}", self.text(word));
                Ok(Ident { symbol: self.tokens.names.intern(&name), span: dot.to(self.bump()) })
            }
            Kind::Literal(_) => fail_with(
                dot.to(self.here()),
                "a float must start with a digit",
                "write `0.5` for `.5`",
            ),
            _ => {
                fail_with(dot, "a bare `.` is for files only", "put a label here, and use its name")
            }
        }
    }

    fn array(&mut self) -> Parsed<ExprKind> {
        if self.is_done() {
            return Ok(ExprKind::List(Vec::new()));
        }
        let head = self.expression()?;
        if self.eat(b';') {
            return Ok(ExprKind::Repeat(Box::new([head, self.expression()?])));
        }
        if !self.is_done() {
            self.expect(b',')?;
        }
        let mut elements = self.separated(Self::expression)?;
        elements.insert(0, head);
        Ok(ExprKind::List(elements))
    }

    fn named(&mut self, word: Symbol) -> Parsed<ExprKind> {
        match (word, self.ahead(1)) {
            (Symbol::CONST, Kind::Group(Delimiter::Brace, _)) => {
                self.bump();
                return Ok(ExprKind::Rust(self.bump().first));
            }
            (Symbol::IF, _) => return self.choice(),
            _ if is_keyword(word) => return self.expected("a value"),
            _ => {}
        }
        let name = Ident { symbol: word, span: self.bump() };
        Ok(match (word, self.role(word), self.peek()) {
            (_, Role::Register(register), _) => ExprKind::Register(register),
            (Symbol::TRUE | Symbol::FALSE, ..) => ExprKind::Bool(word == Symbol::TRUE),
            (.., Kind::Group(Delimiter::Parenthesis, _)) => ExprKind::Call(name, self.arguments()?),
            (.., Kind::Mark(b':', _)) if self.is_pair(*b"::") => self.path(name)?,
            (.., Kind::Mark(b'.', _)) => {
                ExprKind::Name(self.attribute_channel(word).unwrap_or(word))
            }
            _ => ExprKind::Name(word),
        })
    }

    /// Joins the `.x` of `attr0.x` to its name.
    fn attribute_channel(&mut self, word: Symbol) -> Option<Symbol> {
        let Kind::Word(channel) = self.ahead(1) else { return None };
        let (attribute, channel) = (self.text(word), self.text(channel));
        attribute.strip_prefix("attr")?.parse::<u32>().ok().filter(|_| channel.len() == 1)?;
        let name = format!("{attribute}.{channel}");
        self.bump();
        self.bump();
        Some(self.tokens.names.intern(&name))
    }

    fn choice(&mut self) -> Parsed<ExprKind> {
        self.descend()?;
        self.bump();
        let condition = self.expression()?;
        let then = self.group(Delimiter::Brace, Self::expression)?;
        if !self.eat_word(Symbol::ELSE) {
            return self.expected("`else`");
        }
        let otherwise = match self.peek() {
            Kind::Word(Symbol::IF) => self.primary()?,
            _ => self.group(Delimiter::Brace, Self::expression)?,
        };
        Ok(ExprKind::Choice(Box::new([condition, then, otherwise])))
    }

    pub(super) fn scalar(&mut self) -> Parsed<Scalar> {
        let name = self.ident("a type")?;
        let text = self.text(name.symbol);
        match Scalar::named(text) {
            Some(scalar) => Ok(scalar),
            None => fail(
                name.span,
                format!("expected a number type such as `u32` or `f32`, found `{text}`"),
            ),
        }
    }
}

/// Refuses operators that LLVM would group in another way, since kernels are pasted from files.
fn agree_with_llvm(outer: Binary, left: &Chain, right: &Chain) -> Parsed<()> {
    let (text, _, strength) = outer.facts();
    let (span, inner): (Span, _) = match (left.1, right.1) {
        (Some(inner), _) if inner.facts().2 < strength => (left.0.span, inner),
        (_, Some(inner)) if inner.facts().2 <= strength => (right.0.span, inner),
        _ => return Ok(()),
    };
    let inner = inner.facts().0;
    let message = format!("Rust and LLVM disagree on whether `{inner}` or `{text}` comes first");
    fail_with(span, message, format!("add parentheses; Rust would do this `{inner}` first"))
}
