//! Every line with LLVM's bytes gives those bytes as tokens too.

use std::fs;
use std::path::Path;

use gcn_runtime::{Format, Target};

use crate::caller::block;

#[test]
fn every_line_gives_llvms_bytes() {
    let (mut checked, mut wrong) = (0, Vec::new());
    for file in
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/encodings")).unwrap()
    {
        let path = file.unwrap().path();
        let target: Target = path.file_stem().unwrap().to_str().unwrap().parse().unwrap();
        // Later versions cannot declare GDS.
        let format = if Format::HsaV2.supports(target) { "hsa_v2" } else { "hsa" };
        let text = fs::read_to_string(&path).unwrap();
        let outcome = block(&format!(
            "#[kernel(targets = [{target}], formats = [{format}])] #[allow(all)] fn k() {{\n{text}\n}}"
        ));
        if !outcome.messages.is_empty() {
            wrong.extend(outcome.messages);
            continue;
        }
        let code = outcome.code();
        let mut dwords =
            code.as_chunks().0.iter().map(|dword| format!("{:08x}", u32::from_le_bytes(*dword)));
        for (line, expected) in text.lines().filter_map(|line| line.split_once(" // ")) {
            let found: Vec<_> = dwords.by_ref().take(expected.split(' ').count()).collect();
            if found.join(" ") != expected {
                wrong.push(format!("{target}: {line} gives {found:?}, not {expected}"));
                break;
            }
            checked += 1;
        }
    }
    assert!(wrong.is_empty() && checked > 3000, "after {checked} lines:\n{}", wrong.join("\n"));
}
