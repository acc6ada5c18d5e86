//! A launch's arguments, and the addresses that its buffers get.

use gcn_object::{ArgumentKind, Pointee, Value};

use crate::memory::{Contents, Pointer, Region, layout};
use crate::{Error, View};

/// What a launch passes for one parameter.
#[derive(Clone, Copy, Debug)]
pub enum Argument<'a> {
    /// A number, vector or structure.
    Bytes(&'a [u8]),
    /// A pointer to global memory.
    Buffer {
        /// What it reaches.
        view: View<'a>,
        /// Whether the kernel may write there.
        writable: bool,
        /// The size of an element, for the indices in reports. By default the metadata gives it.
        element_size: Option<usize>,
    },
    /// So many bytes of LDS.
    Local(u32),
}

impl<'a> Argument<'a> {
    /// A buffer that the kernel may only read.
    pub fn input(view: View<'a>) -> Argument<'a> {
        Argument::Buffer { view, writable: false, element_size: None }
    }

    /// A buffer that the kernel may read and write.
    pub fn output(view: View<'a>) -> Argument<'a> {
        Argument::Buffer { view, writable: true, element_size: None }
    }
}

/// Gives each buffer an address, far from the others so that a stray index hits none of them.
/// Buffers that overlap in the host overlap alike for the kernel.
pub(super) fn place<'a>(
    kernel: &gcn_object::Kernel,
    arguments: &[Argument<'a>],
) -> Result<(Vec<Region<'a>>, Vec<Value<'a>>), Error> {
    let mut spans: Vec<View<'a>> = Vec::new();
    for argument in arguments {
        if let Argument::Buffer { mut view, .. } = *argument {
            spans.retain(|&span| span.join(view).map(|joined| view = joined).is_none());
            spans.push(view);
        }
    }
    let narrow = kernel.parameters().any(|parameter| {
        matches!(parameter.kind, ArgumentKind::Buffer { descriptor: None, .. })
            && parameter.size == 4
    });
    let (mut next, gap, end) = if narrow { layout::NARROW_BUFFERS } else { layout::BUFFERS };
    let mut regions = Vec::new();
    for &span in &spans {
        regions.push(Region::new(next, span, false, Contents::Arguments(Vec::new())));
        next = (next + span.len() as u64).next_multiple_of(gap) + gap + layout::BUFFER_OFFSET;
        if next > end {
            return Err(Error::refused("the buffers do not fit the kernel's address space"));
        }
    }
    let mut parameters = kernel.parameters();
    let mut values = Vec::new();
    for (index, argument) in arguments.iter().enumerate() {
        let parameter = parameters.next();
        values.push(match *argument {
            Argument::Bytes(bytes) => Value::Bytes(bytes),
            Argument::Local(bytes) => Value::Local(bytes),
            Argument::Buffer { view, writable, element_size } => {
                let holds = |span: &View<'_>| match view.is_empty() {
                    true => span.is_empty() && span.host_address() == view.host_address(),
                    false => span.join(view).is_some(),
                };
                let span = spans.iter().position(holds).expect("every buffer is in a span");
                let (region, start) =
                    (&mut regions[span], view.host_address() - spans[span].host_address());
                region.writable |= writable;
                if let Contents::Arguments(pointers) = &mut region.contents {
                    pointers.push(Pointer {
                        name: name(parameter, index),
                        bytes: start..start + view.len(),
                        element_size: element_size.or(pointee_size(parameter)).unwrap_or(1).max(1),
                    });
                }
                Value::Buffer(region.address + start as u64)
            }
        });
    }
    Ok((regions, values))
}

fn name(parameter: Option<&gcn_object::Argument>, index: usize) -> String {
    match parameter {
        Some(parameter) if !parameter.name.is_empty() => parameter.name.clone(),
        _ => format!("argument_{}", index + 1),
    }
}

fn pointee_size(parameter: Option<&gcn_object::Argument>) -> Option<usize> {
    match parameter?.kind {
        ArgumentKind::Buffer { pointee: Pointee::Value(value), .. } => Some(value.size() as usize),
        _ => None,
    }
}
