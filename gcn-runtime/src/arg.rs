//! The arguments of a launch.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;
use gcn_object::Value;

use crate::buffer::View;
use crate::{Buffer, DeviceSlice};

/// Room in LDS for each workgroup, sized at launch. The kernel gets its byte offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local<T> {
    len: usize,
    element: PhantomData<fn() -> T>,
}

impl<T> Local<T> {
    /// Room for this many elements. Their values at the start are undefined.
    pub const fn new(elements: usize) -> Self {
        Self { len: elements, element: PhantomData }
    }
}

/// One argument of [`Function::launch`](crate::Function::launch).
///
/// Numbers, `&Buffer<T>` and [`Local`] also convert with `into()`.
#[derive(Clone)]
pub struct Arg<'a>(pub(crate) Given<'a>);

#[derive(Clone)]
pub(crate) enum Given<'a> {
    /// Scalars stay off the heap, since they are made anew for every launch.
    Scalar {
        bytes: [u8; 8],
        size: usize,
    },
    Bytes(Cow<'a, [u8]>),
    Buffer {
        view: View<'a>,
        writable: bool,
    },
    Local {
        size: usize,
    },
}

impl<'a> Arg<'a> {
    /// A number, a vector or a struct, passed by value.
    pub fn value<T: Pod>(value: T) -> Self {
        let given = bytemuck::bytes_of(&value);
        let mut bytes = [0; 8];
        Self(match bytes.get_mut(..given.len()) {
            Some(start) => {
                start.copy_from_slice(given);
                Given::Scalar { bytes, size: given.len() }
            }
            None => Given::Bytes(given.to_vec().into()),
        })
    }

    /// A value, given as its little-endian bytes.
    pub fn bytes(bytes: &'a [u8]) -> Self {
        Self(Given::Bytes(bytes.into()))
    }

    /// A buffer or a sub-range, which the kernel may read and write. One buffer may be passed for
    /// several arguments.
    pub fn buffer<T>(buffer: &'a impl DeviceSlice<T>) -> Self {
        Self(Given::Buffer { view: buffer.view(), writable: true })
    }

    /// A buffer or a sub-range that the kernel may only read. The emulator enforces that, as the
    /// rule `read_only`.
    pub fn read_only<T>(buffer: &'a impl DeviceSlice<T>) -> Self {
        Self(Given::Buffer { view: buffer.view(), writable: false })
    }

    /// This many bytes of LDS for each workgroup.
    pub fn local(bytes: usize) -> Self {
        Self(Given::Local { size: bytes })
    }
}

impl Given<'_> {
    /// The bytes of an argument that is passed by value, and else none.
    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Self::Scalar { bytes, size } => &bytes[..*size],
            Self::Bytes(bytes) => bytes,
            Self::Buffer { .. } | Self::Local { .. } => &[],
        }
    }

    /// The argument as an ABI places it.
    pub(crate) fn to_value(&self, address: impl Fn(&View<'_>) -> u64) -> Value<'_> {
        match self {
            Self::Buffer { view, .. } => Value::Buffer(address(view)),
            Self::Local { size } => Value::Local((*size).try_into().unwrap_or(u32::MAX)),
            Self::Scalar { .. } | Self::Bytes(_) => Value::Bytes(self.bytes()),
        }
    }
}

impl fmt::Debug for Arg<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Given::Scalar { size, .. } => write!(f, "a value of {size} bytes"),
            Given::Bytes(bytes) => write!(f, "a value of {} bytes", bytes.len()),
            Given::Buffer { view, .. } => write!(f, "a buffer of {} bytes", view.size()),
            Given::Local { size } => write!(f, "{size} bytes of LDS"),
        }
    }
}

impl<'a, T: Pod> From<&'a Buffer<T>> for Arg<'a> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        Self::buffer(buffer)
    }
}

impl<'a, T: Pod> From<&'a mut Buffer<T>> for Arg<'a> {
    fn from(buffer: &'a mut Buffer<T>) -> Self {
        Self::buffer(buffer)
    }
}

impl<T> From<Local<T>> for Arg<'_> {
    fn from(local: Local<T>) -> Self {
        Self::local(local.len.saturating_mul(size_of::<T>()))
    }
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl From<$number> for Arg<'_> {
            fn from(number: $number) -> Self {
                Self::value(number)
            }
        }
    )*};
}

numbers!(u8 u16 u32 u64 i8 i16 i32 i64 f32 f64);
