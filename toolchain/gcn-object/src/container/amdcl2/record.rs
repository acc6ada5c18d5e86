//! A kernel's metadata record: the memory image of AMD's `aclMetadata`, with its pointers zero.

use crate::abi::layout::{AMDCL2_HIDDEN, align};
use crate::container::bytes::{Reader, Writer};
use crate::error::{bail, ensure};
use crate::{
    Access, Argument, ArgumentKind, Handle, Hidden, Kernel, Pointee, PointerWidth, Result, Scalar,
    Space, ValueType,
};

/// The offsets in a record's head. Those of `size_t` fields go by the width of a pointer.
struct Head {
    size: usize,
    required_workgroup: usize,
    /// Of the kernel's name, then of the device word.
    lengths: usize,
    argument_count: usize,
    /// Whether the kernel launches kernels, its index, and its number of hidden arguments.
    enqueues: usize,
    waves_hint: usize,
    /// Three sizes, then the length of the vector type hint.
    workgroup_hint: usize,
    entry_size: usize,
}

const fn head(width: PointerWidth) -> Head {
    match width {
        PointerWidth::Bits32 => Head {
            size: 0xa4,
            required_workgroup: 0x30,
            lengths: 0x48,
            argument_count: 0x68,
            enqueues: 0x80,
            waves_hint: 0x8c,
            workgroup_hint: 0x90,
            entry_size: 64,
        },
        PointerWidth::Bits64 => Head {
            size: 0x110,
            required_workgroup: 0x38,
            lengths: 0x60,
            argument_count: 0xa0,
            enqueues: 0xd0,
            waves_hint: 0xe0,
            workgroup_hint: 0xe8,
            entry_size: 88,
        },
    }
}

const DUMMY_NAME: &str = "__OpenCL_dummy_kernel";

/// `aclArgType`.
mod class {
    pub(super) const SAMPLER: u32 = 1;
    pub(super) const IMAGE: u32 = 2;
    pub(super) const VALUE: u32 = 4;
    pub(super) const POINTER: u32 = 5;
    pub(super) const QUEUE: u32 = 7;
}

/// `aclArgDataType`, for each of [`Scalar::ALL`] and for the rest.
const SCALAR_CODES: [u32; 11] = [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12];
const STRUCTURE: u32 = 15;
const OPAQUE: u32 = 18;
/// `aclMemoryType`.
const LOCAL: u32 = 3;
const GLOBAL: u32 = 4;
const CONSTANT: u32 = 5;

/// The words of an argument's entry that follow its five `size_t`s.
#[derive(Default)]
struct Entry {
    /// Of elements; a structure's size; the id of an image or a sampler.
    count: u32,
    code: u32,
    alignment: u32,
    pointee: u32,
    space: u32,
    access: u32,
    is_pipe: bool,
    class: u32,
    /// What it adds to the running total that each entry holds, which is not its offset.
    slot: u32,
}

const fn access_code(access: Access) -> u32 {
    access as u32 + 1
}

/// AMD's compiler has signed codes only for scalars that are passed by value.
fn unsigned_code(scalar: Scalar) -> u32 {
    let code = SCALAR_CODES[scalar as usize];
    if code < 6 { code + 4 } else { code }
}

fn value_entry(value: ValueType) -> Entry {
    let count = u32::from(value.lanes).next_power_of_two();
    let code = match count {
        1 => SCALAR_CODES[value.scalar as usize],
        _ => unsigned_code(value.scalar),
    };
    let slot = count * value.scalar.size().max(4);
    Entry { count, code, class: class::VALUE, slot, ..Entry::default() }
}

fn pointer_entry(pointee: Pointee, space: u32, access: Access) -> Entry {
    let code = match pointee {
        Pointee::Value(value) => unsigned_code(value.scalar),
        Pointee::VOID => unsigned_code(Scalar::U8),
        Pointee::Opaque { .. } => STRUCTURE,
    };
    Entry {
        count: 1,
        code: 7,
        alignment: pointee.alignment(),
        pointee: code,
        space,
        access: access_code(access),
        is_pipe: false,
        class: class::POINTER,
        slot: 8,
    }
}

