//! Random kernels: expressions in branches and loops, with traffic to every kind of memory.

use conformance_corpus::N;
use conformance_tools::Random;

use super::expression::{Scope, Type, Variable};

/// The bytes of a kernel's input.
pub(super) const DATA: usize = 32 * N;
/// The `ulong`s that a work-item writes: one for each statement.
pub(super) const RESULTS: usize = 12;

struct Kernel<'a> {
    random: &'a mut Random,
    /// Those that are the same in all lanes come first; they give scalar instructions.
    variables: Vec<Variable>,
    uniforms: usize,
}

/// A kernel of `(ulong key, global const uint *data, global ulong *results)`, for workgroups of
/// half of [`N`].
pub(super) fn kernel(name: &str, random: &mut Random) -> String {
    let given = |name: &str| Variable { name: name.to_owned(), kind: Type::UINT };
    let variables = ["low", "high", "group", "id", "word"].map(given).into();
    let mut kernel = Kernel { random, variables, uniforms: 3 };
    let statements: String = (0..RESULTS).map(|index| kernel.statement(index)).collect();
    format!(
        "\nkernel void {name}(ulong key, global const uint *restrict data, global ulong *results) {{
    local ulong4 shared[{}];
    uint low = key, high = key >> 32, group = get_group_id(0), id = get_global_id(0);
    uint word = data[id], lane = get_local_id(0);\n{statements}}}\n",
        N / 2
    )
}

impl Kernel<'_> {
    fn expression(&mut self, kind: Type, depth: usize, uniform: bool) -> String {
        let visible = if uniform { self.uniforms } else { self.variables.len() };
        Scope { variables: &self.variables[..visible], random: self.random }.expression(kind, depth)
    }

    /// Defines a variable, and writes its bits to the results.
    fn statement(&mut self, index: usize) -> String {
        let (name, uniform) = (format!("v{index}"), self.random.one_in(3));
        let form = self.random.below(9);
        let kind = if form < 2 { Type::integer(self.random) } else { Type::any(self.random) };
        let [first, second] = [3, 2].map(|depth| self.expression(kind, depth, uniform));
        let [at, other] = [1, 0].map(|depth| self.expression(Type::UINT, depth, uniform));
        let place = if uniform { self.uniforms } else { self.variables.len() };
        self.variables.insert(place, Variable { name: name.clone(), kind });
        self.uniforms += usize::from(uniform);
        let update = kind.tame(&self.expression(kind, 2, uniform));
        let start = format!("{kind} {name} = {};\n   ", kind.tame(&second));
        let code = match form {
            0 | 1 => format!("{kind} {name} = ((global const {kind} *)data)[{at} % {N}];"),
            2 => format!(
                "{start} if ({at} & 4) {name} = {update}; else if ({other} & 1) {name} = {first};"
            ),
            3 => format!(
                "{start} for (uint turn = {at} & 7; turn; turn--) {{
        {name} = {update};
        if (({other} + turn) % 5 == 0) break;
    }}"
            ),
            4 => format!(
                "{start} {kind} table{index}[{length}];
    for (uint slot = 0; slot < {length}; slot++) table{index}[slot] = {name} = {update};
    table{index}[{other} % {length}] = {first};
    {name} = table{index}[{at} % {length}];",
                length = self.random.pick(&[3, 8, 19])
            ),
            5 => format!(
                "((local {kind} *)shared)[lane] = {first};
    barrier(CLK_LOCAL_MEM_FENCE);
    {kind} {name} = ((local {kind} *)shared)[{at} % {}];
    barrier(CLK_LOCAL_MEM_FENCE);",
                N / 2
            ),
            _ => format!("{kind} {name} = {first};"),
        };
        let (bits, tamed) = (kind.bits(&name), kind.tame(&name));
        format!("    {code}\n    results[{} + id] = {bits}, {name} = {tamed};\n", index * N)
    }
}
