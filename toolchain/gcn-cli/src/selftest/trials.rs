//! How each kernel of `gcn selftest` is launched, and what it should give.

use gcn_runtime::{Buffer, Device, Grid, Launch, Local, Result};

use super::kernels;

const ROWS: usize = 256;

type Row = [u32; 4];

pub(super) struct Trial {
    pub(super) name: &'static str,
    /// By how much a word may differ. Where that is not zero, the words are positive floats.
    pub(super) tolerance: u32,
    launch: fn(&Device, &Buffer<u32>, &mut Buffer<u32>) -> Result<Launch>,
    /// The output row with this index, from the input rows.
    expect: fn(&[Row], usize) -> Row,
}

impl Trial {
    pub(super) fn run(&self, device: &Device) -> Result<Vec<u32>> {
        let input = device.upload(input().as_flattened())?;
        let mut output = device.zeroed(4 * ROWS)?;
        (self.launch)(device, &input, &mut output)?.wait()?;
        output.to_vec()
    }

    /// The result as the CPU computes it.
    pub(super) fn expected(&self) -> Vec<u32> {
        let input = input();
        (0..ROWS).flat_map(|index| (self.expect)(&input, index)).collect()
    }
}

fn input() -> Vec<Row> {
    let scramble =
        |seed: usize| ((seed as u64 + 1).pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32;
    (0..ROWS).map(|row| std::array::from_fn(|word| scramble(4 * row + word))).collect()
}

fn floats(row: Row) -> [f32; 4] {
    row.map(|word| f32::from_bits(word >> 9 | 1_f32.to_bits()))
}

fn line() -> Grid {
    Grid::covering(ROWS).workgroup(128)
}

macro_rules! trial {
    ($kernel:ident, $expect:expr) => {
        trial!($kernel, |input, output| (line(), input, output), $expect)
    };
    ($kernel:ident, |$input:pat_param, $output:ident| ($($argument:expr),*), $expect:expr) => {
        Trial {
            name: stringify!($kernel),
            tolerance: 0,
            launch: |device, $input, $output| {
                let kernel = kernels::$kernel::load(device)?;
                // SAFETY: the kernels reach the buffers through descriptors of the buffers' size.
                unsafe { kernel.launch($($argument),*) }
            },
            expect: $expect,
        }
    };
}

pub(super) const TRIALS: [Trial; 10] = [
    trial!(
        ids,
        |input, output| (Grid::covering([8, 8, 4]).workgroup([4, 4, 2]), input, output),
        |_, index| [index % 8, index / 8 % 8, index / 64, 2].map(|id| id as u32)
    ),
    trial!(
        arguments,
        |_, output| (line(), 0xc8, [1 << 8, 1 << 16, 1 << 24, 1 << 31], -3, 5 << 32 | 7, output),
        |_, _| [0x1c8, 0xfffe_fffd, 0x0100_0007, 0x8000_0005]
    ),
    trial!(integers, |rows, index| {
        let [a, b, c, d] = rows[index].map(u64::from);
        let sum = (b << 32 | a).wrapping_add(d << 32 | c);
        [(a * b) >> 32, (a << 32 | b) >> (c % 32), sum, sum >> 32].map(|word| word as u32)
    }),
    trial!(floats, |rows, index| {
        let [a, b, c, d] = floats(rows[index]);
        let wide = f64::from(d).mul_add(d.into(), 0.5).to_bits();
        [(a * b).to_bits(), a.mul_add(b, -c).to_bits(), wide as u32, (wide >> 32) as u32]
    }),
    Trial {
        tolerance: 2,
        ..trial!(approximations, |rows, index| {
            let [a, b, c, d] = floats(rows[index]).map(f64::from);
            [a.recip(), b.sqrt(), c.sqrt().recip(), d.exp2()].map(|exact| (exact as f32).to_bits())
        })
    },
    trial!(branches, |rows, index| {
        let [turns, start, step, rest] = rows[index];
        [0, start.wrapping_add(step.wrapping_mul(turns % 16)), step, rest]
    }),
    trial!(lanes, |rows, index| {
        [rows[index | 63][0], index as u32 % 64, rows[index ^ 16][2], rows[index ^ 15][3]]
    }),
    trial!(barrier, |input, output| (line(), input, output, Local::new(256)), |rows, index| {
        rows[index ^ 127]
    }),
    trial!(atomics, |rows, index| {
        let combine = |[a, b, c, d]: Row, row: &Row| {
            [a.wrapping_add(row[0]), b.max(row[1]), c ^ row[2], d.wrapping_sub(row[3])]
        };
        if index == 0 { rows.iter().fold([0; 4], combine) } else { [0; 4] }
    }),
    trial!(spills, |rows, index| [3, 2, 1, 0].map(|word| rows[index][word])),
];
