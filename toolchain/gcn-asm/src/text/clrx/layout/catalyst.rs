//! A kernel of `.amd`.

use gcn_object::{CatalystKernel, Kernel};

use super::Code;
use crate::text::assembler::Assembler;
use crate::text::clrx::Declared;
use crate::text::clrx::header::Context;
use crate::text::fault::Parsed;
use crate::text::link::Layout;
use crate::text::sections::SectionId;

impl Assembler<'_> {
    pub(super) fn add_catalyst(
        &mut self,
        layout: &mut Layout,
        declared: &Declared,
        code: &Code,
        mut kernel: Kernel,
        context: Context<'_>,
    ) -> Parsed {
        let mut native = if declared.has_config {
            kernel.header = declared.catalyst_header(context);
            CatalystKernel::describe(&layout.object, &kernel, &declared.catalyst)?
        } else {
            let note =
                |&(kind, section): &(u32, SectionId)| (kind, self.sections[section].bytes.clone());
            CatalystKernel {
                metadata: String::from_utf8_lossy(self.needed_bytes(declared, ".metadata")?)
                    .into_owned(),
                header: self.needed_bytes(declared, ".header")?.to_vec(),
                notes: declared.notes.iter().map(note).collect(),
                ..CatalystKernel::default()
            }
        };
        native.data = self.own_bytes(declared, ".data").map(<[u8]>::to_vec);
        Ok(layout.object.add_catalyst_kernel(
            &declared.name,
            native,
            &self.sections[code.section].bytes,
        )?)
    }
}
