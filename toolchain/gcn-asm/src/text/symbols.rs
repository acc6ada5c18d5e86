//! Symbols, and the operations that wait for one that comes later.
//!
//! No instruction changes its size afterwards, so a source is read once. A name that has no value
//! yet gives a node, which its first definition fills in.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::rc::Rc;

use gcn_object::{Binding, SymbolKind};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::clrx::Scopes;
use super::fault::{Fault, Parsed, Span, excerpt};
use super::limits;
use super::origin::Site;
use super::value::{Operator, Value};
use crate::suggest::did_you_mean;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SymbolId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct NodeId(u32);

#[derive(Debug)]
pub(super) struct Symbol {
    pub(super) name: Rc<str>,
    pub(super) value: Option<Value>,
    /// Where it is defined for good, as a label is.
    pub(super) fixed_at: Option<Site>,
    pub(super) kind: SymbolKind,
    pub(super) binding: Binding,
    pub(super) is_hidden: bool,
    /// Whether its value is the assembler's, and not the source's.
    pub(super) is_provided: bool,
    /// The node that stands for its next definition.
    awaited: Option<NodeId>,
}

#[derive(Clone, Copy, Debug)]
enum Node {
    Awaiting(SymbolId),
    Is(Value),
    Operation(Operator, Value, Value),
    /// It is being worked out, so meeting it again is a cycle.
    Busy,
}

/// Why a value cannot be worked out.
#[derive(Clone, Copy, Debug)]
pub(super) enum Unresolved {
    Undefined(SymbolId),
    Cycle,
    TooDeep,
    Illegal(&'static str),
}

#[derive(Debug, Default)]
pub(super) struct Symbols {
    /// By the hash of the name or, if that is taken, by the next free number. Keys this small
    /// spare the cache, and the table grows without a look at the names.
    ids: FxHashMap<u32, SymbolId>,
    symbols: Vec<Symbol>,
    nodes: Vec<Node>,
    /// How many unknown names have been reported.
    suggestions: Cell<u32>,
    /// How many nodes have been visited. It counts towards the limit on a source's work.
    pub(super) visits: u64,
    pub(super) scopes: Scopes,
}

impl std::ops::Index<SymbolId> for Symbols {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0 as usize]
    }
}

impl std::ops::IndexMut<SymbolId> for Symbols {
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.symbols[id.0 as usize]
    }
}

impl Symbols {
    pub(super) fn find(&self, name: &str) -> Option<SymbolId> {
        if self.scopes.are_in_use {
            return self.look_up(&self.visible(name)).ok();
        }
        self.look_up(name).ok()
    }

    /// The symbol with exactly this name, or else the key for it.
    #[inline]
    fn look_up(&self, name: &str) -> Result<SymbolId, u32> {
        let mut key = FxBuildHasher.hash_one(name) as u32;
        while let Some(&id) = self.ids.get(&key) {
            if *self[id].name == *name {
                return Ok(id);
            }
            key = key.wrapping_add(1);
        }
        Err(key)
    }

    /// The path that a use of `name` means within CLRX's scopes.
    fn visible(&self, name: &str) -> String {
        self.scopes
            .visible(name, |path| self.look_up(path).is_ok_and(|id| self[id].value.is_some()))
    }

    /// The symbol of this name, which is made if there is none.
    pub(super) fn id(&mut self, name: &str) -> SymbolId {
        if self.scopes.are_in_use { self.intern(&self.scopes.own(name)) } else { self.intern(name) }
    }

