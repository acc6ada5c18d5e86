//! Finding the kernels of an image by their symbols, and what the metadata adds to them.

use std::collections::HashMap;

use gcn_isa::{Target, TargetSet};

use crate::error::error;
use crate::{
    Argument, CodeObject, Format, HeaderKind, Image, Kernel, Metadata, RawHeader, Result, Symbol,
    SymbolKind, TargetId, sort,
};

impl CodeObject {
    /// Links an image and finds its kernels: each `NAME.kd` for a format with descriptors, and
    /// else each [`SymbolKind::Kernel`]. Their arguments come from HSA's metadata, if it has them.
    pub fn from_image(
        id: TargetId,
        format: Format,
        image: Image,
        metadata: Option<Metadata>,
    ) -> Result<Self> {
        let mut object = Self { image, metadata, ..Self::new(id, format) };
        object.find_kernels().map(|()| object)
    }

    /// Does the work of [`CodeObject::from_image`] on an object that has no kernels yet.
    pub fn find_kernels(&mut self) -> Result<()> {
        self.image.link()?;
        let format = self.format;
        let kind = format.header_kind().ok_or_else(|| error!("{format} has no kernel header"))?;
        let described = self.metadata.as_ref().map(|tree| tree.kernels(format)).transpose()?;
        let mut described: HashMap<_, _> = (described.into_iter().flatten())
            .map(|described| (described.symbol, described.kernel))
            .collect();
        let mut symbols: Vec<_> = self.image.symbols.iter().collect();
        sort::by_key(&mut symbols, |symbol| symbol.location);
        for symbol in symbols {
            let name = match (kind, symbol.kind) {
                (HeaderKind::KernelCode, SymbolKind::Kernel) => Some(symbol.name.as_str()),
                (HeaderKind::Descriptor, SymbolKind::Object | SymbolKind::Label) => {
                    symbol.name.strip_suffix(".kd")
                }
                _ => None,
            };
            let Some(name) = name else { continue };
            let kernel = self.kernel_at(kind, name, symbol, described.remove(&symbol.name));
            self.kernels.push(kernel.map_err(|cause| cause.in_kernel(name))?);
        }
        self.measure_code();
        let printf =
            self.metadata.iter().filter_map(|m| m.get("amdhsa.printf").or(m.get("Printf")));
        for format in printf.flat_map(Metadata::elements) {
            if let Metadata::String(format) = format {
                self.details.printf.push(format.to_string());
            }
        }
        Ok(())
    }

    fn kernel_at(
        &self,
        kind: HeaderKind,
        name: &str,
        symbol: &Symbol,
        described: Option<Kernel>,
    ) -> Result<Kernel> {
        let raw = RawHeader::parse(kind, self.image.bytes_from(symbol.location))?;
        let entry = self.image.address(symbol.location).wrapping_add_signed(raw.entry_offset());
        let entry = self.image.locate(entry);
        let entry = entry.ok_or_else(|| error!("its header points at no code"))?;
        let mut header = raw.decode(self.target());
        let stated = u32::try_from(raw.kernarg_size()).unwrap_or(u32::MAX);
        let mut kernel = match described {
            Some(kernel) => {
                let (sgprs, vgprs, agprs) = exact_counts(&kernel, self.target());
                header.refine_counts(self.target(), sgprs, vgprs, agprs);
                kernel
            }
            None => Kernel { arguments_unknown: true, ..Kernel::default() },
        };
        let ends = kernel.arguments.iter().map(Argument::end);
        kernel.kernarg_size = ends.fold(kernel.kernarg_size.max(stated), u32::max);
        if kernel.max_workgroup == 0 {
            kernel.max_workgroup = Kernel::MAX_WORKGROUP;
        }
        kernel.check_arguments()?;
        // A header in front of its code counts in its symbol's size.
        let follows = entry.section == symbol.location.section && kind == HeaderKind::KernelCode;
        let lead = entry.offset.checked_sub(symbol.location.offset).filter(|_| follows);
        let code_size = lead.map_or(0, |lead| symbol.size.saturating_sub(lead));
        let header_location = Some(symbol.location);
        Ok(Kernel { name: name.to_owned(), header, header_location, entry, code_size, ..kernel })
    }

    /// Where no symbol gives a kernel's size, its code ends with the next function or header.
    pub(crate) fn measure_code(&mut self) {
        let (mut sizes, mut starts) = (Vec::new(), Vec::new());
        for symbol in &self.image.symbols {
            if symbol.kind == SymbolKind::Function && symbol.size != 0 {
                sizes.push((symbol.location, symbol.size));
                starts.push(symbol.location);
            }
        }
        for kernel in &self.kernels {
            starts.push(kernel.entry);
            starts.extend(kernel.header_location);
        }
        sort::by_key(&mut sizes, |&(start, _)| start);
        sort::ascending(&mut starts);
        for kernel in &mut self.kernels {
            let entry = kernel.entry;
            let rest = self.image.bytes_from(entry).len() as u64;
            let next = starts.get(starts.partition_point(|&start| start <= entry));
            let next = next.filter(|next| next.section == entry.section);
            let own = match sizes[..sizes.partition_point(|&(start, _)| start <= entry)] {
                [.., (start, size)] if start == entry => size,
                _ => 0,
            };
            let given = [kernel.code_size, own];
            let given = given.into_iter().find(|&size| size != 0);
            let size = given.or(next.map(|next| next.offset - entry.offset));
            kernel.code_size = size.map_or(rest, |size| size.min(rest));
        }
    }
}

/// The metadata's VGPR count includes the AGPRs where they share a file.
fn exact_counts(described: &Kernel, target: Target) -> (u16, u16, u16) {
    let header = &described.header;
    let shared = if target.is(TargetSet::CDNA2_UP) { header.agprs } else { 0 };
    (header.sgprs, header.vgprs.saturating_sub(shared), header.agprs)
}
