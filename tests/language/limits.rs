//! Nothing makes the macro panic, hang or exhaust memory.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::caller::{block, unchecked};
use crate::errors::check;

#[test]
fn what_is_too_large_is_refused_by_name() {
    let doubling = |step: &str| format!("a: let x = a - a; {} .long x", step.repeat(200));
    check(
        unchecked,
        &[
            ("for i in 0..1 << 100 { }", "0: this expands to more than the limit"),
            (
                "for i in 0..1000 { for j in 0..1000 { } }",
                "for: this expands to more than the limit",
            ),
            ("const A: [u8; 1 << 40] = [0; 1 << 40];", "(..): this expands to more than the limit"),
            ("macro m() { m!() m!() } m!()", "m: macros, blocks and constants nest more than"),
            ("for i in 0..200000 { v_mvo_b32 v0, i }", "v_mvo_b32: unknown instruction"),
            (
                "macro m(n) { s_nop -70000 if n > 0 { m!(n - 1) m!(n - 1) } } m!(40)",
                "-: -70000 is out of range",
            ),
            (".zero 1 << 40", "1: the kernel has more than the limit of 4 MiB"),
            ("s_nop 1 << 127", "1: the result does not fit"),
            ("s_nop 2.pow(1 << 31)", "2: the result does not fit"),
            (
                &format!("s_nop {}0{}", "(".repeat(200), ")".repeat(200)),
                "(..): groups and operators nest",
            ),
            (&format!("s_nop 0{}", " + 0".repeat(100_000)), "+: groups and operators nest"),
            (&doubling("let x = x + x;"), "x: more than 100 operators"),
            (&doubling("let x = [x];"), "(..): this value nests more than"),
        ],
    );
}

const WORDS: &str = "s_nop s_branch v_mov_b32 v_add_f32 s_load_dwordx2 ds_read_b32 s_waitcnt s_endpgm exp let const \
    for in if else macro fn pub include as x n m m! v s v0 s[0:1] vcc vgpr sgpr lds u8 f32 i128 offset glc off gfx target \
    arg len kernarg load_arg! address_of! buffer_descriptor! dbg! assert! global_id_y! .long .fill .p2align .rev() \
    .len() .pow(2) 0 1 -1 255 1.5 \"é\" 'a' i128::MAX i128::MIN , , , : : ; ; = == .. + - * / % << ! | & . # < > x: \
    #[allow(all)] #[kernel(targets=gfx600)]";

fn soup() -> impl Strategy<Value = String> {
    let word = prop::sample::select(WORDS.split(' ').collect::<Vec<_>>()).prop_map(str::to_owned);
    let tree = word.prop_recursive(3, 24, 5, |inner| {
        let brackets = prop::sample::select(&["()", "[]", "{}"]);
        (prop::collection::vec(inner, 0..5), brackets)
            .prop_map(|(all, it)| format!("{}{}{}", &it[..1], all.join(" "), &it[1..]))
    });
    prop::collection::vec(tree, 0..12).prop_map(|all| all.join(" "))
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_tokens_give_binaries_or_an_error(tokens in soup()) {
        let sources = [
            tokens.clone(),
            format!("#[kernel(targets = [gfx900], {tokens})] fn k({tokens}) {{ s_endpgm }}"),
            format!("#[kernel(targets = [gfx701])] fn k(n: u8, x: &[f32]) {{ {tokens} }}"),
        ];
        for source in sources {
            let outcome = block(&source);
            for kernel in &outcome.expansion.kernels {
                prop_assert!(!kernel.binaries.is_empty() || !outcome.messages.is_empty(), "{source}");
            }
        }
    }
}
