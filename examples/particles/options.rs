//! The command line.

use std::num::NonZeroU32;
use std::path::PathBuf;

use circle_rect::Backend;
use lexopt::prelude::*;

pub struct Options {
    pub count: usize,
    pub frames: u32,
    pub seed: u64,
    pub backend: Backend,
    pub out: PathBuf,
}

impl Options {
    /// `None` if the help was asked for, and has been printed.
    pub fn from_args() -> Result<Option<Self>, lexopt::Error> {
        let mut options =
            Self { count: 1_000_000, frames: 360, seed: 1, backend: Backend::detect(), out: "particles.gif".into() };
        let (help, mut parser) = (options.help(), lexopt::Parser::from_env());
        while let Some(argument) = parser.next()? {
            match argument {
                Long("count") => options.count = parser.value()?.parse()?,
                Long("frames") => options.frames = parser.value()?.parse::<NonZeroU32>()?.get(),
                Long("seed") => options.seed = parser.value()?.parse()?,
                Long("backend") => options.backend = parser.value()?.parse_with(backend_named)?,
                Long("out") => options.out = parser.value()?.into(),
                Short('h') | Long("help") => {
                    println!("{help}");
                    return Ok(None);
                }
                _ => return Err(argument.unexpected()),
            }
        }
        Ok(Some(options))
    }

    fn help(&self) -> String {
        let (Self { count, frames, seed, .. }, backend, out) = (self, self.backend.name(), self.out.display());
        format!(
            "Drops particles through a level, checks the result, and draws it.

Usage: cargo run --release --example particles -- [OPTIONS]

  --count N       particles [default: {count}]
  --frames N      frames, at 60 a second [default: {frames}]
  --seed N        seed of the particles [default: {seed}]
  --backend NAME  one of {} [default: {backend}]
  --out FILE      where to write the animated GIF [default: {out}]
  -h, --help      print this help",
            backend_names()
        )
    }
}

fn backend_names() -> String {
    Backend::available().map(Backend::name).collect::<Vec<_>>().join(", ")
}

fn backend_named(name: &str) -> Result<Backend, String> {
    let found = Backend::available().find(|backend| backend.name().starts_with(name));
    found.ok_or_else(|| format!("this processor has the backends {}", backend_names()))
}
