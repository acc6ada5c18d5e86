//! `.arg`, which has another syntax for each format.

use gcn_object::{
    Access, Argument, ArgumentKind, Axis, CatalystImage, CloverArgument, Format, Handle, Hidden,
    Kernel, Pointee, Scalar, Space, ValueType,
};

use super::{Container, Declared, choice, has_value};
use crate::text::assembler::Assembler;
use crate::text::cursor::Cursor;
use crate::text::fault::{Fault, Parsed, excerpt};

const ACCESS: &[(&str, Access)] = &[
    ("read_only", Access::Read),
    ("rdonly", Access::Read),
    ("write_only", Access::Write),
    ("wronly", Access::Write),
    ("read_write", Access::ReadWrite),
    ("rdwr", Access::ReadWrite),
    ("default", Access::ReadWrite),
];

/// The types that are no data: CLRX's name, OpenCL's, and the kind.
const HANDLES: &[(&str, &str, Handle)] = &[
    ("image", "image2d_t", Handle::Image),
    ("image1d", "image1d_t", Handle::Image),
    ("image1d_array", "image1d_array_t", Handle::Image),
    ("image1d_buffer", "image1d_buffer_t", Handle::Image),
    ("image2d", "image2d_t", Handle::Image),
    ("image2d_array", "image2d_array_t", Handle::Image),
    ("image3d", "image3d_t", Handle::Image),
    ("sampler", "sampler_t", Handle::Sampler),
    ("counter32", "counter32_t", Handle::Counter),
    ("pipe", "pipe", Handle::Pipe),
    ("queue", "queue_t", Handle::Queue),
    ("clkevent", "clk_event_t", Handle::Event),
];

/// What Catalyst calls each type of image.
const SHAPES: &[(&str, &str)] = &[
    ("image", "2D"),
    ("image1d", "1D"),
    ("image1d_array", "1DA"),
    ("image1d_buffer", "1DB"),
    ("image2d", "2D"),
    ("image2d_array", "2DA"),
    ("image3d", "3D"),
];

/// `const`, `restrict` and `volatile`, with blanks between them.
fn qualifiers(cursor: &mut Cursor<'_>, argument: &mut Argument) -> Parsed {
    while cursor.is_at_name() {
        let names = [("const", 0), ("restrict", 1), ("volatile", 2), ("pipe", 3)];
        match choice(cursor, "a qualifier", &names)? {
            0 => argument.is_const = true,
            1 => argument.is_restrict = true,
            2 => argument.is_volatile = true,
            _ => {}
        }
    }
    Ok(())
}

/// The quoted name of a type, and the comma after it, if they come next.
fn type_name(cursor: &mut Cursor<'_>) -> Parsed<Option<String>> {
    let name = (cursor.peek() == b'"').then(|| cursor.text()).transpose()?;
    name.map(|name| cursor.expect(b',').map(|()| name)).transpose()
}

/// What AMDCL2 passes first.
fn hidden_arguments() -> Vec<Argument> {
    let mut kernel = Kernel::default();
    kernel.lay_out(Format::Amdcl2, Vec::new(), true);
    kernel.arguments
}

