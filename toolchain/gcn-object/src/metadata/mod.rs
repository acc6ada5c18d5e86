//! The metadata of HSA code objects.

mod describe;
mod kernels;
mod keys;
mod message_pack;
mod yaml;

use std::sync::Arc;

pub(crate) use describe::{describe, identity};
pub(crate) use kernels::Described;

/// How deep lists and maps may nest. AMD's metadata has five levels.
const MAX_DEPTH: usize = 32;

/// A tree of metadata, as YAML and MessagePack both hold it. Its few texts come again and again,
/// and so are shared.
#[derive(Clone, Debug, PartialEq)]
pub enum Metadata {
    /// Nothing.
    Null,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Integer(i128),
    /// A real number.
    Float(f64),
    /// Text.
    String(Arc<str>),
    /// A list.
    Array(Vec<Metadata>),
    /// Values by name.
    Map(Vec<(Arc<str>, Metadata)>),
}

impl Metadata {
    /// The value under a key, if this is a map that has one.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Map(entries) = self else { return None };
        let found = entries.iter().find(|(name, _)| **name == *key);
        found.map(|(_, value)| value).filter(|value| !matches!(value, Self::Null))
    }

    /// The elements, if this is a list.
    pub(crate) fn elements(&self) -> &[Self] {
        if let Self::Array(elements) = self { elements } else { &[] }
    }
}

impl From<u32> for Metadata {
    fn from(value: u32) -> Self {
        Self::Integer(value.into())
    }
}

impl From<bool> for Metadata {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<&str> for Metadata {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl<const N: usize> From<[u32; N]> for Metadata {
    fn from(values: [u32; N]) -> Self {
        Self::Array(values.map(Self::from).into())
    }
}
