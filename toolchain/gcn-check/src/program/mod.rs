//! The control-flow graph of the code that one entry reaches.
//!
//! A subroutine is copied for each chain of calls that leads to it. So no analysis knows of
//! calls, and what holds at one call never leaks to the return of another.

mod addresses;
mod blocks;
mod explore;
mod step;

use std::ops::Range;

use gcn_isa::{Encoding, Target, op};
use gcn_object::{Kernel, sort};
pub(crate) use step::{Exit, Step, Use};

use crate::{Code, Entry};

/// With preloaded arguments the hardware skips so many bytes, which older firmware runs instead.
const PRELOAD_PROLOGUE: usize = 256;

/// A way into a block that is no edge of the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Root {
    /// Execution starts here.
    Entry,
    /// A jump to an unknown place may lead here.
    Unknown,
}

/// Steps that always run together.
#[derive(Debug, Default)]
pub(crate) struct Block {
    /// Indices into [`Program::steps`].
    pub(crate) steps: Range<usize>,
    /// In rising order.
    pub(crate) predecessors: Vec<usize>,
    pub(crate) successors: Vec<usize>,
    pub(crate) root: Option<Root>,
    /// No known path leads here from the entry, so this may be dead code.
    pub(crate) guessed: bool,
}

#[derive(Debug)]
pub(crate) struct Program<'a> {
    pub(crate) code: &'a Code<'a>,
    pub(crate) target: Target,
    pub(crate) kernel: Option<&'a Kernel>,
    /// Block by block.
    pub(crate) steps: Vec<Step>,
    /// In reverse postorder: only the edges of loops lead backwards.
    pub(crate) blocks: Vec<Block>,
    /// See [`Report::callees`](crate::Report::callees).
    pub(crate) callees: Vec<usize>,
    uses: Vec<Use>,
}

impl<'a> Program<'a> {
    /// Follows the code from `entry`. Without an instruction there, the program is empty.
    pub(crate) fn new(code: &'a Code<'a>, mut entry: Entry<'a>) -> Self {
        if entry.kernel.is_some_and(|kernel| kernel.header.preload.dwords > 0) {
            entry.offset = entry.offset.saturating_add(PRELOAD_PROLOGUE);
        }
        let graph = explore::explore(code, &entry);
        let (steps, blocks) = blocks::arrange(&graph);
        let (target, kernel) = (code.id.target, entry.kernel);
        let (uses, mut callees) = (graph.uses, graph.callees);
        sort::ascending(&mut callees);
        callees.dedup();
        let mut program = Program { code, target, kernel, steps, blocks, callees, uses };
        program.mark_index_mode();
        program
    }

    fn mark_index_mode(&mut self) {
        let mut on_after = vec![false; self.blocks.len()];
        for (index, block) in self.blocks.iter().enumerate() {
            let mut on = block.predecessors.iter().any(|&earlier| on_after[earlier]);
            for step in &mut self.steps[block.steps.clone()] {
                match step.instruction.opcode() {
                    op::s_set_gpr_idx_on => on = true,
                    op::s_set_gpr_idx_off => on = false,
                    _ => step.in_index_mode = on,
                }
            }
            on_after[index] = on;
        }
    }

    /// The registers that a step reads, then those that it writes.
    #[inline(always)]
    pub(crate) fn uses(&self, step: &Step) -> &[Use] {
        &self.uses[step.uses.0 as usize..step.uses.1 as usize]
    }

    /// The steps of a block.
    pub(crate) fn steps_of(&self, block: &Block) -> &[Step] {
        &self.steps[block.steps.clone()]
    }

    /// The blocks that a known path from the entry leads to.
    pub(crate) fn certain_blocks(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(|block| !block.guessed)
    }

    /// The index of the block that holds a step.
    pub(crate) fn block_of(&self, step: usize) -> usize {
        self.blocks.partition_point(|block| block.steps.end <= step)
    }

    /// Whether any instruction has a flat address.
    pub(crate) fn has_flat(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.instruction.encoding(), Encoding::Flat))
    }

    /// Whether a workgroup never has a second wave.
    pub(crate) fn has_one_wave(&self) -> bool {
        self.kernel.is_some_and(|kernel| (1..=64).contains(&kernel.max_workgroup))
    }
}
