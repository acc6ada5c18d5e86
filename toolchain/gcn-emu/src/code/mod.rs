//! Decoded code. Each block is decoded when a wave first gets there, and then kept.

mod block;
mod control;
mod fetch;
mod fusion;
mod lookahead;
mod step;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub(crate) use block::{Block, Line};
pub(crate) use control::{Flow, Side, stack_entry};
pub(crate) use step::Step;

use crate::dispatch::Job;
use crate::mode::Mode;

/// How many instructions are kept before all are forgotten, which bounds the memory for them.
const CAPACITY: usize = 1 << 17;
/// The size of the table that finds a block without hashing.
const RECENT: usize = 1024;

/// Names a block until the next is looked up.
#[derive(Clone, Copy)]
pub(crate) struct BlockId(u32);

impl BlockId {
    /// Names no block.
    pub(crate) const NONE: BlockId = BlockId(u32::MAX);
}

/// The blocks that one thread has decoded.
pub(crate) struct Code {
    blocks: Vec<Block>,
    /// The blocks by their address, and the MODE that they were compiled for.
    indices: HashMap<(u64, Mode), u32>,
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
    pub(crate) fn at(&mut self, job: &Job<'_>, address: u64, mode: Mode) -> BlockId {
        let (mode, slot) = (mode.at_fork_depth(0), (address / 4) as usize % RECENT);
        if !self.serves(self.recent[slot], address, mode) {
            self.recent[slot] = self.find(job, address, mode);
        }
        BlockId(self.recent[slot])
    }

    /// [`Code::at`] for a wave that leaves the block `last` on a side, which leads to `address`.
    #[inline(always)]
    pub(crate) fn after(
        &mut self,
        job: &Job<'_>,
        last: BlockId,
        side: Side,
        address: u64,
    ) -> BlockId {
        let link = self[last].links[side as usize];
        if (link.0 as usize) < self.blocks.len() {
            link
        } else {
            self.link(job, last, side, address)
        }
    }

    #[cold]
    #[inline(never)]
    fn link(&mut self, job: &Job<'_>, last: BlockId, side: Side, address: u64) -> BlockId {
        let (start, mode) = self[last].key;
        let found = self.at(job, address, mode);
        // The lookup may have forgotten `last`.
        if self.serves(last.0, start, mode) && !self[found].is_volatile() {
            self[last].links[side as usize] = found;
        }
        found
    }

    /// The instruction that ended a block, unless that has been forgotten.
    pub(crate) fn last_line(&self, block: BlockId) -> Option<Line> {
        self.blocks.get(block.0 as usize)?.lines.last().copied()
    }

    #[inline(always)]
    fn serves(&self, index: u32, address: u64, mode: Mode) -> bool {
        let block = self.blocks.get(index as usize);
        block.is_some_and(|block| block.key == (address, mode) && !block.is_volatile())
    }

    #[inline(never)]
    fn find(&mut self, job: &Job<'_>, address: u64, mode: Mode) -> u32 {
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
