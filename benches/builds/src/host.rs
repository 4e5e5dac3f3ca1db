//! The clock and the output. WebAssembly has neither, and gets them from run.mjs.

#[cfg(not(target_family = "wasm"))]
mod here {
    use std::sync::LazyLock;
    use std::time::Instant;

    pub fn milliseconds() -> f64 {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed().as_secs_f64() * 1e3
    }

    pub fn wants(job: &str) -> bool {
        job.contains(&std::env::args().nth(1).unwrap_or_default())
    }

    pub fn print(line: &str) {
        println!("{line}");
    }
}

#[cfg(target_family = "wasm")]
mod here {
    // SAFETY: run.mjs supplies functions with these signatures, which only read the text.
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        pub safe fn milliseconds() -> f64;
        safe fn wants_text(text: *const u8, len: usize) -> bool;
        safe fn print_text(text: *const u8, len: usize);
    }

    pub fn wants(job: &str) -> bool {
        wants_text(job.as_ptr(), job.len())
    }

    pub fn print(line: &str) {
        print_text(line.as_ptr(), line.len());
    }
}

pub use here::{milliseconds, print, wants};
