// Times the built page: `CHROMIUM=… node tests/timing.js`. Each time runs until the result is in the document.

import { statSync } from "node:fs";
import { browser, drop, PAGE, scopeRecord, settled, write } from "./driver.js";

const RUNS = 7;
const EDITS = 40;

function report(what, times) {
  const sorted = times.toSorted((a, b) => a - b);
  console.log(`${what}: median ${sorted[sorted.length >> 1].toFixed(0)} ms, most ${sorted.at(-1).toFixed(0)} ms`);
}

/** Runs in the page. It notes when each panel was last brought up to date, and when the user last acted. */
function watch() {
  globalThis.times = { acted: 0 };
  const note = ({ target }) => Object.assign(times, target.ariaBusy === "false" && { [target.id]: performance.now() });
  new MutationObserver((changes) => changes.map(note)).observe(document, {
    subtree: true,
    attributeFilter: ["aria-busy"],
  });
  for (const type of ["input", "drop"])
    addEventListener(type, () => Object.assign(times, { acted: performance.now() }), true);
}

async function waited(page, panel = "answer") {
  await settled(page);
  return page.evaluate((panel) => times[panel] - times.acted, panel);
}

async function opened(address = "") {
  const page = await browser.newPage();
  await page.addInitScript(watch);
  await page.goto(`${PAGE}#${address}`);
  return page;
}

async function edits(what, page) {
  const [answers, rankings] = [[], []];
  for (let edit = 0; edit < EDITS; edit++) {
    await page.locator("#turns").fill(`${41 + edit}`);
    answers.push(await waited(page));
    rankings.push(await waited(page, "ranking"));
  }
  report(`${what}, to the answer`, answers);
  report(`${what}, to the curve and the ranking`, rankings);
}

console.log(`size: ${(statSync(PAGE).size / 1e6).toFixed(2)} MB`);
const million = write("million.csv", scopeRecord(1e6));
const [openings, drops] = [[], []];
for (let run = 0; run < RUNS; run++) {
  const page = await opened();
  openings.push(await waited(page));
  if (run === 0) await edits("an edit", page);
  await page.goto(`${PAGE}#material=N87&core=etd34&voltage=&column=CH1&turns=10&temperature=80`);
  await settled(page);
  await drop(page, million);
  await page.locator("#answer .headline").waitFor();
  drops.push(await waited(page));
  if (run === 0) await edits("an edit with a million rows", page);
  await page.close();
}
report("opening", openings);
report("dropping a million rows", drops);
await browser.close();
