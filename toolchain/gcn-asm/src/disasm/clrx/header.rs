//! The settings of `.hsaconfig` that give an `amd_kernel_code_t`.

use gcn_object::RawHeader;

use crate::text::{HEADER_FIELDS, Takes};

pub(super) fn settings(raw: &RawHeader) -> Vec<String> {
    let get = |name: &str| raw.get(name).unwrap_or(0);
    let axes = |bits: u64| {
        "xyz"
            .chars()
            .zip(0..)
            .filter(|(_, axis)| bits >> axis & 1 != 0)
            .map(|(letter, _)| letter)
            .collect::<String>()
    };
    let list = |prefix: &str, parts: &[&str]| {
        parts
            .iter()
            .map(|part| get(&format!("{prefix}{part}")).to_string())
            .collect::<Vec<_>>()
            .join(", ")
    };
    let mut settings = vec![
        format!(
            ".dims {}, {}",
            axes(get("compute_pgm_rsrc2") >> 7),
            axes((2 << get("enable_vgpr_workitem_id")) - 1)
        ),
        format!(".sgprsnum {}", (get("granulated_wavefront_sgpr_count") + 1) * 8),
        format!(".vgprsnum {}", (get("granulated_workitem_vgpr_count") + 1) * 4),
        format!(".userdatanum {}", get("user_sgpr_count")),
        format!(".floatmode {:#x}", get("float_mode")),
        format!(".pgmrsrc1 {:#010x}", get("compute_pgm_rsrc1")),
        format!(".pgmrsrc2 {:#010x}", get("compute_pgm_rsrc2")),
        format!(".codeversion {}", list("amd_code_version_", &["major", "minor"])),
        format!(
            ".machine {}",
            list("amd_machine_", &["kind", "version_major", "version_minor", "version_stepping"])
        ),
        format!(".private_elem_size {}", 2 << get("private_element_size")),
    ];
    settings.extend(
        Some(get("gds_segment_byte_size"))
            .filter(|&size| size != 0)
            .map(|size| format!(".gdssize {size}")),
    );
    settings.extend(
        Some(axes(get("code_properties") >> 7))
            .filter(|axes| !axes.is_empty())
            .map(|axes| format!(".use_grid_workgroup_count {axes}")),
    );
    for bank in ["sgpr", "vgpr"] {
        let (first, count) = (
            get(&format!("reserved_{bank}_first")) as i64,
            get(&format!("reserved_{bank}_count")) as i64,
        );
        settings.push(format!(".reserved_{bank}s {first}, {}", first + count - 1));
    }
    // These are computed if they are left out.
    let is_computed = |field: &str| {
        matches!(
            field,
            "kernarg_segment_byte_size" | "wavefront_sgpr_count" | "workitem_vgpr_count"
        )
    };
    for (index, &(directive, takes, field)) in HEADER_FIELDS.iter().enumerate() {
        let is_repeated = field == "gds_segment_byte_size"
            || HEADER_FIELDS[..index].iter().any(|earlier| earlier.2 == field);
        settings.extend(match (takes, get(field)) {
            _ if is_repeated => None,
            (Takes::Power, exponent) => Some(format!("{directive} {}", 1u64 << exponent.min(31))),
            (_, 0) if !is_computed(field) => None,
            (Takes::Nothing, _) => Some(directive.to_owned()),
            (Takes::Number, value) => Some(format!("{directive} {}", value as i64)),
        });
    }
    settings
}
