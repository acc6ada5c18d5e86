//! Finds the name that a misspelt one was meant to be.

/// Longer names are not misspellings, and comparing them would take quadratic time.
const LONGEST_NAME: usize = 128;

/// The candidate nearest to `name`, if one is near enough to be a slip of the hand.
pub(crate) fn closest<S: AsRef<str>>(
    name: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Option<S> {
    if name.len() > LONGEST_NAME {
        return None;
    }
    let lowered = name.to_ascii_lowercase();
    let reach = (name.len() / 3).clamp(1, 3);
    let own = letters(name);
    (candidates.into_iter())
        .filter(|other| {
            other.as_ref() != name && other.as_ref().len().abs_diff(name.len()) <= reach
        })
        // One edit takes at most one letter out of the set, and puts at most one in.
        .filter(|other| (letters(other.as_ref()) ^ own).count_ones() as usize <= 2 * reach)
        .map(|other| (strsim::osa_distance(&lowered, &other.as_ref().to_ascii_lowercase()), other))
        .filter(|&(distance, _)| distance <= reach && distance < name.len())
        // Ties go by name, so that the order of a hash table never shows in a message.
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))
        .map(|(_, other)| other)
}

/// A bit for each letter in a name, whatever its size.
fn letters(name: &str) -> u64 {
    name.bytes().fold(0, |set, byte| set | 1 << (byte.to_ascii_lowercase() % 61))
}

/// The help for a misspelt name: ``did you mean `stride`?``
pub(crate) fn did_you_mean<S: AsRef<str>>(
    name: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Option<String> {
    closest(name, candidates).map(|other| format!("did you mean `{}`?", other.as_ref()))
}
