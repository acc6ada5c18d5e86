//! What the metadata says about each kernel.

use super::Metadata;
use super::keys::Schema;
use crate::abi::layout::align;
use crate::error::{bail, ensure, error};
use crate::{
    Access, Argument, ArgumentKind, Format, Hidden, Kernel, Pointee, Result, Scalar, Space,
    ValueType,
};

/// A map of the metadata, whose keys are given as v3 names them.
#[derive(Clone, Copy)]
struct Fields<'a> {
    map: &'a Metadata,
    schema: Schema,
}

impl<'a> Fields<'a> {
    #[inline]
    fn get(self, key: &'static str) -> Option<&'a Metadata> {
        match self.schema {
            Schema::V2 => self.get_grouped(Schema::V2.name(key)),
            Schema::V3 => self.map.get(key),
        }
    }

    /// v2 has some keys in maps of their own.
    fn get_grouped(self, key: &str) -> Option<&'a Metadata> {
        let nested = || ["CodeProps", "Attrs"].iter().find_map(|name| self.map.get(name)?.get(key));
        self.map.get(key).or_else(nested)
    }

    #[inline]
    fn text(self, key: &'static str) -> &'a str {
        if let Some(Metadata::String(text)) = self.get(key) { text } else { "" }
    }

    /// A value that has a name in either vocabulary, by v3's name.
    #[inline]
    fn word(self, key: &'static str) -> &'a str {
        self.schema.to_v3(self.text(key))
    }

    #[inline]
    fn flag(self, key: &'static str) -> bool {
        matches!(self.get(key), Some(Metadata::Bool(true) | Metadata::Integer(1)))
    }

    #[inline]
    fn number(self, key: &'static str) -> Result<Option<u32>> {
        self.get(key).map(|value| number(value, self.schema.name(key))).transpose()
    }

    #[inline]
    fn required(self, key: &'static str) -> Result<u32> {
        self.number(key)?.ok_or_else(|| error!("`{}` is missing", self.schema.name(key)))
    }

    /// Three sizes. Zeros stand for none.
    fn triple(self, key: &'static str) -> Result<Option<[u32; 3]>> {
        let name = self.schema.name(key);
        match self.get(key).map(Metadata::elements) {
            None => Ok(None),
            Some([x, y, z]) => {
                let sizes = [number(x, name)?, number(y, name)?, number(z, name)?];
                Ok(Some(sizes).filter(|sizes| !sizes.contains(&0)))
            }
            Some(_) => bail!("`{name}` must be a list of three numbers"),
        }
    }

    fn list(self, key: &'static str) -> Result<impl ExactSizeIterator<Item = Fields<'a>>> {
        let list = self.get(key);
        let is_list = matches!(list, None | Some(Metadata::Array(_)));
        ensure!(is_list, "`{}` must be a list", self.schema.name(key));
        Ok(list.map_or(&[][..], Metadata::elements).iter().map(move |map| Fields { map, ..self }))
    }
}

fn number(value: &Metadata, key: &str) -> Result<u32> {
    let number = match value {
        Metadata::Integer(value) => u32::try_from(*value).ok(),
        Metadata::String(text) => text.parse().ok(),
        _ => None,
    };
    number.ok_or_else(|| error!("`{key}` must be a number from 0 to {}", u32::MAX))
}

/// A kernel's entry in the metadata.
pub(crate) struct Described {
    /// Its name, arguments and sizes; of the header, the counts that the metadata repeats.
    pub(crate) kernel: Kernel,
    /// The name of its header's symbol.
    pub(crate) symbol: String,
}

impl Metadata {
    /// Explains what a driver would miss or misread in the metadata of a `format` object.
    pub fn check(&self, format: Format) -> Result<()> {
        self.kernels(format)?;
        self.check_keys(format)
    }

    /// The part of [`Metadata::check`] that only AMD's OpenCL minds: the keys that it needs.
    pub fn check_keys(&self, format: Format) -> Result<()> {
        let root = Fields { map: self, schema: Schema::of(format) };
        let key = root.schema.name("amdhsa.version");
        ensure!(self.get(key).is_some(), "the metadata of {format} needs the key `{key}`");
        for kernel in root.list("amdhsa.kernels")? {
            for key in [".symbol", ".kernarg_segment_size", ".max_flat_workgroup_size"] {
                ensure!(
                    kernel.get(key).is_some(),
                    "the metadata of `{}` needs the key `{}`",
                    kernel.text(".name"),
                    root.schema.name(key)
                );
            }
        }
        Ok(())
    }

    pub(crate) fn kernels(&self, format: Format) -> Result<Vec<Described>> {
        let root = Fields { map: self, schema: Schema::of(format) };
        let describe = |(index, fields): (usize, Fields<'_>)| {
            read_kernel(fields).map_err(|cause| match fields.text(".name") {
                "" => error!("the metadata of kernel {}: {cause}", index + 1),
                name => error!("the metadata of `{name}`: {cause}"),
            })
        };
        root.list("amdhsa.kernels")?.enumerate().map(describe).collect()
    }
}

fn read_kernel(fields: Fields<'_>) -> Result<Described> {
    let name = fields.text(".name");
    ensure!(!name.is_empty(), "`{}` is missing", fields.schema.name(".name"));
    let mut kernel = Kernel { name: name.to_owned(), ..Kernel::default() };
    let arguments = fields.list(".args")?;
    kernel.arguments.reserve_exact(arguments.len());
    for (index, entry) in arguments.enumerate() {
        let end = kernel.arguments.last().map_or(0, Argument::end);
        let argument = argument(entry, end);
        kernel.arguments.push(argument.map_err(|cause| error!("argument {}: {cause}", index + 1))?);
    }
    let count = |key| fields.number(key).map(Option::unwrap_or_default);
    let registers = |key| count(key).map(|count| count.min(u16::MAX.into()) as u16);
    kernel.kernarg_size = count(".kernarg_segment_size")?;
    kernel.max_workgroup = count(".max_flat_workgroup_size")?;
    kernel.required_workgroup = fields.triple(".reqd_workgroup_size")?;
    kernel.workgroup_hint = fields.triple(".workgroup_size_hint")?;
    kernel.vector_type_hint = fields.text(".vec_type_hint").to_owned();
    kernel.header.lds = count(".group_segment_fixed_size")?;
    kernel.header.scratch = count(".private_segment_fixed_size")?;
    kernel.header.sgprs = registers(".sgpr_count")?;
    kernel.header.vgprs = registers(".vgpr_count")?;
    kernel.header.agprs = registers(".agpr_count")?;
    let symbol = match (fields.schema, fields.text(".symbol")) {
        (Schema::V2, _) => name.to_owned(),
        (Schema::V3, "") => format!("{name}.kd"),
        (Schema::V3, symbol) => symbol.to_owned(),
    };
    Ok(Described { kernel, symbol })
}

/// `end` is that of the argument before, from which v2 computes the offset.
fn argument(fields: Fields<'_>, end: u32) -> Result<Argument> {
    let size = fields.required(".size")?;
    let offset = match fields.schema {
        Schema::V3 => fields.required(".offset")?,
        Schema::V2 => {
            let alignment = fields.map.get("Align").ok_or_else(|| error!("`Align` is missing"))?;
            align(end, number(alignment, "Align")?)
        }
    };
    let type_name = fields.text(".type_name");
    let element = match type_name {
        "" => None,
        _ => ValueType::from_opencl(type_name.trim_end_matches(['*', ' '])),
    };
    let is_const = fields.flag(".is_const");
    let kind = match fields.word(".value_kind") {
        "" => bail!("`{}` is missing", fields.schema.name(".value_kind")),
        "by_value" => {
            let code = fields.text(".value_type");
            let named = |scalar: &Scalar| scalar.name().eq_ignore_ascii_case(code);
            let coded = Scalar::ALL.into_iter().find(named).map(ValueType::scalar);
            ArgumentKind::Value(element.or(coded).filter(|value| value.size() == size))
        }
        "global_buffer" => {
            let constant = fields.word(".address_space") == "constant";
            // `const` can be cast away, so only the compiler's own finding counts.
            let access = match fields.word(".actual_access") {
                "read_only" => Access::Read,
                "write_only" => Access::Write,
                _ if constant => Access::Read,
                _ => Access::ReadWrite,
            };
            ArgumentKind::Buffer {
                space: if constant { Space::Constant } else { Space::Global },
                access,
                pointee: element.map_or(Pointee::VOID, Pointee::Value),
                descriptor: None,
            }
        }
        "dynamic_shared_pointer" => {
            let alignment = fields.number(".pointee_align")?;
            let element = element.filter(|value| alignment.is_none_or(|a| a == value.size()));
            let opaque = Pointee::Opaque { alignment: alignment.unwrap_or(1) };
            ArgumentKind::Local(element.map_or(opaque, Pointee::Value))
        }
        other => {
            let handle = crate::Handle::HSA.into_iter().find(|handle| handle.name() == other);
            let hidden = Hidden::from_name(other).map(ArgumentKind::Hidden);
            let kind = hidden.or(handle.map(ArgumentKind::Handle));
            kind.ok_or_else(|| error!("drivers do not know the kind of argument `{other}`"))?
        }
    };
    Ok(Argument {
        offset,
        is_const,
        usage: match fields.word(".access") {
            "read_only" => Access::Read,
            "write_only" => Access::Write,
            _ => Access::ReadWrite,
        },
        is_restrict: fields.flag(".is_restrict"),
        is_volatile: fields.flag(".is_volatile"),
        ..Argument::new(fields.text(".name"), type_name, kind, size)
    })
}
