//! Device memory, and typed views of it.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

use bytemuck::Pod;

use crate::backend::Memory;
use crate::{Device, Error, Result};

/// An array in a device's memory, from [`Device::upload`] or [`Device::zeroed`].
///
/// Transfers wait for the launches queued before them. A buffer may be dropped at any time: its
/// memory is freed once the launches that use it have finished.
pub struct Buffer<T> {
    allocation: Allocation,
    len: usize,
    element: PhantomData<fn() -> T>,
}

/// A sub-range of a [`Buffer`], which a kernel takes as `&[T]`.
#[derive(Clone, Copy)]
pub struct Slice<'a, T> {
    view: View<'a>,
    element: PhantomData<fn() -> T>,
}

/// A sub-range of a [`Buffer`], which a kernel takes as `&mut [T]` or `&[T]`.
pub struct SliceMut<'a, T> {
    view: View<'a>,
    element: PhantomData<fn() -> T>,
}

/// What a launch takes for a `&[T]` argument: a [`Buffer`], a [`Slice`] or a [`SliceMut`].
#[diagnostic::on_unimplemented(
    message = "the kernel takes a device buffer of `{T}`, and `{Self}` is not one",
    note = "`device.upload(&data)` makes a `Buffer` from a slice on the host"
)]
pub trait DeviceSlice<T>: sealed::Viewable {}

/// What a launch takes for a `&mut [T]` argument: a [`Buffer`] or a [`SliceMut`].
#[diagnostic::on_unimplemented(
    message = "the kernel takes a writable device buffer of `{T}`, and `{Self}` is not one",
    note = "`device.upload(&data)` makes a `Buffer`, and `slice_mut` a writable part of one"
)]
pub trait DeviceSliceMut<T>: DeviceSlice<T> {}

impl<T: Pod> DeviceSlice<T> for Buffer<T> {}
impl<T: Pod> DeviceSlice<T> for Slice<'_, T> {}
impl<T: Pod> DeviceSlice<T> for SliceMut<'_, T> {}
impl<T: Pod> DeviceSliceMut<T> for Buffer<T> {}
impl<T: Pod> DeviceSliceMut<T> for SliceMut<'_, T> {}

pub(crate) use sealed::{View, Viewable};

mod sealed {
    use super::Allocation;

    pub trait Viewable {
        fn view(&self) -> View<'_>;
    }

    /// A range of an allocation, with its element type reduced to a size.
    #[derive(Clone, Copy)]
    pub struct View<'a> {
        pub(crate) allocation: &'a Allocation,
        /// In bytes.
        pub(crate) offset: usize,
        pub(crate) len: usize,
        pub(crate) element_size: usize,
    }
}

pub(crate) struct Allocation {
    pub(crate) device: Device,
    /// No driver allocates zero bytes.
    pub(crate) memory: Option<Box<dyn Memory>>,
}

impl<'a> View<'a> {
    pub(crate) fn size(&self) -> usize {
        self.len * self.element_size
    }

    /// The memory behind the view, unless the view is empty.
    pub(crate) fn memory(&self) -> Option<&'a dyn Memory> {
        self.allocation.memory.as_deref().filter(|_| self.size() > 0)
    }

    /// The same, as the type of the device's back end.
    pub(crate) fn memory_as<M: Memory>(&self) -> Option<&'a M> {
        (self.memory()? as &dyn Any).downcast_ref()
    }

    fn narrow(self, range: impl RangeBounds<usize>) -> Result<Self> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start as u128,
            Bound::Excluded(&start) => start as u128 + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end as u128 + 1,
            Bound::Excluded(&end) => end as u128,
            Bound::Unbounded => self.len as u128,
        };
        if start > end || end > self.len as u128 {
            let len = self.len;
            return Err(Error::input(format!("{start}..{end} is no range of {len} elements")));
        }
        let offset = self.offset + start as usize * self.element_size;
        let alignment = self.allocation.device.alignment();
        if start < end && !offset.is_multiple_of(alignment) {
            return Err(Error::input(format!(
                "the range {start}..{end} starts at byte {offset} of its buffer; \
                 a sub-range must start at a multiple of `device.alignment()`, {alignment} bytes"
            )));
        }
        Ok(Self { offset, len: (end - start) as usize, ..self })
    }

    fn expect_len(&self, len: usize) -> Result<()> {
        if len == self.len {
            return Ok(());
        }
        Err(Error::input(format!(
            "the host's slice has {len} elements and the device's has {}; \
             `slice` and `slice_mut` give a part of a buffer",
            self.len
        )))
    }

    fn read<T: Pod>(&self, destination: &mut [T]) -> Result<()> {
        self.expect_len(destination.len())?;
        match self.memory() {
            Some(memory) => memory.read(self.offset, bytemuck::cast_slice_mut(destination)),
            None => self.allocation.device.finish(),
        }
    }

    fn write<T: Pod>(&self, source: &[T]) -> Result<()> {
        self.expect_len(source.len())?;
        match self.memory() {
            Some(memory) => memory.write(self.offset, bytemuck::cast_slice(source)),
            None => self.allocation.device.finish(),
        }
    }

    fn to_vec<T: Pod>(self) -> Result<Vec<T>> {
        let mut elements = bytemuck::allocation::try_zeroed_vec(self.len)
            .map_err(|()| Error::out_of_memory(self.size(), "the host"))?;
        self.read(&mut elements)?;
        Ok(elements)
    }
}

