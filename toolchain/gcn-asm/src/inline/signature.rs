//! A kernel's arguments, as Rust and as the drivers see them.

use std::ops::Range;

use gcn_object::{Access, Format, Kernel, Pointee, ValueType};

use super::Diagnostic;
use super::ast::{Parameter, ParameterType, Type};
use super::evaluate::Evaluator;
use super::name::Symbol;
use super::output::{Argument, ArgumentKind, Piece};
use super::survey::Survey;
use super::token::{Span, Tokens};

/// The alignment of a type that only rustc knows: that of the widest load.
const OPAQUE: Pointee = Pointee::Opaque { alignment: 16 };

pub(super) struct Signature {
    pub(super) declared: Vec<Declared>,
    /// The declared arguments, then the lengths.
    pub(super) passed: Vec<gcn_object::Argument>,
    /// The argument block in each format that is built.
    pub(super) layouts: Vec<(Format, Kernel)>,
}

pub(super) struct Declared {
    pub(super) symbol: Symbol,
    pub(super) span: Span,
    pub(super) argument: Argument,
    /// The type of the value or of the elements, if OpenCL has it.
    pub(super) ty: Option<ValueType>,
    /// The index of its length in [`Signature::passed`].
    pub(super) len: Option<usize>,
}

/// The error for a type that no argument can have.
pub(super) fn unsupported_type(span: Span) -> Diagnostic {
    let help = "a kernel takes `u8` to `u64`, `i8` to `i64`, `f32`, `f64`, `[T; N]` of those with \
                N = 2, 3, 4, 8 or 16, `&[T]`, `&mut [T]` and `Local<T>`";
    Diagnostic::error(span, "a kernel cannot take an argument of this type")
        .with_help(help.to_owned())
}

impl Signature {
    pub(super) fn new<'a>(
        evaluator: &mut Evaluator<'a>,
        parameters: &'a [Parameter],
        survey: &Survey,
        formats: &[Format],
    ) -> Signature {
        let mut declared: Vec<Declared> = Vec::new();
        for (index, parameter) in parameters.iter().enumerate() {
            let mut new = Declared::new(evaluator, parameter);
            let spare = || Piece::Text(format!("__gcn_{index}"));
            if new.argument.name == "_" {
                (new.argument.name, new.argument.ident) = (format!("_{index}"), spare());
            } else if declared.iter().any(|other| other.symbol == new.symbol) {
                let message = format!("the kernel has two arguments named `{}`", new.argument.name);
                evaluator.diagnostics.push(Diagnostic::error(parameter.name.span, message));
                new.argument.ident = spare();
            } else if matches!(&*new.argument.name, "self" | "Self" | "super" | "crate") {
                // These keywords have no raw form.
                new.argument.ident = spare();
            }
            declared.push(new);
        }
        let mut passed: Vec<_> = declared.iter().map(Declared::for_driver).collect();
        for (index, slice) in declared.iter_mut().enumerate() {
            if slice.is_slice() && survey.lengths.contains(&index) {
                let mut name = format!("{}_len", slice.argument.name);
                while passed.iter().any(|other| other.name == name) {
                    name.push('_');
                }
                (slice.len, slice.argument.passes_len) = (Some(passed.len()), true);
                passed.push(gcn_object::Argument::value(&name, U32));
            }
        }
        let lay_out = |&format: &Format| {
            let mut kernel = Kernel::default();
            kernel.lay_out(format, passed.clone(), survey.global_offset);
            (format, kernel)
        };
        Signature { layouts: formats.iter().map(lay_out).collect(), declared, passed }
    }
}

const U32: ValueType = ValueType::scalar(gcn_object::Scalar::U32);

impl Declared {
    fn new<'a>(evaluator: &mut Evaluator<'a>, parameter: &'a Parameter) -> Declared {
        let tokens = evaluator.tokens;
        let elements = |kind, range: &Range<u32>| {
            (
                kind,
                element_type(tokens, range.clone()),
                tokens.pieces(range.clone()),
                tokens.spell(range.clone()),
            )
        };
        let unknown = (ArgumentKind::Unknown, None, Vec::new(), String::new());
        let (kind, ty, pieces, type_name) = match &parameter.ty {
            ParameterType::Slice { element, mutable: false } => {
                elements(ArgumentKind::Slice, element)
            }
            ParameterType::Slice { element, .. } => elements(ArgumentKind::SliceMut, element),
            ParameterType::Local { element } => elements(ArgumentKind::Local, element),
            ParameterType::Value(ty) => match value_type(evaluator, ty, parameter.ty_span) {
                Some(ty) => {
                    (ArgumentKind::Value, Some(ty), vec![Piece::Text(rust_name(ty))], rust_name(ty))
                }
                None => unknown,
            },
            ParameterType::Broken => unknown,
        };
        let argument = Argument {
            ident: tokens.piece(parameter.name.span.first),
            name: tokens.names.text(parameter.name.symbol).to_owned(),
            kind,
            ty: pieces,
            type_name,
            passes_len: false,
        };
        let span = parameter.name.span.to(parameter.ty_span);
        Declared { symbol: parameter.name.symbol, span, argument, ty, len: None }
    }

    pub(super) fn is_slice(&self) -> bool {
        matches!(self.argument.kind, ArgumentKind::Slice | ArgumentKind::SliceMut)
    }

    fn for_driver(&self) -> gcn_object::Argument {
        let (name, pointee) = (&self.argument.name, self.ty.map_or(OPAQUE, Pointee::Value));
        match self.argument.kind {
            ArgumentKind::Slice => gcn_object::Argument::buffer(name, pointee, Access::Read),
            ArgumentKind::SliceMut => {
                gcn_object::Argument::buffer(name, pointee, Access::ReadWrite)
            }
            ArgumentKind::Local => gcn_object::Argument::local(name, pointee),
            _ => gcn_object::Argument::value(name, self.ty.unwrap_or(U32)),
        }
    }
}

/// How Rust writes the type.
pub(super) fn rust_name(ty: ValueType) -> String {
    let scalar = ty.scalar.name();
    if ty.lanes == 1 { scalar.to_owned() } else { format!("[{scalar}; {}]", ty.lanes) }
}

fn scalar_named(name: &str) -> Option<gcn_object::Scalar> {
    gcn_object::Scalar::ALL.into_iter().find(|scalar| scalar.name() == name && name != "f16")
}

fn value_type<'a>(evaluator: &mut Evaluator<'a>, ty: &'a Type, span: Span) -> Option<ValueType> {
    let (element, lanes) = match ty {
        Type::Array(element, count) => {
            let count = evaluator.integer(count);
            (&**element, Some(evaluator.recover(count)?))
        }
        scalar => (scalar, None),
    };
    if let (Type::Scalar(scalar), None | Some(2 | 3 | 4 | 8 | 16)) = (element, lanes)
        && let Some(scalar) = scalar_named(scalar.name())
    {
        return Some(ValueType { scalar, lanes: lanes.unwrap_or(1) as u8 });
    }
    evaluator.diagnostics.push(unsupported_type(span));
    None
}

/// OpenCL's type with the same layout. `[f32; 3]` has none, since a `float3` takes 16 bytes.
fn element_type(tokens: &Tokens, element: Range<u32>) -> Option<ValueType> {
    let text = tokens.spell(element);
    let Some(array) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) else {
        return scalar_named(&text).map(ValueType::scalar);
    };
    let (scalar, lanes) = array.split_once("; ")?;
    let lanes = lanes.parse().ok().filter(|lanes| [2, 4, 8, 16].contains(lanes))?;
    Some(ValueType { scalar: scalar_named(scalar)?, lanes })
}
