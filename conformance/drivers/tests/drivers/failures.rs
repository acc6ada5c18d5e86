//! What a GPU and its driver can do to a program, made to happen under real ROCr.
//!
//! Each launch here is sound: its kernel stays within its buffers, or the GPU is the stand-in,
//! which confines it.

#![expect(clippy::undocumented_unsafe_blocks, reason = "said once, above")]

use conformance_drivers::{AMD, Driver, thunk};
use gcn_runtime::{Device, ErrorKind, Grid, Target};

use crate::device;
use crate::kernels::{hungry, saxpy, stray, trap};
use crate::matrix::stand_in;
use crate::process::alone;
use crate::suite::assert_fails;

fn on_rocr(gpus: &str, body: fn()) {
    alone(|| Driver::Rocr(gpus).command(), body);
}

#[track_caller]
fn assert_works(device: &Device) {
    let (x, mut y) = (device.upload(&[1.0f32]).unwrap(), device.upload(&[2.0f32]).unwrap());
    unsafe { saxpy::load(device).unwrap().launch(Grid::groups(1), 3.0, &x, &mut y) }.unwrap();
    assert_eq!(y.to_vec().unwrap(), [5.0]);
}

#[test]
fn failed_allocations_are_errors() {
    on_rocr("gfx900", || {
        let device = device();
        thunk::fail_allocations(true);
        assert_fails(device.zeroed::<u8>(16 << 20), ErrorKind::OutOfMemory, "16777216 bytes");
        assert_fails(Device::gpu(), ErrorKind::OutOfMemory, "cannot open");
        thunk::fail_allocations(false);
        assert_works(&device);
    });
}

#[test]
fn missing_scratch_memory_is_an_error() {
    on_rocr("gfx900", || {
        let kernel = hungry::load(&device()).unwrap();
        thunk::fail_allocations(true);
        let launch = unsafe { kernel.launch(Grid::groups(1)) }.unwrap();
        assert_fails(launch.wait(), ErrorKind::OutOfMemory, "scratch");
        thunk::fail_allocations(false);
        assert_works(&device());
    });
}

#[test]
fn queue_errors_stop_one_device() {
    on_rocr("gfx803", || {
        let bystander = device();
        for (code, text) in
            [(2, "INCOMPATIBLE_ARGUMENTS"), (32, "PACKET_FORMAT"), (128, "INVALID_ISA")]
        {
            let device = device();
            let (kernel, buffer) =
                (hungry::load(&device).unwrap(), device.zeroed::<u8>(1).unwrap());
            thunk::fail_next_dispatch(code);
            let launch = unsafe { kernel.launch(Grid::groups(1)) }.unwrap();
            assert_fails(buffer.to_vec(), ErrorKind::Fault, text);
            assert_fails(launch.wait(), ErrorKind::Fault, text);
            assert_fails(unsafe { kernel.launch(Grid::groups(1)) }, ErrorKind::Fault, text);
        }
        assert_works(&bystander);
    });
}

#[test]
fn a_trap_is_an_error() {
    on_rocr("gfx900", || {
        let launch = unsafe { trap::load(&device()).unwrap().launch(Grid::groups(1)) }.unwrap();
        assert_fails(launch.wait(), ErrorKind::Fault, "ILLEGAL_INSTRUCTION");
        assert_works(&device());
    });
}

#[test]
fn a_memory_fault_is_an_error_and_no_abort() {
    on_rocr("gfx900", || {
        let launch =
            unsafe { stray::load(&device()).unwrap().launch(Grid::groups(1), 64) }.unwrap();
        assert_fails(launch.wait(), ErrorKind::Fault, "where it has no memory");
    });
}

#[test]
fn a_failed_opencl_command_is_an_error() {
    alone(
        || stand_in(AMD, "2639.3", "Ellesmere", "gfx803"),
        || {
            let launch = unsafe { trap::load(&device()).unwrap().launch(Grid::groups(1)) }.unwrap();
            assert_fails(launch.wait(), ErrorKind::Fault, "CL_EXEC_STATUS_ERROR");
        },
    );
}

#[test]
fn launches_queue_without_blocking_and_keep_what_they_use() {
    on_rocr("gfx900", || {
        let device = device();
        // ROCr gives memory of this size back to the driver at once, which unmaps it.
        let x = device.upload(&vec![1.0f32; 1 << 20]).unwrap();
        let (kernel, mut y) = (saxpy::load(&device).unwrap(), device.zeroed(64).unwrap());
        thunk::hold_queues(true);
        for _ in 0..1000 {
            unsafe { kernel.launch(Grid::groups(1), 1.0, &x, &mut y) }.unwrap();
        }
        drop((kernel, x, device));
        thunk::hold_queues(false);
        assert_eq!(y.to_vec().unwrap(), [1000.0; 64]);
    });
}

#[test]
fn several_gpus_work_at_once() {
    on_rocr("gfx803,gfx906:sramecc+", || {
        let devices = Device::all();
        assert_eq!(
            devices.iter().map(Device::target).collect::<Vec<_>>(),
            [Target::Gfx803, Target::Gfx906]
        );
        std::thread::scope(|scope| {
            devices.iter().for_each(|device| drop(scope.spawn(|| assert_works(device))))
        });
        let old_format = Device::open("rocr:1:hsa_v2").unwrap();
        assert_fails(saxpy::load(&old_format), ErrorKind::Incompatible, "SRAM ECC");
    });
}

#[test]
fn with_xnack_on_only_formats_that_leave_it_open_load() {
    let replaying = || {
        let mut command = Driver::Rocr("gfx900").command();
        command.env("HSA_XNACK", "1");
        command
    };
    alone(replaying, || {
        assert_works(&device());
        let old_format = Device::open("rocr:hsa_v3").unwrap();
        assert_fails(saxpy::load(&old_format), ErrorKind::Incompatible, "XNACK");
    });
}
