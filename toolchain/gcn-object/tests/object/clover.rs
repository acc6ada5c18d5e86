//! Clover and Catalyst.

use gcn_isa::Target;
use gcn_object::{CloverLayout, CodeObject, Format};

use crate::{END, assert_refused, golden, goldens, object, offsets, reread};

#[test]
fn the_goldens_are_written_back_as_they_are() {
    let goldens = [goldens("gallium"), goldens("legacy")].concat();
    assert_eq!(goldens.len(), 9);
    for (name, bytes) in goldens {
        assert!(CodeObject::is_binary(&bytes));
        let object = CodeObject::read(&bytes, name[1].parse().ok()).unwrap();
        let (format, start, step) = match name[2].as_str() {
            "hsa" => (Format::Clover, 0, 8),
            "old" => (Format::CloverOld, 36, 8),
            _ => (Format::Catalyst, offsets(&object.kernels[0])[0], 16),
        };
        assert_eq!(object.format, format);
        assert_eq!(offsets(&object.kernels[0]), [0, 1, 2, 3].map(|index| start + step * index));
        assert!(object.write().unwrap() == bytes, "{name:?}");
    }
}

#[test]
fn the_old_abi_needs_a_target() {
    assert_refused(CodeObject::read(&golden("gallium", "vector_add.tonga.old"), None), "--target");
}

#[test]
fn each_layout_keeps_a_kernels_names_types_and_sizes() {
    for layout in [CloverLayout::Mesa13, CloverLayout::Mesa17, CloverLayout::Mesa21] {
        let mut object = object(Target::Gfx601, Format::Clover, &[END]);
        object.details.clover_layout = layout;
        object.kernels[0].require_workgroup([8, 4, 1]);
        let read = reread(&object);
        let (before, after) = (&object.kernels[0], &read.kernels[0]);
        assert_eq!(read.details.clover_layout, layout);
        assert_eq!((&after.arguments, &after.header), (&before.arguments, &before.header));
        assert_eq!((after.required_workgroup, &after.original), (Some([8, 4, 1]), &None));
    }
}

#[test]
fn catalyst_is_written_for_a_sister_chip() {
    let mut object = CodeObject::read(&golden("legacy", "vector_add.capeverde.64"), None).unwrap();
    object.details.device = Some("Pitcairn".to_owned());
    let bytes = object.write().unwrap();
    assert_eq!(bytes[18..20], 0x3feu16.to_le_bytes());
    assert!(String::from_utf8_lossy(&bytes).contains(";device:pitcairn\n"));
}
