//! Exports.

rows! {
    Exp after scratch;

    exp [TO_908 0] (export, vsrc0, vsrc1, vsrc2, vsrc3);
}
