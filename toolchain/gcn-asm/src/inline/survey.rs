//! What a body names in any branch, and so what all of its binaries have in common.

use gcn_isa::Register;
use gcn_object::{Axis, Entry};

use super::Context;
use super::abi::{BuiltIn, Source};
use super::ast::{
    Block, Declaration, Expr, ExprKind, Ident, Macro, Parameter, Statement, StatementKind, Type,
};
use super::expand::BuiltInMacro;
use super::limits::{EXPANSION_DEPTH, STATEMENTS};
use super::name::Symbol;
use super::registers::RegisterSet;
use super::scope::{Scopes, Space};

#[derive(Debug, Default)]
pub(super) struct Survey {
    /// The arguments that are named in `len`, by index.
    pub(super) lengths: Vec<usize>,
    pub(super) entries: Vec<Entry>,
    pub(super) global_offset: bool,
    /// The registers whose numbers are written out. Expansion finds the computed ones.
    pub(super) numbered: RegisterSet,
}

enum Meaning<'a> {
    /// A register or a value, and the argument whose name it was given, if any.
    Value(Option<usize>),
    Macro(&'a Macro),
}

struct Surveyor<'a> {
    context: Context<'a>,
    parameters: &'a [Parameter],
    scopes: Scopes<Meaning<'a>>,
    /// A macro says nothing new when it is called with the same arguments' names again.
    visited: std::collections::HashSet<(u32, Vec<Option<usize>>)>,
    depth: u32,
    statements: u64,
    survey: Survey,
}

impl Survey {
    pub(super) fn new<'a>(
        context: Context<'a>,
        parameters: &'a [Parameter],
        body: &'a Block,
    ) -> Survey {
        let mut surveyor = Surveyor {
            context,
            parameters,
            scopes: Scopes::new(context.tokens.names.len()),
            visited: Default::default(),
            depth: 0,
            statements: 0,
            survey: Survey::default(),
        };
        surveyor.hoist(&context.globals.unit.items);
        surveyor.block(body);
        surveyor.survey
    }

    pub(super) fn names(&self, entry: Entry) -> bool {
        self.entries.contains(&entry)
    }

    /// The last axis whose work-item id is named.
    pub(super) fn last_local_id(&self) -> Option<Axis> {
        Axis::ALL.into_iter().rfind(|&axis| self.names(Entry::LocalId(axis)))
    }

    fn add(&mut self, entry: Entry) {
        if !self.names(entry) {
            self.entries.push(entry);
        }
    }
}

impl<'a> Surveyor<'a> {
    fn hoist(&mut self, items: &'a super::ast::Items) {
        for constant in &items.constants {
            self.scopes.declare(constant.name.symbol, Space::Value, Meaning::Value(None));
        }
        for definition in &items.macros {
            self.scopes.declare(definition.name.symbol, Space::Macro, Meaning::Macro(definition));
        }
    }

    /// Past the limits it gives up, since expansion will too.
    fn block(&mut self, block: &'a Block) {
        self.statements += block.statements.len() as u64;
        if self.depth > EXPANSION_DEPTH || self.statements > 2 * STATEMENTS {
            return;
        }
        self.depth += 1;
        self.scopes.enter(self.scopes.current);
        self.hoist(&block.items);
        for statement in &block.statements {
            self.statement(statement);
        }
        self.scopes.leave();
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &'a Statement) {
        match &statement.kind {
            StatementKind::Instruction { operands, .. } | StatementKind::Directive(_, operands) => {
                self.expressions(operands)
            }
            StatementKind::Let(names, declaration) => {
                let mut argument = None;
                match declaration {
                    Declaration::Alias(value) => {
                        self.expression(value);
                        argument = self.argument(value);
                    }
                    Declaration::Registers(_, Some(count))
                    | Declaration::Lds(Type::Array(_, count)) => self.expression(count),
                    _ => {}
                }
                for name in names {
                    self.scopes.declare(name.symbol, Space::Value, Meaning::Value(argument));
                }
            }
            StatementKind::For { variable, values, body } => {
                self.expression(values);
                let mut arguments = vec![None];
                if let ExprKind::List(elements) = &values.kind {
                    arguments.extend(elements.iter().filter_map(|it| self.argument(it)).map(Some));
                }
                for argument in arguments {
                    self.scopes.enter(self.scopes.current);
                    self.scopes.declare(variable.symbol, Space::Value, Meaning::Value(argument));
                    self.block(body);
                    self.scopes.leave();
                }
            }
            StatementKind::If(branches) => {
                for (condition, block) in branches {
                    self.expressions(condition.as_slice());
                    self.block(block);
                }
            }
            StatementKind::Block(block) => self.block(block),
            StatementKind::Call(name, arguments) => self.call(*name, arguments),
            StatementKind::WithLevels(_, inner) | StatementKind::BeforeComment(Some(inner), ..) => {
                self.statement(inner)
            }
            StatementKind::Label(_)
            | StatementKind::Constant(_)
            | StatementKind::BeforeComment(None, ..)
            | StatementKind::Broken => {}
        }
    }

