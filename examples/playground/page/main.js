// Loads the Rust side, runs its frames, and ties the controls to it.
import { Painter } from "./painter.js";
import { Tools } from "./tools.js";

const FRAME_MILLISECONDS = 1000 / 60;
const MILLISECONDS_BETWEEN_FIGURES = 400;
/** The slider for the count is logarithmic, from this many. */
const MIN_COUNT = 100;

const element = (id) => document.getElementById(id);
const chosen = (name) => document.querySelector(`[name=${name}]:checked`).value;
const withCommas = (number) => number.toLocaleString("en");
const showValue = (id, text) => (document.querySelector(`output[for=${id}]`).value = text);

function showError(message) {
  Object.assign(element("error"), { textContent: message, hidden: false });
}
addEventListener("error", (event) => showError(event.message));

const painter = new Painter(element("canvas"));
/** What was drawn last. The columns are views of Rust's memory, which hold until the next call. */
export const drawn = { columns: [], inPlay: 0, still: 0, frames: 0 };
let world, maxCount, isPaused, leaks;
let timed = { milliseconds: 0, steps: 0, particles: 0, since: 0 };

const view = (Type, address, length) => new Type(rust.memory.buffer, address >>> 0, length);
const page = {
  show_scene(width, height, count, max, hasTiles) {
    painter.open(width, height);
    maxCount = max;
    element("count").value = Math.log(count / MIN_COUNT) / Math.log(maxCount / MIN_COUNT);
    showValue("count", withCommas(count));
    element("rival").hidden = !hasTiles;
  },
  show_response(gravity, bounce, friction) {
    for (const [id, value] of Object.entries({ gravity, bounce, friction })) element(id).value = value;
  },
  draw_collider: (style, length, outline) => painter.addCollider(style, view(Float32Array, outline, 2 * length)),
  draw_particles(length, columns, ...masks) {
    drawn.columns = Array.from(view(Uint32Array, columns, 5), (column) => view(Float32Array, column, length));
    const [asleep, leaked] = masks.map((mask) => view(Uint32Array, mask, Math.ceil(length / 32)));
    Object.assign(drawn, painter.setParticles(drawn.columns, asleep, leaked, element("tint").checked));
  },
  fail(length, message) {
    const text = new TextDecoder().decode(view(Uint8Array, message, length));
    console.error(text);
    showError(text);
    setPaused(true);
  },
};
const { exports: rust } = (await WebAssembly.instantiateStreaming(fetch("playground.wasm"), { page })).instance;
const call = (name, ...values) => rust[name](world, ...values);
const tools = new Tools(element("canvas"), painter, call);

function openScene() {
  tools.cancel();
  if (world) call("close_scene");
  world = rust.open_scene(chosen("scene"));
  element("tile-loop").checked = false;
  element("error").hidden = true;
  setResponse();
  setPaused(false);
  resetFigures();
}

function setCount() {
  const exact = MIN_COUNT * (maxCount / MIN_COUNT) ** element("count").value;
  const count = exact >= maxCount - 0.5 ? maxCount : Math.min(maxCount, Number(exact.toPrecision(2)));
  call("set_count", count);
  showValue("count", withCommas(count));
}

function setResponse() {
  const ids = ["gravity", "bounce", "friction"];
  call("set_response", ...ids.map((id) => element(id).value));
  for (const id of ids) showValue(id, element(id).value);
}

function setPaused(value) {
  isPaused = value;
  element("pause").textContent = isPaused ? "Play" : "Pause";
}

function resetFigures() {
  leaks = 0;
  timed = { milliseconds: 0, steps: 0, particles: 0, since: 0 };
}

function showFigures(now) {
  element("leaks").textContent = withCommas(leaks);
  element("leaks").classList.toggle("any", leaks > 0);
  if (now - timed.since < MILLISECONDS_BETWEEN_FIGURES) return;
  element("in-play").textContent = withCommas(drawn.inPlay);
  element("still").textContent = `${withCommas(drawn.still)} lie still`;
  if (timed.particles > 0) {
    const mean = timed.milliseconds / timed.steps;
    element("time").textContent = `${mean.toFixed(mean < 10 ? 2 : 1)} ms`;
    element("time-each").textContent = `${((1e6 * timed.milliseconds) / timed.particles).toFixed(0)} ns each`;
  }
  timed = { milliseconds: 0, steps: 0, particles: 0, since: now };
}

function playFrame() {
  call("start_frame");
  const start = performance.now();
  call("step");
  timed.milliseconds += performance.now() - start;
  timed.steps++;
  timed.particles += drawn.inPlay;
  leaks = call("count_leaks");
  drawn.frames++;
}

let due = 0;
function animate(now) {
  requestAnimationFrame(animate);
  // Steps have a fixed length. A machine that cannot keep up plays them more slowly.
  if (now < due - FRAME_MILLISECONDS / 4) return;
  due = Math.max(due + FRAME_MILLISECONDS, now);
  tools.hold();
  if (!isPaused) playFrame();
  painter.start();
  call("draw");
  painter.finish(tools.cursor);
  showFigures(now);
}

const chooseTool = () => (element("hint").textContent = tools.choose(chosen("tool")));
for (const input of document.getElementsByName("scene")) input.onchange = openScene;
for (const input of document.getElementsByName("tool")) input.onchange = chooseTool;
for (const id of ["gravity", "bounce", "friction"]) element(id).oninput = setResponse;
element("count").oninput = setCount;
element("pause").onclick = () => setPaused(!isPaused);
element("reset").onclick = openScene;
element("tile-loop").onchange = (event) => {
  call("use_tile_loop", event.target.checked);
  resetFigures();
};

chooseTool();
openScene();
requestAnimationFrame(animate);
