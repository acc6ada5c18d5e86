//! Errors and warnings on stable Rust.

use gcn_asm::Severity;
use gcn_asm::inline::Message;
use proc_macro::{Span, TokenStream};

use crate::input::Input;
use crate::template::{parse, placed, rust};

pub(crate) fn show(input: &Input, messages: &[Message]) -> TokenStream {
    messages.iter().map(|message| show_one(input, message)).collect()
}

fn show_one(input: &Input, message: &Message) -> TokenStream {
    let [first, last] =
        message.tokens.map_or([Span::call_site(); 2], |ends| ends.map(|it| input.span(it)));
    if message.severity == Severity::Warning {
        // A macro cannot warn, but the use of a deprecated item does.
        let name = parse(message.rule.unwrap_or("assembler"));
        return rust!(
            "const _: () = { #[deprecated(note = $0)] #[allow(non_camel_case_types)] struct $1; let _ = $2; };",
            message.text.as_str(),
            &name,
            placed(name.clone(), first),
        );
    }
    let text = match message.rule {
        Some(rule) => format!("[{rule}] {}", message.text),
        None => message.text.clone(),
    };
    // The compiler underlines from the path to the braces.
    rust!(
        "$0 $1",
        placed(parse("::core::compile_error!"), first),
        placed(rust!("{ $0 }", text.as_str()), last)
    )
}
