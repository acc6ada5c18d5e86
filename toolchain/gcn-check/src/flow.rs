//! Data flow to a fixed point.

use crate::program::{Block, Program, Root};
use crate::{Finding, Rule};

/// How often an analysis may visit the average step. Real code needs about as many visits as its
/// loops are deep.
const VISIT_LIMIT: usize = 200;
/// The visits that even the shortest program is granted.
const LEAST_VISITS: usize = 1_000_000;

/// The most that the states of all blocks may weigh, in units of about 32 bytes.
const WEIGHT_LIMIT: usize = 24_000_000;

/// An analysis did not settle within the limits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unsettled;

impl Unsettled {
    pub(crate) fn finding(entry: usize) -> Finding {
        let message =
            "this code has too many branches, or loops too tangled, for the checks to follow";
        Finding::new(Rule::MissingWait, "unsettled", entry, message.to_owned()).help(
            "simplify the control flow, or allow this rule to go without the checks of waits and values",
        )
    }
}

/// An analysis that follows the direction of execution.
pub(crate) trait Analysis {
    /// What is known between two instructions.
    type State: Clone;
    /// Something that the analysis has to tell.
    type Output;

    /// The state at the entry.
    fn entry(&self) -> Self::State;

    /// The state after unknown code. Nothing may be found wrong on account of it.
    fn unknown(&self) -> Self::State;

    /// Makes `state` hold for the paths of `other` too, and tells whether it changed.
    fn join(&self, state: &mut Self::State, other: &Self::State) -> bool;

    /// The memory that a state takes, in the units of [`WEIGHT_LIMIT`].
    fn weight(&self, state: &Self::State) -> usize;

    /// Carries `state` over the step with this index.
    fn step(&self, index: usize, state: &mut Self::State, output: &mut Vec<Self::Output>);
}

/// What is kept of a block between visits.
struct Visited<A: Analysis> {
    /// Only the head of a loop accumulates states. Any other block starts afresh from its
    /// predecessors, so an analysis that mends what it finds sees no trace of its earlier guesses.
    head: Option<A::State>,
    end: Option<A::State>,
    output: Vec<A::Output>,
    stale: bool,
}

/// Gives what the analysis tells on its last visit to each block, in the order of the steps.
///
/// A loop is settled before the code after it is visited, so that code is visited once.
pub(crate) fn solve<A: Analysis>(
    program: &Program<'_>,
    analysis: &A,
) -> Result<Vec<A::Output>, Unsettled> {
    let blocks = &program.blocks;
    let fresh = |_| Visited::<A> { head: None, end: None, output: Vec::new(), stale: true };
    let mut visited: Vec<_> = blocks.iter().map(fresh).collect();
    let mut budget = LEAST_VISITS + VISIT_LIMIT * program.steps.len();
    let (mut index, mut room) = (0, WEIGHT_LIMIT);
    while let Some(block) = blocks.get(index) {
        let mut cost = 1;
        if std::mem::take(&mut visited[index].stale) {
            cost += block.predecessors.len();
            if let Some(state) = arriving(analysis, block, &visited, index) {
                cost += block.steps.len();
                if visited[index].end.is_none() {
                    room = room.checked_sub(analysis.weight(&state)).ok_or(Unsettled)?;
                }
                visit(program, analysis, index, state, &mut visited[index]);
                block.successors.iter().for_each(|&next| visited[next].stale = true);
            }
        }
        budget = budget.checked_sub(cost).ok_or(Unsettled)?;
        let repeats = |&head: &usize| {
            head <= index && visited[head].stale && blocks[head].predecessors.last() == Some(&index)
        };
        index = block.successors.iter().copied().filter(repeats).min().unwrap_or(index + 1);
    }
    Ok(visited.into_iter().flat_map(|block| block.output).collect())
}

/// The state at the start of a block; `None` if a loop's head has seen it all before.
fn arriving<A: Analysis>(
    analysis: &A,
    block: &Block,
    visited: &[Visited<A>],
    index: usize,
) -> Option<A::State> {
    let mut changed = visited[index].head.is_none();
    let mut ends = block.predecessors.iter().filter_map(|&earlier| visited[earlier].end.as_ref());
    let mut state = match (&visited[index].head, block.root) {
        (Some(head), _) => head.clone(),
        (None, Some(Root::Entry)) => analysis.entry(),
        (None, Some(Root::Unknown)) => analysis.unknown(),
        (None, None) => ends.next()?.clone(),
    };
    for end in ends {
        changed |= analysis.join(&mut state, end);
    }
    changed.then_some(state)
}

fn visit<A: Analysis>(
    program: &Program<'_>,
    analysis: &A,
    index: usize,
    mut state: A::State,
    kept: &mut Visited<A>,
) {
    let block = &program.blocks[index];
    if block.predecessors.last().is_some_and(|&latest| latest >= index) {
        kept.head = Some(state.clone());
    }
    kept.output.clear();
    let mut step = block.steps.start;
    while step < block.steps.end {
        analysis.step(step, &mut state, &mut kept.output);
        step += 1;
    }
    kept.end = Some(if program.steps[step - 1].leaves() { analysis.unknown() } else { state });
}
