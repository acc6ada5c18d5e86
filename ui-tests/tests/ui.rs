//! After a change to a message, run with `TRYBUILD=overwrite` and read the difference.

use std::fs;

#[test]
fn the_compiler_says_what_the_snapshots_hold() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("rules/*.rs");
    cases.compile_fail("mistakes/*.rs");
}

#[test]
fn every_rule_has_a_case_that_raises_it() {
    for rule in gcn_check::Rule::ALL {
        let snapshot = fs::read_to_string(format!("rules/{rule}.stderr")).unwrap();
        let (error, warning) = (format!("error: [{rule}] "), format!("::{rule}`: "));
        assert!(snapshot.contains(&error) || snapshot.contains(&warning), "{snapshot}");
    }
}
