//! Programs, kernel objects, launches and their events.

use std::ffi::{CStr, c_char};
use std::slice;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::time::Instant;

use gcn_isa::TargetSet;
use gcn_object::Dispatch;

use crate::device::{DEVICE, MAX_WORKGROUP};
use crate::handle::create;
use crate::kernel::{Given, Kernel, Kind, load_legacy};
use crate::memory::{Memory, turn};
use crate::{Status, amdcl2, answer, c_string, clover, status};

const PROFILING_COMMAND_START: u32 = 0x1282;

pub(crate) struct Program {
    bytes: Vec<u8>,
    built: OnceLock<Result<Vec<Arc<Kernel>>, String>>,
}

pub(crate) struct KernelObject {
    kernel: Arc<Kernel>,
    given: Mutex<Vec<Option<Given>>>,
}

pub(crate) struct Event {
    /// In nanoseconds.
    start_and_end: [u64; 2],
    failed: bool,
}

fn build(bytes: &[u8], options: &CStr) -> Result<Vec<Kernel>, String> {
    let expect_options = |expected: &CStr| match options == expected {
        true => Ok(()),
        false => Err(format!("the options are {options:?}, not {expected:?}")),
    };
    if DEVICE.is_clover() {
        return if DEVICE.major() < 17 { load_legacy(bytes) } else { clover::load(bytes) };
    }
    if bytes.get(18..20) == Some(&amdcl2::MACHINE) {
        expect_options(c"-cl-std=CL2.0")?;
        return amdcl2::load(bytes);
    }
    let prefers_amdcl2 = DEVICE.major() >= 2004 && !DEVICE.target.is(TargetSet::GFX6);
    expect_options(if prefers_amdcl2 { c"-legacy" } else { c"" })?;
    load_legacy(bytes)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clCreateProgramWithBinary(
    _context: usize,
    _count: u32,
    _device: usize,
    &size: &usize,
    &start: &*const u8,
    _statuses: usize,
    status: Option<&mut Status>,
) -> *const Program {
    // SAFETY: the binary has `size` bytes.
    let bytes = unsafe { slice::from_raw_parts(start, size) }.to_vec();
    create(Ok(Program { bytes, built: OnceLock::new() }), status)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clBuildProgram(
    program: &Program,
    _count: u32,
    _device: usize,
    options: *const c_char,
) -> Status {
    // SAFETY: the options end in NUL.
    let built = build(&program.bytes, unsafe { CStr::from_ptr(options) });
    match program.built.get_or_init(|| Ok(built?.into_iter().map(Arc::new).collect())) {
        Ok(_) => Status::Success,
        Err(_) => Status::BuildProgramFailure,
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetProgramBuildInfo(
    program: &Program,
    _device: usize,
    _log: u32,
    room: usize,
    place: *mut u8,
    size: Option<&mut usize>,
) -> Status {
    let log = program.built.get().and_then(|built| built.as_ref().err());
    // SAFETY: the place has `room` bytes.
    unsafe { answer(&c_string(log.map_or("", String::as_str)), room, place, size) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clCreateKernel(
    program: &Program,
    name: *const c_char,
    status: Option<&mut Status>,
) -> *const KernelObject {
    // SAFETY: the name ends in NUL.
    let name = unsafe { CStr::from_ptr(name) }.to_bytes();
    let mut kernels = program.built.get().into_iter().flatten().flatten();
    let object = kernels.find(|kernel| kernel.name.as_bytes() == name).map(|kernel| KernelObject {
        given: Mutex::new(host_kinds(kernel).map(|_| None).collect()),
        kernel: kernel.clone(),
    });
    create(object.ok_or(Status::InvalidKernelName), status)
}

fn host_kinds(kernel: &Kernel) -> impl Iterator<Item = Kind> {
    kernel.slots.iter().map(|slot| slot.kind).filter(|kind| kind.is_set_by_host())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clSetKernelArg(
    object: &KernelObject,
    index: u32,
    size: usize,
    value: *const u8,
) -> Status {
    let given = match host_kinds(&object.kernel).nth(index as usize) {
        None => return Status::InvalidArgIndex,
        Some(Kind::Local { .. }) if size > 0 && value.is_null() => Given::Local(size),
        Some(Kind::Buffer) if size == size_of::<usize>() && !value.is_null() => {
            // SAFETY: the value is a handle, which is null or alive.
            Given::Buffer(unsafe { value.cast::<Option<&Memory>>().read_unaligned() }.cloned())
        }
        Some(Kind::Value { size: own } | Kind::Structure { size: own })
            if size == own && !value.is_null() =>
        {
            // SAFETY: the value has `size` bytes.
            Given::Bytes(unsafe { slice::from_raw_parts(value, size) }.to_vec())
        }
        Some(_) => return Status::InvalidArgSize,
    };
    object.given.lock().expect("no panic under the lock")[index as usize] = Some(given);
    Status::Success
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clEnqueueNDRangeKernel(
    _queue: usize,
    object: &KernelObject,
    dimensions: u32,
    offset: *const usize,
    grid: *const usize,
    workgroup: *const usize,
    _waits: u32,
    _wait_list: usize,
    event: &mut *const Event,
) -> Status {
    let axes = |sizes: *const usize, unused| {
        // SAFETY: each array has an element for each dimension.
        let sizes = unsafe { slice::from_raw_parts(sizes, dimensions as usize) };
        std::array::from_fn(|axis| *sizes.get(axis).unwrap_or(&unused))
    };
    let launched =
        launch(object, dimensions as u8, axes(offset, 0), axes(grid, 1), axes(workgroup, 1));
    status(launched.map(|finished| *event = create(Ok(finished), None)))
}

fn launch(
    object: &KernelObject,
    dimensions: u8,
    offset: [usize; 3],
    grid: [usize; 3],
    workgroup: [usize; 3],
) -> Result<Event, Status> {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    let is_required = object.kernel.required_workgroup.is_none_or(|size| size == workgroup);
    if !is_required || workgroup.iter().product::<usize>() > MAX_WORKGROUP {
        return Err(Status::InvalidWorkGroupSize);
    }
    let given = object.given.lock().expect("no panic under the lock");
    let given: Option<Vec<_>> = given.iter().map(Option::as_ref).collect();
    let dispatch = Dispatch {
        dimensions,
        grid: grid.map(|size| size as u32),
        workgroup: workgroup.map(|size| size as u16),
        offset: offset.map(|offset| offset as u64),
    };
    let _turn = turn();
    let start = EPOCH.elapsed();
    let outcome = object.kernel.run(dispatch, &given.ok_or(Status::InvalidKernelArgs)?);
    let failed =
        outcome.inspect_err(|error| eprintln!("the stand-in's GPU stops: {error}")).is_err();
    Ok(Event { start_and_end: [start, EPOCH.elapsed()].map(|time| time.as_nanos() as u64), failed })
}

#[unsafe(no_mangle)]
extern "C" fn clWaitForEvents(_one: u32, event: &&Event) -> Status {
    if event.failed { Status::ExecStatusErrorForEventsInWaitList } else { Status::Success }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetEventProfilingInfo(
    event: &Event,
    key: u32,
    room: usize,
    place: *mut u8,
    size: Option<&mut usize>,
) -> Status {
    let time = event.start_and_end[usize::from(key != PROFILING_COMMAND_START)];
    // SAFETY: the place has `room` bytes.
    unsafe { answer(&time.to_ne_bytes(), room, place, size) }
}
