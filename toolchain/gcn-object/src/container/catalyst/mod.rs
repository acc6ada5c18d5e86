//! Catalyst's OpenCL 1.2 binaries: for each kernel a text of metadata, and a CAL image whose notes
//! are its header.

mod describe;
mod metadata;
mod notes;
mod options;
mod read;
mod write;

use std::sync::Arc;

use gcn_isa::Target::{self, *};

pub use options::{CatalystImage, CatalystOptions};
pub(crate) use read::read;
pub(crate) use write::write;

use crate::error::error;
use crate::{CodeObject, Result};

/// What Catalyst records of a kernel, beside its code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CatalystKernel {
    /// Lines such as `;pointer:a:float:1:1:0:uav:12:4:RO:0:0`.
    pub metadata: String,
    /// Eight words with the sizes of its private and local memory.
    pub header: Vec<u8>,
    /// The CAL notes: each one's type and contents.
    pub notes: Vec<(u32, Vec<u8>)>,
    /// The CAL image's `.data`, if it is not the usual zeros.
    pub data: Option<Vec<u8>>,
    /// The program's constants, and the id of the buffer through which the kernel reads them.
    pub constants: Option<(u32, Arc<[u8]>)>,
}

/// A GPU as Catalyst knows it.
struct Device {
    name: &'static str,
    target: Target,
    /// The `e_machine` of its files.
    machine: u16,
    /// The machine of its CAL images.
    cal_machine: u32,
}

const fn row(name: &'static str, target: Target, machine: u16, cal_machine: u32) -> Device {
    Device { name, target, machine, cal_machine }
}

/// The first device of a target stands for it.
const DEVICES: &[Device] = &[
    row("Tahiti", Gfx600, 0x3fd, 0x1a),
    row("Pitcairn", Gfx601, 0x3fe, 0x1b),
    row("Capeverde", Gfx601, 0x3ff, 0x1c),
    row("Oland", Gfx602, 0x402, 0x20),
    row("Bonaire", Gfx704, 0x403, 0x21),
    row("Spectre", Gfx700, 0x404, 0x22),
    row("Spooky", Gfx700, 0x405, 0x23),
    row("Kalindi", Gfx703, 0x406, 0x24),
    row("Hainan", Gfx602, 0x407, 0x25),
    row("Hawaii", Gfx701, 0x408, 0x27),
    row("Hawaii", Gfx702, 0x408, 0x27),
    row("Tonga", Gfx802, 0x40a, 0x2a),
    row("Iceland", Gfx802, 0x409, 0x29),
    row("Mullins", Gfx703, 0x40b, 0x2b),
    row("Fiji", Gfx803, 0x40c, 0x2d),
    row("Carrizo", Gfx801, 0x40d, 0x2e),
    row("Ellesmere", Gfx803, 0x40e, 0x2f),
    row("Baffin", Gfx803, 0x40f, 0x2c),
    row("Stoney", Gfx810, 0x411, 0x31),
    row("gfx804", Gfx803, 0x412, 0x32),
];

pub(crate) fn is_machine(machine: u16) -> bool {
    DEVICES.iter().any(|device| device.machine == machine)
}

/// The device that the object names, or else one of its target.
fn device(object: &CodeObject) -> Result<&'static Device> {
    let (name, target) = (object.details.device.as_deref().unwrap_or_default(), object.target());
    let candidates = DEVICES.iter().filter(|device| device.target == target);
    let device = candidates.min_by_key(|device| !device.name.eq_ignore_ascii_case(name));
    device.ok_or_else(|| error!("no driver loads catalyst on {target}"))
}

const OPTIONS_SYMBOL: &str = "__OpenCL_compile_options";
const CONSTANTS_SYMBOL: &str = "__OpenCL_0_global";
/// The type of the segment that lists a CAL image's encodings.
const PT_ENCODINGS: u32 = 0x7000_0002;
const DATA_SIZE: usize = 4736;

fn symbol_name(kernel: &str, part: &str) -> String {
    format!("__OpenCL_{kernel}_{part}")
}
