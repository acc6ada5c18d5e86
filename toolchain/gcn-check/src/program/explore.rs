//! Finds the instructions that an entry reaches, and the edges between them.

use std::collections::HashMap;
use std::ops::Range;

use gcn_isa::{Instruction, Register, Role, Traits, op};

use super::addresses::Addresses;
use super::{Exit, Step, Use};
use crate::{Code, Entry, Hint};

/// Calls are followed until the copies of subroutines hold this many instructions.
const COPY_LIMIT: usize = 250_000;
/// Calls are followed to this depth.
const DEPTH_LIMIT: usize = 32;
/// The frame of the entry itself.
const OUTERMOST: usize = 0;

/// One instruction in one frame.
pub(super) struct Node {
    pub(super) step: Step,
    /// The node that follows in the code, and the one that is branched to.
    pub(super) next: [Option<usize>; 2],
    frame: usize,
    /// What is known before the instruction.
    addresses: Addresses,
}

/// Nodes that a jump was first thought to reach may be left unreachable.
#[derive(Default)]
pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
    pub(super) uses: Vec<Use>,
    /// The entry, then the places that only a jump to an unknown place can reach.
    pub(super) roots: Vec<usize>,
    /// Where the calls and jumps that are followed go. A jump may be a tail call.
    pub(super) callees: Vec<usize>,
}

/// A call that is followed.
#[derive(Clone, Copy)]
struct Frame {
    caller: usize,
    depth: usize,
    returns_to: i64,
    /// Where the call put the return address.
    link: Option<Register>,
}

/// An offset in a frame.
type Place = (usize, i64);

struct Explorer<'a> {
    code: &'a Code<'a>,
    /// The data ranges, sorted and disjoint.
    data: Vec<Range<usize>>,
    graph: Graph,
    frames: Vec<Frame>,
    /// The frame that a call opens, by the place that it returns to.
    callees: HashMap<Place, usize>,
    /// For each dword, one more than its node in the outermost frame.
    outermost: Vec<u32>,
    copies: HashMap<Place, usize>,
    work: Vec<usize>,
}

pub(super) fn explore(code: &Code<'_>, entry: &Entry<'_>) -> Graph {
    let mut explorer = Explorer {
        code,
        data: disjoint(code.data),
        graph: Graph::default(),
        frames: vec![Frame { caller: OUTERMOST, depth: 0, returns_to: -1, link: None }],
        callees: HashMap::new(),
        outermost: vec![0; code.bytes.len() / 4 + 1],
        copies: HashMap::new(),
        work: Vec::new(),
    };
    explorer.start_at(entry.offset);
    if code.data_is_complete && explorer.graph.nodes.iter().any(|node| node.step.leaves()) {
        explorer.add_unreached(entry);
    }
    explorer.graph
}

fn disjoint(ranges: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut ranges = ranges.to_vec();
    gcn_object::sort::by_key(&mut ranges, |range| (range.start, range.end));
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    ranges
}

