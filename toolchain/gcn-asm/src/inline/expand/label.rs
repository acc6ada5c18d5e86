//! Labels, and how far each one can be seen.

use super::Expander;
use crate::inline::ast::{Block, Ident};
use crate::inline::evaluate::{Fault, Meaning, Outcome};
use crate::inline::name::Symbol;
use crate::inline::program::{ItemKind, Label, LabelId};
use crate::inline::scope::Space;

impl<'a> Expander<'a> {
    pub(super) fn new_label(&mut self, name: Ident) -> LabelId {
        self.program.labels.push(Label { name, is_ambiguous: false, inner: None });
        LabelId(self.program.labels.len() - 1)
    }

    /// A branch may come before its label, so a block's labels are declared on entering it.
    pub(super) fn hoist_labels(&mut self, block: &'a Block) {
        let own = block.labels.iter().map(|name| (name, true));
        for (&name, is_own) in own.chain(block.inner_labels.iter().map(|name| (name, false))) {
            let scopes = &self.evaluator.scopes;
            let earlier = scopes
                .find(name.symbol, Space::Label)
                .filter(|&id| scopes.scope_of(id) == scopes.current);
            match earlier.map(|id| &scopes[id]) {
                Some(Meaning::Label(first)) if is_own => {
                    let first = self.program.labels[first.0].name;
                    let error = name.defined_twice(first, self.evaluator.tokens);
                    self.evaluator.diagnostics.push(error);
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

    pub(super) fn place_label(&mut self, symbol: Symbol) -> Outcome<()> {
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
