//! Runs the Rust snippets of the README and the manual as doctests.

macro_rules! pages {
    ($($name:ident $path:literal,)*) => {
        $(#[cfg(doctest)]
        #[doc = include_str!($path)]
        mod $name {})*

        #[test]
        fn every_page_with_rust_is_listed() {
            for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap() {
                let (entry, listed) = (entry.unwrap(), [$($path),*]);
                let name = entry.file_name().into_string().unwrap();
                if name.ends_with(".md") && !listed.contains(&&*name) {
                    let text = std::fs::read_to_string(entry.path()).unwrap();
                    assert!(!text.contains("```rust"), "add {name} to the list");
                }
            }
        }
    };
}

pages! {
    readme "../README.md",
    emulator "emulator.md",
    language "language.md",
    drivers "drivers.md",
    porting "porting.md",
    rules "rules.md",
    tutorial "tutorial.md",
}
