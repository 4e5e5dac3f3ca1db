// Runs a test binary built for wasm32-unknown-unknown. It cannot print there, and a failing test traps.
import { readFile } from "node:fs/promises";

const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]));
const status = instance.exports.main(0, 0);
console.log(`the WebAssembly tests ended with status ${status}`);
process.exit(status);