    fn intern(&mut self, name: &str) -> SymbolId {
        let key = match self.look_up(name) {
            Ok(id) => return id,
            Err(key) => key,
        };
        let id = SymbolId(self.symbols.len() as u32);
        self.ids.insert(key, id);
        self.symbols.push(Symbol {
            name: name.into(),
            value: None,
            fixed_at: None,
            kind: SymbolKind::Label,
            binding: Binding::Local,
            is_hidden: false,
            is_provided: false,
            awaited: None,
        });
        id
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (SymbolId, &Symbol)> + use<'_> {
        (0..).map(SymbolId).zip(&self.symbols)
    }

    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.find(name).is_some_and(|id| self[id].value.is_some())
    }

    pub(super) fn is_full(&self) -> bool {
        self.symbols.len() > limits::SYMBOLS || self.nodes.len() > limits::SYMBOLS
    }

    /// The value that a name has now, or else the one that it will be given.
    #[inline]
    pub(super) fn value(&mut self, name: &str) -> Value {
        let id = if self.scopes.are_in_use { self.used_in_scope(name) } else { self.intern(name) };
        match self.symbols[id.0 as usize].value {
            Some(pending @ Value::Pending(_)) => self.resolve(pending).unwrap_or(pending),
            Some(value) => value,
            None => self.next_value(id),
        }
    }

    fn used_in_scope(&mut self, name: &str) -> SymbolId {
        let id = self.intern(&self.visible(name));
        if self[id].value.is_none() && self[id].awaited.is_none() {
            self.scopes.awaits(name);
        }
        id
    }

    /// The value that the symbol's next definition gives it.
    pub(super) fn next_value(&mut self, id: SymbolId) -> Value {
        let node = self[id].awaited.unwrap_or_else(|| self.add(Node::Awaiting(id)));
        self[id].awaited = Some(node);
        Value::Pending(node)
    }

    pub(super) fn define(&mut self, id: SymbolId, value: Value) {
        let symbol = &mut self.symbols[id.0 as usize];
        (symbol.value, symbol.is_provided) = (Some(value), false);
        if let Some(node) = symbol.awaited.take() {
            self.nodes[node.0 as usize] = Node::Is(value);
        }
    }

    /// Defines a symbol that the assembler itself provides.
    pub(super) fn provide(&mut self, name: &str, value: i64) {
        let id = self.id(name);
        self.define(id, Value::Integer(value));
        self[id].is_provided = true;
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// The result of an operation, which is put off if it has to be.
    #[inline]
    pub(super) fn operate(
        &mut self,
        operator: Operator,
        left: Value,
        right: Value,
    ) -> Result<Value, &'static str> {
        if !matches!(left, Value::Pending(_)) && !matches!(right, Value::Pending(_)) {
            return operator.apply(left, right);
        }
        Ok(Value::Pending(self.add(Node::Operation(operator, left, right))))
    }

    /// The value with nothing pending in it.
    pub(super) fn resolve(&mut self, value: Value) -> Result<Value, Unresolved> {
        self.resolve_within(value, limits::PENDING_DEPTH)
    }

    fn resolve_within(&mut self, value: Value, depth: usize) -> Result<Value, Unresolved> {
        let Value::Pending(NodeId(index)) = value else { return Ok(value) };
        let depth = depth.checked_sub(1).ok_or(Unresolved::TooDeep)?;
        self.visits += 1;
        let node = std::mem::replace(&mut self.nodes[index as usize], Node::Busy);
        let result = match node {
            Node::Awaiting(id) => Err(Unresolved::Undefined(id)),
            Node::Busy => Err(Unresolved::Cycle),
            Node::Is(value) => self.resolve_within(value, depth),
            Node::Operation(operator, left, right) => {
                self.resolve_operation(operator, [left, right], depth)
            }
        };
        self.nodes[index as usize] = result.map_or(node, Node::Is);
        result
    }

    fn resolve_operation(
        &mut self,
        operator: Operator,
        [left, right]: [Value; 2],
        depth: usize,
    ) -> Result<Value, Unresolved> {
        let left = self.resolve_within(left, depth)?;
        let right = self.resolve_within(right, depth)?;
        operator.apply(left, right).map_err(Unresolved::Illegal)
    }

    /// What to say of a value that is needed at `span`. `at_end` tells that all has been read.
    #[cold]
    pub(super) fn fault(&self, why: Unresolved, span: Span, at_end: bool) -> Fault {
        /// Suggestions take time in proportion to the number of symbols.
        const MOST_CANDIDATES: usize = 20_000;
        const MOST_SUGGESTIONS: u32 = 200;
        let id = match why {
            Unresolved::Undefined(id) => id,
            Unresolved::Cycle => {
                return Fault::new(span, "this value is defined in terms of itself");
            }
            Unresolved::Illegal(message) => return Fault::new(span, message),
            Unresolved::TooDeep => {
                return Fault::limit(
                    "too many operations wait for a later symbol",
                    limits::PENDING_DEPTH,
                )
                .at(span);
            }
        };
        let name = &*self[id].name;
        if name.starts_with(|first: char| first.is_ascii_digit()) {
            return Fault::new(span, format!("no label `{name}:` follows"));
        }
        let is_early = self.suggestions.replace(self.suggestions.get() + 1) < MOST_SUGGESTIONS;
        let candidates = if is_early { MOST_CANDIDATES } else { 0 };
        let defined = self.symbols.iter().take(candidates).filter(|symbol| symbol.value.is_some());
        let help = did_you_mean(name, defined.map(|symbol| &symbol.name));
        let name = excerpt(name);
        if at_end {
            return Fault::new(span, format!("unknown name `{name}`")).help(help);
        }
        let help =
            help.unwrap_or_else(|| format!("define it further up, or pass `-D {name}=VALUE`"));
        Fault::new(span, format!("unknown name `{name}`, whose value is needed here")).help(help)
    }

    /// The integer that `value` is by now.
    #[inline]
    pub(super) fn integer(&mut self, value: Value, span: Span, at_end: bool) -> Parsed<i64> {
        if let Value::Integer(integer) = value {
            return Ok(integer);
        }
        let value = self.resolve(value).map_err(|why| self.fault(why, span, at_end))?;
        value.integer().ok_or_else(|| {
            Fault::new(span, format!("expected an integer, found {}", value.description()))
        })
    }
}
