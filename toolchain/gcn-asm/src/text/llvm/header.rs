//! What the blocks of both kinds of header share.

use gcn_object::HeaderKind;

use crate::text::assembler::Assembler;
use crate::text::cursor::Cursor;
use crate::text::fault::{Fault, Parsed, Span};
use crate::text::limits;
use crate::text::origin::Site;
use crate::text::value::{Address, Value};

/// One line of a header's block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Setting {
    pub(super) name: &'static str,
    pub(super) value: Value,
    pub(super) site: Site,
    pub(super) span: Span,
}

impl Assembler<'_> {
    /// Leaves room for a header, which is written once every symbol is known.
    pub(super) fn reserve_header(&mut self, kind: HeaderKind) -> Parsed<Address> {
        if self.llvm.descriptors.len() + self.llvm.kernel_codes.len() >= limits::KERNELS {
            return Err(Fault::limit("there are too many kernels", limits::KERNELS));
        }
        let address = self.sections.here();
        self.sections.reserve(kind.size() as u64)?;
        self.sections.current().bytes.resize(address.offset as usize + kind.size(), 0);
        Ok(address)
    }

    /// A line that is no field at all means that the end of the block is missing.
    pub(super) fn in_open_block(&self, fault: Fault, looks_like_field: bool) -> Fault {
        match self.llvm.open_block() {
            Some((_, end)) if !looks_like_field => {
                fault.help(format!("close the block with `{end}` first")).fatal()
            }
            _ => fault,
        }
    }

    pub(super) fn header_setting(
        &mut self,
        name: &'static str,
        cursor: &mut Cursor<'_>,
    ) -> Parsed<Setting> {
        let start = cursor.position();
        let value = self.expression(cursor)?;
        cursor.expect_end()?;
        Ok(Setting { name, value, site: self.site, span: cursor.since(start) })
    }
}