impl Assembler<'_> {
    /// `.arg` or `.setupargs`.
    pub(super) fn declare_arguments(
        &mut self,
        kernel: &mut Declared,
        name: &str,
        cursor: &mut Cursor<'_>,
    ) -> Parsed {
        if kernel.arguments.len() + kernel.clover_arguments.len() >= Kernel::MAX_ARGUMENTS {
            return Err(Fault::limit("the kernel has too many arguments", Kernel::MAX_ARGUMENTS));
        }
        let container = self.container();
        let mut argument = match container {
            Container::Amdcl2 if name == ".setupargs" && kernel.arguments.is_empty() => {
                kernel.arguments = hidden_arguments();
                return Ok(());
            }
            _ if name == ".setupargs" => {
                return Err(Fault::statement(
                    "`.setupargs` is for AMDCL2, and comes before any `.arg`",
                ));
            }
            Container::Gallium => {
                return self.clover_argument(cursor).map(|a| kernel.clover_arguments.push(a));
            }
            Container::Rocm => {
                self.hsa_argument(cursor, kernel.arguments.last().map_or(0, Argument::end))?
            }
            _ => self.opencl_argument(cursor, kernel)?,
        };
        if !argument.name.is_empty()
            && kernel.arguments.iter().any(|other| other.name == argument.name)
        {
            return Err(Fault::statement(format!(
                "there is an argument `{}` already",
                excerpt(&argument.name)
            )));
        }
        if container == Container::Amdcl2 && argument.name.starts_with("_.") {
            if let ArgumentKind::Buffer { access, .. } = argument.kind {
                argument.usage = access;
            }
            let hidden = hidden_arguments().into_iter().nth(kernel.arguments.len());
            argument.kind = hidden.map_or(argument.kind, |hidden| hidden.kind);
        }
        kernel.arguments.push(argument);
        Ok(())
    }

    /// `NAME, "TYPE NAME", TYPE, ...` of AMDCL2 and Catalyst.
    fn opencl_argument(
        &mut self,
        cursor: &mut Cursor<'_>,
        kernel: &mut Declared,
    ) -> Parsed<Argument> {
        let is_catalyst = self.container() == Container::Catalyst;
        let name = cursor.name("the argument's name")?;
        cursor.expect(b',')?;
        let type_name = type_name(cursor)?;
        let start = cursor.position();
        let word = cursor.name("the argument's type")?.to_ascii_lowercase();
        let (span, is_pointer) = (cursor.since(start), cursor.eat(b'*'));
        let mut argument = Argument::new(name, &word, ArgumentKind::Value(None), 0);
        if word == "structure" && has_value(cursor) {
            argument.size =
                self.unsigned(cursor, Kernel::MAX_BLOCK as u32, "the structure's size")?;
        }
        let handle = HANDLES.iter().find(|row| row.0 == word);
        match (ValueType::from_opencl(&word), handle, is_pointer) {
            (Some(value), _, false) => {
                (argument.kind, argument.size) = (ArgumentKind::Value(Some(value)), value.size())
            }
            (Some(value), _, true) => self.pointer(cursor, &mut argument, Pointee::Value(value))?,
            (_, _, true) if word == "void" => self.pointer(cursor, &mut argument, Pointee::VOID)?,
            (_, _, true) if word == "structure" => {
                let alignment =
                    if is_catalyst { argument.size } else { argument.size.next_power_of_two() };
                self.pointer(cursor, &mut argument, Pointee::Opaque { alignment })?;
            }
            _ if word == "structure" && is_catalyst => {}
            _ if word == "structure" => {
                argument.kind = ArgumentKind::Indirect { size: argument.size }
            }
            (_, Some(&(_, opencl, kind)), false) => {
                (argument.kind, argument.type_name) =
                    (ArgumentKind::Handle(kind), opencl.to_owned());
                if kind == Handle::Image {
                    argument.usage = if has_value(cursor) {
                        choice(cursor, "an access", ACCESS)?
                    } else {
                        Access::Read
                    };
                }
                let has_id =
                    [Handle::Image, if is_catalyst { Handle::Counter } else { Handle::Sampler }]
                        .contains(&kind);
                if has_id && has_value(cursor) {
                    argument.resource_id = Some(self.unsigned(cursor, 127, "the id")?);
                }
            }
            _ => {
                let help = "types are written as in OpenCL, such as `uint`, `float4` and `float*`"
                    .to_owned();
                return Err(
                    Fault::new(span, format!("unknown type `{}`", excerpt(&word))).help(help)
                );
            }
        }
        let mut is_used = true;
        if has_value(cursor) {
            let uses =
                [("unused", None), ("rdonly", Some(Access::Read)), ("wronly", Some(Access::Write))];
            let usage = choice(cursor, "a use", &uses)?;
            is_used = usage.is_some();
            match &mut argument.kind {
                ArgumentKind::Buffer { .. } if is_catalyst && usage.is_none() => {
                    argument.resource_id.get_or_insert(kernel.catalyst.unused_id());
                }
                ArgumentKind::Buffer { access, .. } => *access = usage.unwrap_or(Access::Read),
                ArgumentKind::Handle(Handle::Image) => {}
                ArgumentKind::Handle(Handle::Pipe) if usage.is_some() => {}
                _ => argument.usage = usage.unwrap_or(Access::Read),
            }
        }
        if let Some(&(_, shape)) = SHAPES.iter().find(|row| row.0 == word) {
            kernel.catalyst.images.push((kernel.arguments.len(), CatalystImage { shape, is_used }));
        }
        argument.type_name = type_name.unwrap_or(argument.type_name);
        Ok(argument)
    }

    /// What follows a pointer's type: `SPACE, QUALIFIERS, CONSTANT SIZE, ID`.
    fn pointer(
        &mut self,
        cursor: &mut Cursor<'_>,
        argument: &mut Argument,
        pointee: Pointee,
    ) -> Parsed {
        let spaces =
            [("global", Some(Space::Global)), ("constant", Some(Space::Constant)), ("local", None)];
        let space = if has_value(cursor) {
            choice(cursor, "an address space", &spaces)?
        } else {
            Some(Space::Global)
        };
        if cursor.eat(b',') {
            qualifiers(cursor, argument)?;
        }
        if space == Some(Space::Constant) {
            // Only drivers before build 1124 were told the size. AMDCL2's sources leave it out.
            let mut ahead = *cursor;
            let is_use = has_value(&mut ahead)
                && ["unused", "rdonly", "wronly"]
                    .iter()
                    .any(|word| ahead.peek_word().eq_ignore_ascii_case(word));
            if !is_use && has_value(cursor) {
                self.dword(cursor)?;
            }
        }
        if self.container() == Container::Catalyst && space.is_some() && has_value(cursor) {
            argument.resource_id = Some(self.unsigned(cursor, 1023, "the id")?);
        }
        argument.type_name.push('*');
        argument.kind = match space {
            Some(space) => {
                ArgumentKind::Buffer { space, access: Access::ReadWrite, pointee, descriptor: None }
            }
            None => ArgumentKind::Local(pointee),
        };
        Ok(())
    }

    /// `KIND, SIZE, TARGET SIZE, ALIGNMENT, EXTENSION, MEANING`.
    fn clover_argument(&mut self, cursor: &mut Cursor<'_>) -> Parsed<CloverArgument> {
        let meanings: Vec<_> = CloverArgument::MEANINGS.into_iter().zip(0..).collect();
        let mut kinds: Vec<_> =
            CloverArgument::KINDS.into_iter().zip((0..).map(|kind| (kind, 0))).collect();
        kinds.extend(meanings[1..=2].iter().map(|&(name, meaning)| (name, (0, meaning))));
        let (kind, mut meaning) = choice(cursor, "a kind of argument", &kinds)?;
        let most = Kernel::MAX_BLOCK as u32;
        let size = if has_value(cursor) { self.unsigned(cursor, most, "the size")? } else { 4 };
        let padded = size.next_multiple_of(4);
        let target_size =
            if has_value(cursor) { self.unsigned(cursor, most, "the size")? } else { padded };
        let target_alignment = match has_value(cursor) {
            true => 1 << self.power_of_two(cursor, 1..=most.into())?,
            false => padded.next_power_of_two(),
        };
        let is_signed = has_value(cursor)
            && choice(cursor, "an extension", &[("zext", false), ("sext", true)])?;
        if has_value(cursor) {
            meaning = choice(cursor, "a meaning", &meanings)?;
        }
        Ok(CloverArgument { kind, size, target_size, target_alignment, is_signed, meaning })
    }

    /// ROCm's `NAME, "TYPE NAME", SIZE, ALIGNMENT, KIND, TYPE, ...`. `end` is that of the one before.
    fn hsa_argument(&mut self, cursor: &mut Cursor<'_>, end: u32) -> Parsed<Argument> {
        let name = cursor.word();
        cursor.expect(b',')?;
        let type_name = type_name(cursor)?.unwrap_or_default();
        let most = Kernel::MAX_BLOCK as u32;
        let size = self.unsigned(cursor, most, "the size")?;
        let aligned = |alignment: u32| end.min(most).next_multiple_of(alignment);
        let offset = match has_value(cursor) {
            true if self.clrx.has_descriptors => self.unsigned(cursor, most, "the offset")?,
            true => aligned(1 << self.power_of_two(cursor, 1..=most.into())?),
            false => aligned(size.next_power_of_two()),
        };
        cursor.expect(b',')?;
        let mut kind = choice(cursor, "a kind of argument", HSA_KINDS)?;
        cursor.expect(b',')?;
        let scalars = Scalar::ALL
            .into_iter()
            .flat_map(|s| [s.name(), s.opencl_name()].map(|name| (name, Some(s))));
        let scalar =
            choice(cursor, "a type", &scalars.chain([("struct", None)]).collect::<Vec<_>>())?;
        let named = ValueType::from_opencl(type_name.trim_end_matches(['*', ' ']));
        let element = named.or(scalar.map(ValueType::scalar));
        let spaces =
            ["global", "generic", "local", "private", "region"].map(|name| (name, Space::Global));
        let spaces = [&spaces[..], &[("constant", Space::Constant)]].concat();
        let mut argument = Argument { offset, ..Argument::new(name, &type_name, kind, size) };
        match &mut kind {
            ArgumentKind::Value(value) => *value = element.filter(|element| element.size() == size),
            ArgumentKind::Local(pointee) => {
                cursor.expect(b',')?;
                *pointee =
                    Pointee::Opaque { alignment: 1 << self.power_of_two(cursor, 1..=most.into())? };
                cursor.expect(b',')?;
                choice(cursor, "an address space", &spaces)?;
            }
            ArgumentKind::Buffer { space, access, pointee, .. } => {
                *pointee = element.map_or(Pointee::VOID, Pointee::Value);
                cursor.expect(b',')?;
                *space = choice(cursor, "an address space", &spaces)?;
                if has_value(cursor)
                    && ACCESS.iter().any(|row| cursor.peek_word().eq_ignore_ascii_case(row.0))
                {
                    *access = choice(cursor, "an access", ACCESS)?;
                }
            }
            ArgumentKind::Handle(Handle::Image | Handle::Pipe) => {
                if has_value(cursor) {
                    argument.usage = choice(cursor, "an access", ACCESS)?;
                }
                if has_value(cursor) {
                    choice(cursor, "an access", ACCESS)?;
                }
            }
            _ => {}
        }
        qualifiers(cursor, &mut argument)?;
        Ok(Argument { kind, ..argument })
    }
}

