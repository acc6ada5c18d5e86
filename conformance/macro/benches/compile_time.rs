//! What the macro costs a user, in cargo's default dev profile.

use std::time::Duration;

use conformance_macro::{Project, stdout};
use conformance_tools::timing::{best_of, print_table, time_command, usage};
use conformance_tools::workspace;

/// A kernel for two targets and two formats, with ten instructions for each round, all written out.
fn library(rounds: usize) -> String {
    let round = |i: usize| {
        let w: [_; 9] = std::array::from_fn(|k| format!("w[{}]", (i + k) % 16));
        let last = match i % 4 {
            0 => format!("s_cbranch_scc1 next_{i}\nnext_{i}:"),
            _ => format!("flat_store_dword at, {}", w[0]),
        };
        let [_, a, b, c, d, e, f, g, h] = w;
        format!(
            "flat_load_dword x, at
            v_alignbit_b32 t, {a}, {a}, 7
            v_xor_b32 t, t, {b}
            v_add_co_u32 {c}, vcc, {}, t
            s_add_u32 k, k, 3
            v_fma_f32 {d}, {e}, k, {d}
            v_lshlrev_b32 {f}, 2, {g}
            s_waitcnt vmcnt(0) lgkmcnt(0)
            v_mul_f32 {h}, x, {h}
            {last}\n",
            0x1000 + i
        )
    };
    format!(
        "gcn_runtime::gcn_kernel! {{
            #[kernel(targets = [gfx803, gfx900], formats = [hsa, amdcl2], workgroup_size = 64)]
            pub fn long(y: &mut [u32]) {{
                let w: vgpr[16]; let at: vgpr[2]; let x, t: vgpr; let k: sgpr; let base: sgpr[2];
                load_arg!(base, y)
                for i in 0..2 {{ v_mov_b32 at[i], base[i] }}
                s_mov_b32 k, 0
                for word in w {{ v_mov_b32 word, local_id_x }}
                {}
                s_endpgm
            }}
        }}",
        (0..rounds).map(round).collect::<String>()
    )
}

/// The time of `cargo check` after an edit.
fn check(project: &Project, source: &str) -> Duration {
    best_of(7, || {
        project.write("src/lib.rs", source);
        time_command(&mut project.cargo(&["check", "--quiet"]))
    })
}

fn main() {
    let dependency = format!("gcn-runtime.path = {:?}", workspace().join("gcn-runtime"));
    let mut rows = Vec::new();
    let mut row = |what: &str, time: Duration| {
        rows.push(vec![what.to_owned(), format!("{:.2}", time.as_secs_f64())])
    };
    // Cargo keeps incremental state for a dependency by path, and none for one from git or a registry.
    for (profile, incremental, what) in [
        ("", false, "from git or a registry"),
        ("", true, "by path"),
        ("[profile.dev.package.gcn-emu]\nopt-level = 3", false, "with an optimised emulator"),
    ] {
        let target = tempfile::tempdir().expect("a temporary folder");
        let project = Project::new(2024, &format!("{dependency}\n{profile}"), target.path());
        project.write("src/lib.rs", "");
        stdout(&mut project.cargo(&["fetch"]));
        let mut build = project.cargo(&["build", "--quiet"]);
        build.env("CARGO_INCREMENTAL", u8::from(incremental).to_string());
        row(&format!("CPU time of a cold build of gcn-runtime, {what}"), usage(&build).cpu);
        if incremental {
            let empty = check(&project, "");
            row("`cargo check` of a crate without a kernel", empty);
            row(
                "added by 2,000 instructions in four binaries",
                check(&project, &library(200)).saturating_sub(empty),
            );
            row(
                "added by 20,000 instructions",
                check(&project, &library(2000)).saturating_sub(empty),
            );
        }
    }
    print_table(&["Step", "Seconds"], &rows);
}
