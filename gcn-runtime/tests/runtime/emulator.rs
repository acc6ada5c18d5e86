use std::sync::mpsc;

use gcn_runtime::{Device, Emulator, Format, Grid, Launch, Result, Target};

use crate::{collide, count};

fn quiet() -> Emulator {
    Emulator::new(Target::Gfx900).on_print(|_| ())
}

fn launch_count(emulator: Emulator) -> Result<Launch> {
    let device = emulator.build();
    // SAFETY: the device is an emulator.
    unsafe { count::load(&device)?.launch(Grid::groups(2), 2, &mut device.zeroed(128)?) }
}

fn launch_collide(device: &Device) -> Result<Launch> {
    // SAFETY: the device is an emulator.
    unsafe { collide::load(device)?.launch(Grid::groups(2), &mut device.zeroed(1)?) }
}

#[test]
fn checks_are_off_until_asked_for_and_can_be_allowed() {
    launch_collide(&Device::emulator(Target::Gfx900)).unwrap();
    let checked = quiet().checked(true);
    assert_eq!(launch_collide(&checked.clone().build()).unwrap_err().rule(), Some("race"));
    launch_collide(&checked.clone().allow("race").unwrap().build()).unwrap();
    assert!(checked.allow("out_of_bounds").unwrap_err().to_string().contains("only missing_wait"));
}

#[test]
fn the_step_limit_can_be_changed() {
    let steps = launch_count(quiet()).unwrap().instructions().unwrap() / 2;
    launch_count(quiet().step_limit(steps)).unwrap();
    assert_eq!(launch_count(quiet().step_limit(1)).unwrap_err().rule(), Some("step_limit"));
}

#[test]
fn prints_and_traces_reach_the_callback() {
    let printed = |emulator: Emulator| {
        let (sender, receiver) = mpsc::channel();
        launch_count(emulator.on_print(move |text| sender.send(text.to_owned()).unwrap())).unwrap();
        receiver.iter().collect::<Vec<_>>().join("\n")
    };
    let plain = printed(quiet());
    assert!(plain.contains("extra") && plain.contains("18") && !plain.contains("s_mul"), "{plain}");
    assert_eq!(printed(quiet().trace([1, 0, 0], 0)).matches("flat_store_dword").count(), 1);
}

#[test]
fn a_profile_is_kept_on_request() {
    assert_eq!(launch_count(quiet()).unwrap().profile(), None);
    let profile = launch_count(quiet().profile(true)).unwrap().profile().unwrap();
    assert!(profile.contains("main.rs:") && profile.contains("flat_store_dword"), "{profile}");
}

#[test]
fn each_binary_has_an_emulator_that_takes_only_it() {
    let taken: Vec<_> = (count::KERNEL.emulators().iter())
        .map(|device| (device.target(), device.formats().to_vec()))
        .collect();
    let both = |target| [(target, vec![Format::HsaV4]), (target, vec![Format::Amdcl2])];
    assert_eq!(taken, [both(Target::Gfx803), both(Target::Gfx900)].concat());
}

#[test]
fn a_missing_binary_names_what_to_add() {
    let error = count::load(&Emulator::new(Target::Gfx601).format(Format::Clover).build());
    let text = error.unwrap_err().to_string();
    assert!(text.contains("add `gfx601` to `targets` and `clover` to `formats`"), "{text}");
}
