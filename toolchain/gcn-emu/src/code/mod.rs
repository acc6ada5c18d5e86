//! Decoded code. Each block is decoded when a wave first gets there, and then kept.

mod block;
mod control;
mod fusion;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub(crate) use block::{Block, GPR_IDX_EN, Line, Step};
pub(crate) use control::{Flow, stack_entry};

use crate::dispatch::Job;

/// How many instructions are kept before all are forgotten, which bounds the memory for them.
const CAPACITY: usize = 1 << 17;
/// The size of the table that finds a block without hashing.
const RECENT: usize = 1024;

/// The blocks that one thread has decoded.
pub(crate) struct Code {
    blocks: Vec<Block>,
    /// The blocks by their address, and the MODE that they were compiled for.
    indices: HashMap<(u64, u32), u32>,
    recent: Box<[u32; RECENT]>,
    instructions: usize,
    /// Whether the instructions that do nothing have a step too.
    complete: bool,
}

impl Code {
    pub(crate) fn new(complete: bool) -> Code {
        let recent = Box::new([0; RECENT]);
        Code { blocks: Vec::new(), indices: HashMap::new(), recent, instructions: 0, complete }
    }

    /// The block that starts at `address`, for a wave whose MODE register holds `mode`.
    #[inline(always)]
    pub(crate) fn block(&mut self, job: &Job<'_>, address: u64, mode: u32) -> &mut Block {
        let (mode, slot) = (mode & !control::STACK_POINTER, (address / 4) as usize % RECENT);
        let serves = |block: &Block| block.key == (address, mode) && block.volatile.is_none();
        if !self.blocks.get(self.recent[slot] as usize).is_some_and(serves) {
            self.recent[slot] = self.find(job, address, mode);
        }
        &mut self.blocks[self.recent[slot] as usize]
    }

    #[inline(never)]
    fn find(&mut self, job: &Job<'_>, address: u64, mode: u32) -> u32 {
        let known = self.indices.get(&(address, mode)).copied();
        if let Some(index) = known {
            let block = &mut self.blocks[index as usize];
            if !block.is_current(job) {
                self.instructions -= block.lines.len();
                *block = Block::decode(job, address, mode, self.complete);
                self.instructions += block.lines.len();
            }
            return index;
        }
        if self.instructions > CAPACITY {
            *self = Code::new(self.complete);
        }
        let (index, block) =
            (self.blocks.len() as u32, Block::decode(job, address, mode, self.complete));
        self.instructions += block.lines.len();
        self.blocks.push(block);
        self.indices.insert((address, mode), index);
        index
    }
}
