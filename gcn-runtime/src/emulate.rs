//! `kernel::emulate`: runs every binary on host slices, and compares the results.

use std::sync::Once;

use bytemuck::Pod;
use gcn_emu::{Listener, StandardError};

use crate::arg::Given;
use crate::buffer::{View, Viewable};
use crate::{
    __support as support, Arg, Buffer, Device, Error, ErrorKind, Grid, Kernel, Local, Result,
};

/// An argument of `emulate`.
pub struct HostArg<'a>(Host<'a>);

enum Host<'a> {
    Plain(Arg<'a>),
    Input(&'a [u8], Elements),
    Output(&'a mut [u8], Elements),
}

#[derive(Clone, Copy)]
struct Elements {
    len: usize,
    size: usize,
}

impl Elements {
    fn of<T>(slice: &[T]) -> Self {
        Self { len: slice.len(), size: size_of::<T>() }
    }

    fn view(self, buffer: &Buffer<u8>) -> View<'_> {
        View { len: self.len, element_size: self.size, ..buffer.view() }
    }
}

/// A number or a vector.
pub fn host_value<T: Pod>(value: &T) -> HostArg<'_> {
    HostArg(Host::Plain(support::arg_value(value)))
}

/// A `&[T]`.
pub fn host_slice<T: Pod>(slice: &[T]) -> HostArg<'_> {
    HostArg(Host::Input(bytemuck::cast_slice(slice), Elements::of(slice)))
}

/// A `&mut [T]`.
pub fn host_slice_mut<T: Pod>(slice: &mut [T]) -> HostArg<'_> {
    let elements = Elements::of(slice);
    HostArg(Host::Output(bytemuck::cast_slice_mut(slice), elements))
}

/// A `Local<T>`.
pub fn host_local<T>(local: Local<T>) -> HostArg<'static> {
    HostArg(Host::Plain(local.into()))
}

/// What a run left in each argument; nothing for all but `&mut [T]`.
type Outputs = Vec<Vec<u8>>;

/// Runs every binary with all checks on. The slices change only if all succeed and agree.
pub fn emulate(kernel: &Kernel, grid: Grid, args: &mut [HostArg<'_>]) -> Result<()> {
    let mut first = None;
    for binary in kernel.binaries {
        // Each binary prints its own `dbg!`s, which would otherwise look like those of one run.
        let (heading, once) = (format!("`{}` for {binary}:", kernel.name), Once::new());
        let print = move |text: &str| {
            once.call_once(|| StandardError.print(&heading));
            StandardError.print(text);
        };
        let device = binary.emulator().on_print(print).build();
        let outputs = run(kernel, &device, grid, args).map_err(|error| error.within(binary))?;
        let Some((reference, expected)) = &first else {
            first = Some((binary, outputs));
            continue;
        };
        if let Some(difference) = difference(kernel, args, expected, &outputs) {
            let message = format!(
                "the binaries of `{}` for {reference} and for {binary} disagree: {difference}",
                kernel.name
            );
            return Err(Error::new(ErrorKind::Disagreement, message));
        }
    }
    for (arg, output) in args.iter_mut().zip(first.iter().flat_map(|(_, outputs)| outputs)) {
        if let Host::Output(bytes, _) = &mut arg.0 {
            bytes.copy_from_slice(output);
        }
    }
    Ok(())
}

fn run(kernel: &Kernel, device: &Device, grid: Grid, hosts: &[HostArg<'_>]) -> Result<Outputs> {
    let upload = |host: &HostArg<'_>| match &host.0 {
        Host::Plain(_) => device.upload::<u8>(&[]),
        Host::Input(bytes, _) => device.upload(bytes),
        Host::Output(bytes, _) => device.upload(bytes),
    };
    let buffers = hosts.iter().map(upload).collect::<Result<Vec<_>>>()?;
    let args: Vec<_> = (hosts.iter().zip(&buffers))
        .map(|(host, buffer)| match &host.0 {
            Host::Plain(arg) => arg.clone(),
            Host::Input(_, elements) | Host::Output(_, elements) => Arg(Given::Buffer {
                view: elements.view(buffer),
                writable: matches!(host.0, Host::Output(..)),
            }),
        })
        .collect();
    let function = support::load(kernel, device)?;
    // SAFETY: the device is an emulator, which confines a kernel to its arguments.
    unsafe { support::launch(kernel, &function, grid, &args) }?.wait()?;
    (hosts.iter().zip(&buffers))
        .map(|(host, buffer)| match host.0 {
            Host::Output(..) => buffer.to_vec(),
            Host::Plain(_) | Host::Input(..) => Ok(Vec::new()),
        })
        .collect()
}

/// Describes the first argument in which two runs differ.
fn difference(kernel: &Kernel, args: &[HostArg<'_>], a: &Outputs, b: &Outputs) -> Option<String> {
    args.iter().enumerate().find_map(|(position, arg)| {
        let (a, b) = (&a[position], &b[position]);
        let Host::Output(_, Elements { len, size }) = arg.0 else { return None };
        if a == b {
            return None;
        }
        let pairs = a.chunks(size).zip(b.chunks(size)).enumerate();
        let mut differing = pairs.filter(|(_, (a, b))| a != b);
        let (index, (a, b)) = differing.next()?;
        let argument = kernel.arguments[position];
        Some(format!(
            "`{}[{index}]` is {} and {} ({} of {len} elements differ)",
            argument.name,
            show(a, argument.type_name),
            show(b, argument.type_name),
            differing.count() + 1,
        ))
    })
}

fn show(element: &[u8], type_name: &str) -> String {
    let bits: String = element.iter().rev().map(|byte| format!("{byte:02x}")).collect();
    let unsigned = element.iter().rfold(0, |number: u64, &byte| number << 8 | u64::from(byte));
    match (type_name, element.try_into(), element.try_into()) {
        ("f32", Ok(bytes), _) => format!("{:?} (0x{bits})", f32::from_le_bytes(bytes)),
        ("f64", _, Ok(bytes)) => format!("{:?} (0x{bits})", f64::from_le_bytes(bytes)),
        ("u8" | "u16" | "u32" | "u64", ..) => unsigned.to_string(),
        ("i8" | "i16" | "i32" | "i64", ..) => {
            let unused = 64usize.saturating_sub(8 * element.len());
            ((unsigned << unused) as i64 >> unused).to_string()
        }
        _ => format!("0x{bits}"),
    }
}