    fn call(&mut self, name: Ident, arguments: &'a [Expr]) {
        self.expressions(arguments);
        let named: Vec<_> = arguments.iter().map(|value| self.argument(value)).collect();
        let built_in = BuiltInMacro::named(self.context.tokens.names.text(name.symbol));
        let found = match (self.scopes.find(name.symbol, Space::Macro), built_in, &named[..]) {
            (None, Some(BuiltInMacro::GlobalId(axis)), _) => {
                self.survey.add(Entry::GroupId(axis));
                return self.survey.add(Entry::LocalId(axis));
            }
            (None, Some(BuiltInMacro::BufferDescriptor), [_, Some(slice)]) => {
                return self.survey.lengths.push(*slice);
            }
            (None, None, _) => self.scopes.find_in_kernel(name.symbol, Space::Macro),
            (found, ..) => found,
        };
        let Some(id) = found else { return };
        let Meaning::Macro(definition) = self.scopes[id] else { return };
        // One that is defined in another macro also sees that one's arguments.
        let globals = self.context.globals.unit.items.macros.as_ptr_range();
        let is_global = globals.contains(&std::ptr::from_ref(definition));
        let key = (definition.name.span.first, named.clone());
        if !self.visited.insert(key.clone()) {
            return;
        }
        let kernel = self.scopes.kernel;
        self.scopes.kernel = kernel.or(Some(self.scopes.current));
        self.scopes.enter(self.scopes.scope_of(id));
        for (parameter, argument) in definition.parameters.iter().flatten().zip(named) {
            self.scopes.declare(parameter.symbol, Space::Value, Meaning::Value(argument));
        }
        self.block(&definition.body);
        self.scopes.leave();
        self.scopes.kernel = kernel;
        if !is_global && kernel.is_some() {
            self.visited.remove(&key);
        }
    }

    fn argument(&self, value: &Expr) -> Option<usize> {
        let symbol = value.word(self.context.tokens)?;
        match self.scopes.find(symbol, Space::Value).map(|id| &self.scopes[id]) {
            Some(Meaning::Value(Some(argument))) => Some(*argument),
            _ => self.parameters.iter().position(|parameter| parameter.name.symbol == symbol),
        }
    }

    fn built_in(&self, symbol: Symbol) -> Option<BuiltIn> {
        let built_in = self.context.tokens.names.built_in(symbol)?;
        self.scopes.find(symbol, Space::Value).is_none().then_some(built_in)
    }

    fn expressions(&mut self, mut all: &'a [Expr]) {
        while let [value, rest @ ..] = all {
            self.expression(value);
            all = rest;
        }
    }

    fn expression(&mut self, value: &'a Expr) {
        match &value.kind {
            ExprKind::Register(register) => self.survey.numbered.add(*register),
            ExprKind::Name(symbol) => match self.built_in(*symbol) {
                Some(BuiltIn::Register(register)) => self.survey.numbered.add(register),
                Some(BuiltIn::Entry(entry)) => self.survey.add(entry),
                Some(BuiltIn::Launch(Source::GlobalOffset(_))) => self.survey.global_offset = true,
                _ => {}
            },
            ExprKind::Call(Ident { symbol: Symbol::ARG | Symbol::ARG_OFFSET, .. }, _) => {}
            ExprKind::Call(Ident { symbol: Symbol::LEN, .. }, arguments) => {
                let slice = arguments.first().and_then(|name| self.argument(name));
                self.survey.lengths.extend(slice);
            }
            ExprKind::Part(parts) => {
                if let [
                    ExprKind::Name(base),
                    ExprKind::Integer(first @ 0..256, _),
                    ExprKind::Integer(last @ 0..256, _),
                ] = parts.each_ref().map(|part| &part.kind)
                    && let Some(BuiltIn::Bank(bank)) = self.built_in(*base)
                    && let Some(register) =
                        Register::new(bank, *first as u16, (last + 1 - first).max(0) as u16)
                {
                    return self.survey.numbered.add(register);
                }
                self.expressions(&**parts)
            }
            ExprKind::Unary(_, inner) | ExprKind::Cast(inner, _) | ExprKind::Keyed(_, inner) => {
                self.expression(inner)
            }
            ExprKind::Binary(_, pair)
            | ExprKind::Index(pair)
            | ExprKind::Tail(pair)
            | ExprKind::Repeat(pair)
            | ExprKind::Range { bounds: pair, .. } => self.expressions(&**pair),
            ExprKind::Choice(parts) => self.expressions(&**parts),
            ExprKind::Call(_, list) | ExprKind::List(list) => self.expressions(list),
            ExprKind::Method(receiver, _, list) => {
                self.expression(receiver);
                self.expressions(list);
            }
            _ => {}
        }
    }
}
