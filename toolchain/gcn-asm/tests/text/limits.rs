//! Sources that would take endless time or memory.

use crate::error;

#[test]
fn endless_sources_are_refused_with_their_limit() {
    for (text, limit) in [
        (".macro m\nm\n.endm\nm", "256 levels"),
        (".macro m\nm\nm\n.endm\nm", "256 levels"),
        (".macro m a\nm \\a\\a\\a\\a\\a\\a\\a\\a\n.endm\nm \"@\"", "MiB"),
        (".include \"include/cycle.inc\"", "32 levels"),
        (".rept 1 << 40\ns_nop 0\n.endr", "20000000 statements"),
        (".fill 1 << 40, 8, 0", "256 MiB"),
        (".fill 60000000, 4, 0xbf800000", "4000000"),
        (".zero 0x7fffffffffffffff", "256 MiB"),
        (".org 1 << 40", "256 MiB"),
        (&format!(".long {}1", "(".repeat(100_000)), "128 levels"),
        (&format!(".long {}1", "-~".repeat(100_000)), "128 levels"),
        (&format!("v_mov_b32 v0, {}", "[".repeat(100_000)), "128 levels"),
        (&format!(".long later{}\nlater = 1", "+1".repeat(100_000)), "1000"),
    ] {
        let error = error(text);
        assert!(error.contains("the limit is") && error.contains(limit), "{error}");
    }
}
