//! The platforms, and what their devices report.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex};

use gcn_object::PointerWidth;
use ocl::core::{DeviceId, PlatformId};
use ocl::ffi;

use super::identity::{self, Family, Identity};
use super::queue::Queue;
use super::status::{call, text};
use crate::backend::lock;
use crate::discovery::Platforms;
use crate::error::list;
use crate::info::{ALIGNMENT, Info};
use crate::{Backend, Found, Result};

/// What a kernel with a required size may have. AMD's standard limit is only 256.
const DEVICE_MAX_WORK_GROUP_SIZE_AMD: ffi::cl_device_info = 0x4031;

/// A usable device.
#[derive(Clone)]
pub(super) struct Gpu {
    pub(super) platform: PlatformId,
    pub(super) device: DeviceId,
    pub(super) name: String,
    pub(super) identity: Identity,
}

/// Every device of the platforms, or the reason that there is none. Those that may load GCN code
/// come first, so that their numbers do not depend on `which`.
pub(crate) fn find(which: Platforms) -> Vec<Found> {
    // Some loaders and drivers start up wrongly when two threads call them at once.
    static STARTING: Mutex<()> = Mutex::new(());
    let _starting = lock(&STARTING);

    // SAFETY: `handles` passes a list with room for `count` handles.
    let platforms =
        handles(|count, list, total| unsafe { call!(clGetPlatformIDs(count, list, total)) });
    let mut platforms: Vec<_> = platforms.into_iter().filter_map(named_platform).collect();
    platforms.sort_by_key(|(_, name)| !identity::loads_gcn(name));
    let mut found = Vec::new();
    for (platform, name) in &platforms {
        if which == Platforms::All || identity::loads_gcn(name) {
            for device in devices(*platform) {
                let index = found.len();
                found.push(describe(index, *platform, name, device).unwrap_or_else(|error| {
                    Found::unusable(Backend::OpenCl, index, "a device", name, error.to_string())
                }));
            }
        }
    }
    if found.is_empty() {
        let why = match list(platforms.iter().map(|(_, name)| name)) {
            _ if platforms.is_empty() => "the OpenCL loader has no platform".to_owned(),
            names => format!("no platform has a device; the platforms are {names}"),
        };
        found.push(Found::nothing(Backend::OpenCl, why));
    }
    found
}

/// Gathers platforms or devices. A failure means that there are none.
fn handles(query: impl Fn(u32, *mut *mut c_void, *mut u32) -> Result<()>) -> Vec<*mut c_void> {
    let mut count = 0;
    if query(0, null_mut(), &mut count).is_err() {
        return Vec::new();
    }
    let mut list = vec![null_mut(); count as usize];
    let _ = query(count, list.as_mut_ptr(), null_mut());
    list.retain(|handle| !handle.is_null());
    list
}

fn named_platform(raw: ffi::cl_platform_id) -> Option<(PlatformId, String)> {
    // SAFETY: the handle is the loader's, and `text` passes a place of `size` bytes.
    unsafe {
        let name = text(|size, place, needed| {
            call!(clGetPlatformInfo(raw, ffi::CL_PLATFORM_NAME, size, place, needed))
        });
        Some((PlatformId::from_raw(raw), name.ok()?))
    }
}

fn devices(platform: PlatformId) -> impl Iterator<Item = DeviceId> {
    let (platform, any) = (platform.as_ptr(), ffi::CL_DEVICE_TYPE_ALL);
    // SAFETY: `handles` passes a list with room for `count` handles.
    let raw = handles(|count, list, total| unsafe {
        call!(clGetDeviceIDs(platform, any, count, list, total))
    });
    // SAFETY: the handles are the platform's, and not null.
    raw.into_iter().map(|device| unsafe { DeviceId::from_raw(device) })
}

pub(super) fn device_text(device: DeviceId, key: ffi::cl_device_info) -> Result<String> {
    // SAFETY: `text` passes a place of `size` bytes.
    text(|size, place, needed| unsafe {
        call!(clGetDeviceInfo(device.as_raw(), key, size, place, needed))
    })
}

fn device_number<T: bytemuck::Pod>(device: DeviceId, key: ffi::cl_device_info) -> Result<T> {
    let mut number = T::zeroed();
    let place = (&raw mut number).cast();
    // SAFETY: the driver writes no more than the size that it is given.
    unsafe { call!(clGetDeviceInfo(device.as_raw(), key, size_of::<T>(), place, null_mut()))? };
    Ok(number)
}

fn describe(
    index: usize,
    platform: PlatformId,
    platform_name: &str,
    device: DeviceId,
) -> Result<Found> {
    let name = device_text(device, ffi::CL_DEVICE_NAME)?;
    let version = device_text(device, ffi::CL_DRIVER_VERSION)?;
    let identity = match Identity::of(platform_name, &version, &name) {
        Ok(identity) => identity,
        Err(why) => {
            let driver = format!("{platform_name} {version}");
            return Ok(Found::unusable(Backend::OpenCl, index, &name, &driver, why));
        }
    };
    let max_workgroup = device_number(device, DEVICE_MAX_WORK_GROUP_SIZE_AMD)
        .or_else(|_| device_number(device, ffi::CL_DEVICE_MAX_WORK_GROUP_SIZE))?;
    let lds: u64 = device_number(device, ffi::CL_DEVICE_LOCAL_MEM_SIZE)?;
    let alignment_bits: u32 = device_number(device, ffi::CL_DEVICE_MEM_BASE_ADDR_ALIGN)?;
    let is_clover = matches!(identity.family, Family::Clover(_));
    let info = Info {
        backend: Backend::OpenCl,
        name: name.clone(),
        driver: format!("{} OpenCL {version}", identity.family.name()),
        id: identity.id,
        formats: identity.formats.clone(),
        max_workgroup,
        lds: lds.try_into().unwrap_or(u32::MAX),
        has_gds: identity.family != Family::Rocm,
        locals_follow_lds: !is_clover,
        alignment: ALIGNMENT.max(alignment_bits as usize / 8),
        pointer_width: match device_number(device, ffi::CL_DEVICE_ADDRESS_BITS)? {
            // Clover's kernels have 64-bit pointers whatever old versions report.
            _ if is_clover => None,
            32u32 => Some(PointerWidth::Bits32),
            _ => Some(PointerWidth::Bits64),
        },
    };
    let gpu = Gpu { platform, device, name, identity };
    Ok(Found::usable(index, info, move || Ok(Box::new(Arc::new(Queue::new(gpu.clone())?)))))
}
