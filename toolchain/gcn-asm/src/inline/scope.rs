//! Which declaration a name refers to.
//!
//! Scopes lie on a stack in the order in which they were entered. A macro's body sees the scope of
//! the macro's definition, not of its call, so each scope names its own parent.

use super::name::Symbol;

/// Names of different spaces never shadow each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Space {
    Value,
    Label,
    Macro,
}

/// A scope, by its height on the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ScopeId(usize);

/// A declaration that is in force. Later ones are greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BindingId(usize);

struct Binding<T> {
    symbol: Symbol,
    space: Space,
    scope: usize,
    shadowed: Option<BindingId>,
    meaning: T,
}

struct Scope {
    parent: usize,
    /// The scope that was current before it.
    resumed: usize,
    first_binding: usize,
}

pub(super) struct Scopes<T> {
    bindings: Vec<Binding<T>>,
    /// For each symbol, its latest binding.
    latest: Vec<Option<BindingId>>,
    scopes: Vec<Scope>,
    pub(super) current: ScopeId,
    /// Inside a macro, the scope from which the kernel itself made the call.
    pub(super) kernel: Option<ScopeId>,
}

impl<T> Scopes<T> {
    pub(super) fn new(symbols: usize) -> Self {
        Scopes {
            bindings: Vec::new(),
            latest: vec![None; symbols],
            scopes: vec![Scope { parent: 0, resumed: 0, first_binding: 0 }],
            current: ScopeId(0),
            kernel: None,
        }
    }

    pub(super) fn enter(&mut self, parent: ScopeId) {
        let (resumed, first_binding) = (self.current.0, self.bindings.len());
        self.current = ScopeId(self.scopes.len());
        self.scopes.push(Scope { parent: parent.0, resumed, first_binding });
    }

    pub(super) fn leave(&mut self) {
        let Some(scope) = self.scopes.pop() else { return };
        while self.bindings.len() > scope.first_binding
            && let Some(binding) = self.bindings.pop()
        {
            self.latest[binding.symbol.0 as usize] = binding.shadowed;
        }
        self.current = ScopeId(scope.resumed);
    }

    pub(super) fn declare(&mut self, symbol: Symbol, space: Space, meaning: T) {
        let id = BindingId(self.bindings.len());
        let shadowed = self.latest[symbol.0 as usize].replace(id);
        self.bindings.push(Binding { symbol, space, scope: self.current.0, shadowed, meaning });
    }

    pub(super) fn find(&self, symbol: Symbol, space: Space) -> Option<BindingId> {
        self.find_from(self.current, symbol, space)
    }

    /// What the kernel calls `symbol` where it calls the current macro.
    pub(super) fn find_in_kernel(&self, symbol: Symbol, space: Space) -> Option<BindingId> {
        self.find_from(self.kernel?, symbol, space)
    }

    fn find_from(&self, from: ScopeId, symbol: Symbol, space: Space) -> Option<BindingId> {
        let (mut scope, mut next) = (from.0, self.latest[symbol.0 as usize]);
        while let Some(id) = next {
            let binding = &self.bindings[id.0];
            while scope > binding.scope {
                scope = self.scopes[scope].parent;
            }
            if scope == binding.scope && binding.space as u8 == space as u8 {
                return next;
            }
            next = binding.shadowed;
        }
        None
    }

    /// Every binding of `symbol`, visible or not, latest first.
    pub(super) fn all(&self, symbol: Symbol) -> impl Iterator<Item = BindingId> {
        std::iter::successors(self.latest[symbol.0 as usize], |id| self.bindings[id.0].shadowed)
    }

    /// The names that something in these spaces has, for suggestions.
    pub(super) fn symbols(&self, spaces: &[Space]) -> impl Iterator<Item = Symbol> {
        self.bindings.iter().filter(|it| spaces.contains(&it.space)).map(|binding| binding.symbol)
    }

    pub(super) fn scope_of(&self, id: BindingId) -> ScopeId {
        ScopeId(self.bindings[id.0].scope)
    }
}

impl<T> std::ops::Index<BindingId> for Scopes<T> {
    type Output = T;

    fn index(&self, id: BindingId) -> &T {
        &self.bindings[id.0].meaning
    }
}

impl<T> std::ops::IndexMut<BindingId> for Scopes<T> {
    fn index_mut(&mut self, id: BindingId) -> &mut T {
        &mut self.bindings[id.0].meaning
    }
}
