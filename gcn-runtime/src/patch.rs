//! Puts the values of a kernel's `const { .. }` blocks into its binaries, while rustc compiles it.

/// A value; its first bit in the binary, and its width; and where the listing shows it, or 0.
pub type Patch = (i128, usize, usize, usize);

/// The room that a listing leaves for a value: a sign, `0x` and sixteen digits.
const BLANK: usize = 19;

/// What a `const { .. }` may evaluate to. A cast alone would take floats too, and truncate them.
#[diagnostic::on_unimplemented(
    message = "`const {{ .. }}` in a kernel must be an integer, not `{Self}`",
    label = "not an integer",
    note = "pass a float as its bits: `x.to_bits()`"
)]
pub trait Integer {}

macro_rules! integers {
    ($($ty:ty)*) => { $(#[diagnostic::do_not_recommend] impl Integer for $ty {})* };
}
integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 i128 isize);

/// Lets only integers through.
pub const fn integer<T: Integer>(value: T) -> T {
    value
}

/// The value, or a compile error if it lies outside `min..=max`.
#[track_caller]
pub const fn fitting(value: i128, min: i128, max: i128) -> i128 {
    if value < min || value > max {
        let message = Message { bytes: [0; 160], length: 0 };
        let message = message
            .number(value)
            .text(" does not fit here: the range is ")
            .number(min)
            .text(" to ")
            .number(max);
        panic!("{}", text(message.bytes.split_at(message.length).0));
    }
    value
}

/// Formatting is not `const`.
struct Message {
    bytes: [u8; 160],
    length: usize,
}

impl Message {
    const fn text(mut self, text: &str) -> Message {
        let room = self.bytes.split_at_mut(self.length).1;
        room.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        self.length += text.len();
        self
    }

    const fn number(self, number: i128) -> Message {
        self.text(if number < 0 { "-" } else { "" }).digits(number.unsigned_abs())
    }

    const fn digits(mut self, number: u128) -> Message {
        if number >= 10 {
            self = self.digits(number / 10);
        }
        self.bytes[self.length] = b'0' + (number % 10) as u8;
        self.length += 1;
        self
    }
}

/// The binary with the values in it. Their bits are zero in `code`.
pub const fn patch_code<const N: usize>(mut code: [u8; N], mut patches: &[Patch]) -> [u8; N] {
    while let [(value, bit, width, _), rest @ ..] = patches {
        let (mut bits, mut at) = ((*value & ((1 << *width) - 1)) << (*bit % 8), *bit / 8);
        while bits != 0 {
            code[at] |= bits as u8;
            (bits, at) = (bits >> 8, at + 1);
        }
        patches = rest;
    }
    code
}

/// The listing with the values in its blanks.
pub const fn patch_listing<const N: usize>(mut text: [u8; N], mut patches: &[Patch]) -> [u8; N] {
    while let [(value, _, _, blank), rest @ ..] = patches {
        let (mut digits, mut at) = (value.unsigned_abs(), *blank + BLANK);
        if *blank != 0 && digits != 0 {
            while digits != 0 {
                at -= 1;
                text[at] = b"0123456789abcdef"[digits as usize % 16];
                digits /= 16;
            }
            (text[at - 2], text[at - 1]) = (b'0', b'x');
            text[at - 3] = if *value < 0 { b'-' } else { b' ' };
        }
        patches = rest;
    }
    text
}

/// The bytes of a string, as a string again.
pub const fn text(bytes: &[u8]) -> &str {
    match std::str::from_utf8(bytes) {
        Ok(text) => text,
        Err(_) => panic!("only ASCII was put into the text"),
    }
}
