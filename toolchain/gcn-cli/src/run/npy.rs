//! NumPy's `.npy` files: a header that is a Python dictionary, then the elements.

use std::io::Read;
use std::path::Path;

use gcn_object::Scalar;

const MAGIC: &[u8] = b"\x93NUMPY";

/// The type and shape of a buffer's elements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Array {
    pub(super) element: Scalar,
    pub(super) shape: Vec<u64>,
    /// NumPy's booleans are bytes to a kernel.
    is_bool: bool,
}

const BOOL: &str = "b1";

pub(super) fn is_npy(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

impl Array {
    pub(super) fn new(element: Scalar, shape: Vec<u64>) -> Self {
        Self { element, shape, is_bool: false }
    }

    /// The bytes of all elements. It saturates.
    pub(super) fn size(&self) -> u64 {
        self.shape.iter().fold(self.element.size().into(), |size, &n| size.saturating_mul(n))
    }

    /// What goes before the elements in a file of version 1.0.
    pub(super) fn header(&self) -> Vec<u8> {
        let order = if self.element.size() == 1 { '|' } else { '<' };
        let shape: Vec<_> = self.shape.iter().map(u64::to_string).collect();
        let comma = if shape.len() == 1 { "," } else { "" };
        let text = format!(
            "{{'descr': '{order}{}', 'fortran_order': False, 'shape': ({}{comma}), }}",
            if self.is_bool { BOOL.to_owned() } else { code(self.element) },
            shape.join(", ")
        );
        let before = MAGIC.len() + 4;
        let length = (before + text.len() + 1).next_multiple_of(64) - before;
        let padded = format!("{text:0$}\n", length - 1);
        [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), padded.as_bytes()].concat()
    }
}

/// NumPy's name of a type, without the byte order: `f4`.
fn code(scalar: Scalar) -> String {
    format!("{}{}", &scalar.name()[..1], scalar.size())
}

/// Reads up to the elements of a file of `size` bytes.
pub(super) fn read_header(file: &mut impl Read, size: u64) -> Result<Array, String> {
    let (header, start) = header(file).ok_or("it does not start with a header of NumPy's")?;
    let entry = |key: &str| {
        let (_, rest) = header.split_once(&format!("'{key}':")).unwrap_or_default();
        rest.trim_start()
    };
    let (element, is_bool) = element(entry("descr"))?;
    let shape = shape(entry("shape")).ok_or("its header gives no shape")?;
    let long_axes = shape.iter().filter(|&&length| length > 1).count();
    if long_axes > 1 && entry("fortran_order").starts_with("True") {
        return Err("it is in Fortran order; save `numpy.ascontiguousarray` of it".into());
    }
    let (array, found) = (Array { element, shape, is_bool }, size.saturating_sub(start));
    if array.size() != found {
        return Err(format!("its shape needs {} bytes, but it holds {found}", array.size()));
    }
    Ok(array)
}

/// The dictionary, and the offset of its end.
fn header(file: &mut impl Read) -> Option<(String, u64)> {
    let mut next = |count| {
        let mut bytes = vec![0; count];
        file.read_exact(&mut bytes).ok().map(|()| bytes)
    };
    let width = match next(MAGIC.len() + 2)?.strip_prefix(MAGIC)? {
        [1, _] => 2,
        [2 | 3, _] => 4,
        _ => return None,
    };
    // Only the types that are refused anyway have a longer one.
    let length = u16::try_from(super::number::bits(&next(width)?)).ok()?.into();
    Some((String::from_utf8(next(length)?).ok()?, (MAGIC.len() + 2 + width + length) as u64))
}

/// The type, and whether it stands for booleans.
fn element(entry: &str) -> Result<(Scalar, bool), String> {
    let quoted = entry.strip_prefix('\'').and_then(|rest| rest.split('\'').next());
    let descr = quoted.ok_or("its elements are records; save `.view('u1')` of it")?;
    let name = descr.trim_start_matches(['<', '>', '|', '=']);
    match Scalar::ALL.into_iter().find(|&scalar| code(scalar) == name) {
        Some(_) if descr.starts_with('>') => {
            Err(format!("it is big-endian; save `.astype('<{name}')` of it"))
        }
        Some(scalar) => Ok((scalar, false)),
        None if name == BOOL => Ok((Scalar::U8, true)),
        None => Err(format!("its type `{descr}` is no integer or float of up to 8 bytes")),
    }
}

fn shape(entry: &str) -> Option<Vec<u64>> {
    let (lengths, _) = entry.strip_prefix('(')?.split_once(')')?;
    let lengths = lengths.split(',').map(str::trim).filter(|length| !length.is_empty());
    let shape: Vec<_> = lengths.map(|length| length.parse().ok()).collect::<Option<_>>()?;
    (shape.len() <= super::argument::MOST_AXES).then_some(shape)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(mut file: &[u8]) -> Result<Array, String> {
        let size = file.len() as u64;
        read_header(&mut file, size)
    }

    fn file(dictionary: &str, size: usize) -> Vec<u8> {
        let length = (dictionary.len() as u32).to_le_bytes();
        [MAGIC, &[2, 0], &length, dictionary.as_bytes(), &vec![0; size]].concat()
    }

    #[test]
    fn what_is_written_is_read() {
        for (element, shape) in
            [(Scalar::U8, vec![]), (Scalar::F16, vec![0]), (Scalar::I64, vec![2, 3])]
        {
            let array = Array::new(element, shape);
            let bytes = [array.header(), vec![0; array.size() as usize]].concat();
            assert_eq!(read(&bytes), Ok(array));
            assert!((0..bytes.len()).all(|end| read(&bytes[..end]).is_err()));
        }
    }

    #[test]
    fn arrays_that_would_be_misread_are_refused() {
        for (descr, order, shape, cause) in [
            ("'>f4'", "False", "(4,)", "big-endian"),
            ("'<f4'", "True", "(2, 2)", "Fortran"),
            ("'<c8'", "False", "(2,)", "`<c8`"),
            ("[('x', '<f4')]", "False", "(4,)", "records"),
            ("'<f4'", "False", "(5,)", "needs 20 bytes"),
            ("'<f4'", "False", "(-4,)", "no shape"),
        ] {
            let text = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}}}");
            assert!(read(&file(&text, 16)).unwrap_err().contains(cause), "{text}");
        }
    }
}
