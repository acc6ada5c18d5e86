//! The metadata of old kernels, which LLVM's reader takes although it is no YAML: inside braces,
//! lists are written with dashes, and commas are left out at the ends of lines.

#[derive(Clone, Copy, PartialEq, Eq)]
enum Open {
    Bracket,
    Dashes,
}

/// The text with brackets for such dashes, and with the commas. Its lines keep their numbers.
pub(super) fn tightened(text: &str) -> String {
    let (mut out, mut open) = (String::new(), Vec::new());
    for line in text.lines() {
        let mut rest = line.trim_start();
        if open.is_empty() {
            out += &line[..line.len() - rest.len()];
        } else if !rest.is_empty() {
            let (item, in_list) = (rest.strip_prefix("- "), open.last() == Some(&Open::Dashes));
            let follows_value = out.trim_end().ends_with(['}', ']']);
            // The margin must be deeper than that of any key around the braces.
            out += &line[..line.len() - rest.len()];
            out += match (item, in_list) {
                (Some(_), false) => "[",
                (None, true) if !rest.starts_with(['}', ',']) => "],",
                _ if follows_value && !rest.starts_with(['}', ']', ',']) => ",",
                _ => "",
            };
            match (item, in_list) {
                (Some(_), false) => open.push(Open::Dashes),
                (None, true) if !rest.starts_with(['}', ',']) => _ = open.pop(),
                _ => {}
            }
            rest = item.unwrap_or(rest);
        }
        copy(rest, &mut open, &mut out);
        out.push('\n');
    }
    out
}

fn copy(line: &str, open: &mut Vec<Open>, out: &mut String) {
    let mut quote = None;
    for character in line.chars() {
        match (quote, character) {
            (Some(closing), _) if character == closing => quote = None,
            (None, '\'' | '"') => quote = Some(character),
            (None, '{' | '[') => open.push(Open::Bracket),
            (None, '}' | ']') => {
                out.extend(open.pop_if(|last| *last == Open::Dashes).map(|_| ']'));
                open.pop();
            }
            _ => {}
        }
        out.push(character);
    }
}
