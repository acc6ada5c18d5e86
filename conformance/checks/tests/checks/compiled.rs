//! clang's output raises no error.

use conformance_corpus::{builds, recent_builds};
use gcn_asm::text::{self, Options, Source};
use gcn_asm::verify::{Levels, verify_binary};
use gcn_object::CodeObject;

#[test]
fn no_error_as_source_or_as_binary() {
    let (mut kernels, mut errors, mut warnings) = (0, Vec::new(), Vec::new());
    for build in crate::targets().flat_map(|target| builds(target).chain(recent_builds(target))) {
        let (name, object) =
            (build.to_string(), CodeObject::read(&build.code_object(), None).unwrap());
        kernels += object.kernels.len();
        let mut found = verify_binary(&name, &object, Levels::default());
        for warning in found.iter().filter(|found| !found.is_error()) {
            warnings.push(warning.short(&name));
        }
        let source = Source::new(&name, ".", build.assembly().into_bytes());
        found.extend(text::assemble(source, &Options::default()).diagnostics);
        errors
            .extend(found.iter().filter(|found| found.is_error()).map(|error| error.short(&name)));
    }
    println!("{kernels} kernels; warnings:\n{}", warnings.join("\n"));
    assert!(warnings.len() < kernels / 100);
    assert!(kernels > 1000);
    assert!(errors.is_empty(), "{}", errors.join("\n"));
}
