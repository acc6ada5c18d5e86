//! Types, and a kernel's parameters.

use super::{Parsed, Parser};
use crate::inline::ast::{Parameter, ParameterType, Type};
use crate::inline::name::Symbol;
use crate::inline::scalar::Scalar;
use crate::inline::signature::unsupported_type;
use crate::inline::token::{Delimiter, Kind, Span};

fn unsupported<T>(span: Span) -> Parsed<T> {
    Err(Box::new(unsupported_type(span)))
}

impl Parser<'_> {
    /// A scalar, or an array.
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        if !self.is_group(Delimiter::Bracket) {
            return Ok(Type::Scalar(self.scalar()?));
        }
        self.group(Delimiter::Bracket, |this| {
            let element = this.ty()?;
            this.expect(b';')?;
            Ok(Type::Array(Box::new(element), this.expression()?))
        })
    }

    /// A faulty parameter keeps its place, so that the launches in Rust raise no more errors.
    pub(super) fn parameters(&mut self) -> Parsed<Vec<Parameter>> {
        self.separated(|this| {
            this.statement_attributes()?;
            this.eat_mut();
            let name = this.ident("the name of an argument")?;
            let colon = this.expect(b':');
            let first = this.at;
            this.skip_to(b',');
            let ty_span = this.since(first.min(this.previous));
            let ty = colon
                .and_then(|()| this.within(first..this.at, |this| this.parameter_type(ty_span)));
            Ok(Parameter { name, ty: this.recover(ty).unwrap_or(ParameterType::Broken), ty_span })
        })
    }

    fn parameter_type(&mut self, whole: Span) -> Parsed<ParameterType> {
        match self.peek() {
            Kind::Group(Delimiter::Parenthesis, _) => {
                self.group(Delimiter::Parenthesis, |this| this.parameter_type(whole))
            }
            Kind::Group(Delimiter::Bracket, _) => Ok(ParameterType::Value(self.ty()?)),
            Kind::Word(word) if Scalar::named(self.text(word)).is_some() => {
                Ok(ParameterType::Value(self.ty()?))
            }
            Kind::Mark(b'&', _) => {
                self.bump();
                let mutable = self.eat_word(Symbol::MUT);
                let Ok(element) = self.skip_group(Delimiter::Bracket) else {
                    return unsupported(whole);
                };
                let is_array = self
                    .tokens
                    .trees(element.clone())
                    .any(|index| matches!(self.kind_at(index), Kind::Mark(b';', _)));
                if is_array || element.is_empty() {
                    unsupported(whole)
                } else {
                    Ok(ParameterType::Slice { element, mutable })
                }
            }
            _ => self.local(whole),
        }
    }

    /// `Local<T>`, with any path before it.
    fn local(&mut self, whole: Span) -> Parsed<ParameterType> {
        self.skip_to(b'<');
        let is_local =
            matches!(self.kind_at(self.previous), Kind::Word(word) if self.text(word) == "Local");
        if !is_local
            || !self.eat(b'<')
            || !matches!(self.kind_at(self.end - 1), Kind::Mark(b'>', _))
        {
            return unsupported(whole);
        }
        let element = self.at..self.end - 1;
        self.at = self.end;
        Ok(ParameterType::Local { element })
    }
}
