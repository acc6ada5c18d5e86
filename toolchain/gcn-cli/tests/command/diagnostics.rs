//! `gcn check`, and the forms of diagnostics.

use serde_json::json;

use crate::folder::{Folder, SCALE, assert_contains};

/// A folder whose `hasty.s` uses a load's result on line 15 without waiting for it.
fn hasty() -> Folder {
    let folder = Folder::new();
    folder.write("hasty.s", SCALE.replace("s_waitcnt vmcnt(0)", ""));
    folder
}

#[test]
fn a_sound_file_passes_in_silence() {
    let printed = Folder::new().ok("check scale.s");
    assert_eq!((printed.text(), &printed.errors[..]), ("", ""));
}

#[test]
fn a_diagnostic_shows_the_line_the_cause_and_the_fix() {
    let errors = hasty().expect(1, "check hasty.s").errors;
    for part in ["error[missing_wait]", "--> hasty.s:15:5", "^^^", "global_load_dword", "vmcnt(0)"]
    {
        assert_contains(&errors, part);
    }
}

#[test]
fn the_short_form_lists_every_diagnostic() {
    let folder = hasty();
    let errors = folder.expect(1, "check hasty.s --message-format short").errors;
    assert!(errors.starts_with("hasty.s:15:5: error[missing_wait]: "), "{errors}");

    folder.write("many.s", ".err\n".repeat(300));
    let many = "check many.s --target gfx803 --format raw";
    let errors = folder.expect(1, &format!("{many} --message-format short")).errors;
    assert_eq!(errors.lines().count(), 300);
    assert!(
        errors.lines().zip(1..).all(|(line, n)| line.starts_with(&format!("many.s:{n}:1: error")))
    );
    let errors = folder.expect(1, many).errors;
    assert_eq!(errors.matches("-->").count(), 50);
    assert_contains(&errors, "has 300 errors");

    folder.refuses(1, "check absent.s --message-format short", "absent.s:1:1: error: ");
}

#[test]
fn json_carries_the_diagnostics() {
    let result = hasty().expect(1, "check hasty.s --json").json();
    let first = &result["diagnostics"][0];
    assert_eq!((&first["rule"], &first["line"]), (&json!("missing_wait"), &json!(15)));
    assert_eq!(first["notes"][0]["line"], 13);
}

#[test]
fn binaries_are_checked_too() {
    let folder = hasty();
    folder.ok("asm hasty.s -o hasty.co --allow missing_wait");
    folder.refuses(1, "check hasty.co", "error[missing_wait]");
    folder.ok("check hasty.co --allow all");
    folder.ok("asm hasty.s -o hasty.bin --allow all --format raw");
    folder.refuses(1, "check hasty.bin --format raw --target gfx900", "error[missing_wait]");
}

#[test]
fn a_named_rule_wins_over_all() {
    let folder = Folder::new();
    folder.take("mistakes/barrier-no-wait.s", "warned.s");
    assert_contains(&folder.ok("check warned.s").errors, "warning[barrier_without_wait]");
    folder.refuses(1, "check warned.s --deny all", "error[barrier_without_wait]");
    folder.refuses(1, "check warned.s --deny barrier_without_wait --allow all", "error[");
    assert_eq!(folder.ok("check warned.s --allow barrier_without_wait --deny all").errors, "");
    folder.refuses(2, "check warned.s --allow hazzard", "did you mean `hazard`");
}

#[test]
fn a_long_chain_of_calls_is_cut_short() {
    let folder = Folder::new();
    folder.write(
        "deep.s",
        ".macro down n\n.if \\n\ndown \\n-1\n.else\nbad\n.endif\n.endm\ndown 40\n",
    );
    let errors = folder.expect(1, "check deep.s --target gfx900 --format raw").errors;
    assert_contains(&errors, "--> deep.s:8:1");
    assert!(errors.matches("-->").count() <= 11, "{errors}");
}
