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

/// Names a block until the next is looked up.
#[derive(Clone, Copy)]
pub(crate) struct BlockId(u32);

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
    pub(crate) fn at(&mut self, job: &Job<'_>, address: u64, mode: u32) -> BlockId {
        let (mode, slot) = (mode & !control::STACK_POINTER, (address / 4) as usize % RECENT);
        if !self.serves(self.recent[slot], address, mode) {
            self.recent[slot] = self.find(job, address, mode);
        }
        BlockId(self.recent[slot])
    }

    /// [`Code::at`] for a wave that comes from the block `last`, which remembers where it led.
    #[inline(always)]
    pub(crate) fn after(
        &mut self,
        job: &Job<'_>,
        last: BlockId,
        address: u64,
        mode: u32,
    ) -> BlockId {
        let side = usize::from(address == self[last].end);
        let guess = self[last].successors[side];
        if self.serves(guess, address, mode & !control::STACK_POINTER) {
            return BlockId(guess);
        }
        let found = self.at(job, address, mode);
        if let Some(last) = self.blocks.get_mut(last.0 as usize) {
            last.successors[side] = found.0;
        }
        found
    }

    /// The instruction that ended a block, unless that has been forgotten.
    pub(crate) fn last_line(&self, block: BlockId) -> Option<Line> {
        self.blocks.get(block.0 as usize)?.lines.last().copied()
    }

    #[inline(always)]
    fn serves(&self, index: u32, address: u64, mode: u32) -> bool {
        let block = self.blocks.get(index as usize);
        block.is_some_and(|block| block.key == (address, mode) && block.volatile.is_none())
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

impl std::ops::Index<BlockId> for Code {
    type Output = Block;

    #[inline(always)]
    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.0 as usize]
    }
}

impl std::ops::IndexMut<BlockId> for Code {
    #[inline(always)]
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.0 as usize]
    }
}
