use gcn_runtime::{Arg, Device, ErrorKind, Format, Grid, Module, Target};

use super::assert_fails;
use crate::devices;
use crate::kernels::saxpy;

fn saxpy_bytes(target: Target, format: Format) -> &'static [u8] {
    let mut binaries = saxpy::KERNEL.binaries().iter();
    binaries.find(|own| (own.target(), own.format()) == (target, format)).unwrap().bytes()
}

fn own_bytes(device: &Device) -> &'static [u8] {
    saxpy_bytes(device.target(), device.formats()[0])
}

#[test]
fn one_buffer_may_be_passed_twice() {
    for device in devices() {
        let kernel =
            unsafe { Module::load(&device, own_bytes(&device)) }.unwrap().kernel("saxpy").unwrap();
        let data = device.upload(&[3.0f32; 100]).unwrap();
        let args = [2.0f32.into(), Arg::buffer(&data), Arg::buffer(&data), 100u32.into()];
        unsafe { kernel.launch(Grid::covering(100), &args) }.unwrap();
        assert_eq!(data.to_vec().unwrap(), [9.0; 100]);
    }
}

#[test]
fn arguments_are_checked_against_the_metadata() {
    for device in devices() {
        let module = unsafe { Module::load(&device, own_bytes(&device)) }.unwrap();
        assert_fails(module.kernel("daxpy"), ErrorKind::InvalidCode, "has saxpy");
        let (kernel, data) = (module.kernel("saxpy").unwrap(), device.zeroed::<f32>(1).unwrap());
        let buffer = || Arg::buffer(&data);
        for (args, text) in [
            (vec![buffer()], "takes 4 arguments"),
            (vec![1.0f64.into(), buffer(), buffer(), 1u32.into()], "a value of 4 bytes"),
            (vec![1.0f32.into(), 0u64.into(), buffer(), 1u32.into()], "takes a buffer"),
            (vec![1.0f32.into(), buffer(), Arg::local(8), 1u32.into()], "takes a buffer"),
        ] {
            assert_fails(
                unsafe { kernel.launch(Grid::groups(1), &args) },
                ErrorKind::InvalidInput,
                text,
            );
        }
    }
}

#[test]
fn unsuitable_code_is_explained() {
    for device in devices() {
        let load = |bytes| unsafe { Module::load(&device, bytes) };
        let other = if device.target() == Target::Gfx803 { Target::Gfx900 } else { Target::Gfx803 };
        assert_fails(
            load(saxpy_bytes(other, Format::HsaV4)),
            ErrorKind::Incompatible,
            other.name(),
        );
        let format =
            if device.formats() == [Format::HsaV4] { Format::HsaV5 } else { Format::HsaV4 };
        assert_fails(
            load(saxpy_bytes(device.target(), format)),
            ErrorKind::Incompatible,
            format.name(),
        );
        let own = own_bytes(&device);
        for bytes in [b"", &b"s_endpgm"[..], &own[..own.len() / 2]] {
            assert_fails(load(bytes), ErrorKind::InvalidCode, "cannot load");
        }
    }
}
