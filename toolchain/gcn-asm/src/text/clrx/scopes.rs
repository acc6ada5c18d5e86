//! `.scope` and `.using`. A symbol in a scope is kept under its whole path.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::text::cursor::quoted_length;
use crate::text::fault::{Fault, Parsed};
use crate::text::symbols::Symbols;

/// Stands for `::`, so that a path is one name to the rest of the assembler.
const SEPARATOR: &str = "$$";
/// How many scopes may be open, and how many each may use.
const MOST: usize = 32;
const LONGEST_PATH: usize = 1024;

/// Rewrites each `::` outside quotes.
pub(in crate::text) fn join_paths(statement: &mut String) {
    if !statement.contains("::") {
        return;
    }
    let (mut joined, mut rest) = (String::with_capacity(statement.len()), statement.as_str());
    while let Some(quote) = rest.find('"') {
        let end = quote + quoted_length(&rest.as_bytes()[quote..]).unwrap_or(1);
        joined += &rest[..quote].replace("::", SEPARATOR);
        joined += &rest[quote..end];
        rest = &rest[end..];
    }
    *statement = joined + &rest.replace("::", SEPARATOR);
}

#[derive(Debug, Default)]
pub(in crate::text) struct Scopes {
    /// Whether the source has had a scope, so that names may be paths.
    pub(in crate::text) are_in_use: bool,
    /// The paths of the open scopes, outermost first. Each ends in a separator.
    open: Vec<String>,
    /// For each of those, the names that were used in it before they had a value.
    awaited: Vec<Vec<String>>,
    known: FxHashSet<String>,
    /// The scopes that each scope uses.
    used: FxHashMap<String, Vec<String>>,
    /// The next value of `.enum` in each scope.
    counters: FxHashMap<String, i64>,
    unnamed: usize,
}

impl Scopes {
    fn path(&self) -> &str {
        self.open.last().map_or("", String::as_str)
    }

    /// The nearest of the paths that `name` may stand for which is `wanted`.
    fn find(&self, name: &str, wanted: &dyn Fn(&str) -> bool) -> Option<String> {
        let (open, name) = match name.strip_prefix(SEPARATOR) {
            Some(name) => (&[][..], name),
            None => (&self.open[..], name),
        };
        let within = |scope: &str| Some(format!("{scope}{name}")).filter(|path| wanted(path));
        open.iter().rev().map(String::as_str).chain([""]).find_map(|scope| {
            within(scope)
                .or_else(|| self.used.get(scope)?.iter().rev().find_map(|used| within(used)))
        })
    }

    /// The path under which `name` is defined here.
    pub(in crate::text) fn own(&self, name: &str) -> String {
        match name.rsplit_once(SEPARATOR) {
            _ if name.starts_with(|first: char| first.is_ascii_digit()) => name.to_owned(),
            Some(("", name)) => name.to_owned(),
            Some((scope, name)) => self.scope(scope) + name,
            None => format!("{}{name}", self.path()),
        }
    }

    /// The path of the nearest scope of this name, or else of one that is yet to be opened here.
    fn scope(&self, name: &str) -> String {
        let name = format!("{name}{SEPARATOR}");
        let nearest = self.find(&name, &|path| self.known.contains(path));
        nearest.or_else(|| self.find(&name, &|_| true)).unwrap_or_default()
    }

    /// The path that a use of `name` means, given which paths have values.
    pub(in crate::text) fn visible(&self, name: &str, has_value: impl Fn(&str) -> bool) -> String {
        self.find(name, &has_value).unwrap_or_else(|| self.own(name))
    }

    /// Notes that `name` has been used before it has a value, which an outer scope may give it.
    pub(in crate::text) fn awaits(&mut self, name: &str) {
        self.awaited.last_mut().into_iter().for_each(|names| names.push(name.to_owned()));
    }

    pub(super) fn counter(&mut self) -> &mut i64 {
        self.counters.entry(self.path().to_owned()).or_default()
    }

    pub(super) fn start_using(&mut self, name: &str) -> Parsed {
        self.are_in_use = true;
        self.stop_using(name);
        let scope = self.scope(name);
        let used = self.used.entry(self.path().to_owned()).or_default();
        if used.len() == MOST || scope.len() > LONGEST_PATH {
            return Err(Fault::limit(
                "this scope uses too many others, or one with too long a name",
                MOST,
            ));
        }
        used.push(scope);
        Ok(())
    }

    /// The empty name stands for all.
    pub(super) fn stop_using(&mut self, name: &str) {
        let (scope, path) = (self.scope(name), self.path().to_owned());
        if let Some(used) = self.used.get_mut(&path) {
            used.retain(|other| !name.is_empty() && *other != scope);
        }
    }
}

impl Symbols {
    /// The empty name gives a scope that cannot be opened again.
    pub(super) fn open_scope(&mut self, name: &str) -> Parsed {
        let scopes = &mut self.scopes;
        scopes.unnamed += 1;
        let path = match name {
            "" => format!("{}.{}{SEPARATOR}", scopes.path(), scopes.unnamed),
            _ => format!("{}{name}{SEPARATOR}", scopes.path()),
        };
        if scopes.open.len() == MOST || path.len() > LONGEST_PATH {
            let limit = format_args!("{MOST} levels and {LONGEST_PATH} characters");
            return Err(Fault::limit("scopes are nested too deeply", limit));
        }
        if !name.is_empty() {
            scopes.known.insert(path.clone());
        }
        scopes.are_in_use = true;
        scopes.open.push(path);
        scopes.awaited.push(Vec::new());
        Ok(())
    }

    /// What the scope has used and not defined comes to mean the outer scope's symbol.
    pub(super) fn close_scope(&mut self) -> Parsed {
        let awaited = self
            .scopes
            .awaited
            .pop()
            .ok_or_else(|| Fault::statement("no `.scope` comes before this"))?;
        let own: Vec<_> = awaited.iter().map(|name| self.id(name)).collect();
        self.scopes.open.pop();
        for (name, id) in awaited.iter().zip(own) {
            if self[id].value.is_none() && self.id(name) != id {
                let outer = self.value(name);
                self.define(id, outer);
                self[id].value = None;
            }
        }
        Ok(())
    }
}
