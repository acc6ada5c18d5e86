//! Truncated and mutated files of every format give an object or an error, and never a panic.

use std::sync::LazyLock;

use gcn_isa::Target;
use gcn_object::{ArgumentKind, CloverLayout, CodeObject, Dispatch, DriverBuild, Format, Value};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::{END, golden, object};

static FILES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let ours = |format| object(Target::Gfx803, format, &[0xc006_0003, 48, END]);
    let mut later_clover = ours(Format::Clover);
    later_clover.details.clover_layout = CloverLayout::Mesa21;
    let converted = ours(Format::HsaV4).convert(Format::Amdcl2).unwrap();
    let formats = [Format::HsaV2, Format::HsaV3, Format::HsaV4, Format::HsaV5];
    let objects = formats.map(ours).into_iter().chain([later_clover, converted]);
    let goldens = [
        golden("amdcl2", "two_kernels.bonaire.191205"),
        golden("amdcl2", "vector_add.gfx900.258000"),
        golden("gallium", "vector_add.tonga.old"),
        golden("gallium", "vector_add.ellesmere.hsa"),
        golden("legacy", "vector_add.tonga.32"),
        golden("legacy", "vector_add.capeverde.64"),
    ];
    objects.map(|object| object.write().unwrap()).chain(goldens).collect()
});

/// Does all that the command and the runtime do with a file.
fn exercise(bytes: &[u8]) {
    _ = CodeObject::patch_amdcl2(bytes, "Fiji", DriverBuild::new(3300, 1));
    let Ok(object) = CodeObject::read(bytes, Some(Target::Gfx803)) else { return };
    _ = (object.check_loadable(object.id), object.check_opencl());
    if object.image.size() > 1 << 20 {
        return;
    }
    _ = object.image.load(1 << 40);
    for format in [object.format, Format::HsaV2, Format::HsaV5, Format::Amdcl2, Format::Clover] {
        _ = object.convert(format).and_then(|converted| converted.write());
    }
    let dispatch =
        Dispatch { dimensions: 1, grid: [64, 1, 1], workgroup: [64, 1, 1], offset: [0; 3] };
    for kernel in &object.kernels {
        _ = (kernel.resources(object.target()), kernel.header.entry_registers(object.target()));
        let zeros = vec![0; kernel.block_size()];
        let values = kernel.parameters().map(|parameter| match parameter.kind {
            ArgumentKind::Buffer { .. } => Value::Buffer(1 << 20),
            ArgumentKind::Local(_) => Value::Local(16),
            _ => Value::Bytes(&zeros[..parameter.size as usize]),
        });
        _ = kernel.host_values(&dispatch, &values.collect::<Vec<_>>());
    }
}

#[test]
fn a_truncated_file_is_an_error() {
    for file in FILES.iter() {
        // The last eight bytes of Clover's later layout say only that there is no `printf`.
        for length in (0..file.len() - 8).step_by(5) {
            assert!(CodeObject::read(&file[..length], Some(Target::Gfx803)).is_err(), "{length}");
        }
    }
}

fn patch() -> impl Strategy<Value = Vec<u8>> {
    let edges = prop::sample::select(vec![
        0,
        1,
        0xff,
        0xffff,
        0x7fff_ffff,
        0xffff_ffff,
        1 << 63,
        u64::MAX - 7,
        u64::MAX,
    ]);
    let edge =
        (edges, 0..4usize).prop_map(|(value, size)| value.to_le_bytes()[..1 << size].to_vec());
    prop_oneof![prop::collection::vec(any::<u8>(), 1..3), edge]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::with_cases(4000) })]

    #[test]
    fn a_mutated_file_causes_no_panic(file: Index, patches in prop::collection::vec((any::<Index>(), patch()), 1..4)) {
        let mut bytes = file.get(&FILES).clone();
        for (at, patch) in patches {
            let at = at.index(bytes.len() / patch.len()) * patch.len();
            bytes[at..at + patch.len()].copy_from_slice(&patch);
        }
        exercise(&bytes);
    }
}
