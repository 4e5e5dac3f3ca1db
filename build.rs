//! Names the conditions that the source asks about. They come from the target and the profile, never from the processor
//! that runs the build.

use std::env;

fn main() {
    let listed = |variable, name| env::var(variable).is_ok_and(|list| list.split(',').any(|item| item == name));
    let (is, has) = (|arch| listed("CARGO_CFG_TARGET_ARCH", arch), |name| listed("CARGO_CFG_TARGET_FEATURE", name));

    // `wide` picks its instructions at compile time, so AVX2 and AVX-512 have lanes of their own. Asking the processor
    // for them takes the standard library.
    let x86_lanes = is("x86_64") && has("sse2") && env::var_os("CARGO_FEATURE_STD").is_some();
    // Anywhere else `wide` loops over arrays, which is slower than the scalar path.
    let wide_has_simd = has("sse2") || has("simd128") || (is("aarch64") && has("neon"));
    // An unoptimised build gives every inlined call its own stack, so there the long formulas stay functions.
    let optimised = !listed("OPT_LEVEL", "0");
    // These levels inline next to nothing unless they must.
    let for_size = listed("OPT_LEVEL", "s") || listed("OPT_LEVEL", "z");

    println!("cargo::rerun-if-changed=build.rs");
    for (alias, holds) in [
        ("x86_lanes", x86_lanes),
        ("wide_has_simd", wide_has_simd),
        ("wide_is_preferred", wide_has_simd && !x86_lanes),
        ("optimised", optimised),
        ("for_size", for_size),
    ] {
        println!("cargo::rustc-check-cfg=cfg({alias})");
        if holds {
            println!("cargo::rustc-cfg={alias}");
        }
    }
}
