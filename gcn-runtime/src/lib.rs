//! AMD GCN assembly inline in Rust: checked at compile time, run on a GPU or an emulator.
//!
//! [`gcn_kernel!`] assembles a kernel while the crate compiles, and its page describes the
//! language. The rest of this crate runs the result.
//!
//! ```
//! use gcn_runtime::{Device, Grid, gcn_kernel};
//!
//! gcn_kernel! {
//!     /// out[i] = i * i
//!     #[kernel(targets = [gfx900, gfx906], workgroup_size = 64)]
//!     fn squares(out: &mut [u32]) {
//!         let base: sgpr[2];
//!         let count: sgpr;
//!         let i, square: vgpr;
//!
//!         s_load_dwordx2 base, arg(out)
//!         s_load_dword count, len(out)
//!         global_id_x!(i)
//!         s_waitcnt lgkmcnt(0)
//!         v_cmp_gt_u32 vcc, count, i
//!         s_and_b64 exec, exec, vcc
//!         v_mul_lo_u32 square, i, i
//!         v_lshlrev_b32 i, 2, i
//!         global_store_dword i, square, base
//!         s_endpgm
//!     }
//! }
//!
//! // A test: every binary runs on the emulator, with all checks on.
//! let mut out = [0; 5];
//! squares::emulate(Grid::covering(5), &mut out)?;
//! assert_eq!(out, [0, 1, 4, 9, 16]);
//!
//! // A program: on a GPU if there is one, and else on the emulator.
//! let device = Device::best_for(squares::KERNEL)?;
//! let mut out = device.zeroed(1000)?;
//! // SAFETY: the kernel stays below the length of `out`.
//! unsafe { squares::load(&device)?.launch(Grid::covering(1000), &mut out)? };
//! assert_eq!(out.to_vec()?[999], 998_001);
//! # Ok::<(), gcn_runtime::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | choose where to run | [`Device`], [`Emulator`], [`Found`] |
//! | move data | [`Buffer`], [`Slice`], [`SliceMut`], [`Local`] |
//! | shape a launch, and wait for it | [`Grid`], [`Launch`] |
//! | look at what the macro made | [`Kernel`], [`Binary`], [`Resources`] |
//! | run a code object from elsewhere | [`Module`], [`Function`], [`Arg`] |
//!
//! # Back ends
//!
//! | Back end | Needs |
//! |---|---|
//! | the emulator | nothing |
//! | ROCr | ROCm's `libhsa-runtime64`, which is loaded at run time if it is there |
//! | OpenCL | the cargo feature `opencl`; the program then needs the OpenCL library to build and to start |
//!
//! The GPU back ends are tested against AMD's runtimes over an emulated GPU. None has run on
//! hardware.
//!
//! # Order and faults
//!
//! A device has one queue. A launch starts when those before it have ended, and a transfer waits
//! for all of them. Devices, buffers and loaded kernels are `Send + Sync`, and may be dropped while
//! launches use them.
//!
//! A kernel's fault is an [`Error`] from `launch`, from [`Launch::wait`], or at the latest from the
//! next transfer. On the emulator, [`Error::rule`] names the rule that it broke.
//!
//! # Environment
//!
//! | Variable | Effect |
//! |---|---|
//! | `GCN_DEVICE` | overrides [`Device::best_for`], with a text that [`Device::open`] takes |
//! | `GCN_ROCR_LIBRARY` | the file to load as ROCr |
//! | `ROCM_PATH` | where ROCm is, if the system's loader does not find ROCr; by default `/opt/rocm` |

#[doc(hidden)]
#[path = "support.rs"]
pub mod __support;
mod arg;
mod backend;
mod buffer;
mod device;
mod discovery;
mod emulate;
mod emulator;
mod error;
mod function;
mod grid;
mod info;
mod kernel;
mod launch;
mod module;
mod patch;
mod selector;
mod source_map;

pub use arg::{Arg, Local};
pub use buffer::{Buffer, DeviceSlice, DeviceSliceMut, Slice, SliceMut};
#[doc(no_inline)]
pub use bytemuck::{self, Pod};
pub use device::Device;
pub use discovery::Found;
pub use emulator::Emulator;
pub use error::{Error, ErrorKind, Result};
pub use function::Function;
pub use gcn_isa::{Target, UnknownTarget};
pub use gcn_macros::gcn_kernel;
pub use gcn_object::{Format, Limit, Resources, UnknownFormat};
pub use grid::{Extent, Grid};
pub use info::Backend;
pub use kernel::{Argument, ArgumentKind, Binary, Kernel};
pub use launch::Launch;
pub use module::Module;
