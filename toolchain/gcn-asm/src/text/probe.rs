//! Assembles single instructions, so that the disassembler can try its spellings.

use gcn_isa::Instruction;

use super::assembler::Assembler;
use super::counters::Named;
use super::cursor::Cursor;
use super::{Options, Source};

pub(crate) struct Probe<'o>(Assembler<'o>);

impl<'o> Probe<'o> {
    pub(crate) fn new(options: &'o Options) -> Self {
        Probe(Assembler::new(Source::new("", "", Vec::new()), options))
    }

    /// The instruction that `text` spells with no symbols.
    pub(crate) fn instruction(&mut self, text: &str) -> Option<Instruction> {
        let mut cursor = Cursor::new(text);
        let mnemonic = Some(cursor.word()).filter(|word| !word.is_empty())?;
        let assembled =
            self.0.encode(mnemonic, cursor.since(0), cursor, &mut Named::default()).ok()?;
        assembled.fixups.is_empty().then_some(assembled.instruction)
    }
}
