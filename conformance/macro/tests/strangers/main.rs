//! The packages and the repository, used from new crates.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use conformance_macro::{Project, stdout};
use conformance_tools::{testdata, workspace};

const PUBLISHED: [&str; 8] = [
    "gcn-isa",
    "gcn-object",
    "gcn-check",
    "gcn-asm",
    "gcn-emu",
    "gcn-macros",
    "gcn-runtime",
    "gcn-cli",
];

/// The tutorial asks for an optimised emulator, which would double these builds.
const QUICK: &str = "[profile.dev]\ndebug = 0\nincremental = false";

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("strangers").join(name)
}

fn emptied(name: &str) -> PathBuf {
    let folder = scratch(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn read(path: &str) -> String {
    fs::read_to_string(workspace().join(path)).unwrap()
}

/// Runs the tutorial's program and its test, and makes its mistake.
fn follow_tutorial(project: &Project) {
    let tutorial = read("docs/tutorial.md");
    let program =
        tutorial.split("```rust\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    project.write("src/main.rs", &program.replace("vmcnt(0) ", ""));
    let refused = project.cargo(&["build"]).output().unwrap();
    let said = String::from_utf8_lossy(&refused.stderr);
    assert!(said.contains("[missing_wait]") && said.contains("due to 1 previous error"), "{said}");
    project.write("src/main.rs", program);
    assert!(stdout(project.cargo(&["run"]).env("GCN_DEVICE", "emulator")).contains("emulator"));
    assert!(stdout(&mut project.cargo(&["test"])).contains("1 passed"));
}

/// A library under the strictest lints, with a kernel in its doctest too.
fn build_strict_library(project: &Project) {
    project.write("src/main.rs", "fn main() {}");
    project.write("src/lib.rs", include_str!("strict.rs"));
    assert_eq!(stdout(&mut project.cargo(&["test"])).matches(" 1 passed").count(), 2);
    project.write("src/lib.rs", "");
}

fn edits_rebuild(project: &Project) {
    project.write("src/main.rs", include_str!("rebuilt.rs"));
    let mut counts = [1, 2, 3];
    let texts = |[a, b, c]: [u32; 3]| {
        let main = format!("s_nop {a}\n.include \"part.inc\"\ns_endpgm\n");
        [
            ("kernels/main.s", main),
            ("kernels/part.inc", format!("s_nop {b}\n")),
            ("kernels/shared.gcn", format!("const N: u32 = {c};")),
        ]
    };
    texts(counts).iter().for_each(|(name, text)| project.write(name, text));
    for changed in [None, Some(0), Some(1), Some(2)] {
        if let Some(index) = changed {
            counts[index] += 3;
            let (name, text) = &texts(counts)[index];
            project.write(name, text);
        }
        let printed = stdout(&mut project.cargo(&["run"]));
        assert!(
            counts.iter().all(|count| printed.contains(&format!("s_nop {count}"))),
            "{printed}"
        );
    }
}

#[test]
fn the_packages_serve_a_crate_of_edition_2021() {
    let (folder, version) = (emptied("packages"), env!("CARGO_PKG_VERSION"));
    // The crate below builds what verifying would.
    let mut package = Command::new(env!("CARGO"));
    package
        .args(["package", "--allow-dirty", "--no-verify", "--target-dir"])
        .arg(&folder)
        .current_dir(workspace());
    stdout(package.args(PUBLISHED.iter().flat_map(|name| ["--package", name])));
    let mut manifest = format!("gcn-runtime = \"{version}\"\n{QUICK}\n[patch.crates-io]\n");
    for name in PUBLISHED {
        let files = stdout(
            Command::new("tar")
                .args(["-xmvzf", &format!("package/{name}-{version}.crate")])
                .current_dir(&folder),
        );
        assert!(files.contains("LICENSE-MIT") && files.contains("LICENSE-APACHE"), "{files}");
        assert!(
            !files.contains("/testdata/") && !files.contains(&format!("{version}/tests/")),
            "{files}"
        );
        if name != "gcn-cli" {
            manifest += &format!("{name}.path = {:?}\n", folder.join(format!("{name}-{version}")));
        }
    }
    let project = Project::new(2021, &manifest, &scratch("target"));
    follow_tutorial(&project);
    build_strict_library(&project);
    edits_rebuild(&project);
}

/// A repository with the working tree as its only commit.
fn repository() -> String {
    let folder = emptied("repository");
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.env("GIT_DIR", folder.join(".git"))
            .env("GIT_WORK_TREE", workspace())
            .current_dir(workspace());
        for role in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
            git.env(format!("GIT_{role}_DATE"), "2000-01-01T00:00:00Z");
        }
        stdout(git.args(["-c", "commit.gpgsign=false"]).args(arguments))
    };
    git(&["init", "--quiet"]);
    git(&["add", "--all"]);
    git(&["commit", "--quiet", "--message", "The working tree"]);
    format!("file://{}", folder.display())
}

#[test]
fn a_git_url_serves_a_crate_of_edition_2024_and_the_command() {
    let url = repository();
    let project =
        Project::new(2024, &format!("gcn-runtime.git = {url:?}\n{QUICK}"), &scratch("target"));
    follow_tutorial(&project);
    build_strict_library(&project);
    project.write("src/main.rs", &read("examples/saxpy.rs"));
    assert!(stdout(project.cargo(&["run"]).env("GCN_DEVICE", "emulator")).contains("emulator"));

    let root = emptied("installed");
    let mut install = project.cargo(&["install", "--debug", "--git", &url, "gcn-cli", "--root"]);
    let profile = ["debug=0", "incremental=false", "package.gcn-emu.opt-level=0"];
    stdout(
        install.arg(&root).args(profile.map(|setting| format!("--config=profile.dev.{setting}"))),
    );
    let mut gcn = Command::new(root.join("bin/gcn"));
    let golden = testdata("golden/amdcl2/two_kernels.gfx900.258000.clo");
    assert!(stdout(gcn.arg("disasm").arg(golden)).contains("s_endpgm"));
}
