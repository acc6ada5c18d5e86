//! The metadata for kernels that come with none.

use std::sync::Arc;

use gcn_isa::TargetSet;

use super::Metadata;
use super::keys::Schema;
use crate::abi::layout::align;
use crate::error::{bail, ensure};
use crate::{
    Access, Argument, ArgumentKind, CodeObject, Format, Hidden, Kernel, Pointee, Result, Space,
};

/// A map under construction, whose keys are given as v3 names them.
struct Entries {
    entries: Vec<(Arc<str>, Metadata)>,
    schema: Schema,
}

impl Entries {
    const fn new(schema: Schema) -> Self {
        Self { entries: Vec::new(), schema }
    }

    /// Leaves out empty text, `false`, and keys that the vocabulary lacks.
    fn put(&mut self, key: &'static str, value: impl Into<Metadata>) {
        let (key, value) = (self.schema.name(key), value.into());
        if !key.is_empty() && value != "".into() && value != false.into() {
            self.entries.push((key.into(), value));
        }
    }

    fn word(&mut self, key: &'static str, word: &'static str) {
        self.put(key, self.schema.name(word));
    }

    /// v2 groups some keys in a map of their own.
    fn group(&mut self, key: &str, group: Self) {
        if self.schema == Schema::V3 {
            self.entries.extend(group.entries);
        } else if !group.entries.is_empty() {
            self.entries.push((key.into(), Metadata::Map(group.entries)));
        }
    }
}

/// The entries that name the version and the target.
pub(crate) fn identity(object: &CodeObject) -> Vec<(Arc<str>, Metadata)> {
    let mut root = Entries::new(Schema::of(object.format));
    let minor = match object.format {
        Format::HsaV2 | Format::HsaV3 => 0,
        Format::HsaV4 => 1,
        _ => 2,
    };
    root.put("amdhsa.version", [1, minor]);
    if object.format.has_any_feature() {
        root.put("amdhsa.target", format!("amdgcn-amd-amdhsa--{}", object.id).as_str());
    }
    root.entries
}

/// The metadata that tells a driver about the object's kernels.
pub(crate) fn describe(object: &CodeObject) -> Result<Metadata> {
    let mut root = Entries { entries: identity(object), schema: Schema::of(object.format) };
    if !object.details.printf.is_empty() {
        let formats = object.details.printf.iter().map(|format| format.as_str().into());
        root.put("amdhsa.printf", Metadata::Array(formats.collect()));
    }
    let known = object.kernels.iter().filter(|kernel| !kernel.arguments_unknown);
    let kernels = known.map(|k| describe_kernel(object, k).map_err(|e| e.in_kernel(&k.name)));
    root.put("amdhsa.kernels", Metadata::Array(kernels.collect::<Result<_>>()?));
    Ok(Metadata::Map(root.entries))
}

fn describe_kernel(object: &CodeObject, kernel: &Kernel) -> Result<Metadata> {
    let (schema, header, target) = (Schema::of(object.format), &kernel.header, object.target());
    let mut map = Entries::new(schema);
    let suffix = if schema == Schema::V2 { "@kd" } else { ".kd" };
    map.put(".name", kernel.name.as_str());
    map.put(".symbol", format!("{}{suffix}", kernel.name).as_str());
    map.put(".language", "OpenCL C");
    map.put(".language_version", [1, 2]);

    let mut attributes = Entries::new(schema);
    kernel.required_workgroup.inspect(|&size| attributes.put(".reqd_workgroup_size", size));
    kernel.workgroup_hint.inspect(|&size| attributes.put(".workgroup_size_hint", size));
    attributes.put(".vec_type_hint", kernel.vector_type_hint.as_str());
    map.group("Attrs", attributes);

    let arguments = match schema {
        Schema::V2 => describe_in_order(&kernel.arguments)?,
        Schema::V3 => describe_at_offsets(&kernel.arguments)?,
    };
    if !arguments.is_empty() {
        map.put(".args", Metadata::Array(arguments));
    }

    let vgprs = match header.agprs {
        1.. if target.is(TargetSet::CDNA2_UP) => header.allocated_vgprs(target) + header.agprs,
        agprs => header.vgprs.max(agprs),
    };
    let natural = kernel.arguments.iter().map(|argument| argument.alignment(object.format));
    let mut code = Entries::new(schema);
    code.put(".kernarg_segment_size", kernel.kernarg_size);
    code.put(".group_segment_fixed_size", header.lds);
    code.put(".private_segment_fixed_size", header.scratch);
    code.put(".kernarg_segment_align", natural.filter(|a| a.is_power_of_two()).fold(16, u32::max));
    code.put(".wavefront_size", 64);
    code.put(".sgpr_count", u32::from(header.sgprs));
    code.put(".vgpr_count", u32::from(vgprs));
    if target.is(TargetSet::CDNA) {
        code.put(".agpr_count", u32::from(header.agprs));
    }
    code.put(".max_flat_workgroup_size", kernel.max_workgroup);
    code.put(".uses_dynamic_stack", header.dynamic_stack);
    map.group("CodeProps", code);
    Ok(Metadata::Map(map.entries))
}

