//! The sources whose bytes the plain tests have on record.

use conformance_tools::{Tool, llvm, testdata};

#[test]
fn the_recorded_bytes_are_llvms() {
    let folder = testdata("assembly");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let sources: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "s"))
        .map(|path| std::fs::read_to_string(path).unwrap())
        .collect();
    assert!(sources.len() >= 10);
    for text in sources {
        let noted = |key: &str| {
            text.lines()
                .filter_map(|line| line.strip_prefix(key))
                .flat_map(str::split_whitespace)
                .collect::<Vec<_>>()
        };
        let command = noted("// Assembler:");
        let tool = [Tool::LLVM_MC_14, Tool::LLVM_MC_22]
            .into_iter()
            .find(|tool| tool.name() == command[0])
            .unwrap();
        let options = [&command[1..], &["-I", folder.to_str().unwrap()]].concat();
        let code = llvm::section(
            ".text",
            &llvm::assemble(tool, noted("// Target:")[0].parse().unwrap(), &options, &text),
        );
        let dwords: Vec<_> = code
            .as_chunks()
            .0
            .iter()
            .map(|&dword| format!("{:08x}", u32::from_le_bytes(dword)))
            .collect();
        assert_eq!(dwords, noted("// Bytes:"), "{text}");
    }
}
