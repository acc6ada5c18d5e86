//! The grammar of `--arg`.

use std::path::PathBuf;
use std::str::FromStr;

use gcn_object::Scalar;

use super::npy::Array;
use super::number;

/// The largest buffer, in bytes.
pub(super) const MOST_BYTES: u64 = 16 << 30;
/// As in NumPy.
pub(super) const MOST_AXES: usize = 64;

/// One argument, as the command line describes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Argument {
    /// Passed by value. The type is that of the numbers, unless they were given as bytes.
    Value(Option<Scalar>, Vec<u8>),
    /// A buffer that the kernel only reads.
    In(PathBuf),
    /// A buffer that is read from a file and written back.
    InOut(PathBuf),
    /// A buffer that starts zeroed, and the file that it goes to.
    Out(Option<PathBuf>, Size),
    /// Bytes of LDS.
    Local(usize),
}

/// `4096`, or `32x32xf32`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Size {
    Bytes(u64),
    Array(Array),
}

impl Argument {
    pub(super) fn source(&self) -> Option<&PathBuf> {
        match self {
            Self::In(path) | Self::InOut(path) => Some(path),
            _ => None,
        }
    }

    pub(super) fn destination(&self) -> Option<&PathBuf> {
        match self {
            Self::InOut(path) | Self::Out(Some(path), _) => Some(path),
            _ => None,
        }
    }
}

impl FromStr for Argument {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kind, value) =
            text.split_once('=').ok_or("expected KIND=VALUE, such as u32=7 or in=x.bin")?;
        Ok(match &kind.to_ascii_lowercase()[..] {
            "in" => Self::In(path(value)?),
            "inout" => Self::InOut(path(value)?),
            "out" => {
                // The last colon, since a Windows path has one of its own.
                let (file, size) = (value.rsplit_once(':'))
                    .filter(|(_, size)| !size.contains(['/', '\\']))
                    .ok_or("expected out=PATH:BYTES, such as out=y.bin:4096")?;
                Self::Out(Some(path(file)?), size.parse()?)
            }
            "zero" => Self::Out(None, value.parse()?),
            "local" => Self::Local(value.parse::<Size>()?.bytes() as usize),
            "bytes" => Self::Value(None, hexadecimal(value)?),
            _ => {
                let scalar = number::scalar(kind).ok_or_else(|| {
                    let types = number::scalar_names();
                    format!("`{kind}` is none of in, out, inout, zero, local, bytes, {types}")
                })?;
                let numbers = value.split(',').map(|text| number::parse(scalar, text));
                Self::Value(Some(scalar), numbers.collect::<Result<Vec<_>, _>>()?.concat())
            }
        })
    }
}

fn path(text: &str) -> Result<PathBuf, String> {
    if text.is_empty() { Err("the path is empty".to_owned()) } else { Ok(text.into()) }
}

fn hexadecimal(text: &str) -> Result<Vec<u8>, String> {
    let digits: Option<Vec<_>> = text.chars().map(|digit| digit.to_digit(16)).collect();
    let digits = (digits.filter(|digits| !digits.is_empty() && digits.len().is_multiple_of(2)))
        .ok_or("expected two hexadecimal digits for each byte, such as bytes=0100ff7f")?;
    Ok(digits.chunks(2).map(|pair| (pair[0] << 4 | pair[1]) as u8).collect())
}

impl Size {
    pub(super) fn bytes(&self) -> u64 {
        match self {
            Self::Bytes(bytes) => *bytes,
            Self::Array(array) => array.size(),
        }
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let length = |text| u64::try_from(number::integer(text)?).ok();
        let array = || {
            let (shape, element) = text.rsplit_once('x')?;
            let shape: Vec<_> = shape.split('x').map(length).collect::<Option<_>>()?;
            let element = number::scalar(element).filter(|_| shape.len() <= MOST_AXES)?;
            Some(Self::Array(Array::new(element, shape)))
        };
        let size = length(text).map(Self::Bytes).or_else(array).ok_or_else(|| {
            format!("`{text}` is neither a number of bytes nor a shape such as 32x32xf32")
        })?;
        if size.bytes() > MOST_BYTES {
            return Err(format!("`{text}` is over the limit of {} GiB", MOST_BYTES >> 30));
        }
        Ok(size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_may_hold_colons_and_equals_signs() {
        let out = |path: &str| Ok(Argument::Out(Some(path.into()), Size::Bytes(16)));
        assert_eq!(r"out=C:\x:16".parse(), out(r"C:\x"));
        assert_eq!("out=a=b:c:0x10".parse(), out("a=b:c"));
        assert_eq!(r"in=C:\a=b".parse(), Ok(Argument::In(r"C:\a=b".into())));
        assert!(r"out=C:\x".parse::<Argument>().unwrap_err().contains("out=PATH:BYTES"));
    }

    #[test]
    fn vectors_structures_and_shapes() {
        let shorts = Argument::Value(Some(Scalar::I16), vec![1, 0, 0xfe, 0xff]);
        assert_eq!("i16=1,-2".parse(), Ok(shorts));
        assert_eq!("bytes=01Ff".parse(), Ok(Argument::Value(None, vec![1, 0xff])));
        assert_eq!("local=3x5xf64".parse(), Ok(Argument::Local(120)));
        for wrong in ["7", "int=7", "in=", "bytes=123", "zero=-1", "zero=4x4", "zero=0x400000001"] {
            assert!(wrong.parse::<Argument>().is_err(), "{wrong}");
        }
    }
}
