//! A kernel of `.rocm`.

use gcn_object::{Argument, Kernel};

use super::Code;
use super::kernel_code::written_header;
use crate::text::assembler::Assembler;
use crate::text::clrx::Declared;
use crate::text::clrx::header::{Context, Defaults};
use crate::text::fault::Parsed;
use crate::text::link::Layout;

impl Assembler<'_> {
    pub(super) fn add_rocm(
        &mut self,
        layout: &mut Layout,
        declared: &Declared,
        code: &Code,
        mut kernel: Kernel,
        context: Context<'_>,
    ) -> Parsed {
        let is_new = self.clrx.has_metadata;
        kernel.arguments_unknown = !is_new && kernel.arguments.is_empty();
        let kernarg_size = kernel.arguments.iter().map(Argument::end).max().unwrap_or(0);
        let defaults =
            Defaults { minor_version: is_new.into(), has_lds_field: !is_new, marks_free: false };
        let raw = match declared.has_config || self.clrx.has_descriptors {
            true => self.with_directives(
                declared,
                declared.hsa_header(Context { kernarg_size, ..context }, defaults, false)?,
            )?,
            false => written_header(layout, code)?,
        };
        self.add_with_header(layout, code, kernel, &raw)
    }
}
