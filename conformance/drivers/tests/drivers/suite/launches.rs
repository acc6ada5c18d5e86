use std::time::{Duration, Instant};

use gcn_runtime::{Backend, ErrorKind, Format, Grid, Local};

use super::assert_fails;
use crate::kernels::{coordinates, echo, hungry, local_offset, mirror, saxpy, wide};
use crate::{device, devices};

#[test]
fn launches_run_in_order_and_are_timed() {
    for device in devices() {
        let kernel = saxpy::load(&device).unwrap();
        let x = device.upload(&[1.0f32; 1000]).unwrap();
        let (mut y, mut z) =
            (device.upload(&[2.0f32; 1000]).unwrap(), device.zeroed(1000).unwrap());
        let start = Instant::now();
        let first = unsafe { kernel.launch(Grid::covering(1000), 3.0, &x, &mut y) }.unwrap();
        unsafe { kernel.launch(Grid::covering(1000).workgroup(256), 2.0, &y, &mut z) }.unwrap();
        y.write(&[0.0; 1000]).unwrap();
        assert_eq!(z.to_vec().unwrap(), [10.0; 1000], "{device:?}");
        let time = first.wait().unwrap();
        assert!(Duration::ZERO < time && time < start.elapsed(), "{time:?}");
    }
}

#[test]
fn values_arrive_wherever_the_format_puts_them() {
    for device in devices() {
        let mut out = device.zeroed(11).unwrap();
        let (kernel, grid) = (echo::load(&device).unwrap(), Grid::groups(1));
        unsafe { kernel.launch(grid, 200, [1, 2, 3, 4], -5, [6, 7, 8], 10 << 32 | 9, &mut out) }
            .unwrap();
        assert_eq!(
            out.to_vec().unwrap(),
            [200, 1, 2, 3, 4, -5i32 as u32, 6, 7, 8, 9, 10],
            "{device:?}"
        );

        let [a, b, c, d, e] = [21, 22, 23, 24, 25].map(|value| [value; 16]);
        unsafe { wide::load(&device).unwrap().launch(grid, a, b, c, d, e, &mut out) }.unwrap();
        assert_eq!(out.to_vec().unwrap()[..2], [21, 25], "{device:?}");
    }
}

#[test]
fn grids_have_three_dimensions_and_an_offset() {
    for device in devices() {
        let mut out = device.zeroed(8 * 6 * 4).unwrap();
        let grid = Grid::covering([7, 6, 3]).workgroup([4, 3, 2]).offset([10, 20, 30]);
        unsafe { coordinates::load(&device).unwrap().launch(grid, &mut out) }.unwrap();
        let expected =
            (0..8 * 6 * 4).map(|i| (10 + i % 8) | (20 + i / 8 % 6) << 8 | (30 + i / 48) << 16);
        assert_eq!(out.to_vec().unwrap(), expected.collect::<Vec<u32>>(), "{device:?}");
    }
}

#[test]
fn local_arguments_get_aligned_room_of_their_own() {
    for device in devices() {
        let (kernel, mut out) = (mirror::load(&device).unwrap(), device.zeroed(128).unwrap());
        let mut launch = |padding, second| unsafe {
            kernel.launch(
                Grid::groups(1),
                Local::new(padding),
                Local::new(128),
                Local::new(second),
                &mut out,
            )
        };
        launch(0, 128).unwrap();
        launch(3, 128).unwrap();
        assert_fails(launch(0, 16384), ErrorKind::InvalidInput, "bytes of LDS");
        assert_fails(launch(0, usize::MAX), ErrorKind::InvalidInput, "bytes of LDS");
        assert_eq!(out.to_vec().unwrap(), (1000..1128).rev().collect::<Vec<_>>(), "{device:?}");

        let kernel = local_offset::load(&device);
        if device.backend() == Backend::OpenCl && device.formats() == [Format::Clover] {
            assert_fails(kernel, ErrorKind::Incompatible, "at the same offset");
        } else {
            unsafe { kernel.unwrap().launch(Grid::groups(1), Local::new(1), &mut out) }.unwrap();
            let offset = out.to_vec().unwrap()[0];
            assert!(offset >= 100 && offset % 16 == 0, "{device:?}: {offset}");
        }
    }
}

#[test]
fn scratch_memory_is_granted() {
    for device in devices() {
        unsafe { hungry::load(&device).unwrap().launch(Grid::groups(2)) }.unwrap().wait().unwrap();
    }
}

#[test]
fn empty_grids_and_buffers_do_nothing() {
    for device in devices() {
        let (kernel, x) = (saxpy::load(&device).unwrap(), device.upload(&[1.0f32]).unwrap());
        let (mut y, mut empty) = (device.upload(&[2.0f32]).unwrap(), device.zeroed(0).unwrap());
        let nothing = unsafe { kernel.launch(Grid::covering(0), 1.0, &x, &mut y) }.unwrap();
        assert_eq!(nothing.wait().unwrap(), Duration::ZERO);
        unsafe { kernel.launch(Grid::covering(64), 1.0, &x, &mut empty) }.unwrap().wait().unwrap();
        assert_eq!(y.to_vec().unwrap(), [2.0]);
    }
}

#[test]
fn bad_launches_are_refused_before_they_run() {
    let stranger = device().upload(&[1.0f32]).unwrap();
    for device in devices() {
        let (kernel, x) = (saxpy::load(&device).unwrap(), device.upload(&[1.0f32]).unwrap());
        let mut y = device.upload(&[2.0f32]).unwrap();
        for (grid, x, text) in [
            (Grid::groups(1), &stranger, "another device"),
            (Grid::groups(1).offset(1), &x, "reads none"),
            (Grid::groups(1).workgroup(512), &x, "limit of 256"),
            (Grid::groups(1 << 26), &x, "split the launch"),
        ] {
            assert_fails(
                unsafe { kernel.launch(grid, 1.0, x, &mut y) },
                ErrorKind::InvalidInput,
                text,
            );
        }
        assert_eq!(y.to_vec().unwrap(), [2.0]);
    }
}

#[test]
fn anything_may_be_dropped_early() {
    for device in devices() {
        let kernel = saxpy::load(&device).unwrap();
        let (x, mut y) = (device.upload(&[1.0f32; 4096]).unwrap(), device.zeroed(4096).unwrap());
        let launch = || unsafe { kernel.launch(Grid::covering(4096), 1.0, &x, &mut y) }.unwrap();
        let last = std::iter::repeat_with(launch).nth(7).unwrap();
        drop((kernel, x, device));
        assert_eq!(y.to_vec().unwrap(), [8.0; 4096]);
        drop(y);
        last.wait().unwrap();
    }
}
