//! Runs a body's loops, conditions and macros, and gives its `let`s their registers.

mod built_in;
mod data;
mod declaration;
mod ids;
mod instruction;
mod load;

pub(super) use built_in::BuiltInMacro;
use gcn_check::{Level as Certainty, Rule};

use super::abi::Abi;
use super::ast::{Block, Expr, ExprKind, Ident, Level, Macro, Statement, StatementKind};
use super::evaluate::{Evaluator, Fault, Meaning, Outcome, fail_with};
use super::header::Settings;
use super::limits::{MESSAGES, STATEMENTS, VALUES_PER_STATEMENT};
use super::name::Symbol;
use super::program::{Hole, Item, ItemKind, Label, LabelId, Link, Origin, Program};
use super::registers::RegisterSet;
use super::scope::{ScopeId, Space};
use super::token::Span;
use super::value::Value;
use super::{Context, Diagnostic};
use crate::suggest::closest;

/// A body, expanded for one binary.
pub(super) struct Expanded {
    pub(super) program: Program,
    pub(super) diagnostics: Vec<Diagnostic>,
    /// A limit was passed, so the program is cut short.
    pub(super) is_exhausted: bool,
}

struct Expander<'a> {
    evaluator: Evaluator<'a>,
    abi: &'a Abi<'a>,
    settings: &'a Settings,
    program: Program,
    /// That of the statement at hand.
    origin: Origin,
    /// The place that the instructions before the body are given: the kernel's name.
    prologue: Span,
    /// The registers that a `let` cannot have now.
    taken: RegisterSet,
    /// Those that any `let` has had.
    allocated: RegisterSet,
    /// The innermost scope that keeps its labels to itself: the body, a macro or a loop.
    private: ScopeId,
    data_bytes: u64,
}

/// `numbered` holds the registers that the body is already known to name by number.
pub(super) fn expand<'a>(
    context: Context<'a>,
    abi: &'a Abi<'a>,
    settings: &'a Settings,
    body: &'a Block,
    origin: Origin,
    numbered: RegisterSet,
) -> Expanded {
    let mut evaluator = Evaluator::new(context);
    (evaluator.binary, evaluator.abi) = (Some((abi.target, abi.format)), Some(abi));
    let mut taken = numbered;
    abi.loaded().for_each(|(_, register)| taken.add(register));
    let mut expander = Expander {
        private: evaluator.scopes.current,
        evaluator,
        abi,
        settings,
        program: Program::default(),
        origin,
        prologue: origin.span,
        taken,
        allocated: RegisterSet::default(),
        data_bytes: 0,
    };
    let outcome =
        expander.unpack_ids().and_then(|()| expander.private_block(body, expander.private, &[]));
    expander.evaluator.recover(outcome);
    let Expander { evaluator, program, allocated, .. } = expander;
    // A number such as `v[2 * i]` shows only now, and a `let` before it may have taken that register.
    if allocated.overlaps(&evaluator.numbered) && !evaluator.is_exhausted {
        return expand(context, abi, settings, body, origin, numbered.or(evaluator.numbered));
    }
    Expanded { program, diagnostics: evaluator.diagnostics, is_exhausted: evaluator.is_exhausted }
}

