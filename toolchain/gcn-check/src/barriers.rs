//! `divergent_barrier`: a barrier between a branch that waves may take differently and the place
//! where its paths meet again.

use gcn_isa::op;

use crate::program::{Program, Step};
use crate::{Finding, Rule};

/// `divergent` lists the steps that branch on something of the work-item's, in rising order.
pub(crate) fn check(program: &Program<'_>, divergent: &[usize], findings: &mut Vec<Finding>) {
    let is_barrier = |step: &&Step| matches!(step.instruction.opcode(), op::s_barrier);
    if divergent.is_empty()
        || program.has_one_wave()
        || !program.steps.iter().any(|step| is_barrier(&step))
    {
        return;
    }
    let meeting = post_dominators(program);
    let mut inside = vec![false; program.blocks.len()];
    for &branch in divergent {
        let block = program.block_of(branch);
        // The region of a branch inside another's lies inside that too.
        if inside[block] {
            continue;
        }
        let mut work = program.blocks[block].successors.clone();
        while let Some(next) = work.pop() {
            if next == meeting[block] || std::mem::replace(&mut inside[next], true) {
                continue;
            }
            work.extend(&program.blocks[next].successors);
            for barrier in program.steps_of(&program.blocks[next]).iter().filter(is_barrier) {
                let message = "only some waves of a workgroup may reach this barrier".to_owned();
                findings.push(
                    Finding::new(Rule::DivergentBarrier, "branch", barrier.offset, message)
                        .because(program.steps[branch].offset, "this branch depends on the work-item's id")
                        .help("move the barrier to where the paths meet again, or mask with EXEC and do not branch"),
                );
            }
        }
    }
}

/// For each block, the first that lies on every path from it to the end. The end itself is one
/// past the last block. This is the iteration of Cooper, Harvey and Kennedy on the reversed graph.
fn post_dominators(program: &Program<'_>) -> Vec<usize> {
    const NONE: usize = usize::MAX;
    let (blocks, end) = (&program.blocks, program.blocks.len());
    let exits: Vec<_> = (0..end).filter(|&block| blocks[block].successors.is_empty()).collect();
    let mut rank = vec![NONE; end + 1];
    let mut postorder = Vec::new();
    let mut stack = vec![(end, exits.iter())];
    while let Some((block, earlier)) = stack.last_mut() {
        if let Some(&next) = earlier.find(|&&next| rank[next] == NONE) {
            rank[next] = 0;
            stack.push((next, blocks[next].predecessors.iter()));
        } else {
            rank[*block] = postorder.len();
            postorder.push(*block);
            stack.pop();
        }
    }
    let mut meeting = vec![NONE; end + 1];
    meeting[end] = end;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in postorder.iter().rev().skip(1) {
            let common = |mut a: usize, mut b: usize| {
                while a != b {
                    if rank[a] < rank[b] { a = meeting[a] } else { b = meeting[b] }
                }
                a
            };
            let reached =
                blocks[block].successors.iter().copied().filter(|&next| meeting[next] != NONE);
            let found = reached.reduce(common).unwrap_or(end);
            changed |= std::mem::replace(&mut meeting[block], found) != found;
        }
    }
    meeting
}
