use gcn_runtime::{ErrorKind, Grid};

use crate::{again, collide, count};

#[test]
fn results_reach_the_host_when_the_binaries_agree() {
    let mut out = [9; 64];
    count::emulate(Grid::groups(1), 0, &mut out).unwrap();
    assert_eq!(out, std::array::from_fn(|i| i as u32));
}

#[test]
fn a_disagreement_names_both_binaries_and_the_element() {
    let mut out = [7; 64];
    let error = count::emulate(Grid::groups(1), 1, &mut out).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Disagreement);
    assert_eq!(
        error.to_string(),
        "the binaries of `count` for gfx803 hsa_v4 and for gfx900 hsa_v4 disagree: \
         `out[0]` is 8 and 9 (64 of 64 elements differ)"
    );
    assert_eq!(out, [7; 64]);
}

#[test]
fn a_fault_names_its_rule_element_and_line() {
    let error = count::emulate(Grid::groups(1), 0, &mut [0; 60]).unwrap_err();
    assert_eq!((error.kind(), error.rule()), (ErrorKind::Fault, Some("out_of_bounds")));
    let text = error.to_string();
    assert!(text.contains("out[60]") && text.contains("main.rs:"), "{text}");
}

#[test]
fn all_checks_are_on() {
    assert_eq!(collide::emulate(Grid::groups(2), &mut [0]).unwrap_err().rule(), Some("race"));
}

#[test]
fn what_dbg_prints_stands_under_its_binary() {
    let Some(printed) = again("what_dbg_prints") else {
        return count::emulate(Grid::groups(1), 0, &mut [0; 64]).unwrap();
    };
    let lines: Vec<_> = printed.lines().collect();
    assert_eq!((lines.len(), lines[6]), (8, "`count` for gfx900 amdcl2:"), "{printed}");
    assert!(lines[7].contains("extra"), "{printed}");
}
