//! y = a * x + y.

fn main() {}
