// Opens the built page from the disk, and runs the command line beside it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { chromium } from "playwright-core";

export const PAGE = new URL("../dist/cahr.html", import.meta.url);
export const folder = mkdtempSync(join(tmpdir(), "cahr-page-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

assert(process.env.CHROMIUM, "set CHROMIUM to the path of the browser");
export const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });

/** A tab with the page in it. `problems` gathers its errors and whatever it asks the network for. */
export async function open(address = "", options = {}) {
  const page = await (await browser.newContext({ viewport: { width: 1280, height: 900 }, ...options })).newPage();
  page.problems = [];
  page.on("pageerror", (error) => page.problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && page.problems.push(message.text()));
  page.on("request", (request) => /^(file|blob|data):/.test(request.url()) || page.problems.push(request.url()));
  await page.goto(`${PAGE}${address && `#${address}`}`);
  await settled(page);
  return page;
}

export async function settled(page, panels = ["answer", "curve", "ranking"]) {
  for (const panel of panels) await page.locator(`#${panel}[aria-busy=false]`).waitFor({ timeout: 120_000 });
}

export function write(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

/** The output of a line of shell. A sweep with refused points ends with status 1, and still has its table. */
export function shell(line) {
  assert(process.env.CAHR_BINARY, "set CAHR_BINARY to the path of the command");
  const env = { ...process.env, PATH: `${dirname(process.env.CAHR_BINARY)}:${process.env.PATH}` };
  return execFileSync("bash", ["-c", `${line} || [ $? = 1 ]`], { cwd: folder, env, stdio: "pipe" }).toString();
}

/** The file that a button saves. */
export async function saved(page, panel, label) {
  const click = page.locator(`#${panel}`).getByRole("button", { name: label }).click();
  const [download] = await Promise.all([page.waitForEvent("download"), click]);
  return readFileSync(await download.path());
}

/** Checks that a panel's JSON is, to the last digit, that of the command that it shows. */
export async function agrees(page, panel) {
  await settled(page, [panel]);
  assert(await page.locator(`#${panel} code`).count(), await page.locator(`#${panel}`).innerText());
  const line = await page.locator(`#${panel} code`).textContent();
  const json = (await saved(page, panel, "Save JSON")).toString();
  assert.equal(json, shell(`${line} --json`), line);
  return JSON.parse(json);
}

/** Drops a file on the page, as from a file manager. */
export async function drop(page, path) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 700, y: 30, data });
  }
}

/** An oscilloscope's record of a noisy square wave at 100 kHz, of 20 V on CH1 and 10 V on CH2. */
export function scopeRecord(rows) {
  let seed = 1;
  const noise = () => {
    seed = (seed * 48271) % 2147483647;
    return 0.2 * (seed / 2147483647 - 0.5);
  };
  const row = (_, at) => {
    const volts = 20 * Math.tanh(30 * Math.sin((2 * Math.PI * at) / 1000.3));
    return `${(at * 1e-8).toExponential(7)},${(volts + noise()).toFixed(3)},${(volts / 2 + noise()).toFixed(3)}\n`;
  };
  return `TIME,CH1,CH2\n${Array.from({ length: rows }, row).join("")}`;
}
