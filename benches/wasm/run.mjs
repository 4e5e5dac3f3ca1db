// Builds the four frames as WebAssembly, with and without simd128, and prints the nanoseconds a particle of each.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const folder = fileURLToPath(new URL(".", import.meta.url));
const target = "wasm32-unknown-unknown";

async function build(name, flags) {
  const env = { ...process.env, RUSTFLAGS: flags, CARGO_TARGET_DIR: `${folder}target/${name}` };
  execFileSync("cargo", ["build", "--release", "--target", target], { cwd: folder, env, stdio: "inherit" });
  const bytes = readFileSync(`${env.CARGO_TARGET_DIR}/${target}/release/circle_rect_wasm_bench.wasm`);
  return (await WebAssembly.instantiate(bytes)).instance.exports;
}

// The best of many turns, which also gives node the time to optimise.
function time({ prepare, reset, step }, phase) {
  const bench = prepare(phase);
  const turns = Array.from({ length: 300 }, () => {
    const [particles, start] = [reset(bench), performance.now()];
    step(bench);
    return ((performance.now() - start) * 1e6) / particles;
  });
  return Math.min(...turns).toFixed(1);
}

const builds = [await build("simd128", "-Ctarget-feature=+simd128"), await build("scalar", "")];
console.log("| WebAssembly | with simd128 | without |\n| --- | ---: | ---: |");
for (const [phase, name] of ["flying", "fast", "falling", "settled"].entries()) {
  console.log(`| ${name} | ${builds.map((exports) => time(exports, phase)).join(" | ")} |`);
}
