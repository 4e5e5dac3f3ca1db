// Builds src/main.rs at each optimisation level, natively and as WebAssembly, and prints its times. The last table is
// that of docs/performance.md. It fails if two builds give different answers.
//
//   node benches/builds/run.mjs [--job PART_OF_A_NAME] [BUILD...]     a build is such as native-s or simd128-3
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const folder = fileURLToPath(new URL(".", import.meta.url));
const program = "circle-rect-builds";
const wasm = "wasm32-unknown-unknown";
const ROUNDS = 3;
const usualBuilds = "native-3 native-s native-z native-0 simd128-3 simd128-s wasm-3".split(" ");
const { values, positionals } = parseArgs({ options: { job: { type: "string", default: "" } }, allowPositionals: true });

// Returns the folder of the program.
function compile(kind, level) {
  const target = `${folder}target/${kind}-${level}`;
  const RUSTFLAGS = kind === "simd128" ? "-Ctarget-feature=+simd128" : "";
  const env = { ...process.env, RUSTFLAGS, CARGO_TARGET_DIR: target, CARGO_PROFILE_RELEASE_OPT_LEVEL: level };
  const options = [level === "0" ? [] : ["--release"], kind === "native" ? [] : ["--target", wasm]].flat();
  execFileSync("cargo", ["build", "--quiet", ...options], { cwd: folder, env, stdio: "inherit" });
  return `${target}/${kind === "native" ? "" : wasm}/${level === "0" ? "debug" : "release"}`;
}

// Returns the lines that the program prints.
async function run(kind, built) {
  if (kind === "native") return `${execFileSync(`${built}/${program}`, [values.job])}`.split("\n").filter(Boolean);
  const lines = [];
  const text = (start, length) => Buffer.from(instance.exports.memory.buffer, start, length).toString();
  const host = {
    milliseconds: () => performance.now(),
    wants_text: (start, length) => text(start, length).includes(values.job),
    print_text: (start, length) => lines.push(text(start, length)),
  };
  const { instance } = await WebAssembly.instantiate(readFileSync(`${built}/${program}.wasm`), { host });
  instance.exports.main(0, 0);
  return lines;
}

const builds = positionals.length > 0 ? positionals : usualBuilds;
const programs = builds.map((build) => build.split("-")).map(([kind, level]) => [kind, compile(kind, level)]);
const jobs = new Map();
// The builds take turns, and the best time counts, as a machine may be busy for the whole of one turn.
for (let round = 0; round < ROUNDS; round++) {
  for (const [at, program] of programs.entries()) {
    for (const [job, answer, ...times] of (await run(...program)).map((line) => JSON.parse(line))) {
      if (!jobs.has(job)) jobs.set(job, { answer, times: [] });
      const known = jobs.get(job);
      if (known.answer !== answer) throw new Error(`${builds[at]} gives another answer for ${job}`);
      known.times[at] = times.map((time, entrant) => time && Math.min(time, known.times[at]?.[entrant] ?? time));
    }
  }
}

const figure = (time) => (time < 9.95 ? time.toPrecision(2) : time.toFixed(0));
for (const [entrant, title] of ["circle-rect", "the scalar path", "the tile loop"].entries()) {
  console.log(`\n| ${title} | ${builds.join(" | ")} |\n| --- |${" ---: |".repeat(builds.length)}`);
  for (const [job, { times }] of jobs) {
    if (times[0][entrant] !== null) console.log(`| ${job} | ${times.map((all) => figure(all[entrant])).join(" | ")} |`);
  }
}

const summarised = ["an emitter with sleep", "falling", "pairs"].filter((job) => jobs.has(job));
console.log(`\n| times as long as ${builds[0]} | ${summarised.join(" | ")} |\n| --- |${" ---: |".repeat(summarised.length)}`);
for (const [at, build] of [...builds.entries()].slice(1)) {
  const ratios = summarised.map((job) => jobs.get(job).times).map((times) => `${figure(times[at][0] / times[0][0])}x`);
  console.log(`| ${build} | ${ratios.join(" | ")} |`);
}