impl Explorer<'_> {
    fn start_at(&mut self, offset: usize) {
        let root = self.reach((OUTERMOST, offset as i64), &Addresses::default());
        self.graph.roots.extend(root);
        while let Some(node) = self.work.pop() {
            self.visit(node);
        }
    }

    /// Makes a root of each stretch of the entry's code that no known path leads to.
    fn add_unreached(&mut self, entry: &Entry<'_>) {
        let mut reached = vec![false; self.outermost.len()];
        let (mut offset, mut marked) = (entry.offset, 0);
        while offset < entry.end.min(self.code.bytes.len()) {
            for node in &self.graph.nodes[marked..] {
                reached[node.step.offset / 4] = true;
            }
            marked = self.graph.nodes.len();
            let instruction = self.decode(offset as i64);
            if instruction.is_some() && !reached[offset / 4] {
                self.start_at(offset);
            }
            offset += instruction.map_or(4, |instruction| instruction.size());
        }
    }

    fn visit(&mut self, index: usize) {
        let Node { step, frame, ref addresses, .. } = self.graph.nodes[index];
        let uses = &self.graph.uses[step.uses.0 as usize..step.uses.1 as usize];
        let mut after = addresses.after(self.code, &step, uses);
        let traits = step.instruction.traits();
        let following = step.offset + step.instruction.size();
        let (mut exit, mut next) = (Exit::Plain, [None; 2]);
        if traits.has(Traits::BRANCH.or(Traits::JUMP)) {
            let destination = self.destination(&step, addresses);
            let taken;
            (exit, taken) = self.transfer(&step, frame, destination);
            if matches!(exit, Exit::UnknownCall | Exit::UnknownJump) {
                after = Addresses::default();
            }
            next[1] = taken.and_then(|place| self.reach(place, &after));
            if next[1].is_none() && exit == Exit::Plain {
                exit = if traits.has(Traits::BRANCH) { Exit::Astray } else { Exit::UnknownJump };
            }
        }
        let stops = Traits::BRANCH.or(Traits::JUMP).or(Traits::ENDS);
        if !traits.has(stops) || traits.has(Traits::CONDITIONAL) {
            if !self.starts_boundary(following) {
                next[0] = self.reach((frame, following as i64), &after);
            }
            // A compiler puts nothing after a trap that ends the wave.
            if next[0].is_none() && step.instruction.opcode() != op::s_trap {
                exit = Exit::Astray;
            }
        }
        let node = &mut self.graph.nodes[index];
        (node.step.exit, node.next) = (exit, next);
    }

    fn destination(&self, step: &Step, addresses: &Addresses) -> Option<i64> {
        match step.instruction.branch_distance() {
            Some(_) if self.code.has_hint(step.offset, Hint::Unknown) => None,
            Some(distance) => Some(step.offset as i64 + i64::from(distance)),
            // Fork and join take their addresses from a stack.
            None if step.instruction.traits().has(Traits::CONDITIONAL) => None,
            None => addresses.of(&step.instruction, Role::Src0),
        }
    }

    /// Where a branch, jump or call goes on.
    fn transfer(&mut self, step: &Step, frame: usize, to: Option<i64>) -> (Exit, Option<Place>) {
        let instruction = &step.instruction;
        let Frame { caller, returns_to, link, .. } = self.frames[frame];
        let back = (frame != OUTERMOST).then_some((caller, returns_to));
        let jumps = instruction.traits().has(Traits::JUMP);
        if jumps && back.is_some() && to == Some(returns_to) {
            return (Exit::Return, back);
        }
        if instruction.traits().has(Traits::CALL) {
            let resume = (frame, (step.offset + instruction.size()) as i64);
            let callee = to.filter(|&to| self.decode(to).is_some());
            return match callee.and_then(|to| Some((self.open(resume, instruction)?, to))) {
                Some(place) => {
                    self.graph.callees.push(place.1 as usize);
                    (Exit::Plain, Some(place))
                }
                None => (Exit::UnknownCall, Some(resume)),
            };
        }
        match to {
            Some(to) => {
                if jumps && self.decode(to).is_some() {
                    self.graph.callees.push(to as usize);
                }
                (Exit::Plain, Some((frame, to)))
            }
            // A function that calls others saves its return address, and restores it there.
            None if link.is_some() && instruction.register(Role::Src0) == link => {
                (Exit::Return, back)
            }
            None => (Exit::UnknownJump, back),
        }
    }

    /// The frame of a call, unless it is recursive or past a limit.
    fn open(&mut self, resume: Place, call: &Instruction) -> Option<usize> {
        if let Some(&frame) = self.callees.get(&resume) {
            return Some(frame);
        }
        let (caller, returns_to) = resume;
        let depth = self.frames[caller].depth + 1;
        let outer = |&frame: &usize| (frame != OUTERMOST).then(|| self.frames[frame].caller);
        let mut active = std::iter::successors(Some(caller), outer);
        if depth > DEPTH_LIMIT
            || self.copies.len() > COPY_LIMIT
            || active.any(|frame| self.frames[frame].returns_to == returns_to)
        {
            return None;
        }
        self.frames.push(Frame { caller, depth, returns_to, link: call.register(Role::Dst) });
        self.callees.insert(resume, self.frames.len() - 1);
        Some(self.frames.len() - 1)
    }

    /// The node at a place, made or brought up to date; `None` if no instruction is there.
    fn reach(&mut self, place: Place, addresses: &Addresses) -> Option<usize> {
        let (frame, offset) = place;
        if offset < 0 || offset % 4 != 0 || offset as usize >= self.code.bytes.len() {
            return None;
        }
        let word = offset as usize / 4;
        let known = match frame {
            OUTERMOST => (self.outermost[word] as usize).checked_sub(1),
            _ => self.copies.get(&place).copied(),
        };
        if let Some(index) = known {
            if self.graph.nodes[index].addresses.meet(addresses) {
                self.work.push(index);
            }
            return known;
        }
        let mut step = Step::new(offset as usize, self.decode(offset)?, &mut self.graph.uses);
        step.in_call = frame != OUTERMOST;
        let index = self.graph.nodes.len();
        self.graph.nodes.push(Node { step, next: [None; 2], frame, addresses: addresses.clone() });
        match frame {
            OUTERMOST => self.outermost[word] = index as u32 + 1,
            _ => _ = self.copies.insert(place, index),
        }
        self.work.push(index);
        Some(index)
    }

    fn decode(&self, offset: i64) -> Option<Instruction> {
        if offset < 0 || offset as usize > self.code.bytes.len() {
            return None;
        }
        let offset = offset as usize;
        if let Some(data) = self.last_data_from(offset)
            && offset < data.end
        {
            return None;
        }
        Instruction::decode(self.code.id.target, &self.code.bytes[offset..])
    }

    fn starts_boundary(&self, offset: usize) -> bool {
        matches!(self.last_data_from(offset), Some(data) if data.start == offset)
    }

    /// The last data range that starts at or before an offset.
    fn last_data_from(&self, offset: usize) -> Option<&Range<usize>> {
        if self.data.is_empty() {
            return None;
        }
        self.data[..self.data.partition_point(|data| data.start <= offset)].last()
    }
}
