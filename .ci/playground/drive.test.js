// Drives the playground in Chromium as a visitor would, and leaves screenshots in target/playground.
import assert from "node:assert/strict";
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const server = spawn("node", [inProject("examples/playground/serve.mjs")], { stdio: ["ignore", "pipe", "inherit"] });
const [greeting] = await Promise.race([once(server.stdout, "data"), once(server, "exit")]);
const [address] = `${greeting}`.match(/http:\S+/) ?? assert.fail("the server did not start");
const browser = await chromium.launch({ executablePath: `${execSync("command -v chromium")}`.trim() });
after(() => server.kill() && browser.close());

const DESKTOP = { viewport: { width: 1360, height: 760 } };
const PHONE = { viewport: { width: 375, height: 740 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true };
/** The size of the scene of sparks. */
const [WIDTH, HEIGHT] = [1024, 576];

/** A test with a page of its own, which fails on any complaint in the console or any request to another place. */
function visit(name, device, body) {
  test(name, async () => {
    const page = await browser.newPage(device);
    const complaints = [];
    page.setDefaultTimeout(120_000);
    page.on("console", (message) => ["error", "warning"].includes(message.type()) && complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("request", (request) => request.url().startsWith(address) || complaints.push(request.url()));
    await page.goto(address);
    await page.evaluate(async () => void (window.drawn = (await import("./main.js")).drawn));
    await body(page);
    await page.screenshot({ path: inProject(`target/playground/${name}.png`), fullPage: true });
    await page.close();
    assert.deepEqual(complaints, []);
  });
}

async function play(page, frames) {
  const end = frames + (await page.evaluate(() => drawn.frames));
  await page.waitForFunction((end) => drawn.frames >= end, end);
}

const choose = (page, label) => page.getByText(label, { exact: true }).click();
const figure = async (page, id) => parseFloat((await page.textContent(`#${id}`)).replaceAll(",", ""));

/** Where some points of the scene of sparks are on the screen. */
async function onScreen(page, points) {
  const box = await page.locator("canvas").boundingBox();
  return points.map(([x, y]) => ({ x: box.x + (x / WIDTH) * box.width, y: box.y + (1 - y / HEIGHT) * box.height }));
}

async function dragMouse(page, points, frames) {
  const [first, ...others] = await onScreen(page, points);
  await page.mouse.move(first.x, first.y);
  await page.mouse.down();
  for (const { x, y } of others) await page.mouse.move(x, y, { steps: 3 });
  await play(page, frames);
  await page.mouse.up();
}

async function dragFinger(page, points, frames) {
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
  const [first, ...others] = await onScreen(page, points);
  await touch("touchStart", first);
  for (const point of others) await touch("touchMove", point);
  await play(page, frames);
  await touch("touchEnd");
}

/** The rows whose particles are within a box. */
function rowsWithin(page, box) {
  return page.evaluate(([left, bottom, right, top]) => {
    const [x, y] = drawn.columns;
    return [...x.keys()].filter((row) => x[row] > left && x[row] < right && y[row] > bottom && y[row] < top);
  }, box);
}

for (const [scene, particles, frames] of [["Sparks", 50_000, 320], ["Pinball", 10_000, 220], ["Hourglass", 2000, 150]]) {
  visit(`${scene} runs and loses nothing`, DESKTOP, async (page) => {
    await choose(page, scene);
    await play(page, frames);
    const heights = () => page.evaluate(() => drawn.columns[1].reduce((sum, y) => sum + y));
    const before = await heights();
    await choose(page, "Tint the sleepers");
    await play(page, 5);
    assert.notEqual(await heights(), before);
    assert.ok((await figure(page, "in-play")) >= particles);
    assert.ok((await figure(page, "time")) > 0);
    assert.equal(await figure(page, "leaks"), 0);
  });
}

visit("The tile loop loses sparks", DESKTOP, async (page) => {
  await choose(page, "Use a crude tile loop");
  await play(page, 90);
  assert.ok((await figure(page, "leaks")) > 20);
  await page.screenshot({ path: inProject("target/playground/The tile loop.png") });
  await choose(page, "Use a crude tile loop");
  await play(page, 30);
  assert.equal(await figure(page, "leaks"), 0);
});

for (const [pointer, device, drag] of [["mouse", DESKTOP, dragMouse], ["finger", PHONE, dragFinger]]) {
  visit(`A box drawn with a ${pointer} holds until it is dug`, device, async (page) => {
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    const [left, bottom, right, top] = [700, 470, 820, 530];
    const inside = () => rowsWithin(page, [left, bottom, right, top]);
    await choose(page, "Wall");
    await drag(page, [[left, top], [left, bottom], [right, bottom], [right, top], [left, top]], 1);
    await choose(page, "Slope");
    await drag(page, [[left, bottom + 30], [left + 60, bottom]], 1);
    // The sparks that the box has caught may be born again at any time. Those that are poured have their lives ahead.
    const caught = new Set(await inside());
    await choose(page, "Pour");
    await drag(page, [[left + 40, top - 16]], 10);
    await play(page, 2);
    const poured = (await inside()).filter((row) => !caught.has(row));
    const stillInside = async () => (await inside()).filter((row) => poured.includes(row));
    await play(page, 60);
    assert.ok(poured.length > 1000);
    assert.deepEqual(await stillInside(), poured);
    assert.deepEqual(await rowsWithin(page, [left + 4, bottom + 4, left + 20, bottom + 16]), [], "the slope is solid");
    await page.screenshot({ path: inProject(`target/playground/A box drawn with a ${pointer}.png`), fullPage: true });

    await choose(page, "Dig");
    await drag(page, [[left, bottom + 4], [right, bottom + 4]], 40);
    assert.ok((await stillInside()).length < poured.length / 10);
    assert.equal(await figure(page, "leaks"), 0);
  });
}

visit("It fits a phone on its side", { ...PHONE, viewport: { width: 740, height: 360 } }, async (page) => {
  await choose(page, "Slope");
  await play(page, 30);
  for (const selector of ["canvas", "#reset", "#leaks"]) {
    const { x, y, width, height } = await page.locator(selector).boundingBox();
    assert.ok(x + width <= 740 && y + height <= 360, selector);
  }
  assert.ok((await page.locator("canvas").boundingBox()).width > 450);
});

visit("The controls act", DESKTOP, async (page) => {
  await page.locator("#count").fill("0.5");
  await page.locator("#gravity").fill("-500");
  await page.locator("#bounce").fill("0");
  await play(page, 150);
  assert.equal(await figure(page, "in-play"), 10_000);
  assert.ok((await rowsWithin(page, [0, HEIGHT - 70, WIDTH, HEIGHT])).length > 3000, "the sparks lie on the ceiling");

  await choose(page, "Pause");
  const frames = await page.evaluate(() => drawn.frames);
  await page.waitForTimeout(300);
  assert.equal(await page.evaluate(() => drawn.frames), frames);
  await choose(page, "Reset");
  await page.locator("#in-play", { hasText: "60,000" }).waitFor();
});
