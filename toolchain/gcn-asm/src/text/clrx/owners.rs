//! `.kcode`, which gives a stretch of code to several kernels.

use crate::text::assembler::Assembler;
use crate::text::cursor::Cursor;
use crate::text::fault::{Fault, Parsed};
use crate::text::limits;
use crate::text::sections::SectionId;

impl Assembler<'_> {
    /// `.kcode a, -b` or `.kcode +`: whose registers the code that follows counts towards.
    pub(super) fn open_owners(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        if self.clrx.open_owners.len() >= limits::NESTING
            || self.clrx.owners.len() >= limits::SECTIONS
        {
            return Err(Fault::limit("there are too many `.kcode`s", limits::SECTIONS / 2));
        }
        let mut owners = self.clrx.open_owners.last().cloned().unwrap_or_default();
        self.each(cursor, |this, cursor| {
            let adds = cursor.eat(b'+') || !cursor.eat(b'-');
            let start = cursor.position();
            let name = cursor.is_at_name().then(|| cursor.word());
            let kernels = this.clrx.kernels.iter().enumerate();
            let named = kernels.filter(|(_, kernel)| name.is_none_or(|name| name == kernel.name));
            let named: Vec<_> = named.map(|(index, _)| index).collect();
            if named.is_empty() {
                return Err(Fault::new(
                    cursor.since(start),
                    "no `.kernel` before this has that name",
                ));
            }
            owners.retain(|owner| named.binary_search(owner).is_err());
            owners.extend(named.into_iter().filter(|_| adds));
            Ok(())
        })?;
        self.clrx.open_owners.push(owners);
        self.note_owners();
        Ok(())
    }

    /// `.kcodeend`.
    pub(super) fn close_owners(&mut self) -> Parsed {
        let closed = self.clrx.open_owners.pop();
        closed.ok_or_else(|| Fault::statement("no `.kcode` comes before this"))?;
        self.note_owners();
        Ok(())
    }

    fn note_owners(&mut self) {
        let offset = self.sections[SectionId::TEXT].bytes.len();
        self.clrx.owners.push((offset, self.clrx.open_owners.last().cloned()));
    }
}
