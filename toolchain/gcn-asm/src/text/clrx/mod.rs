//! The directives of CLRX's dialect.

use gcn_isa::Target;
use gcn_object::{CodeObject, Format};

use super::assembler::Assembler;
use super::cursor::Cursor;
use super::fault::{Fault, Parsed};
use super::link::Layout;

/// The names that a misspelt directive is compared with.
pub(super) const DIRECTIVES: &[&str] = &[".gpu", ".rawcode"];

/// What the directives have said.
#[derive(Debug, Default)]
pub(super) struct Clrx {
    is_raw: bool,
}

impl Clrx {
    /// Whether the source has a header of its own, and so is no kernel's body.
    pub(super) fn declares_kernels(&self) -> bool {
        false
    }
}

impl Assembler<'_> {
    /// Carries out a directive, whose name is in small letters, if it is one of this dialect's.
    pub(super) fn clrx_directive(&mut self, name: &str, cursor: &mut Cursor<'_>) -> Parsed<bool> {
        match name {
            ".gpu" => _ = self.set_target(gpu(cursor)?.into())?,
            ".rawcode" => self.clrx.is_raw = true,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Decides `.if` followed by `kind`, if it is one of this dialect's.
    pub(super) fn clrx_condition(
        &mut self,
        kind: &str,
        cursor: &mut Cursor<'_>,
    ) -> Parsed<Option<bool>> {
        Ok(match kind {
            "gpu" | "ngpu" => Some((gpu(cursor)? == self.target()?) == (kind == "gpu")),
            _ => None,
        })
    }

    /// The object with its kernels, and the place of each section in it. Fixups come afterwards.
    pub(super) fn clrx_layout(&mut self) -> Parsed<Layout> {
        let object =
            CodeObject::new(self.target_id()?, self.options.format.unwrap_or(Format::HsaV4));
        let mut layout = Layout::new(object, self);
        layout.raw |= self.clrx.is_raw;
        self.merge_sections(&mut layout);
        Ok(layout)
    }
}

fn gpu(cursor: &mut Cursor<'_>) -> Parsed<Target> {
    let start = cursor.position();
    let name = cursor.name("a GPU")?;
    name.parse().map_err(|unknown: gcn_isa::UnknownTarget| {
        Fault::new(cursor.since(start), unknown.to_string())
    })
}
