//! A kernel of `.amdcl2`.

use std::collections::HashSet;

use gcn_object::{Access, Argument, ArgumentKind, Handle, HeaderKind, Kernel, RawHeader};

use super::Code;
use super::kernel_code::written_header;
use crate::text::assembler::Assembler;
use crate::text::clrx::Declared;
use crate::text::clrx::header::{Context, Defaults};
use crate::text::fault::{Fault, Parsed};
use crate::text::link::Layout;

impl Assembler<'_> {
    pub(super) fn add_amdcl2(
        &mut self,
        layout: &mut Layout,
        declared: &Declared,
        code: &Code,
        mut kernel: Kernel,
        context: Context<'_>,
    ) -> Parsed {
        let width = layout.object.details.pointer_width;
        number_handles(&mut kernel.arguments);
        kernel.place_for_amdcl2(width);
        let context = Context { kernarg_size: kernel.kernarg_size, version: [0; 3], ..context };
        let raw = if !declared.has_config {
            let record =
                Kernel::from_amdcl2_record(self.needed_bytes(declared, ".metadata")?, width)?;
            kernel = Kernel { name: kernel.name, ..record };
            match self.own_bytes(declared, ".setup") {
                None if !self.has_own_code() => written_header(layout, code)?,
                _ => RawHeader::parse(
                    HeaderKind::KernelCode,
                    self.needed_bytes(declared, ".setup")?,
                )?,
            }
        } else if declared.is_hsa_config {
            let defaults = Defaults { minor_version: 0, has_lds_field: false, marks_free: true };
            self.with_directives(declared, declared.hsa_header(context, defaults, false)?)?
        } else {
            declared.amdcl2_header(context, self.is_64bit())?
        };
        if !kernel.arguments.is_empty()
            && kernel.arguments.iter().take_while(|a| a.is_hidden()).count() < 6
        {
            let message = "the kernel lacks the six hidden arguments, and a driver takes the \
                           first six for those";
            let help = format!(
                "put `.setupargs` before the first `.arg`; that one is then at offset {}",
                6 * width.bytes()
            );
            return Err(Fault::statement(message).help(help));
        }
        if self.is_64bit() && raw.get("is_ptr64") == Some(0) {
            self.warn_at(
                declared.site,
                Fault::statement("the program is `.64bit`, but this kernel lacks `.use_ptr64`"),
            );
        }
        self.add_with_header(layout, code, kernel, &raw)
    }
}

/// Gives each of AMDCL2's images and samplers without an id the lowest free one of its class.
fn number_handles(arguments: &mut [Argument]) {
    let class = |argument: &Argument| match argument.kind {
        ArgumentKind::Handle(Handle::Image) => Some(Some(argument.usage)),
        ArgumentKind::Handle(Handle::Sampler) => Some(None::<Access>),
        _ => None,
    };
    let mut taken: HashSet<_> =
        arguments.iter().filter_map(|a| class(a).zip(a.resource_id)).collect();
    for argument in arguments.iter_mut().filter(|argument| argument.resource_id.is_none()) {
        argument.resource_id =
            class(argument).and_then(|class| (0..).find(|&id| taken.insert((class, id))));
    }
}
