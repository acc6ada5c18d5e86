use gcn_runtime::{ErrorKind, Grid};

use super::assert_fails;
use crate::kernels::saxpy;
use crate::{device, devices};

#[test]
fn bytes_come_back_at_any_length() {
    let device = device();
    for len in [0, 1, 3, 255, 4097, 300_001] {
        let bytes: Vec<_> = (0..len).map(|at| (at % 251) as u8 + 1).collect();
        let mut buffer = device.upload(&bytes).unwrap();
        assert!(buffer.to_vec().unwrap() == bytes, "{len} bytes");
        let reversed: Vec<_> = bytes.into_iter().rev().collect();
        buffer.write(&reversed).unwrap();
        assert!(buffer.to_vec().unwrap() == reversed, "{len} bytes");
        // The new buffer is likely to get the old one's memory.
        drop(buffer);
        assert!(device.zeroed::<u8>(len).unwrap().to_vec().unwrap() == vec![0; len], "{len} bytes");
    }
}

#[test]
fn sub_ranges_reach_the_kernel() {
    for device in devices() {
        let step = device.alignment() / 4;
        let kernel = saxpy::load(&device).unwrap();
        let mut all = device.upload(&vec![1.0f32; 3 * step]).unwrap();
        let (mut x, mut rest) = all.split_at_mut(step).unwrap();
        x.write(&vec![2.0; step]).unwrap();
        let mut y = rest.slice_mut(step..step + 5).unwrap();
        unsafe { kernel.launch(Grid::covering(64), 3.0, &x, &mut y) }.unwrap();
        let expected = [vec![2.0; step], vec![1.0; step], vec![7.0; 5], vec![1.0; step - 5]];
        assert_eq!(all.to_vec().unwrap(), expected.concat());
        assert_eq!(all.slice(2 * step..2 * step + 2).unwrap().to_vec().unwrap(), [7.0; 2]);
    }
}

#[test]
fn bad_ranges_and_sizes_are_refused() {
    let device = device();
    let mut buffer = device.zeroed::<u32>(10).unwrap();
    assert_fails(buffer.slice(1..), ErrorKind::InvalidInput, "device.alignment()");
    assert_fails(buffer.slice(..11), ErrorKind::InvalidInput, "no range of 10");
    assert_fails(buffer.slice(..=usize::MAX), ErrorKind::InvalidInput, "no range of 10");
    assert_fails(buffer.write(&[0; 9]), ErrorKind::InvalidInput, "9 elements");
    assert_fails(buffer.read(&mut [0; 11]), ErrorKind::InvalidInput, "11 elements");
    assert!(buffer.split_at_mut(10).unwrap().1.is_empty());
    assert_fails(device.zeroed::<u64>(usize::MAX), ErrorKind::OutOfMemory, "cannot allocate");
    assert_fails(device.zeroed::<u8>(1 << 60), ErrorKind::OutOfMemory, "cannot allocate");
    assert_eq!(buffer.to_vec().unwrap(), [0; 10]);
}
