// Builds the playground as WebAssembly, and serves its page on the loopback address.
//
//   node examples/playground/serve.mjs [--port NUMBER]     any free port by default
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const folder = fileURLToPath(new URL(".", import.meta.url));
const target = "wasm32-unknown-unknown";
const files = {
  "/": ["page/index.html", "text/html; charset=utf-8"],
  "/style.css": ["page/style.css", "text/css"],
  "/main.js": ["page/main.js", "text/javascript"],
  "/painter.js": ["page/painter.js", "text/javascript"],
  "/tools.js": ["page/tools.js", "text/javascript"],
  "/playground.wasm": [`target/${target}/release/playground.wasm`, "application/wasm"],
};

function stop(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

function readPort() {
  const usage = "Usage: node examples/playground/serve.mjs [--port NUMBER]";
  let port;
  try {
    ({ port } = parseArgs({ options: { port: { type: "string", default: "0" } } }).values);
  } catch (error) {
    stop(`${error.message}\n${usage}`);
  }
  if (!/^\d+$/.test(port) || Number(port) > 65535) stop(`the port must be a number up to 65535, not "${port}"`);
  return Number(port);
}

function build() {
  const library = spawnSync("rustc", ["--print", "target-libdir", "--target", target], { cwd: folder, encoding: "utf8" });
  if (library.error) stop("rustc was not found. Install Rust from https://rustup.rs");
  if (library.status !== 0) stop(library.stderr);
  if (!existsSync(library.stdout.trim())) stop(`Rust lacks the WebAssembly target. Add it with:\n\n  rustup target add ${target}\n`);

  const env = { ...process.env, RUSTFLAGS: "-Ctarget-feature=+simd128", CARGO_TARGET_DIR: join(folder, "target") };
  const cargo = spawnSync("cargo", ["build", "--release", "--target", target], { cwd: folder, env, stdio: "inherit" });
  if (cargo.status !== 0) stop("the build failed");
}

function respond(request, response) {
  const path = request.url.split("?")[0];
  if (!Object.hasOwn(files, path)) return response.writeHead(404).end();
  const [file, type] = files[path];
  response.writeHead(200, {
    "Content-Type": type,
    "Cache-Control": "no-store",
    // A browser gives its finest clock only to a page that is isolated like this.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
  });
  response.end(readFileSync(join(folder, file)));
}

const port = readPort();
build();
const server = createServer(respond).on("error", (error) => stop(error.message));
server.listen(port, "127.0.0.1", () => console.log(`The playground is at http://127.0.0.1:${server.address().port}/`));
