//! Re-wrapping compiled kernels for another driver.
//!
//! The code is not changed, so it keeps its argument block. The new format describes that block
//! in its own terms, and what its driver would not fill in becomes an argument that the host sets.

mod arguments;
mod reads;
mod references;
mod scan;

use gcn_isa::{Encoding, Instruction, Operand, Register, Role, Target, op};

use crate::abi::layout::leading;
use crate::error::{bail, ensure, error};
use crate::{
    Argument, CodeObject, Details, Entry, Format, HeaderKind, Kernel, Metadata, Native,
    PointerWidth, RawHeader, Result, SectionKind, SymbolKind, UserSgpr,
};
use reads::Reads;

impl CodeObject {
    /// The same kernels in another format. The error names each kernel that cannot be converted.
    pub fn convert(&self, format: Format) -> Result<Self> {
        if format == self.format {
            return Ok(self.clone());
        }
        for format in [self.format, format] {
            ensure!(
                format.header_kind().is_some(),
                "{format} passes arguments unlike any other format, and cannot be converted"
            );
        }
        ensure!(
            self.format != Format::Amdcl2 || self.details.pointer_width == PointerWidth::Bits64,
            "the code has 32-bit pointers, which {format} has not"
        );
        format.check_supports(self.target())?;
        let code = self.kernels.iter().map(|kernel| kernel.code_size).fold(0, u64::saturating_add);
        ensure!(
            code <= 4 * self.image.sections.iter().map(|s| s.bytes.len() as u64).sum::<u64>()
                + (1 << 20),
            "the kernels' code overlaps"
        );
        let mut source = self.clone();
        source.link()?;

        let printf = if format.is_hsa() { self.details.printf.clone() } else { Vec::new() };
        let mut object = Self::new(self.id, format);
        let Details { driver_build, device, .. } = self.details.clone();
        object.details = Details { driver_build, device, printf, ..Details::default() };
        let (mut kernels, mut refusals) = (Vec::new(), Vec::new());
        for kernel in &source.kernels {
            match source.convert_kernel(kernel, format) {
                Ok(kernel) => kernels.push(kernel),
                Err(cause) => refusals.push(cause.in_kernel(&kernel.name).to_string()),
            }
        }
        ensure!(refusals.is_empty(), "cannot convert to {format}: {}", refusals.join("; "));

        let descriptors =
            [self.format, format].map(|f| f.header_kind() == Some(HeaderKind::Descriptor));
        let moves = !format.is_hsa() || format == Format::HsaV2 && source.is_only_kernels();
        if moves {
            for kernel in kernels {
                object.add_moved(&source, kernel)?;
            }
        } else if descriptors == [true; 2] {
            object.image = source.image.clone();
            object.replace_descriptors(&source, kernels)?;
        } else {
            object.image = source.image;
            object.add_headers(kernels)?;
        }
        object.link()?;
        object.check()?;
        Ok(object)
    }

    /// The kernel as `format` describes it, with its code still where it was.
    fn convert_kernel(&self, kernel: &Kernel, format: Format) -> Result<Kernel> {
        let mut header = kernel.header.clone();
        if self.format.is_hsa_v5_up() && !format.is_hsa_v5_up() {
            header.scratch = header.launch_scratch();
        }
        if !format.is_hsa() {
            let takes_none = !header.user_sgprs.contains(UserSgpr::Kernarg);
            ensure!(
                !kernel.arguments_unknown || takes_none,
                "it has no metadata, so its arguments are unknown"
            );
            self.check_self_contained(kernel)?;
        }
        if format == Format::Clover {
            let unloaded = [UserSgpr::Queue, UserSgpr::DispatchId, UserSgpr::PrivateSize];
            let needed = |sgpr| {
                unloaded.contains(&sgpr) || sgpr == UserSgpr::FlatScratchInit && header.scratch != 0
            };
            if let Some(sgpr) = header.user_sgprs.iter().find(|&sgpr| needed(sgpr)) {
                bail!("it needs `{}`, which Mesa does not load", sgpr.name());
            }
        }
        let arguments_unknown = kernel.arguments_unknown && format.is_hsa();
        let mut converted =
            Kernel { header, arguments_unknown, native: Native::None, ..kernel.clone() };
        let reads = Reads::new(self.target(), kernel, self.code(kernel));
        arguments::describe(&mut converted, format, &reads, !self.details.printf.is_empty())?;
        RawHeader::encode(&converted.header, self.id, format, converted.kernarg_size)?;
        Ok(converted)
    }

