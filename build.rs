//! Names the two target conditions that the source asks about. Both come from the target being built for, never from
//! the processor that runs the build.

use std::env;

fn main() {
    let listed = |variable, name| env::var(variable).is_ok_and(|list| list.split(',').any(|item| item == name));
    let target_has = |feature| listed("CARGO_CFG_TARGET_FEATURE", feature);

    // `wide` picks its instructions at compile time, so AVX2 needs lanes of its own unless the target promises it.
    let runtime_avx2 = listed("CARGO_CFG_TARGET_ARCH", "x86_64")
        && env::var_os("CARGO_FEATURE_STD").is_some()
        && target_has("sse2")
        && !target_has("avx2");
    // x86's minimum and maximum instructions treat NaN and signed zero as compare-and-select does. No others do.
    let x86_min_max = target_has("sse2");

    println!("cargo::rerun-if-changed=build.rs");
    for (alias, holds) in [("runtime_avx2", runtime_avx2), ("x86_min_max", x86_min_max)] {
        println!("cargo::rustc-check-cfg=cfg({alias})");
        if holds {
            println!("cargo::rustc-cfg={alias}");
        }
    }
}
