//! What is expected of any command.

use crate::folder::{Folder, assert_contains};

const COMMANDS: [&str; 9] =
    ["asm", "check", "disasm", "info", "convert", "run", "devices", "selftest", "completions"];

#[test]
fn every_help_has_examples_and_the_manual_has_every_option() {
    let folder = Folder::new();
    let manual = include_str!("../../../../docs/command.md");
    let overview = folder.ok("--help");
    for command in COMMANDS {
        assert_contains(overview.text(), command);
        let help = folder.ok(&format!("{command} --help"));
        assert_contains(help.text().split_once("Examples:").unwrap().1, &format!("gcn {command}"));
        let words = help.text().split(|c: char| !c.is_alphanumeric() && c != '-');
        for option in words.filter(|word| word.starts_with("--")) {
            assert!(manual.contains(option), "docs/command.md lacks {option}");
        }
    }
    assert_contains(folder.ok("--version").text(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn wrong_usage_has_its_own_status() {
    let folder = Folder::new();
    for (line, cause) in [
        ("", "Usage"),
        ("assemble scale.s", "assemble"),
        ("asm scale.s", "--output"),
        ("asm scale.s -o out --target gfx1030", "gfx942"),
        ("asm scale.s -o out --format elf", "amdcl2"),
        ("asm scale.s -o out --dialect gas", "clrx"),
        ("asm scale.s -o out -D =1", "NAME=VALUE"),
        ("asm scale.s -o - --json", "standard output"),
        ("convert scale.s -o out", "--format"),
    ] {
        folder.refuses(2, line, cause);
    }
    assert_eq!(folder.names(), ["scale.s"]);
}

#[test]
fn a_pipe_gets_no_colour_unless_asked() {
    let folder = Folder::new();
    assert!(!folder.expect(1, "check absent.s").errors.contains('\x1b'));
    assert!(folder.expect(1, "check absent.s --color always").errors.contains('\x1b'));
}

#[test]
fn completions_know_the_targets() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert_contains(folder.ok(&format!("completions {shell}")).text(), "message-format");
    }
    assert_contains(folder.ok("completions bash").text(), "gfx90a");
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = Folder::new();
    folder.ok("asm scale.s -o scale.co");
    for line in
        ["disasm scale.co", "info scale.co", "asm scale.s -o -", "completions zsh", "--help"]
    {
        let (_, closed) = std::io::pipe().unwrap();
        let output = folder.command(line).stdout(closed).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &[][..]), "{line}");
    }
    let (_, closed) = std::io::pipe().unwrap();
    assert_eq!(folder.command("check absent.s").stderr(closed).status().unwrap().code(), Some(1));
}
