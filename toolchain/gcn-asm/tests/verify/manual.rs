//! The examples of `docs/rules.md`. Those in Rust are doctests of the root package.

use gcn_check::Rule;
use gcn_object::Format;

use crate::{assemble, standard, workspace};

#[test]
fn each_rule_has_a_wrong_and_a_right_example() {
    let manual = std::fs::read_to_string(workspace("docs/rules.md")).unwrap();
    for rule in Rule::ALL {
        let (_, rest) = manual
            .split_once(&format!("\n## `{rule}`\n"))
            .unwrap_or_else(|| panic!("{rule} has no section"));
        let section = rest.split("\n## ").next().unwrap();
        let blocks: Vec<_> = section.split("```").skip(1).step_by(2).collect();
        let [wrong, right] = blocks[..] else { panic!("{rule} has {} examples", blocks.len()) };
        if wrong.starts_with("rust,compile_fail\n") && right.starts_with("rust\n") {
            continue;
        }
        for (block, start, expected) in
            [(wrong, "asm\n// Wrong on ", Some(rule.name())), (right, "asm\n// Right on ", None)]
        {
            let (setting, code) = block.strip_prefix(start).expect(block).split_once('\n').unwrap();
            let (target, format) = setting.split_once(" in ").unwrap_or((setting, "hsa"));
            let (target, format): (_, Format) = (target.parse().unwrap(), format.parse().unwrap());
            let mut kernel = standard(target, format);
            kernel.header.gds = if format.declares_gds() { 256 } else { 0 };
            let found = assemble(target, format, &kernel, code).diagnostics;
            let rules: Vec<_> =
                found.iter().map(|found| found.rule.expect(&found.message)).collect();
            assert_eq!(rules, expected.as_slice(), "{block}");
        }
    }
}
