//! Prints the code objects of AMDCL2, Clover and Catalyst in CLRX's dialect.

use super::contents::Printer;
use super::names::{quoted, spelt};

pub(super) fn print(printer: &mut Printer<'_>) {
    let object = printer.object;
    printer.line(format_args!(".gpu {}", object.target()));
    printer.line(format_args!(".compile_options {}", quoted(&object.details.compile_options)));
    printer.name_targets();
    for kernel in &object.kernels {
        printer.line(format_args!(".kernel {}\n.text", spelt(&kernel.name)));
        printer.contents(kernel.entry, kernel.code_size);
    }
}
