//! Runs a body's loops, conditions and macros, and gives its `let`s their registers.

mod built_in;
mod call;
mod data;
mod declaration;
mod ids;
mod instruction;
mod label;
mod load;

pub(super) use built_in::BuiltInMacro;
use gcn_check::{Level as Certainty, Rule};

use super::abi::Abi;
use super::ast::{Block, Comment, Expr, ExprKind, Level, Statement, StatementKind};
use super::evaluate::{Evaluator, Fault, Meaning, Outcome};
use super::header::Settings;
use super::limits::{MESSAGES, STATEMENTS, VALUES_PER_STATEMENT};
use super::name::Symbol;
use super::program::{Hole, Item, ItemKind, Origin, Program};
use super::registers::RegisterSet;
use super::scope::{ScopeId, Space};
use super::token::Span;
use super::value::Value;
use super::{Context, Diagnostic};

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
        self.evaluator.diagnostics.extend(self.origin.breach(rule, certainty, diagnostic));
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
            StatementKind::BeforeComment(inner, semicolon, comment) => {
                self.comment(*semicolon, *comment);
                inner.as_ref().map_or(Ok(()), |inner| self.statement(inner))
            }
            StatementKind::Broken => Err(Fault::Inherited),
        }
    }

    fn comment(&mut self, semicolon: Span, comment: Comment) {
        let message = "LLVM would read the rest of this line as a comment, but here it is code";
        let help = "start a comment with `//`, or put the next statement on a line of its own";
        let error = Diagnostic::error(semicolon, message).with_help(help.to_owned());
        let rule = Rule::SemicolonComment;
        match comment {
            Comment::CodeAfterInstruction => self.raise(rule, Certainty::Error, error),
            Comment::CodeAfterNothing => self.raise(rule, Certainty::Warning, error),
            // The words were skipped, and allowing that could hide a statement.
            Comment::Prose => {
                self.evaluator.diagnostics.push(Diagnostic { rule: Some(rule.name()), ..error })
            }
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
}
