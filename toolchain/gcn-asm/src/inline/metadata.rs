//! Holds a Rust signature against the arguments that a file declares.

use gcn_check::{Code, Entry, Linked, Rule, Rules};
use gcn_object::{Access, Argument, ArgumentKind, CodeObject, Kernel, Pointee, Scalar, ValueType};

use super::Diagnostic;
use super::kernel::Build;
use super::output::ArgumentKind as Passed;
use super::signature::{Declared, rust_name};
use crate::text::Line;

impl Build<'_> {
    pub(super) fn check_signature(&mut self, object: &CodeObject, kernel: &Kernel, lines: &[Line]) {
        let (ours, theirs) = (&self.signature.declared, kernel.parameters().collect::<Vec<_>>());
        let spelt: Vec<_> =
            theirs.iter().enumerate().map(|(index, it)| in_rust(index, it)).collect();
        let help = format!("the file's kernel is `fn {}({})`", self.name, spelt.join(", "));
        let mut errors = Vec::new();
        for (index, declared) in ours.iter().enumerate() {
            let name = &declared.argument.name;
            let message = match theirs.get(index) {
                None => format!(
                    "the file's kernel has no argument for `{name}`: it takes {}",
                    theirs.len()
                ),
                Some(argument) if !agrees(declared, argument) => {
                    format!("`{name}` does not match the file, which declares `{argument}` here")
                }
                Some(_) => continue,
            };
            errors.push(Diagnostic::error(declared.span, message).with_help(help.clone()));
        }
        if let Some(missing) = spelt.get(ours.len()..).filter(|rest| !rest.is_empty()) {
            let message =
                format!("the signature lacks `{}`, which the file declares", missing.join("`, `"));
            errors.push(Diagnostic::error(self.origin.span, message).with_help(help));
        }
        if errors.is_empty() {
            errors = self.stores_through_shared(object, kernel, lines);
        }
        self.report.extend(errors);
    }

    /// OpenCL's authors often leave out `const`, so only the code can tell that `&[T]` is wrong.
    fn stores_through_shared(
        &self,
        object: &CodeObject,
        kernel: &Kernel,
        lines: &[Line],
    ) -> Vec<Diagnostic> {
        // The same code is checked in the format that it was written for.
        if kernel.original.is_some() || !self.origin.levels.checked().has(Rule::ReadOnly) {
            return Vec::new();
        }
        let linked = Linked::new(object, kernel.entry.section, &[], &[]);
        let code = Code { rules: Rules::NONE.with(Rule::ReadOnly), ..linked.code() };
        let mut errors = Vec::new();
        for (index, declared) in self.signature.declared.iter().enumerate() {
            let mut assumed = kernel.clone();
            let argument = assumed.arguments.iter_mut().filter(|it| !it.is_hidden()).nth(index);
            match (declared.argument.kind, argument) {
                (
                    Passed::Slice,
                    Some(Argument {
                        kind: ArgumentKind::Buffer { access: access @ Access::ReadWrite, .. },
                        is_const,
                        ..
                    }),
                ) => {
                    (*access, *is_const) = (Access::Read, true);
                }
                _ => continue,
            }
            let report =
                gcn_check::check(&code, Entry::kernel(kernel.entry.offset as usize, &assumed));
            let Some(store) = report.findings.iter().find(|finding| finding.rule == Rule::ReadOnly)
            else {
                continue;
            };
            let line = lines.iter().find(|line| {
                line.location.section == kernel.entry.section
                    && line.location.offset == store.offset as u64
            });
            let place =
                line.map_or("the file".to_owned(), |line| format!("{}:{}", line.file, line.line));
            let message = format!(
                "`{}` is a shared slice, and {place} stores through it",
                declared.argument.name
            );
            let error = Diagnostic::error(declared.span, message)
                .with_help(format!("declare it as `&mut [{}]`", declared.argument.type_name));
            errors.extend(self.origin.breach(Rule::ReadOnly, Rule::ReadOnly.level(), error));
        }
        errors
    }
}

/// Signs are left open, since OpenCL's `int` is commonly a count.
fn agrees(declared: &Declared, argument: &Argument) -> bool {
    // Without a type's name, a file's types are often placeholders.
    let same = |theirs: ValueType| {
        argument.type_name.is_empty()
            || declared.ty.is_none_or(|ours| alike(ours.scalar, theirs.scalar))
    };
    let points = |pointee| match pointee {
        Pointee::Value(theirs) => theirs.size() == 1 || same(theirs),
        Pointee::Opaque { .. } => true,
    };
    let size = declared.ty.map(ValueType::size);
    match (declared.argument.kind, argument.kind) {
        (Passed::Unknown, _) => true,
        (Passed::Value, ArgumentKind::Value(theirs)) => {
            size == Some(argument.size) && theirs.is_none_or(same)
        }
        (Passed::Value, ArgumentKind::Indirect { size: theirs }) => size == Some(theirs),
        (Passed::Slice, ArgumentKind::Buffer { access: Access::Write, .. }) => false,
        (Passed::Slice | Passed::SliceMut, ArgumentKind::Buffer { pointee, .. })
        | (Passed::Local, ArgumentKind::Local(pointee)) => points(pointee),
        _ => false,
    }
}

/// Rust has no `f16`, so 16-bit integers stand for it.
fn alike(ours: Scalar, theirs: Scalar) -> bool {
    let is_float = |scalar| matches!(scalar, Scalar::F32 | Scalar::F64);
    ours.size() == theirs.size() && is_float(ours) == is_float(theirs)
}

/// The parameter of a Rust signature that would match.
fn in_rust(index: usize, argument: &Argument) -> String {
    let value = |ty| rust_name(ty).replace("f16", "u16");
    let element = |pointee| match pointee {
        Pointee::Value(ty) => value(ty),
        Pointee::Opaque { .. } => "u8".to_owned(),
    };
    let ty = match argument.kind {
        ArgumentKind::Value(Some(ty)) => value(ty),
        ArgumentKind::Buffer { access: Access::Read, pointee, .. } => {
            format!("&[{}]", element(pointee))
        }
        ArgumentKind::Buffer { pointee, .. } => format!("&mut [{}]", element(pointee)),
        ArgumentKind::Local(pointee) => format!("Local<{}>", element(pointee)),
        ArgumentKind::Handle(kind) => kind.to_string(),
        _ if argument.size == 4 => "u32".to_owned(),
        _ => format!("[u8; {}]", argument.size),
    };
    if argument.name.is_empty() {
        format!("arg{index}: {ty}")
    } else {
        format!("{}: {ty}", argument.name)
    }
}
