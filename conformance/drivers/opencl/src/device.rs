//! The one platform and device, with their contexts and queues.

use std::sync::LazyLock;

use gcn_isa::Target;

use crate::handle::create;
use crate::{Status, answer, c_string};

const DEVICE_MAX_WORK_GROUP_SIZE: u32 = 0x1004;
const DEVICE_ADDRESS_BITS: u32 = 0x100d;
const DEVICE_MEM_BASE_ADDR_ALIGN: u32 = 0x1019;
const DEVICE_LOCAL_MEM_SIZE: u32 = 0x1023;
const DEVICE_NAME: u32 = 0x102b;
const DRIVER_VERSION: u32 = 0x102d;
const DEVICE_VERSION: u32 = 0x102f;

pub(crate) const MAX_WORKGROUP: usize = 256;
pub(crate) const LDS_BYTES: u32 = 32 << 10;

pub(crate) struct Device {
    platform: String,
    pub(crate) driver: String,
    pub(crate) name: String,
    pub(crate) target: Target,
}

pub(crate) static DEVICE: LazyLock<Device> = LazyLock::new(|| {
    let variable = |name| std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set"));
    Device {
        platform: variable("STAND_IN_PLATFORM"),
        driver: variable("STAND_IN_DRIVER"),
        name: variable("STAND_IN_DEVICE"),
        target: variable("STAND_IN_TARGET").parse().expect("a target"),
    }
});

impl Device {
    pub(crate) fn is_clover(&self) -> bool {
        self.platform == "Clover"
    }

    /// The first number of the driver's version.
    pub(crate) fn major(&self) -> u32 {
        self.driver.split('.').next().and_then(|major| major.parse().ok()).expect("a version")
    }

    /// Of a sub-buffer, in bytes.
    pub(crate) fn alignment(&self) -> usize {
        if self.is_clover() { 4096 } else { 256 }
    }
}

fn only_one(first: Option<&mut *const Device>, count: Option<&mut u32>) -> Status {
    first.into_iter().for_each(|first| *first = &*DEVICE);
    count.into_iter().for_each(|count| *count = 1);
    Status::Success
}

#[unsafe(no_mangle)]
extern "C" fn clGetPlatformIDs(
    _room: u32,
    first: Option<&mut *const Device>,
    count: Option<&mut u32>,
) -> Status {
    only_one(first, count)
}

#[unsafe(no_mangle)]
extern "C" fn clGetDeviceIDs(
    _platform: usize,
    _kind: u64,
    _room: u32,
    first: Option<&mut *const Device>,
    count: Option<&mut u32>,
) -> Status {
    only_one(first, count)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetPlatformInfo(
    device: &Device,
    _name: u32,
    room: usize,
    place: *mut u8,
    size: Option<&mut usize>,
) -> Status {
    // SAFETY: the place has `room` bytes.
    unsafe { answer(&c_string(&device.platform), room, place, size) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetDeviceInfo(
    device: &Device,
    key: u32,
    room: usize,
    place: *mut u8,
    size: Option<&mut usize>,
) -> Status {
    let value = match key {
        DEVICE_NAME => c_string(&device.name),
        DRIVER_VERSION => c_string(&device.driver),
        DEVICE_VERSION if device.is_clover() => {
            c_string(&format!("OpenCL 1.1 Mesa {}", device.driver))
        }
        DEVICE_VERSION => c_string(&format!("OpenCL 1.2 AMD-APP ({})", device.major())),
        DEVICE_MAX_WORK_GROUP_SIZE => MAX_WORKGROUP.to_ne_bytes().into(),
        DEVICE_LOCAL_MEM_SIZE => u64::from(LDS_BYTES).to_ne_bytes().into(),
        DEVICE_MEM_BASE_ADDR_ALIGN => (8 * device.alignment() as u32).to_ne_bytes().into(),
        DEVICE_ADDRESS_BITS => 64u32.to_ne_bytes().into(),
        _ => return Status::Unheard,
    };
    // SAFETY: the place has `room` bytes.
    unsafe { answer(&value, room, place, size) }
}

#[unsafe(no_mangle)]
extern "C" fn clCreateContext(
    _properties: usize,
    _count: u32,
    _devices: usize,
    _callback: usize,
    _data: usize,
    status: Option<&mut Status>,
) -> *const () {
    create(Ok(()), status)
}

#[unsafe(no_mangle)]
extern "C" fn clCreateCommandQueue(
    _context: usize,
    _device: usize,
    _properties: u64,
    status: Option<&mut Status>,
) -> *const () {
    create(Ok(()), status)
}

#[unsafe(no_mangle)]
extern "C" fn clFlush(_queue: usize) -> Status {
    Status::Success
}

#[unsafe(no_mangle)]
extern "C" fn clFinish(_queue: usize) -> Status {
    Status::Success
}