impl<'a> Expander<'a> {
    fn text(&self, symbol: Symbol) -> &'a str {
        self.evaluator.tokens.names.text(symbol)
    }

    fn push(&mut self, kind: ItemKind, holes: Vec<Hole>) {
        self.program.items.push(Item { kind, origin: self.origin, holes });
    }

    /// Reports a breach of a rule, unless the rule is allowed here.
    fn raise(&mut self, rule: Rule, certainty: Certainty, diagnostic: Diagnostic) {
        if let Some(severity) = self.origin.levels.severity(rule, certainty) {
            self.evaluator.diagnostics.push(Diagnostic {
                severity,
                rule: Some(rule.name()),
                ..diagnostic
            });
        }
    }

    /// The body, a macro's or a loop's, which sees `parent` and these names.
    fn private_block(
        &mut self,
        block: &'a Block,
        parent: ScopeId,
        names: &[(Symbol, Meaning<'a>)],
    ) -> Outcome<()> {
        let scopes = &mut self.evaluator.scopes;
        scopes.enter(parent);
        for (symbol, meaning) in names {
            scopes.declare(*symbol, Space::Value, meaning.clone());
        }
        let outer = std::mem::replace(&mut self.private, scopes.current);
        let outcome = self.block(block);
        self.private = outer;
        self.evaluator.scopes.leave();
        outcome
    }

    fn block(&mut self, block: &'a Block) -> Outcome<()> {
        let declarations = block.labels.len()
            + block.inner_labels.len()
            + block.items.constants.len()
            + block.items.macros.len();
        self.evaluator.spend(VALUES_PER_STATEMENT + declarations as u64, self.origin.span)?;
        self.evaluator.descend(self.origin.span)?;
        let outer = (self.origin, self.taken);
        let scopes = &mut self.evaluator.scopes;
        scopes.enter(scopes.current);
        self.evaluator.hoist(&block.items);
        self.hoist_labels(block);
        let mut statements = &block.statements[..];
        while let [statement, rest @ ..] = statements
            && !self.evaluator.is_exhausted
        {
            statements = rest;
            let reported = self.evaluator.diagnostics.len();
            self.origin.span = statement.span;
            if let Err(fault) = self.statement(statement) {
                self.evaluator.recover::<()>(Err(fault));
                self.push(ItemKind::Broken, Vec::new());
            }
            if self.evaluator.diagnostics.len() > reported {
                self.locate(reported);
                let all = &self.evaluator.diagnostics;
                self.evaluator.is_exhausted |=
                    all.len() > 10 * MESSAGES && all[reported..].iter().any(Diagnostic::is_error);
            }
        }
        self.evaluator.scopes.leave();
        (self.origin, self.taken) = outer;
        self.evaluator.ascend();
        Ok(())
    }

    /// Adds the macro calls to the diagnostics from `first` on, where an inner block has not.
    fn locate(&mut self, first: usize) {
        let calls = self.program.calls(&self.origin, self.evaluator.tokens);
        let Some(outermost) = calls.last() else { return };
        for diagnostic in &mut self.evaluator.diagnostics[first..] {
            if !diagnostic.notes.contains(outermost) {
                diagnostic.notes.extend(calls.iter().cloned());
            }
        }
    }

    fn statement(&mut self, statement: &'a Statement) -> Outcome<()> {
        self.evaluator.spend(VALUES_PER_STATEMENT, statement.span)?;
        match &statement.kind {
            StatementKind::Instruction { mnemonic, operands } => {
                self.instruction(*mnemonic, operands)
            }
            StatementKind::Directive(directive, values) => self.directive(*directive, values),
            StatementKind::Label(symbol) => self.place_label(*symbol),
            StatementKind::Let(names, declaration) => {
                self.declare(names, declaration);
                Ok(())
            }
            StatementKind::Constant(name) => {
                let value = self.evaluator.name(name.symbol, name.span);
                self.evaluator.recover(value);
                Ok(())
            }
            StatementKind::For { variable, values, body } => {
                self.for_loop(variable.symbol, values, body)
            }
            StatementKind::If(branches) => {
                for (condition, block) in branches {
                    if condition.as_ref().map_or(Ok(true), |it| self.evaluator.condition(it))? {
                        return self.block(block);
                    }
                }
                Ok(())
            }
            StatementKind::Block(block) => self.block(block),
            StatementKind::Call(name, arguments) => self.call(*name, arguments),
            StatementKind::WithLevels(levels, inner) => {
                let outer = self.origin.levels;
                self.origin.levels = Level::apply(levels, outer);
                let outcome = self.statement(inner);
                self.origin.levels = outer;
                outcome
            }
            StatementKind::BeforeComment(inner, semicolon) => {
                let message =
                    "LLVM would read the rest of this line as a comment, but here it is code";
                let help =
                    "start a comment with `//`, or put the next statement on a line of its own";
                let diagnostic = Diagnostic::error(*semicolon, message).with_help(help.to_owned());
                self.raise(Rule::SemicolonComment, Certainty::Error, diagnostic);
                self.statement(inner)
            }
            StatementKind::Broken => Err(Fault::Inherited),
        }
    }

    fn for_loop(&mut self, variable: Symbol, values: &'a Expr, body: &'a Block) -> Outcome<()> {
        let (all, scope) = (self.evaluator.value(values)?, self.evaluator.scopes.current);
        let count = match &all {
            Value::Range(steps) => steps.count,
            Value::Array(elements) => elements.len() as i128,
            Value::Register(register) => register.count().into(),
            other => return self.evaluator.mismatch("a range or an array", other, values.span),
        };
        if count > STATEMENTS.into() {
            return self.evaluator.spend(u64::MAX, values.span);
        }
        for index in 0..count {
            let meaning = match (&all, &values.kind) {
                (Value::Range(steps), _) => Meaning::Value(Value::integer(steps.at(index)), None),
                (Value::Array(elements), ExprKind::List(written)) => {
                    let argument = self.evaluator.named_argument(&written[index as usize]);
                    Meaning::Value(elements[index as usize].clone(), argument)
                }
                (Value::Array(elements), _) => {
                    Meaning::Value(elements[index as usize].clone(), None)
                }
                (Value::Register(whole), _) => whole
                    .part(index as u16, 1)
                    .map_or(Meaning::Broken, |one| Meaning::Value(Value::Register(one), None)),
                _ => Meaning::Broken,
            };
            let reported = self.evaluator.diagnostics.len();
            self.private_block(body, scope, &[(variable, meaning)])?;
            // The later rounds would mostly repeat the error, and finding suggestions is slow.
            if self.evaluator.diagnostics[reported..].iter().any(Diagnostic::is_error) {
                return Err(Fault::Inherited);
            }
        }
        Ok(())
    }

    fn call(&mut self, name: Ident, arguments: &'a [Expr]) -> Outcome<()> {
        let scopes = &self.evaluator.scopes;
        let mut found = scopes.find(name.symbol, Space::Macro);
        if found.is_none() {
            if let Some(built_in) = BuiltInMacro::named(self.text(name.symbol)) {
                return self.built_in(built_in, name, arguments);
            }
            found = scopes.find_in_kernel(name.symbol, Space::Macro);
        }
        match found.map(|id| (&scopes[id], scopes.scope_of(id))) {
            Some((&Meaning::Macro(definition), scope)) => {
                self.call_defined(definition, scope, name, arguments)
            }
            _ if self.evaluator.is_partial => Err(Fault::Inherited),
            _ => {
                let text = self.text(name.symbol);
                let defined = scopes.symbols(&[Space::Macro]).map(|symbol| self.text(symbol));
                let help = match closest(
                    text,
                    defined.chain(BuiltInMacro::names().map(|it| it as &str)),
                ) {
                    Some(other) => format!("did you mean `{other}!`?"),
                    None => format!(
                        "define it with `macro {text}(..) {{ .. }}`; Rust's macros are not expanded here"
                    ),
                };
                fail_with(name.span, format!("unknown macro `{text}!`"), help)
            }
        }
    }

    fn call_defined(
        &mut self,
        definition: &'a Macro,
        scope: ScopeId,
        name: Ident,
        arguments: &'a [Expr],
    ) -> Outcome<()> {
        if arguments.len() != definition.parameters.len() {
            let names: Vec<_> =
                definition.parameters.iter().map(|it| self.text(it.symbol)).collect();
            return self.wrong_count(name, &names, arguments.len());
        }
        let mut names = Vec::with_capacity(arguments.len());
        for (parameter, argument) in definition.parameters.iter().zip(arguments) {
            names.push((parameter.symbol, self.meaning_of(argument)));
        }
        self.push(ItemKind::Call, Vec::new());
        let outer = (self.origin.call, self.evaluator.scopes.kernel);
        self.origin.call = Some(self.program.calls.len() as u32);
        self.program
            .calls
            .push(Link { name: Ident { span: self.origin.span, ..name }, previous: outer.0 });
        self.evaluator.scopes.kernel = outer.1.or(Some(self.evaluator.scopes.current));
        let outcome = self.private_block(&definition.body, scope, &names);
        (self.origin.call, self.evaluator.scopes.kernel) = outer;
        outcome
    }

    /// What a name that is given this value stands for.
    fn meaning_of(&mut self, value: &'a Expr) -> Meaning<'a> {
        let (outcome, argument) =
            (self.evaluator.value(value), self.evaluator.named_argument(value));
        // An argument may have the name of an entry register that is not loaded.
        if let (Err(Fault::New(_)), Some(_), Some(symbol)) =
            (&outcome, argument, value.word(self.evaluator.tokens))
        {
            return Meaning::Value(Value::Word(Ident { symbol, span: value.span }), argument);
        }
        self.evaluator
            .recover(outcome)
            .map_or(Meaning::Broken, |value| Meaning::Value(value, argument))
    }

    fn wrong_count<T>(&self, name: Ident, parameters: &[&str], found: usize) -> Outcome<T> {
        let (text, wanted) = (self.text(name.symbol), parameters.len());
        let message = format!(
            "`{text}!` takes {wanted} argument{}, not {found}",
            if wanted == 1 { "" } else { "s" }
        );
        fail_with(
            self.origin.span,
            message,
            format!("the form is `{text}!({})`", parameters.join(", ")),
        )
    }

    fn new_label(&mut self, name: Ident) -> LabelId {
        self.program.labels.push(Label { name, is_ambiguous: false, inner: None });
        LabelId(self.program.labels.len() - 1)
    }

    /// A branch may come before its label, so a block's labels are declared on entering it.
    fn hoist_labels(&mut self, block: &'a Block) {
        let own = block.labels.iter().map(|name| (name, true));
        for (&name, is_own) in own.chain(block.inner_labels.iter().map(|name| (name, false))) {
            let scopes = &self.evaluator.scopes;
            let earlier = scopes
                .find(name.symbol, Space::Label)
                .filter(|&id| scopes.scope_of(id) == scopes.current);
            match earlier.map(|id| &scopes[id]) {
                Some(Meaning::Label(first)) if is_own => {
                    let error = Diagnostic::error(
                        name.span,
                        format!("the label `{}` is defined twice", self.text(name.symbol)),
                    );
                    let first: Span = self.program.labels[first.0].name.span;
                    self.evaluator
                        .diagnostics
                        .push(error.with_note(Some(first), "first defined here"));
                }
                Some(_) => {}
                None => {
                    let label = self.new_label(name);
                    let meaning =
                        if is_own { Meaning::Label(label) } else { Meaning::InnerLabel(label) };
                    self.evaluator.scopes.declare(name.symbol, Space::Label, meaning);
                }
            }
        }
    }

    fn place_label(&mut self, symbol: Symbol) -> Outcome<()> {
        let scopes = &self.evaluator.scopes;
        let Some(&Meaning::Label(label)) = scopes.find(symbol, Space::Label).map(|id| &scopes[id])
        else {
            return Err(Fault::Inherited);
        };
        for id in scopes.all(symbol).take_while(|&id| scopes.scope_of(id) >= self.private) {
            if let Meaning::InnerLabel(outer) = scopes[id] {
                let outer = &mut self.program.labels[outer.0];
                outer.is_ambiguous |= outer.inner.replace(label).is_some();
            }
        }
        self.push(ItemKind::Label(label), Vec::new());
        Ok(())
    }
}