fn entry(argument: &Argument, width: PointerWidth) -> Result<Entry> {
    let handle = |class, code, alignment| Entry {
        count: 1,
        code,
        alignment,
        class,
        slot: 16,
        ..Entry::default()
    };
    let count = argument.resource_id.unwrap_or(0);
    Ok(match argument.kind {
        ArgumentKind::Value(Some(value)) => value_entry(value),
        ArgumentKind::Value(None) => bail!("amdcl2 cannot pass `{argument}`, which has no type"),
        ArgumentKind::Indirect { size } => {
            Entry { count: size, slot: size, ..handle(class::VALUE, STRUCTURE, 0) }
        }
        ArgumentKind::Buffer { space, access, pointee, .. } => {
            pointer_entry(pointee, if space == Space::Global { GLOBAL } else { CONSTANT }, access)
        }
        ArgumentKind::Local(pointee) => pointer_entry(pointee, LOCAL, argument.usage),
        ArgumentKind::Hidden(Hidden::PrintfBuffer) => {
            pointer_entry(Pointee::VOID, GLOBAL, argument.usage)
        }
        ArgumentKind::Hidden(_) => value_entry(ValueType::scalar(match width {
            PointerWidth::Bits32 => Scalar::I32,
            PointerWidth::Bits64 => Scalar::I64,
        })),
        ArgumentKind::Handle(Handle::Image) => {
            Entry { count, slot: 32, ..handle(class::IMAGE, access_code(argument.usage), 1) }
        }
        ArgumentKind::Handle(Handle::Sampler) => Entry { count, ..handle(class::SAMPLER, 0, 0) },
        ArgumentKind::Handle(Handle::Queue) => handle(class::QUEUE, OPAQUE, 4),
        ArgumentKind::Handle(Handle::Pipe) => {
            let pointer = pointer_entry(Pointee::Opaque { alignment: 256 }, GLOBAL, argument.usage);
            Entry { is_pipe: true, ..pointer }
        }
        ArgumentKind::Handle(_) => {
            let pointer = pointer_entry(Pointee::Opaque { alignment: 4 }, GLOBAL, argument.usage);
            Entry { pointee: OPAQUE, ..pointer }
        }
    })
}

/// The record of the kernel with this index.
pub(super) fn write(
    kernel: &Kernel,
    index: u32,
    device_word: &str,
    width: PointerWidth,
) -> Result<Vec<u8>> {
    let (head, word) = (head(width), width.bytes());
    let mut record = vec![0; 2 * word];
    let wide = if width == PointerWidth::Bits64 { 0x20 } else { 0 };
    let flags = wide | if kernel.required_workgroup.is_some() { 4 } else { 0 };
    record.words(&[3, 1, 104, flags, 1024 + index, 0, 8, 1, 1, 2]);
    record.resize(head.size, 0);
    let mut sizes = |offset: usize, values: &[u64]| {
        for (index, &value) in values.iter().enumerate() {
            record.patch(offset + index * word, word, value);
        }
    };
    let triple = |sizes: Option<[u32; 3]>| sizes.unwrap_or_default().map(u64::from);
    let is_used_pipe = |argument: &Argument| {
        argument.kind == ArgumentKind::Handle(Handle::Pipe) && argument.usage != Access::Read
    };
    let enqueues = kernel.enqueues;
    let unhinted = !enqueues && !kernel.arguments.iter().any(is_used_pipe);
    sizes(0, &[head.size as u64]);
    sizes(head.required_workgroup, &triple(kernel.required_workgroup));
    sizes(head.lengths, &[DUMMY_NAME.len() as u64, device_word.len() as u64]);
    sizes(head.argument_count, &[kernel.arguments.len() as u64]);
    sizes(head.waves_hint, &[if unhinted { u32::MAX.into() } else { 0 }]);
    sizes(head.workgroup_hint, &triple(kernel.workgroup_hint));
    sizes(head.workgroup_hint + 3 * word, &[kernel.vector_type_hint.len() as u64]);
    for (value, at) in
        [enqueues.into(), index, AMDCL2_HIDDEN.len() as u32].into_iter().zip([0, 4, 8])
    {
        record.patch(head.enqueues + at, 4, value.into());
    }
    for text in [DUMMY_NAME, device_word, &kernel.vector_type_hint] {
        record.c_string(text);
    }

    let mut total = 0u32;
    for argument in &kernel.arguments {
        let entry = entry(argument, width)?;
        for size in [head.entry_size, argument.name.len(), argument.type_name.len(), 0, 0] {
            record.number(word, size as u64);
        }
        let not_sampler = (entry.class != class::SAMPLER).into();
        record.words(&[entry.count, not_sampler, total, entry.code, entry.alignment]);
        record.words(&[entry.pointee, entry.space, entry.access]);
        record.extend(
            [argument.is_volatile, argument.is_restrict, entry.is_pipe, false].map(u8::from),
        );
        record.words(&[entry.class]);
        record.number(word, argument.is_const.into());
        total = total.wrapping_add(align(entry.slot, 16));
    }
    record.resize(record.len() + head.entry_size, 0);
    for argument in &kernel.arguments {
        record.c_string(&argument.name);
        record.c_string(&argument.type_name);
    }
    let size = record.len() + 6 * word;
    record.resize(size, 0);
    record.patch(word, word, size as u64);
    Ok(record)
}

/// What a record says.
pub(super) struct Record {
    /// The kernel's arguments, not yet placed, and its attributes.
    pub(super) kernel: Kernel,
    pub(super) final_layout: bool,
    pub(super) device_word: String,
}