const HSA_KINDS: &[(&str, ArgumentKind)] = {
    use ArgumentKind::{Buffer, Local, Value};
    const fn hidden(hidden: Hidden) -> ArgumentKind {
        ArgumentKind::Hidden(hidden)
    }
    &[
        ("value", Value(None)),
        (
            "globalbuf",
            Buffer {
                space: Space::Global,
                access: Access::ReadWrite,
                pointee: Pointee::VOID,
                descriptor: None,
            },
        ),
        ("dynshptr", Local(Pointee::VOID)),
        ("image", ArgumentKind::Handle(Handle::Image)),
        ("sampler", ArgumentKind::Handle(Handle::Sampler)),
        ("pipe", ArgumentKind::Handle(Handle::Pipe)),
        ("queue", ArgumentKind::Handle(Handle::Queue)),
        ("gox", hidden(Hidden::GlobalOffset(Axis::X))),
        ("goy", hidden(Hidden::GlobalOffset(Axis::Y))),
        ("goz", hidden(Hidden::GlobalOffset(Axis::Z))),
        ("globaloffsetx", hidden(Hidden::GlobalOffset(Axis::X))),
        ("globaloffsety", hidden(Hidden::GlobalOffset(Axis::Y))),
        ("globaloffsetz", hidden(Hidden::GlobalOffset(Axis::Z))),
        ("none", hidden(Hidden::None)),
        ("printfbuf", hidden(Hidden::PrintfBuffer)),
        ("defqueue", hidden(Hidden::DefaultQueue)),
        ("complact", hidden(Hidden::CompletionAction)),
        ("multigridsyncarg", hidden(Hidden::MultigridSync)),
    ]
};
