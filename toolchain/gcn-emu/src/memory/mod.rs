//! Memory, and the instructions that reach it.

mod map;
mod words;

pub(crate) use map::{Apertures, Contents, Map, Pointer, Region, layout};
pub(crate) use words::Words;
