//! Clover and Catalyst.

use gcn_isa::Target;
use gcn_object::{
    CloverLayout, CodeObject, Dispatch, Format, Native, Relocation, RelocationKind, SectionKind,
    Value,
};

use crate::{END, assert_refused, code, golden, goldens, object, offsets, reread};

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

#[test]
fn a_narrow_argument_is_widened_by_its_sign() {
    let mut object = CodeObject::read(&golden("gallium", "vector_add.gfx900.hsa"), None).unwrap();
    let Native::Clover(native) = &mut object.kernels[0].native else { panic!("Clover's list") };
    (native.arguments[3].size, native.arguments[3].is_signed) = (2, true);
    let kernel = &reread(&object).kernels[0];
    let dispatch = Dispatch { dimensions: 1, grid: [1; 3], workgroup: [1; 3], offset: [0; 3] };
    for number in [-2i16, 300] {
        let (bytes, buffer) = (number.to_le_bytes(), Value::Buffer(0));
        let mut block = vec![0; kernel.block_size()];
        kernel
            .fill_block(&dispatch, &[buffer, buffer, buffer, Value::Bytes(&bytes)], 0, &mut block)
            .unwrap();
        assert_eq!(block[24..28], i32::from(number).to_le_bytes());
    }
}

#[test]
fn a_distance_to_the_constants_holds_where_mesa_loads_them() {
    let mut object = object(Target::Gfx803, Format::Clover, &[0, END]);
    let rodata = object.image.section_named(".rodata", SectionKind::ReadOnly, 4);
    let target = object.image.append(rodata, 4, &[&[1, 2, 3, 4]]);
    let (place, kind) = (object.kernels[0].entry, RelocationKind::Rel32);
    object.image.relocations.push(Relocation { place, kind, target, addend: 0 });
    let memory = reread(&object).image.load(0).unwrap();
    assert_eq!(memory[place.offset as usize..], code(&[8, END, 0x0403_0201]));
}
