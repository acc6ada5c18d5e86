//! Stable sorting that is compiled once.
//!
//! The standard library's sort is compiled anew for each call, which costs every user of the
//! macro about a tenth of a second. These sort indices instead, so they allocate unless the items
//! are in order already.

use std::cmp::Ordering;

/// As [`slice::sort`].
pub fn ascending<T: Ord>(items: &mut [T]) {
    arrange(items, &T::cmp);
}

/// As [`slice::sort_by_key`].
pub fn by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    arrange(items, &|a, b| key(a).cmp(&key(b)));
}

fn arrange<T>(items: &mut [T], compare: &dyn Fn(&T, &T) -> Ordering) {
    for (to, from) in swaps(items.len(), &|a, b| compare(&items[a], &items[b])) {
        items.swap(to, from);
    }
}

/// The swaps that put `count` items in order.
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    if !(1..count).any(|index| compare(index, index - 1).is_lt()) {
        return Vec::new();
    }
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| compare(a, b));
    let mut swaps = Vec::new();
    for start in 0..count {
        let mut to = start;
        while order[to] != start {
            let from = std::mem::replace(&mut order[to], to);
            swaps.push((to, from));
            to = from;
        }
        order[to] = to;
    }
    swaps
}

#[cfg(test)]
mod tests {
    #[test]
    fn agrees_with_the_standard_library() {
        for count in 0..200u32 {
            let mut items: Vec<_> = (0..count).map(|i| (i * i * count % 23, i)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            super::by_key(&mut items, |item| item.0);
            assert_eq!(items, expected);
        }
    }
}
