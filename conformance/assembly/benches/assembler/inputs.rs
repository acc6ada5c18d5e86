//! The sources that are timed, all for gfx900.

use std::collections::HashSet;
use std::fmt::Write;

use conformance_corpus::builds;
use conformance_tools::Random;
use gcn_isa::Target;

const LINES: usize = 200_000;

/// Which VGPRs the copies of a file use.
#[derive(Clone, Copy)]
enum Vgprs {
    /// The compiler's.
    Kept,
    /// Each round over the corpus has others, and so repeats few lines of the earlier rounds.
    Shifted,
    /// Each operand has its own, at random.
    Scattered,
}

/// clang's output for the corpus, over and over, with the labels of each copy renamed.
fn compiled(vgprs: Vgprs) -> impl Iterator<Item = String> {
    let files: Vec<_> = builds(Target::Gfx900)
        .filter(|build| build.clang.level > 0)
        .map(|build| build.assembly())
        .collect();
    let mut random = Random::new(1);
    (0..).map(move |copy| {
        let text = renamed(&files[copy % files.len()], copy);
        match vgprs {
            Vgprs::Kept => text,
            Vgprs::Shifted => with_vgprs_moved(&text, || copy / files.len() % 64),
            Vgprs::Scattered => with_vgprs_moved(&text, || random.below(200)),
        }
    })
}

fn with_vgprs_moved(text: &str, mut next_step: impl FnMut() -> usize) -> String {
    let mut out = String::new();
    for piece in text
        .split_inclusive(|letter: char| !letter.is_ascii_alphanumeric() && !"_.[:".contains(letter))
    {
        let word = piece.trim_end_matches(|letter: char| !letter.is_ascii_digit());
        let numbers = word.strip_prefix('v').map(|rest| rest.trim_start_matches('[').split(':'));
        let numbers = numbers.and_then(|numbers| {
            numbers.map(|number| number.parse::<usize>().ok()).collect::<Option<Vec<_>>>()
        });
        let step = next_step();
        match numbers.as_deref() {
            Some(&[only]) if only + step < 256 => {
                write!(out, "v{}{}", only + step, &piece[word.len()..]).unwrap()
            }
            Some(&[first, last]) if last + step < 256 => {
                write!(out, "v[{}:{}{}", first + step, last + step, &piece[word.len()..]).unwrap()
            }
            _ => out += piece,
        }
    }
    out
}

fn renamed(text: &str, copy: usize) -> String {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "_.$".contains(letter);
    let labels = text.lines().filter_map(|line| Some(line.split_once(':')?.0));
    let labels: HashSet<_> = labels
        .filter(|name| name.chars().all(is_in_name) && !name.starts_with("amdhsa."))
        .collect();
    let mut out = String::new();
    for piece in text.split_inclusive(|letter| !is_in_name(letter)) {
        let word = piece.trim_end_matches(|letter| !is_in_name(letter));
        let name = word.strip_suffix(".kd").unwrap_or(word);
        match labels.contains(name) {
            true => write!(out, "{name}_{copy}{}", &piece[name.len()..]).unwrap(),
            false => out += piece,
        }
    }
    out
}

/// Whole files, as many as `keep` leaves enough lines of.
fn joined(vgprs: Vgprs, lines: usize, mut keep: impl FnMut(&str) -> bool) -> String {
    let (mut text, mut count) = (String::new(), 0);
    for file in compiled(vgprs) {
        for line in file.split_inclusive('\n').filter(|line| keep(line)) {
            text += line;
            count += 1;
        }
        if count >= lines {
            break;
        }
    }
    text
}

fn is_instruction_or_label(line: &str) -> bool {
    match line.strip_prefix('\t') {
        Some(rest) => rest.starts_with(|first: char| first.is_ascii_lowercase()),
        None => !line.starts_with([' ', ';']) && !line.starts_with("amdhsa.") && line.contains(':'),
    }
}

pub(crate) fn instructions(scale: usize) -> String {
    joined(Vgprs::Kept, scale * LINES, is_instruction_or_label)
}

/// Fewer of its lines are found among those that the assembler remembers.
pub(crate) fn varied_instructions(scale: usize) -> String {
    joined(Vgprs::Shifted, scale * LINES, is_instruction_or_label)
}

/// No line comes twice, so each is assembled from its text.
pub(crate) fn distinct_instructions(scale: usize) -> String {
    let mut seen = HashSet::new();
    joined(Vgprs::Scattered, scale * LINES, |line| {
        is_instruction_or_label(line) && seen.insert(line.to_owned())
    })
}

/// With the descriptors, data, comments and metadata.
pub(crate) fn whole_files(scale: usize) -> String {
    joined(Vgprs::Kept, scale * LINES, |_| true)
}

/// A tiled matrix product that macros unroll, in the manner of hand-written kernels.
pub(crate) fn macros(scale: usize) -> String {
    format!("steps = {}\n{}", 500 * scale, include_str!("tiles.s"))
}

/// A kernel of 20,000 instructions in 500 blocks, with loads, loops and skipped blocks.
pub(crate) fn blocks(scale: usize) -> String {
    let mut text = ".text\n.globl k\n.p2align 8\n.type k, @function\nk:\ns_load_dwordx4 s[4:7], s[0:1], 0\ns_mov_b32 s8, 0\n".to_owned();
    (1..40).for_each(|register| writeln!(text, "v_mov_b32 v{register}, {register}").unwrap());
    text += "s_waitcnt lgkmcnt(0)\n";
    for block in 0..500 * scale {
        let register = |step: usize| 8 + (7 * block + step) % 32;
        writeln!(text, ".L{block}:\nglobal_load_dword v1, v0, s[4:5] offset:{}\nds_read_b32 v2, v0\ns_load_dword s9, s[6:7], {}", block % 512 * 4, block % 64 * 4).unwrap();
        for step in 0..30 {
            let operation =
                ["v_add_f32", "v_mul_f32", "v_xor_b32", "v_mac_f32", "v_add_u32"][step % 5];
            writeln!(
                text,
                "{operation} v{}, v{}, v{}",
                register(step),
                register(step + 3),
                register(step + 11)
            )
            .unwrap();
        }
        let target = if block % 10 == 9 { block - 9 } else { block + 2 - block % 2 };
        writeln!(text, "s_waitcnt vmcnt(0) lgkmcnt(0)\nv_fma_f32 v3, v1, v2, v{}\nglobal_store_dword v0, v3, s[6:7]", register(0)).unwrap();
        writeln!(text, "v_add_u32 v0, 4, v0\ns_add_u32 s8, s8, 1\ns_cmp_lt_u32 s8, s9\ns_cbranch_scc1 .L{target}").unwrap();
    }
    writeln!(text, ".L{}:\ns_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel k\n.amdhsa_user_sgpr_kernarg_segment_ptr 1", 500 * scale).unwrap();
    text + ".amdhsa_kernarg_size 16\n.amdhsa_group_segment_fixed_size 1024\n.amdhsa_next_free_vgpr 40\n.amdhsa_next_free_sgpr 16\n.end_amdhsa_kernel\n"
}