pub(super) fn read(bytes: &[u8], width: PointerWidth) -> Result<Record> {
    let (head, word) = (head(width), width.bytes() as u64);
    let record = Reader::new(bytes, "its metadata record");
    let size = |offset: usize, index: u64| record.at(offset as u64 + index * word).number(word);
    let triple = |offset| -> Result<_> {
        let sizes = [size(offset, 0)?, size(offset, 1)?, size(offset, 2)?];
        let sizes = sizes.map(|size| size.min(u32::MAX.into()) as u32);
        Ok((sizes[0] != 0).then_some(sizes.map(|size| size.max(1))))
    };
    let final_layout = size(0, 0)? >= head.size as u64;
    let mut kernel = Kernel { max_workgroup: Kernel::USUAL_WORKGROUP, ..Kernel::default() };
    triple(head.required_workgroup)?.inspect(|&size| kernel.require_workgroup(size));
    kernel.enqueues = record.at(head.enqueues as u64).u32()? != 0;
    let mut entries = record.at(size(0, 0)?);
    entries.take(size(head.lengths, 0)?.saturating_add(1))?;
    let device_word = entries.text(size(head.lengths, 1)?.saturating_add(1))?;
    if final_layout {
        kernel.workgroup_hint = triple(head.workgroup_hint)?;
        kernel.vector_type_hint = entries.text(size(head.workgroup_hint, 3)?.saturating_add(1))?;
    }
    let (count, most) = (size(head.argument_count, 0)?, Kernel::MAX_ARGUMENTS as u64);
    ensure!(count <= most, "it has {count} arguments; the limit is {most}");
    let mut names = entries;
    names.take((count + 1) * head.entry_size as u64)?;
    for index in 0..count as usize {
        let mut entry = Reader::new(entries.take(head.entry_size as u64)?, "an argument");
        let (stated, expected) = (entry.number(word)?, head.entry_size as u64);
        ensure!(stated == expected, "argument {index} has {stated} bytes in place of {expected}");
        let name = names.text(entry.number(word)?.saturating_add(1))?;
        let type_name = names.text(entry.number(word)?.saturating_add(1))?;
        let mut argument = read_entry(entry.at(5 * word), &name, &type_name)?;
        if let Some(&(hidden, _)) = AMDCL2_HIDDEN.get(index).filter(|_| name.starts_with("_.")) {
            argument.kind = ArgumentKind::Hidden(hidden);
        }
        kernel.arguments.push(argument);
    }
    Ok(Record { kernel, final_layout, device_word })
}

fn read_entry(mut entry: Reader<'_>, name: &str, type_name: &str) -> Result<Argument> {
    let [count, _, _, code, alignment, pointee, space, access, flags, class, constant] =
        entry.words()?;
    let [is_volatile, is_restrict, is_pipe, _] = flags.to_le_bytes().map(|flag| flag != 0);
    // The codes tell neither signed from unsigned nor three elements from four; the name may.
    let named = ValueType::from_opencl(type_name.trim_end_matches(['*', ' ']));
    let value = |code, size: &dyn Fn(Scalar) -> u32| {
        let scalar = Scalar::ALL[SCALAR_CODES.iter().position(|&known| known == code)?];
        let lanes =
            [1, 2, 4, 8, 16].into_iter().find(|&n| u32::from(n) * scalar.size() == size(scalar))?;
        let same = |named: &ValueType| {
            named.size() == size(scalar) && unsigned_code(named.scalar) == unsigned_code(scalar)
        };
        Some(named.filter(same).unwrap_or(ValueType { scalar, lanes }))
    };
    let usage = |code| match code {
        1 => Access::Read,
        2 => Access::Write,
        _ => Access::ReadWrite,
    };
    let kind = match class {
        class::SAMPLER => ArgumentKind::Handle(Handle::Sampler),
        class::IMAGE => ArgumentKind::Handle(Handle::Image),
        class::QUEUE => ArgumentKind::Handle(Handle::Queue),
        class::POINTER if is_pipe => ArgumentKind::Handle(Handle::Pipe),
        class::POINTER if pointee == OPAQUE => ArgumentKind::Handle(Handle::Event),
        class::POINTER => {
            let element = value(pointee, &|_| alignment).filter(|_| !type_name.starts_with("void"));
            let pointee = element.map_or(Pointee::Opaque { alignment }, Pointee::Value);
            let (access, descriptor) = (usage(access), None);
            match space {
                LOCAL => ArgumentKind::Local(pointee),
                CONSTANT => {
                    ArgumentKind::Buffer { space: Space::Constant, access, pointee, descriptor }
                }
                _ => ArgumentKind::Buffer { space: Space::Global, access, pointee, descriptor },
            }
        }
        class::VALUE if code == STRUCTURE => ArgumentKind::Indirect { size: count },
        class::VALUE => {
            let lanes = if count == 3 { 4 } else { count };
            match value(code, &|scalar| lanes.saturating_mul(scalar.size())) {
                Some(value) => ArgumentKind::Value(Some(value)),
                None => bail!("`{name}` has {count} elements of type {code}, which is unknown"),
            }
        }
        _ => bail!("`{name}` is of class {class}, which is unknown"),
    };
    Ok(Argument {
        is_const: constant & 0xff != 0,
        is_restrict,
        is_volatile,
        usage: usage(if class == class::IMAGE { code } else { access }),
        resource_id: [class::IMAGE, class::SAMPLER].contains(&class).then_some(count),
        ..Argument::new(name, type_name, kind, 0)
    })
}