impl<T: Pod> Buffer<T> {
    pub(crate) fn new(device: &Device, len: usize, memory: Option<Box<dyn Memory>>) -> Self {
        let allocation = Allocation { device: device.clone(), memory };
        Self { allocation, len, element: PhantomData }
    }

    /// The device that holds the buffer.
    pub fn device(&self) -> &Device {
        &self.allocation.device
    }
}

impl<T> Viewable for Buffer<T> {
    fn view(&self) -> View<'_> {
        View {
            allocation: &self.allocation,
            offset: 0,
            len: self.len,
            element_size: size_of::<T>(),
        }
    }
}

impl<T> Viewable for Slice<'_, T> {
    fn view(&self) -> View<'_> {
        self.view
    }
}

impl<T> Viewable for SliceMut<'_, T> {
    fn view(&self) -> View<'_> {
        self.view
    }
}

/// The methods are inherent, so that callers need import no trait.
macro_rules! readable {
    ($($name:ident $(<$life:lifetime>)?),*) => {$(
        impl<T: Pod> $name<$($life,)? T> {
            /// The number of elements.
            pub fn len(&self) -> usize {
                self.view().len
            }

            /// Whether there are no elements.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// Waits for earlier launches, and copies the elements to the host.
            pub fn to_vec(&self) -> Result<Vec<T>> {
                self.view().to_vec()
            }

            /// Waits for earlier launches, and copies the elements to a slice of the same length.
            pub fn read(&self, destination: &mut [T]) -> Result<()> {
                self.view().read(destination)
            }

            /// A range of the elements. It must start at a multiple of [`Device::alignment`] bytes.
            pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T>> {
                Ok(Slice { view: self.view().narrow(range)?, element: PhantomData })
            }
        }

        impl<T> fmt::Debug for $name<$($life,)? T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let view = self.view();
                f.debug_struct(stringify!($name))
                    .field("len", &view.len)
                    .field("device", &view.allocation.device)
                    .finish()
            }
        }
    )*};
}

macro_rules! writable {
    ($($name:ident $(<$life:lifetime>)?),*) => {$(
        impl<T: Pod> $name<$($life,)? T> {
            /// Waits for earlier launches, and replaces the elements with as many from the host.
            pub fn write(&mut self, source: &[T]) -> Result<()> {
                self.view().write(source)
            }

            /// A writable range of the elements. It must start at a multiple of
            /// [`Device::alignment`] bytes.
            pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>> {
                Ok(SliceMut { view: self.view().narrow(range)?, element: PhantomData })
            }

            /// The elements before `middle`, and the rest. The rest must start at a multiple of
            /// [`Device::alignment`] bytes.
            pub fn split_at_mut(
                &mut self,
                middle: usize,
            ) -> Result<(SliceMut<'_, T>, SliceMut<'_, T>)> {
                let part = |view| SliceMut { view, element: PhantomData };
                Ok((part(self.view().narrow(..middle)?), part(self.view().narrow(middle..)?)))
            }
        }
    )*};
}

readable!(Buffer, Slice<'_>, SliceMut<'_>);
writable!(Buffer, SliceMut<'_>);
