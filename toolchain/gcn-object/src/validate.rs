//! What AMD's loaders accept and then launch wrongly, or refuse without giving a reason.

use std::collections::{HashMap, HashSet};

use crate::abi::layout::AMDCL2_HIDDEN;
use crate::error::{bail, ensure};
use crate::metadata::Described;
use crate::object::CODE_ALIGNMENT;
use crate::{
    Argument, ArgumentKind, Binding, CodeObject, Format, Kernel, Result, SymbolKind, TargetId,
};

impl CodeObject {
    /// Explains why a driver would refuse the object on `device`, crash on it or run it wrongly.
    pub fn check_loadable(&self, device: TargetId) -> Result<()> {
        self.id.check_runs_on(device)?;
        if let Some(defect) = &self.details.defect {
            return Err(defect.clone());
        }
        self.check()?;
        if self.format.is_hsa() { self.check_symbols() } else { Ok(()) }
    }

    /// Explains what AMD's OpenCL needs beyond [`CodeObject::check_loadable`]. Unlike ROCr, it
    /// takes a kernel's sizes from the metadata, and succeeds when they are too small.
    pub fn check_opencl(&self) -> Result<()> {
        if let Some(kernel) = self.kernels.iter().find(|kernel| kernel.arguments_unknown) {
            bail!(
                "the kernel `{}` has no metadata, without which OpenCL cannot load it",
                kernel.name
            );
        }
        let Some(metadata) = &self.metadata else { return Ok(()) };
        let described = metadata.kernels(self.format)?;
        metadata.check_keys(self.format)?;
        let kernels: HashMap<_, _> =
            self.kernels.iter().map(|k| (self.loader_name(k), k)).collect();
        for Described { kernel: listed, symbol } in described {
            let name = &listed.name;
            let Some(kernel) = kernels.get(&symbol) else {
                bail!("the metadata of `{name}` names the symbol `{symbol}`, which is no kernel")
            };
            let end = listed.arguments.iter().map(Argument::end).max().unwrap_or(0);
            for (what, given, needed) in [
                ("bytes of arguments", listed.kernarg_size, end),
                ("bytes of LDS", listed.header.lds, kernel.header.lds),
                ("bytes of scratch", listed.header.scratch, kernel.header.scratch),
                ("work-items in a workgroup", listed.max_workgroup, 1),
            ] {
                ensure!(
                    given >= needed,
                    "the metadata gives `{name}` {given} {what}, but it needs at least {needed}"
                );
            }
        }
        Ok(())
    }

    /// What holds for every object that works, whether it was read or is to be written.
    pub(crate) fn check(&self) -> Result<()> {
        self.format.check_supports(self.target())?;
        let mut names = HashSet::new();
        for kernel in &self.kernels {
            ensure!(names.insert(&kernel.name), "there are two kernels named `{}`", kernel.name);
            self.check_kernel(kernel).map_err(|cause| cause.in_kernel(&kernel.name))?;
        }
        Ok(())
    }

    fn check_kernel(&self, kernel: &Kernel) -> Result<()> {
        kernel.check_arguments()?;
        let (name, header) = (&kernel.name, &kernel.header);
        ensure!(!name.is_empty() && !name.contains('\0'), "its name is empty or contains a NUL");
        // What the register fields encode is rounded up, and may exceed the limits on counts.
        let sgprs = header.sgprs.min(crate::Header::max_sgprs(self.target()));
        crate::Header { sgprs, ..header.clone() }.check(self.target())?;
        let (counted, enabled) = (header.first_system_sgpr(), header.loaded_user_sgprs());
        ensure!(
            counted >= enabled,
            "its header enables {enabled} user SGPRs, but its user SGPR count is {counted}"
        );
        let entry = self.image.address(kernel.entry);
        ensure!(
            entry.is_multiple_of(CODE_ALIGNMENT as u64) || self.format == Format::Catalyst,
            "its code starts at {entry:#x}, but the GPU starts only at multiples of 256; \
             put `.p2align 8` before it"
        );
        if let Some(location) = kernel.header_location {
            let address = self.image.address(location);
            ensure!(
                address.is_multiple_of(64),
                "its header lies at {address:#x}, but the GPU reads it at a multiple of 64; \
                 put `.p2align 6` before it"
            );
        }
        if self.format == Format::Amdcl2 {
            self.check_amdcl2_arguments(kernel)?;
        }
        for argument in &kernel.arguments {
            let is_pointer = matches!(argument.kind, ArgumentKind::Buffer { .. });
            let size = argument.size;
            let fits = size == 8 || size == 4 && !self.format.is_hsa();
            ensure!(!is_pointer || fits, "the pointer `{argument}` takes {size} bytes");
        }
        Ok(())
    }

    fn check_amdcl2_arguments(&self, kernel: &Kernel) -> Result<()> {
        let hidden = kernel.arguments.iter().take_while(|argument| argument.is_hidden()).count();
        ensure!(
            hidden == AMDCL2_HIDDEN.len() || kernel.arguments.is_empty(),
            "its arguments do not start with the six hidden ones, and a driver takes the first \
             six for those whatever they are"
        );
        let mut placed = kernel.clone();
        placed.place_for_amdcl2(self.details.pointer_width);
        for (argument, placed) in kernel.arguments.iter().zip(&placed.arguments) {
            let (offset, wanted) = (placed.offset, argument.offset);
            ensure!(
                offset == wanted,
                "a driver puts `{argument}` at {offset}, and not at {wanted}"
            );
        }
        Ok(())
    }

    fn check_symbols(&self) -> Result<()> {
        let mut exported = HashMap::new();
        for symbol in self.image.symbols.iter().filter(|symbol| symbol.binding != Binding::Local) {
            let earlier = exported.insert(symbol.name.as_str(), symbol.kind);
            ensure!(earlier.is_none(), "the symbol `{}` is defined twice", symbol.name);
        }
        for kernel in &self.kernels {
            let name = self.loader_name(kernel);
            ensure!(
                matches!(
                    exported.get(name.as_str()),
                    Some(SymbolKind::Object | SymbolKind::Kernel)
                ) || self.format == Format::HsaV2,
                "the symbol `{name}` is local or has no type, so that drivers find no kernel; \
                 declare the kernel `.globl`"
            );
        }
        Ok(())
    }
}

impl Kernel {
    /// Keeps what a launch allocates and writes within bounds, whatever a file claims.
    pub(crate) fn check_arguments(&self) -> Result<()> {
        let (size, most) = (self.block_size(), Self::MAX_BLOCK);
        ensure!(size <= most, "its arguments take {size} bytes; the limit is {most}");
        let (count, most) = (self.arguments.len(), Self::MAX_ARGUMENTS);
        let count = count.max(self.launch_arguments().len());
        ensure!(count <= most, "it has {count} arguments; the limit is {most}");
        for argument in self.arguments.iter().chain(self.original.iter().flatten()) {
            ensure!(
                argument.end() <= self.kernarg_size,
                "`{argument}` ends at byte {}, but the argument block has {} bytes",
                argument.end(),
                self.kernarg_size
            );
        }
        Ok(())
    }
}
