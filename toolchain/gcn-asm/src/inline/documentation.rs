//! What rustdoc shows of a kernel below its own doc comment.

use super::output::{ArgumentKind, Binary};
use super::signature::Signature;

/// Markdown tables of the arguments and of each binary's resources.
pub(super) fn document(signature: &Signature, binaries: &[Binary]) -> String {
    let mut lines = Vec::new();
    if !signature.declared.is_empty() {
        lines.extend(
            ["# Arguments", "", "| Name | Type | In the kernel |", "|---|---|---|"]
                .map(str::to_owned),
        );
        for declared in &signature.declared {
            let (argument, ty) =
                (&declared.argument, declared.argument.type_name.replace(['`', '|', '\n'], " "));
            let (ty, meaning) = match argument.kind {
                ArgumentKind::Slice => (format!("&[{ty}]"), "a pointer to read through"),
                ArgumentKind::SliceMut => {
                    (format!("&mut [{ty}]"), "a pointer to read and write through")
                }
                ArgumentKind::Local => (format!("Local<{ty}>"), "an offset in LDS"),
                ArgumentKind::Value | ArgumentKind::Unknown => (ty, "a value"),
            };
            let length = if argument.passes_len { ", and its length" } else { "" };
            lines.push(format!("| `{}` | `{ty}` | {meaning}{length} |", argument.name));
        }
        lines.push(String::new());
    }
    let head = "| Target | Format | SGPRs | VGPRs | AGPRs | LDS | GDS | Scratch | Occupancy | Limited by |";
    lines.extend(
        ["# Resources", "", head, "|---|---|--:|--:|--:|--:|--:|--:|--:|---|"].map(str::to_owned),
    );
    for Binary { target, format, resources: it, .. } in binaries {
        let counts = [it.sgprs, it.vgprs, it.agprs, it.lds, it.gds, it.scratch, it.occupancy]
            .map(|count| count.to_string());
        lines.push(format!(
            "| `{target}` | `{format}` | {} | {} |",
            counts.join(" | "),
            it.limited_by
        ));
    }
    lines.push(String::new());
    lines.push("Memory is in bytes, and occupancy in waves per SIMD.".to_owned());
    lines.join("\n")
}
