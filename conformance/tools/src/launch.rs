//! A launch described apart from the device that will run it.

use bytemuck::Pod;

/// One argument of a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    /// A scalar, vector or struct, passed by value.
    Value(Vec<u8>),
    /// A global or constant buffer, with its first contents.
    Buffer(Vec<u8>),
    /// So many bytes of local memory.
    Local(usize),
}

impl Argument {
    /// An argument passed by value.
    pub fn value<T: Pod>(value: T) -> Self {
        Self::Value(bytemuck::bytes_of(&value).to_vec())
    }

    /// A buffer that holds `elements`.
    pub fn buffer<T: Pod>(elements: &[T]) -> Self {
        Self::Buffer(bytemuck::cast_slice(elements).to_vec())
    }
}

/// A kernel with its grid and arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Launch {
    /// The kernel's name.
    pub kernel: String,
    /// Work-items in each of one to three dimensions: whole workgroups.
    pub grid: Vec<usize>,
    /// The workgroup's size in as many dimensions.
    pub workgroup: Vec<usize>,
    /// The arguments, in order.
    pub arguments: Vec<Argument>,
}

impl Launch {
    /// The first contents of the buffers, in order.
    pub fn buffers(&self) -> impl Iterator<Item = &[u8]> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Buffer(bytes) => Some(&bytes[..]),
            _ => None,
        })
    }
}
