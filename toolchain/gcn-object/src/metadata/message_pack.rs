//! MessagePack, in which HSA v3 and later store the metadata.

use std::borrow::Cow;

use rmp::encode::{self, ByteBuf};
use rmp::{Marker, decode};

use super::{MAX_DEPTH, Metadata};
use crate::Result;
use crate::error::{bail, ensure, error};

impl Metadata {
    pub(crate) fn from_message_pack(mut bytes: &[u8]) -> Result<Self> {
        let size = bytes.len();
        read(&mut bytes, 0).map_err(|cause| {
            error!("the metadata is damaged at byte {} of {size}: {cause}", size - bytes.len())
        })
    }

    /// The keys of maps are sorted, as LLVM writes them.
    pub(crate) fn to_message_pack(&self) -> Vec<u8> {
        let mut buffer = ByteBuf::new();
        self.pack(&mut buffer);
        buffer.into_vec()
    }

    /// Writing to a `ByteBuf` cannot fail.
    fn pack(&self, buffer: &mut ByteBuf) {
        match self {
            Self::Null => _ = encode::write_nil(buffer),
            Self::Bool(value) => _ = encode::write_bool(buffer, *value),
            Self::Integer(value @ ..0) => _ = encode::write_sint(buffer, *value as i64),
            Self::Integer(value) => _ = encode::write_uint(buffer, *value as u64),
            Self::Float(value) => _ = encode::write_f64(buffer, *value),
            Self::String(text) => _ = encode::write_str(buffer, text),
            Self::Array(elements) => {
                _ = encode::write_array_len(buffer, elements.len() as u32);
                elements.iter().for_each(|element| element.pack(buffer));
            }
            Self::Map(entries) => {
                let mut entries = Cow::from(entries);
                if !entries.is_sorted_by(|a, b| a.0 <= b.0) {
                    crate::sort::by_key(entries.to_mut(), |(key, _)| key.clone());
                }
                _ = encode::write_map_len(buffer, entries.len() as u32);
                for (key, value) in entries.iter() {
                    _ = encode::write_str(buffer, key);
                    value.pack(buffer);
                }
            }
        }
    }
}

fn read(bytes: &mut &[u8], depth: usize) -> Result<Metadata> {
    use Marker::*;
    fn whole<T, E>(value: Result<T, E>) -> Result<T> {
        value.map_err(|_| error!("it ends within a value"))
    }
    ensure!(depth <= MAX_DEPTH, "it nests deeper than {MAX_DEPTH} levels");
    Ok(match whole(decode::read_marker(&mut &**bytes))? {
        Null => whole(decode::read_nil(bytes)).map(|()| Metadata::Null)?,
        True | False => Metadata::Bool(whole(decode::read_bool(bytes))?),
        FixPos(_) | FixNeg(_) | U8 | U16 | U32 | U64 | I8 | I16 | I32 | I64 => {
            Metadata::Integer(whole(decode::read_int(bytes))?)
        }
        F32 => Metadata::Float(whole(decode::read_f32(bytes))?.into()),
        F64 => Metadata::Float(whole(decode::read_f64(bytes))?),
        FixStr(_) | Str8 | Str16 | Str32 => {
            let length = whole(decode::read_str_len(bytes))? as usize;
            let text = whole(bytes.split_off(..length).ok_or(()))?;
            Metadata::String(String::from_utf8_lossy(text).into())
        }
        FixArray(_) | Array16 | Array32 => {
            let length = whole(decode::read_array_len(bytes))?;
            Metadata::Array((0..length).map(|_| read(bytes, depth + 1)).collect::<Result<_>>()?)
        }
        FixMap(_) | Map16 | Map32 => {
            let mut entries = Vec::new();
            for _ in 0..whole(decode::read_map_len(bytes))? {
                let key = match read(bytes, depth + 1)? {
                    Metadata::String(key) => key,
                    Metadata::Integer(key) => key.to_string().into(),
                    _ => bail!("a key is neither text nor a number"),
                };
                entries.push((key, read(bytes, depth + 1)?));
            }
            Metadata::Map(entries)
        }
        other => bail!("{:#04x} starts no value that metadata has", other.to_u8()),
    })
}