/// v2 has no offsets. An alignment reaches each, with unused room before it where none does.
fn describe_in_order(arguments: &[Argument]) -> Result<Vec<Metadata>> {
    let mut list = Vec::new();
    let mut add = |argument: &Argument, alignment: u32| {
        let mut map = describe_argument(argument, Schema::V2)?;
        map.entries.push(("Align".into(), alignment.into()));
        list.push(Metadata::Map(map.entries));
        Ok(())
    };
    let mut end = 0;
    for argument in arguments {
        let offset = argument.offset;
        ensure!(offset >= end, "hsa_v2 cannot place `{argument}` before the end of another");
        let natural = argument.alignment(Format::HsaV2).trailing_zeros().min(7);
        let alignment = 1 << natural.min(offset.trailing_zeros());
        if align(end, alignment) != offset {
            add(&Argument::hidden(Hidden::None, end, offset - end), 1)?;
        }
        add(argument, alignment)?;
        end = argument.end();
    }
    Ok(list)
}

fn describe_at_offsets(arguments: &[Argument]) -> Result<Vec<Metadata>> {
    let maps = arguments.iter().map(|argument| describe_argument(argument, Schema::V3));
    maps.map(|map| Ok(Metadata::Map(map?.entries))).collect()
}

impl Metadata {
    /// Just what a launch of the kernels has to know, in v3's vocabulary.
    pub(crate) fn of_signatures(kernels: &[&Kernel]) -> Result<Self> {
        let mut list = Vec::new();
        for kernel in kernels {
            let mut map = Entries::new(Schema::V3);
            map.put(".name", kernel.name.as_str());
            map.put(".args", Self::Array(describe_at_offsets(kernel.launch_arguments())?));
            map.put(".kernarg_segment_size", kernel.kernarg_size);
            kernel.required_workgroup.inspect(|&size| map.put(".reqd_workgroup_size", size));
            list.push(Self::Map(map.entries));
        }
        Ok(Self::Map(vec![("amdhsa.kernels".into(), Self::Array(list))]))
    }
}

fn describe_argument(argument: &Argument, schema: Schema) -> Result<Entries> {
    let mut map = Entries::new(schema);
    map.put(".name", argument.name.as_str());
    map.put(".type_name", argument.type_name.as_str());
    map.put(".offset", argument.offset);
    map.put(".size", argument.size);
    let (kind, element) = match argument.kind {
        ArgumentKind::Value(value) => ("by_value", value.map(Pointee::Value)),
        ArgumentKind::Buffer { space, access, pointee, .. } => {
            map.word(".address_space", if space == Space::Global { "global" } else { "constant" });
            match access {
                Access::Read => map.word(".actual_access", "read_only"),
                Access::Write => map.word(".actual_access", "write_only"),
                Access::ReadWrite => {}
            }
            ("global_buffer", Some(pointee))
        }
        ArgumentKind::Local(pointee) => {
            map.word(".address_space", "local");
            map.put(".pointee_align", pointee.alignment());
            ("dynamic_shared_pointer", Some(pointee))
        }
        ArgumentKind::Hidden(hidden) => (hidden.name(), None),
        ArgumentKind::Handle(kind) => {
            if matches!(kind, crate::Handle::Image | crate::Handle::Pipe) {
                map.word(
                    ".access",
                    ["read_only", "write_only", "read_write"][argument.usage as usize],
                );
            }
            (kind.name(), None)
        }
        ArgumentKind::Indirect { .. } => bail!("HSA cannot pass `{argument}` by address"),
    };
    ensure!(!schema.name(kind).is_empty(), "hsa_v2 has no `{kind}`");
    map.word(".value_kind", kind);
    // The runtimes of v2's time refuse an argument without it.
    if schema == Schema::V2 {
        let name = match element {
            Some(Pointee::Value(value)) => value.scalar.name().to_uppercase(),
            _ => "Struct".to_owned(),
        };
        map.put(".value_type", name.as_str());
    }
    map.put(".is_const", argument.is_const);
    map.put(".is_restrict", argument.is_restrict);
    map.put(".is_volatile", argument.is_volatile);
    Ok(map)
}
