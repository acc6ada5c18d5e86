//! Finds the name that a misspelt one was meant to be.

/// Longer names are not misspellings, and comparing them would take quadratic time.
const LONGEST_NAME: usize = 128;

/// The candidate nearest to `name`, if one is near enough to be a slip of the hand.
pub(crate) fn closest<S: AsRef<str>>(
    name: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Option<S> {
    let mut search = Search::new(name)?;
    let mut best = None;
    for other in candidates {
        if search.improves_with(other.as_ref()) {
            best = Some(other);
        }
    }
    best
}

/// All of the work, apart from [`closest`], which is compiled again for each of its callers.
struct Search<'a> {
    name: &'a str,
    lowered: String,
    letters: u64,
    /// The most edits that count as a slip.
    reach: usize,
    /// Ties go by name, so that the order of a hash table never shows in a message.
    best: Option<(usize, String)>,
}

impl<'a> Search<'a> {
    fn new(name: &'a str) -> Option<Self> {
        (name.len() <= LONGEST_NAME).then(|| Search {
            name,
            lowered: name.to_ascii_lowercase(),
            letters: letters(name),
            reach: (name.len() / 3).clamp(1, 3),
            best: None,
        })
    }

    fn improves_with(&mut self, other: &str) -> bool {
        // One edit takes at most one letter out of the set, and puts at most one in.
        if other == self.name
            || other.len().abs_diff(self.name.len()) > self.reach
            || (letters(other) ^ self.letters).count_ones() as usize > 2 * self.reach
        {
            return false;
        }
        let distance = strsim::osa_distance(&self.lowered, &other.to_ascii_lowercase());
        let improves = distance <= self.reach
            && distance < self.name.len()
            && self.best.as_ref().is_none_or(|(least, best)| (distance, other) < (*least, best));
        if improves {
            self.best = Some((distance, other.to_owned()));
        }
        improves
    }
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
    Some(format!("did you mean `{}`?", closest(name, candidates)?.as_ref()))
}
