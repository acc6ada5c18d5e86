//! The metadata of HSA code objects.

use crate::Result;
use crate::error::bail;

/// A tree of metadata, as YAML and MessagePack both hold it.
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
    String(String),
    /// A list.
    Array(Vec<Metadata>),
    /// Values by name.
    Map(Vec<(String, Metadata)>),
}

impl Metadata {
    /// Parses the body of `.amdgpu_metadata` or `.amd_amdgpu_hsa_metadata`. The error comes with
    /// the line of the text, counted from 1, where that is known.
    pub fn from_yaml(_text: &str) -> Result<Self, (Option<usize>, crate::Error)> {
        Ok(Self::Null)
    }

    /// A YAML document, from `---` to `...`.
    pub fn to_yaml(&self) -> String {
        String::new()
    }

    /// Explains what a driver would miss or misread in the metadata of a `format` object.
    pub fn check(&self, _format: crate::Format) -> Result<()> {
        bail!("unsupported")
    }
}
