//! Running tests of this program in a process of their own.

use std::io::Read;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

const ALONE: &str = "CONFORMANCE_RUNS_ALONE";
/// A queue that stalls would otherwise hang the whole run.
const DEADLINE: Duration = Duration::from_secs(300);

/// This program, under no stand-in.
pub(crate) fn plain() -> Command {
    let mut command = Command::new(conformance_drivers::program());
    command.env_remove("GCN_DEVICE");
    command
}

/// Runs the tests that `filters` select, of which there must be some.
pub(crate) fn run_tests(mut command: Command, filters: &[&str]) {
    let (mut reader, writer) = std::io::pipe().unwrap();
    command.args(filters).args(["--test-threads=1", "--nocapture"]);
    let mut child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
    drop(command);
    let output = thread::spawn(move || {
        let mut output = Vec::new();
        reader.read_to_end(&mut output).unwrap();
        String::from_utf8_lossy(&output).into_owned()
    });
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() && start.elapsed() < DEADLINE {
        thread::sleep(Duration::from_millis(20));
    }
    child.kill().unwrap();
    let (status, output) = (child.wait().unwrap(), output.join().unwrap());
    println!("{output}");
    assert!(status.success(), "the process failed, {status}");
    assert!(!output.contains("running 0 tests"), "{filters:?} select no test");
}

/// Runs the calling test again in the process of `command`, where it runs `body`.
pub(crate) fn alone(command: impl FnOnce() -> Command, body: impl FnOnce()) {
    if env::var_os(ALONE).is_some() {
        return body();
    }
    let mut command = command();
    command.env(ALONE, "1");
    run_tests(command, &["--exact", thread::current().name().expect("the test's name")]);
}
