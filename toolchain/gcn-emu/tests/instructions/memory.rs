//! The loads, stores and atomics that every address space has, from one table each.

use gcn_isa::Opcode;

use crate::{Tally, case};

fn exists(mnemonic: &str) -> bool {
    Opcode::all_named(mnemonic).next().is_some()
}

fn registers(bank: char, first: usize, count: usize) -> String {
    format!("{bank}[{first}:{}]", first + count - 1)
}

const STORED: &str = "<0x8182f3f4,2,3,4>";

/// The end of the mnemonic in DS and elsewhere, and what the registers hold after loading [`STORED`].
const LOADS: [(&str, &str, &[u32]); 14] = [
    ("u8", "ubyte", &[0xf4]),
    ("i8", "sbyte", &[0xffff_fff4]),
    ("u16", "ushort", &[0xf3f4]),
    ("i16", "sshort", &[0xffff_f3f4]),
    ("b32", "dword", &[0x8182_f3f4]),
    ("b64", "dwordx2", &[0x8182_f3f4, 2]),
    ("b96", "dwordx3", &[0x8182_f3f4, 2, 3]),
    ("b128", "dwordx4", &[0x8182_f3f4, 2, 3, 4]),
    ("u8_d16", "ubyte_d16", &[0xdead_00f4]),
    ("u8_d16_hi", "ubyte_d16_hi", &[0x00f4_beef]),
    ("i8_d16", "sbyte_d16", &[0xdead_fff4]),
    ("i8_d16_hi", "sbyte_d16_hi", &[0xfff4_beef]),
    ("u16_d16", "short_d16", &[0xdead_f3f4]),
    ("u16_d16_hi", "short_d16_hi", &[0xf3f4_beef]),
];

/// Likewise, what memory holds after storing it.
const STORES: [(&str, &str, &[u32]); 8] = [
    ("b8", "byte", &[0xdead_bef4]),
    ("b8_d16_hi", "byte_d16_hi", &[0xdead_be82]),
    ("b16", "short", &[0xdead_f3f4]),
    ("b16_d16_hi", "short_d16_hi", &[0xdead_8182]),
    ("b32", "dword", &[0x8182_f3f4]),
    ("b64", "dwordx2", &[0x8182_f3f4, 2]),
    ("b96", "dwordx3", &[0x8182_f3f4, 2, 3]),
    ("b128", "dwordx4", &[0x8182_f3f4, 2, 3, 4]),
];

/// `values` in consecutive registers or dwords, from `first` on.
fn list(area: &str, first: usize, values: &[u32]) -> String {
    (first..).zip(values).map(|(number, value)| format!("{area}{number}={value} ")).collect()
}

pub(crate) fn transfers(tally: &mut Tally) {
    let source = [0x8182_f3f4, 2, 3, 4];
    // With SRAM ECC, which CDNA may have on, a d16 load does not keep the other half.
    let mut check = |code: String, given: String, expected: String| {
        let targets = if code.contains("d16") { "[gfx900] " } else { "" };
        if exists(code.split(' ').next().unwrap()) {
            case::check(
                &format!("{targets}{code} | exec=1 v12=0 s12=0 {given} | {expected}"),
                tally,
            );
        }
    };
    for (ds, name, loaded) in LOADS {
        let (v, s) = (registers('v', 0, loaded.len()), registers('s', 0, loaded.len()));
        for (code, area, first) in [
            (format!("ds_read_{ds} {v}, v12 offset:16"), "lds", 4),
            (format!("buffer_load_{name} {v}, off, s[16:19], 4 offset:12"), "mem", 4),
            (format!("flat_load_{name} {v}, v[14:15]"), "mem", 0),
            (format!("global_load_{name} {v}, v12, s[20:21] offset:16"), "mem", 4),
            (format!("scratch_load_{name} {v}, v12, off"), "private", 0),
        ] {
            check(code, list(area, first, &source), list("v", 0, loaded));
        }
        for code in [
            format!("s_load_{name} {s}, s[20:21], s12"),
            format!("s_buffer_load_{name} {s}, s[16:19], s12"),
            format!("s_scratch_load_{name} {s}, s[20:21], 0"),
        ] {
            check(code, format!("mem0={STORED}"), list("s", 0, loaded));
        }
        let to_lds = format!("lds2={}", loaded[0]);
        check(
            format!("global_load_lds_{name} v12, s[20:21]"),
            format!("m0=8 mem0={STORED}"),
            to_lds.clone(),
        );
        check(
            format!("scratch_load_lds_{name} v12, off"),
            format!("m0=8 private0={}", source[0]),
            to_lds,
        );
    }
    for (ds, name, stored) in STORES {
        let (v, s) = (registers('v', 0, stored.len()), registers('s', 0, stored.len()));
        for (code, area, first) in [
            (format!("ds_write_{ds} v12, {v} offset:16"), "lds", 4),
            (format!("buffer_store_{name} {v}, off, s[16:19], 4 offset:12"), "mem", 4),
            (format!("flat_store_{name} v[14:15], {v}"), "mem", 0),
            (format!("global_store_{name} v12, {v}, s[20:21] offset:16"), "mem", 4),
            (format!("scratch_store_{name} v12, {v}, off"), "private", 0),
            (format!("s_store_{name} {s}, s[20:21], 16"), "mem", 4),
            (format!("s_buffer_store_{name} {s}, s[16:19], 16"), "mem", 4),
            (format!("s_scratch_store_{name} {s}, s[20:21], 0"), "mem", 0),
        ] {
            check(code, list("v", 0, &source) + &list("s", 0, &source), list(area, first, stored));
        }
    }
}

