//! The `.arg` of each format.

use gcn_object::{Access, Argument, ArgumentKind, CloverArgument, Handle, Hidden, Pointee, Space};

use crate::disasm::names::{quoted, spelt};

pub(super) fn amdcl2(argument: &Argument, index: usize) -> String {
    let qualifiers = [
        ("const", argument.is_const),
        ("restrict", argument.is_restrict),
        ("volatile", argument.is_volatile),
    ];
    let qualifiers: Vec<_> =
        qualifiers.into_iter().filter_map(|(name, holds)| holds.then_some(name)).collect();
    let pointer = |pointee, space: &str, access| {
        let pointee = match pointee {
            Pointee::Value(value) => format!("{value}*"),
            Pointee::Opaque { alignment: ..=1 } => "void*".to_owned(),
            Pointee::Opaque { alignment } => format!("structure*, {alignment}"),
        };
        format!("{pointee}, {space}, {}{}", qualifiers.join(" "), usage(access))
    };
    let id = argument.resource_id.map_or(String::new(), |id| format!(", {id}"));
    let rest = match argument.kind {
        ArgumentKind::Hidden(Hidden::PrintfBuffer) => "void*, global, , rdonly".to_owned(),
        ArgumentKind::Hidden(_) => if argument.size == 8 { "long" } else { "int" }.to_owned(),
        ArgumentKind::Value(Some(value)) => value.to_string(),
        ArgumentKind::Value(None) => format!("structure, {}", argument.size),
        ArgumentKind::Indirect { size } => format!("structure, {size}"),
        ArgumentKind::Buffer { space: Space::Global, access, pointee, .. } => {
            pointer(pointee, "global", access)
        }
        ArgumentKind::Buffer { access, pointee, .. } => pointer(pointee, "constant", access),
        ArgumentKind::Local(pointee) => pointer(pointee, "local", argument.usage),
        ArgumentKind::Handle(Handle::Image) => {
            let shape = argument
                .type_name
                .strip_suffix("_t")
                .filter(|shape| shape.starts_with("image"))
                .unwrap_or("image2d");
            let access = match argument.usage {
                Access::Read => "read_only",
                Access::Write => "write_only",
                Access::ReadWrite => "read_write",
            };
            format!("{shape}, {access}{id}")
        }
        ArgumentKind::Handle(Handle::Counter) => "counter32".to_owned(),
        ArgumentKind::Handle(Handle::Event) => "clkevent".to_owned(),
        ArgumentKind::Handle(kind) => format!("{kind}{id}"),
    };
    let name =
        if argument.name.is_empty() { format!("argument{index}") } else { spelt(&argument.name) };
    format!(".arg {name}, {}, {rest}", quoted(&argument.type_name))
        .trim_end_matches([',', ' '])
        .to_owned()
}

fn usage(access: Access) -> &'static str {
    match access {
        Access::Read => ", rdonly",
        Access::Write => ", wronly",
        Access::ReadWrite => "",
    }
}

pub(super) fn clover(argument: &CloverArgument) -> String {
    let CloverArgument { kind, size, target_size, target_alignment, is_signed, meaning } =
        *argument;
    let name = |names: &[&str], index: u32| {
        names.get(index as usize).map_or_else(|| index.to_string(), |name| name.to_string())
    };
    let (kind, meaning) =
        (name(&CloverArgument::KINDS, kind), name(&CloverArgument::MEANINGS, meaning));
    format!(
        ".arg {kind}, {size}, {target_size}, {target_alignment}, {}, {meaning}",
        if is_signed { "sext" } else { "zext" }
    )
}
