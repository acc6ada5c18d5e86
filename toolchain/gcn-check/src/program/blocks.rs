//! Orders the reachable instructions, and groups them into basic blocks.

use super::explore::{Graph, Node};
use super::{Block, Exit, Root, Step};

pub(super) fn arrange(graph: &Graph) -> (Vec<Step>, Vec<Block>) {
    let nodes = &graph.nodes;
    let mut edges_into = vec![0; nodes.len()];
    let mut orders = Vec::new();
    for (position, &root) in graph.roots.iter().enumerate() {
        // A root always starts a block.
        edges_into[root] += 2;
        if edges_into[root] == 2 {
            orders.push((position > 0, search(nodes, root, &mut edges_into)));
        }
    }
    let mut steps = Vec::with_capacity(nodes.len());
    let mut blocks: Vec<Block> = Vec::new();
    let mut block_of = vec![0; nodes.len()];
    let mut last_nodes = Vec::new();
    let mut first = 0;
    for (guessed, postorder) in orders.iter().rev() {
        let mut remaining = postorder.as_slice();
        while let [earlier @ .., index] = remaining {
            let node = &nodes[*index];
            steps.push(node.step);
            block_of[*index] = blocks.len();
            let continues = match (node.next, node.step.exit) {
                ([Some(next), None], Exit::Plain) => edges_into[next] == 1,
                _ => false,
            };
            if !continues {
                blocks.push(Block {
                    steps: first..steps.len(),
                    guessed: *guessed,
                    ..Block::default()
                });
                first = steps.len();
                last_nodes.push(node);
            }
            remaining = earlier;
        }
    }
    for (block, node) in last_nodes.into_iter().enumerate() {
        for next in node.next.into_iter().flatten() {
            blocks[block].successors.push(block_of[next]);
            blocks[block_of[next]].predecessors.push(block);
        }
    }
    for (position, &root) in graph.roots.iter().enumerate() {
        blocks[block_of[root]].root = Some(if position == 0 { Root::Entry } else { Root::Unknown });
    }
    (steps, blocks)
}

/// The new nodes that `root` reaches, in postorder. Counts the ways into each node.
fn search(nodes: &[Node], root: usize, edges_into: &mut [u32]) -> Vec<usize> {
    let mut postorder = Vec::new();
    let mut stack = vec![(root, 2)];
    // A branch's target is searched first, which keeps the reverse order close to the code's.
    while let Some((index, untried)) = stack.pop() {
        let (edge, next) = match (untried, nodes[index].next) {
            (2, [_, Some(next)]) => (1, next),
            (1.., [Some(next), _]) => (0, next),
            _ => {
                postorder.push(index);
                continue;
            }
        };
        stack.push((index, edge));
        edges_into[next] += 1;
        if edges_into[next] == 1 {
            stack.push((next, 2));
        }
    }
    postorder
}