/// An operation's names in DS and elsewhere, with `%` for its width. Then what memory holds, the
/// operands as the other spaces order them, and what memory holds afterwards.
const ATOMICS: &[(&str, &str, &str, &[&str], &str)] = &[
    ("wrxchg_b%", "swap", "5", &["-7"], "-7"),
    ("write_b%", "", "5", &["-7"], "-7"),
    ("cmpst_b%", "cmpswap", "5", &["-7", "5"], "-7"),
    ("cmpst_b%", "cmpswap", "5", &["5", "6"], "5"),
    ("add_u%", "add", "-2", &["5"], "3"),
    ("sub_u%", "sub", "2", &["5"], "-3"),
    ("rsub_u%", "", "2", &["5"], "3"),
    ("min_i%", "smin", "2", &["-5"], "-5"),
    ("max_i%", "smax", "-5", &["2"], "2"),
    ("min_u%", "umin", "-5", &["2"], "2"),
    ("max_u%", "umax", "2", &["-5"], "-5"),
    ("and_b%", "and", "-4", &["6"], "4"),
    ("or_b%", "or", "-4", &["6"], "-2"),
    ("xor_b%", "xor", "-4", &["6"], "-6"),
    ("inc_u%", "inc", "4", &["5"], "5"),
    ("inc_u%", "inc", "5", &["5"], "0"),
    ("dec_u%", "dec", "5", &["5"], "4"),
    ("dec_u%", "dec", "0", &["5"], "5"),
    ("dec_u%", "dec", "-1", &["5"], "5"),
    ("mskor_b%", "", "-1", &["0xff", "0x11"], "-239"),
    ("wrap_b%", "", "7", &["5", "100"], "2"),
    ("wrap_b%", "", "4", &["5", "100"], "104"),
    ("cmpst_f%", "fcmpswap", "-0.0", &["2.0", "0.0"], "2.0"),
    ("min_f%", "fmin", "-1.0", &["-2.0"], "-2.0"),
    ("max_f%", "fmax", "-2.0", &["-1.0"], "-1.0"),
    ("", "min_f%", "-1.0", &["-2.0"], "-2.0"),
    ("", "max_f%", "-2.0", &["-1.0"], "-1.0"),
    ("add_f%", "add_f%", "1.5", &["-0.25"], "1.25"),
    ("pk_add_f16", "pk_add_f16", "(1.5,2.0)", &["(0.25,-3.0)"], "(1.75,-1.0)"),
    ("pk_add_f16", "pk_add_f16", "0x3c007c00", &["0x3c00fc00"], "0x40007e00"),
    ("pk_add_bf16", "pk_add_bf16", "0x40003fc0", &["0xc0403e80"], "0xbf803fe0"),
];

pub(crate) fn atomics(tally: &mut Tally) {
    for (&(ds, name, old, operands, new), dwords) in
        ATOMICS.iter().flat_map(|row| [(row, 1), (row, 2)])
    {
        if dwords == 2 && ds.starts_with("pk") {
            continue;
        }
        let mut check = |code: String, given: String, expected: String| {
            if exists(code.split(' ').next().unwrap()) {
                case::check(&format!("{code} | exec=1 v12=0 {given} | {expected}"), tally);
            }
        };
        let (width, range) =
            ((32 * dwords).to_string(), |bank, first| registers(bank, first, dwords));
        let set = |area: &str, first: usize, value: &str| {
            format!("{area}[{first}:{}]={value} ", first + dwords - 1)
        };

        let ds = ds.replace('%', &width);
        let (stem, ty) = ds.rsplit_once('_').unwrap_or_default();
        let mut data: Vec<_> =
            operands.iter().zip([4, 6]).map(|(_, first)| range('v', first)).collect();
        if stem == "cmpst" {
            data.reverse();
        }
        let given = operands
            .iter()
            .zip([4, 6])
            .map(|(value, first)| set("v", first, value))
            .collect::<String>()
            + &set("lds", 2, old);
        let (data, after) = (data.join(", "), set("lds", 2, new));
        check(format!("ds_{ds} v12, {data} offset:8"), given.clone(), after.clone());
        check(
            format!("ds_{stem}_rtn_{ty} {}, v12, {data} offset:8", range('v', 0)),
            given,
            after.clone() + &set("v", 0, old),
        );
        // The second address is the first, plus the offset in dwords.
        check(
            format!("ds_{stem}_src2_{ty} v12 offset:4"),
            format!("v12=8 {}{}", set("lds", 2, old), set("lds", 6, operands[0])),
            after,
        );

        let name = if name.contains('%') || dwords == 1 {
            name.replace('%', &width)
        } else {
            format!("{name}_x2")
        };
        let given = |bank| {
            operands
                .iter()
                .enumerate()
                .map(|(n, value)| set(bank, 4 + n * dwords, value))
                .collect::<String>()
                + &set("mem", 0, old)
        };
        let [v, s] = ['v', 's'].map(|bank| registers(bank, 4, dwords * operands.len()));
        let result = range('v', 4);
        check(format!("global_atomic_{name} v[14:15], {v}, off"), given("v"), set("mem", 0, new));
        for (code, bank) in [
            (format!("buffer_atomic_{name} {v}, off, s[16:19], 0 glc"), "v"),
            (format!("flat_atomic_{name} {result}, v[14:15], {v} glc"), "v"),
            (format!("s_atomic_{name} {s}, s[20:21], 0 glc"), "s"),
            (format!("s_buffer_atomic_{name} {s}, s[16:19], 0 glc"), "s"),
        ] {
            let only_gfx942 =
                code.starts_with("flat") && (name == "add_f32" || name.starts_with("pk"));
            let code = if only_gfx942 { code.replace("glc", "sc0") } else { code };
            check(code, given(bank), set("mem", 0, new) + &set(bank, 4, old));
        }
    }
}
