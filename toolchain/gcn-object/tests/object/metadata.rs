//! YAML as people write it, and users' text in metadata.

use gcn_isa::Target;
use gcn_object::{CodeObject, Format, Metadata};

use crate::{END, code, kernel, reread};

#[test]
fn any_name_stays_text() {
    for format in [Format::HsaV2, Format::HsaV4] {
        for name in [
            "123", "true", "~", "0x10", "1.5", "a: [b", "\"\\", "x\n...\n", " # ; //", "größe",
            "...",
        ] {
            let mut kernel = kernel(Target::Gfx803, format);
            for text in [&mut kernel.name, &mut kernel.arguments[0].name] {
                name.clone_into(text);
            }
            let mut object = CodeObject::new(Target::Gfx803.into(), format);
            object.add_kernel(kernel, &code(&[END])).unwrap();
            let read = reread(&object);
            assert_eq!(read.kernel(name).unwrap().arguments[0].name, name);
            let metadata = read.metadata.unwrap();
            assert_eq!(Metadata::from_yaml(&metadata.to_yaml()), Ok(metadata));
        }
    }
}

#[test]
fn margins_and_line_ends_make_no_difference() {
    let clean = Metadata::from_yaml("---\nlist:\n  - .name: 7\n    .size: 0x10\n...\n").unwrap();
    let expected = Metadata::Map(vec![(".name".into(), "7".into()), (".size".into(), 16.into())]);
    assert_eq!(clean.get("list"), Some(&Metadata::Array(vec![expected])));
    for text in [
        "\t---\r\n\tlist:\r\n\t  - .name: 7\r\n\t    .size: 16\r\n\t...\r\n",
        "list:\n\u{a0}\u{a0}- { .name: '7', .size: 020 }",
    ] {
        assert_eq!(Metadata::from_yaml(text).as_ref(), Ok(&clean), "{text:?}");
    }
}

#[test]
fn bad_yaml_is_refused_with_its_line() {
    let doubling = (1..40).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}]\n", n - 1));
    let doubling = format!("k0: &k0 x\n{}", doubling.collect::<String>());
    for (text, line, cause) in [
        ("a: 1\na: 2\n", 2, "`a` twice"),
        ("a: 1\nb: c: d\n", 2, "not valid YAML"),
        (&format!("a: {}", "[".repeat(100)), 1, "deeper than 32"),
        (&doubling, 20, "expand too far"),
    ] {
        let (found, error) = Metadata::from_yaml(text).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(found, Some(line), "{error}");
    }
}
