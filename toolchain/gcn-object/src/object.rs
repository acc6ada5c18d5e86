//! A code object, whatever its container.

use gcn_isa::Target;

use crate::error::error;
use crate::{
    Binding, Details, Format, HeaderKind, Image, Kernel, Metadata, RawHeader, Relocation,
    RelocationKind, Result, SectionKind, Symbol, SymbolKind, TargetId,
};

/// The GPU starts only at a multiple of this.
pub(crate) const CODE_ALIGNMENT: usize = 256;

/// Kernels for one target, in one format.
#[derive(Clone, Debug, PartialEq)]
pub struct CodeObject {
    /// The processor and its modes.
    pub id: TargetId,
    /// The container and ABI.
    pub format: Format,
    /// The kernels.
    pub kernels: Vec<Kernel>,
    /// Their headers, code and data.
    pub image: Image,
    /// HSA's metadata. If there is none, it is written from `kernels`.
    pub metadata: Option<Metadata>,
    /// What only some containers record.
    pub details: Details,
}

impl CodeObject {
    /// An object without kernels.
    pub fn new(id: TargetId, format: Format) -> Self {
        Self {
            id: id.in_format(format),
            format,
            kernels: Vec::new(),
            image: Image::default(),
            metadata: None,
            details: Details::default(),
        }
    }

    /// Adds a kernel's header and code to the image, and records where they lie.
    pub fn add_kernel(&mut self, mut kernel: Kernel, code: &[u8]) -> Result<()> {
        let encode =
            |_| RawHeader::encode(&kernel.header, self.id, self.format, kernel.kernarg_size);
        let raw = self.format.header_kind().map(encode).transpose()?;
        kernel.code_size = code.len() as u64;
        self.add_raw_kernel(kernel, raw.as_ref(), code);
        Ok(())
    }

    /// Like [`CodeObject::add_kernel`], with the header's bytes given. The kernel's `code_size`
    /// is kept, so that `code` may end in data.
    pub fn add_raw_kernel(&mut self, mut kernel: Kernel, raw: Option<&RawHeader>, code: &[u8]) {
        let text = self.image.section_named(".text", SectionKind::Code, CODE_ALIGNMENT as u64);
        let in_front = raw.filter(|raw| raw.kind() == HeaderKind::KernelCode);
        let in_front = in_front.map_or(&[][..], RawHeader::bytes);
        let start = self.image.append(text, CODE_ALIGNMENT, &[in_front, code]);
        kernel.entry = start.after(in_front.len() as u64);
        kernel.header_location = raw.map(|raw| match raw.kind() {
            HeaderKind::KernelCode => start,
            HeaderKind::Descriptor => {
                let size = HeaderKind::Descriptor.size();
                let rodata =
                    self.image.section_named(".rodata", SectionKind::ReadOnly, size as u64);
                self.image.append(rodata, size, &[raw.bytes()])
            }
        });
        self.register(kernel);
    }

    /// Adds a kernel whose header and code are in the image already, with its symbols.
    pub fn register(&mut self, kernel: Kernel) {
        let mut symbol = |suffix: &str, location, size, kind| {
            let (name, binding) = (format!("{}{suffix}", kernel.name), Binding::Global);
            self.image.symbols.push(Symbol { name, location, size, kind, binding });
        };
        let (entry, size) = (kernel.entry, kernel.code_size);
        match self.format.header_kind().zip(kernel.header_location) {
            Some((kind @ HeaderKind::KernelCode, header)) => {
                let lead = kind.size() as u64;
                let code = if header.after(lead) == entry { size } else { 0 };
                symbol("", header, lead + code, SymbolKind::Kernel);
            }
            Some((kind @ HeaderKind::Descriptor, header)) => {
                symbol("", entry, size, SymbolKind::Function);
                symbol(".kd", header, kind.size() as u64, SymbolKind::Object);
            }
            None => symbol("", entry, size, SymbolKind::Function),
        }
        if let Some(header) =
            kernel.header_location.filter(|header| header.section != entry.section)
        {
            self.image.relocations.push(Relocation {
                place: header.after(RawHeader::ENTRY_OFFSET),
                kind: RelocationKind::Rel64,
                target: entry,
                addend: RawHeader::ENTRY_OFFSET as i64,
            });
        }
        self.kernels.push(kernel);
    }

    /// The processor.
    pub const fn target(&self) -> Target {
        self.id.target
    }

    /// The kernel with this name. The error lists those that there are.
    pub fn kernel(&self, name: &str) -> Result<&Kernel> {
        self.kernels.iter().find(|kernel| kernel.name == name).ok_or_else(|| {
            let names: Vec<_> = self.kernels.iter().map(|kernel| kernel.name.as_str()).collect();
            match names.as_slice() {
                [] => error!("there is no kernel `{name}`; the code object has no kernels"),
                _ => {
                    error!("there is no kernel `{name}`; the code object has {}", names.join(", "))
                }
            }
        })
    }

    /// A kernel's instructions.
    pub fn code(&self, kernel: &Kernel) -> &[u8] {
        let rest = self.image.bytes_from(kernel.entry);
        rest.get(..kernel.code_size as usize).unwrap_or(rest)
    }

    /// A kernel's header as the file holds it, if the format has such a structure.
    pub fn raw_header(&self, kernel: &Kernel) -> Option<RawHeader> {
        let bytes = self.image.bytes_from(kernel.header_location?);
        RawHeader::parse(self.format.header_kind()?, bytes).ok()
    }

    /// The name under which an HSA loader knows a kernel.
    pub fn loader_name(&self, kernel: &Kernel) -> String {
        let suffix = if self.format == Format::HsaV2 { "" } else { ".kd" };
        format!("{}{suffix}", kernel.name)
    }
}
