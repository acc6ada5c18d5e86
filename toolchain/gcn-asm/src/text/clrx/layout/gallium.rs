//! A kernel of `.gallium`.

use gcn_object::{CloverArgument, CloverKernel, Format};

use super::{Code, HEADER};
use crate::text::assembler::Assembler;
use crate::text::clrx::Declared;
use crate::text::clrx::header::{Context, Defaults};
use crate::text::clrx::program::LLVM_3_9;
use crate::text::fault::{Fault, Parsed};
use crate::text::link::Layout;

impl Assembler<'_> {
    pub(super) fn add_gallium(
        &mut self,
        layout: &mut Layout,
        declared: &Declared,
        code: &Code,
        context: Context<'_>,
    ) -> Parsed {
        let format = layout.object.format;
        let Some(start) = code.start(layout) else { return Ok(()) };
        let ([first, second], counts) =
            declared.gallium_registers(context, format == Format::Clover);
        let scratch = CloverKernel::scratch_register(declared.setup.scratch.unwrap_or(0));
        let values = match declared.has_config {
            true => [first, second, scratch, declared.spilled[0], declared.spilled[1]],
            // clrxasm's values for a kernel that gives none.
            false => [0xc_0000, 0x1788, 0, 0, 0],
        };
        let mut registers: Vec<_> =
            CloverKernel::REGISTERS.into_iter().zip(values).map(<[u32; 2]>::from).collect();
        registers.truncate(if self.llvm_version() < LLVM_3_9 { 3 } else { 5 });
        if !declared.clover_registers.is_empty() {
            if declared.clover_registers.len() != registers.len() {
                return Err(Fault::statement(format!(
                    "with this LLVM, the kernel's `.proginfo` has {} entries",
                    registers.len()
                )));
            }
            registers.clone_from(&declared.clover_registers);
        }
        if format == Format::Clover && declared.has_config {
            let placed = CloverArgument::place(&declared.clover_arguments, format)?;
            let kernarg_size = CloverArgument::end(&declared.clover_arguments, &placed);
            let mut counted = declared.clone();
            (counted.setup.sgprs, counted.setup.vgprs) = (Some(counts[0]), Some(counts[1]));
            let defaults = Defaults { minor_version: 0, has_lds_field: true, marks_free: false };
            let raw = counted.hsa_header(Context { kernarg_size, ..context }, defaults, true)?;
            layout.bytes_at(start)[..HEADER]
                .copy_from_slice(self.with_directives(declared, raw)?.bytes());
        }
        let native = CloverKernel { arguments: declared.clover_arguments.clone(), registers };
        let mut kernel = layout.object.clover_kernel(&declared.name, start, native)?;
        kernel.code_size = code.range.end as u64 - kernel.entry.offset;
        layout.object.register(kernel);
        Ok(())
    }
}
