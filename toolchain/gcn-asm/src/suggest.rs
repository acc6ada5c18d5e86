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
    (candidates.into_iter())
        .filter(|other| {
            other.as_ref() != name && other.as_ref().len().abs_diff(name.len()) <= reach
        })
        .map(|other| (strsim::osa_distance(&lowered, &other.as_ref().to_ascii_lowercase()), other))
        .filter(|&(distance, _)| distance <= reach && distance < name.len())
        // Ties go by name, so that the order of a hash table never shows in a message.
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))
        .map(|(_, other)| other)
}

/// The help for a misspelt name: ``did you mean `stride`?``
pub(crate) fn did_you_mean<S: AsRef<str>>(
    name: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Option<String> {
    closest(name, candidates).map(|other| format!("did you mean `{}`?", other.as_ref()))
}