    /// Whether nothing is lost or broken if each kernel's code is copied out on its own.
    fn is_only_kernels(&self) -> bool {
        let variable = |symbol: &crate::Symbol| {
            symbol.kind == SymbolKind::Object && !symbol.name.ends_with(".kd")
        };
        !self.image.symbols.iter().any(variable)
            && self.kernels.iter().all(|kernel| self.check_self_contained(kernel).is_ok())
    }

    /// Copies a kernel's code. Where the driver puts arguments of its own first, two instructions
    /// in front step over them.
    fn add_moved(&mut self, source: &Self, kernel: Kernel) -> Result<()> {
        let skipped = leading(self.format).last().map_or(0, Argument::end);
        let pointer = kernel.header.entry_register(self.target(), Entry::User(UserSgpr::Kernarg));
        let mut code = match pointer.filter(|_| skipped != 0) {
            Some(pointer) => advance(self.target(), pointer, skipped)
                .ok_or_else(|| error!("{} cannot add {skipped} to {pointer}", self.target()))?,
            None => Vec::new(),
        };
        code.extend_from_slice(source.code(&kernel));
        crate::Image::check_span(self.image.size() + code.len() as u64)?;
        self.add_kernel(kernel, &code)
    }

    /// Between versions with descriptors, the image and most of the metadata stay.
    fn replace_descriptors(&mut self, source: &Self, kernels: Vec<Kernel>) -> Result<()> {
        for (kernel, old) in kernels.iter().zip(&source.kernels) {
            let Some((location, mut raw)) = old.header_location.zip(source.raw_header(old)) else {
                bail!("the kernel `{}` has no descriptor", kernel.name)
            };
            let flagged = kernel.header.dynamic_stack && self.format.is_hsa_v5_up();
            raw.put(&[
                ("private_segment_fixed_size", kernel.header.scratch.into()),
                ("uses_dynamic_stack", flagged.into()),
            ]);
            let bytes = &mut self.image.sections[location.section.0].bytes;
            bytes[location.offset as usize..][..raw.bytes().len()].copy_from_slice(raw.bytes());
        }
        self.kernels = kernels;
        if self.kernels == source.kernels {
            self.metadata = source.metadata.clone();
        }
        let identity = crate::metadata::identity(self);
        if let Some(Metadata::Map(entries)) = &mut self.metadata {
            entries.retain(|(key, _)| !["amdhsa.version", "amdhsa.target"].contains(&&**key));
            entries.extend(identity);
        }
        Ok(())
    }

    /// Leaves the code in place, with all that it refers to, and puts new headers after it.
    fn add_headers(&mut self, kernels: Vec<Kernel>) -> Result<()> {
        let names: std::collections::HashSet<_> = kernels.iter().map(|k| k.name.as_str()).collect();
        self.image.symbols.retain(|symbol| !names.contains(symbol.name.trim_end_matches(".kd")));
        let section = self.image.add_last(".rodata.headers", SectionKind::ReadOnly, 256);
        for mut kernel in kernels {
            let raw = RawHeader::encode(&kernel.header, self.id, self.format, kernel.kernarg_size)?;
            let size = raw.kind().size();
            kernel.header_location = Some(self.image.append(section, size, &[raw.bytes()]));
            self.register(kernel);
        }
        Ok(())
    }
}

/// The code for `pointer += bytes`.
fn advance(target: Target, pointer: Register, bytes: u32) -> Option<Vec<u8>> {
    let mut code = Vec::new();
    for (opcode, half, amount) in [(op::s_add_u32, 0, bytes), (op::s_addc_u32, 1, 0)] {
        let mut instruction = Instruction::new(target, opcode, Encoding::Sop2)?;
        let half = Operand::Register(pointer.part(half, 1)?);
        let amount = Operand::Inline(gcn_isa::Inline::from_integer(amount.into())?);
        for parameter in opcode.parameters() {
            let operand = if parameter.role == Role::Src1 { amount } else { half };
            instruction.set_operand(parameter, Some(operand));
        }
        code.extend_from_slice(&instruction.encode());
    }
    Some(code)
}
