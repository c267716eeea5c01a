import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { agrees, browser, drop, folder, open, PAGE, saved, scopeRecord, settled, shell, write } from "./driver.js";

const SINE = "sine&frequency=100k&peak=100m&temperature=25";

afterEach(async () => {
  const problems = browser.contexts().flatMap((context) => context.pages().flatMap((page) => page.problems));
  await Promise.all(browser.contexts().map((context) => context.close()));
  assert.deepEqual(problems, []);
});
after(() => browser.close());

const headline = (page) => page.locator("#answer .headline").innerText();
const refusal = (page, field) => page.locator(`#${field}-refusal:not(:empty):visible`).innerText();

test("the file is small, and the browser forbids it the network", () => {
  assert(statSync(PAGE).size <= 3e6);
  assert.match(readFileSync(PAGE, "utf8"), /Content-Security-Policy" content="default-src 'none'/);
});

test("it opens on an answer, with the loop, a curve and a ranking that equal the command line's", async () => {
  const page = await open();
  const [shown, printed] = [await headline(page), shell(await page.locator("#answer code").textContent())];
  const [, loss, band] = printed.match(/^loss +(.*) \(95 % band (.*)\)/m);
  assert(shown.includes(loss) && shown.includes(band) && /Measured|Estimated/.test(shown), shown);
  assert.match(await page.locator("#answer dl").innerText(), /\d+ % of the saturation/);
  assert.match(await page.locator("#answer svg").textContent(), /B \(mT\).*H \(A\/m\)/s);
  assert((await agrees(page, "answer")).loss_w > 0);
  assert.equal((await agrees(page, "curve")).length, 41);
  const { ranked } = await agrees(page, "ranking");
  assert(ranked.length > 20);
  await page.locator("#ranking tbody button").first().click();
  assert.equal((await agrees(page, "answer")).loss_w, ranked[0].loss_w);
});

test("every shape and converter starts with an answer, and its bits are the command line's", async () => {
  const page = await open();
  const kinds = await page.locator("#waveform optgroup:not([label^=Simulator]) option").allTextContents();
  assert(kinds.length >= 20);
  for (const label of kinds) {
    await page.locator("#waveform").selectOption({ label });
    await agrees(page, "answer");
  }
});

test("cooling, bias, dimensions and each method give the command line's bits", async () => {
  const page = await open(`material=3C95&core=etd34&${SINE}`);
  await page.locator("#cooling").selectOption({ label: "The ambient and the cooling" });
  await page.getByLabel("Peak flux density").fill("80mT");
  assert((await agrees(page, "answer")).temperature_c > 40);
  for (const label of ["A field", "A current"]) {
    await page.locator("#biasing").selectOption({ label });
    assert((await agrees(page, "answer")).bias_a_per_m > 0);
  }
  await page.locator("#sizing").selectOption({ label: "My own dimensions" });
  assert.match(await refusal(page, "inductance"), /needs/);
  await page.locator("#path_length").fill("79mm");
  await page.locator("#ambient").fill("-20");
  await agrees(page, "ranking");
  await page.getByText("Method").click();
  for (const method of ["#fast", "#compact"]) {
    await page.locator(method).check();
    await agrees(page, "answer");
    await page.locator(method).uncheck();
  }
});

test("a curve runs against any quantity, and a ranking finds cores and turns", async () => {
  const page = await open();
  for (const against of await page.locator("#against option").allTextContents()) {
    await page.locator("#against").selectOption({ label: against });
    assert((await agrees(page, "curve")).filter((row) => row.loss_w > 0).length > 10, against);
  }
  await page.getByText("Other cores, and limits").click();
  await page.locator("#rank_cores").fill("etd29, etd39");
  await page.locator("#fewest_turns").check();
  assert.match(await refusal(page, "fewest_turns"), /Give a limit/);
  await page.locator("#max_loss").fill("1W");
  const { ranked } = await agrees(page, "ranking");
  await page.locator("#ranking tbody button").first().click();
  assert.equal((await agrees(page, "answer")).loss_w, ranked[0].loss_w);
});

test("a refusal lies beside its field, and no old result stays", async () => {
  const page = await open(`material=N87&${SINE}`);
  const cases = { frequency: ["100q", /100q/], peak: ["600mT", /saturat/], temperature: ["298", /kelvin/] };
  for (const [field, [text, words]] of Object.entries(cases)) {
    const good = await page.locator(`#${field}`).inputValue();
    await page.locator(`#${field}`).fill(text);
    assert.match(await refusal(page, field), words);
    await settled(page);
    assert.equal(await page.locator("#answer :is(.headline, svg)").count(), 0);
    assert.equal(await page.locator("[aria-invalid]").count(), 1);
    await page.locator(`#${field}`).fill(good);
  }
  await settled(page);
  assert.equal(await page.locator("[aria-invalid]").count(), 0);
});

test("long work shows progress, hides the old curve, and gives way to an edit", async () => {
  const page = await open(`material=N87&${SINE}`);
  const before = await headline(page);
  await page.getByLabel("Points", { exact: true }).fill("1000000");
  await page.locator("#curve progress[value]").waitFor();
  await page.locator("#curve svg").waitFor({ state: "hidden" });
  await page.locator("#peak").fill("50m");
  await settled(page, ["answer"]);
  assert.notEqual(await headline(page), before);
  assert.equal(await page.locator("#curve").getAttribute("aria-busy"), "true");
  await page.getByLabel("Points", { exact: true }).fill("5");
  assert.equal((await agrees(page, "curve")).length, 5);
});

test("a dropped record is scored by its column, with the same bits after the turns change", async () => {
  const page = await open();
  await drop(page, write("l'essai n°1 <b>$HOME.csv", scopeRecord(20_000)));
  assert.match(await refusal(page, "column"), /which column/);
  await page.getByRole("button", { name: "CH2" }).click();
  const first = await agrees(page, "answer");
  assert(Math.abs(first.frequency_hz / 1e5 - 1) < 0.001);
  await page.locator("#turns").fill("7");
  assert((await agrees(page, "answer")).loss_w > 2 * first.loss_w);
  await agrees(page, "ranking");
  assert.equal(await page.locator("b").count(), 0);

  await page.locator("#voltage").setInputFiles(write("buck.txt", readFileSync("../docs/example/buck.txt")));
  await page.locator("#column").fill("v(sw)-v(x)");
  await agrees(page, "answer");
  await page.waitForURL(/column=v/);
  assert.match(await refusal(await open(new URL(page.url()).hash.slice(1)), "voltage"), /Choose the file buck.txt/);
});

test("it calibrates from pasted points, and loads a model file", async () => {
  const page = await open(`material=N87&${SINE}`);
  const original = (await agrees(page, "answer")).loss_w_per_m3;
  await page.locator("#measured").fill("f (kHz)\tB (mT)\n100\t100");
  await page.getByRole("button", { name: "Calibrate" }).click();
  assert.match(await refusal(page, "measured"), /temperature/);
  const points = `f (kHz)\tB (mT)\tT (°C)\tLoss (kW/m³)\n100\t100\t25\t${(1.2 * original) / 1e3}\n200\t50\t60\t52\n`;
  await page.locator("#measured").fill(points);
  await page.getByRole("button", { name: "Calibrate" }).click();
  const model = await saved(page, "calibration", "Save model");
  write("points.txt", points);
  shell("cahr calibrate --material N87 points.txt --out N87-calibrated.cahr");
  assert.deepEqual(model, readFileSync(join(folder, "N87-calibrated.cahr")));
  const calibrated = (await agrees(page, "answer")).loss_w_per_m3;
  assert(calibrated > 1.05 * original);

  shell("cahr calibrate --material N87 points.txt --name '=<img src=x>' --out='-my model.cahr'");
  await page.locator("#model").setInputFiles(join(folder, "-my model.cahr"));
  assert.equal((await agrees(page, "answer")).loss_w_per_m3, calibrated);
  await agrees(page, "ranking");
  assert.match(await page.locator("#ranking table").textContent(), /=<img src=x>/);
  assert.match((await saved(page, "ranking", "Save CSV")).toString(), /"'=<img src=x>"/);
  assert.equal(await page.locator("img").count(), 0);
  await drop(page, write("cut.cahr", model.subarray(0, 200)));
  assert.match(await refusal(page, "model"), /^cut.cahr: /);
});

test("it saves tables, pictures and every export", async () => {
  const page = await open();
  const line = (panel) => page.locator(`#${panel} code`).textContent();
  assert.equal((await saved(page, "curve", "Save CSV")).toString(), shell(await line("curve")));
  const rows = (await saved(page, "answer", "Save CSV")).toString().trim().split("\n").slice(1);
  const field = shell(`${await line("answer")} --field-out h.csv >/dev/null && cat h.csv`).split(",");
  assert.deepEqual(
    rows.map((row) => Number(row.split(",")[2])),
    field.map(Number),
  );
  for (const panel of ["answer", "curve", "ranking"]) {
    const picture = shell(`${await line(panel)} --plot plot.svg >/dev/null; cat plot.svg`);
    assert.equal((await saved(page, panel, "Save SVG")).toString(), picture);
  }
  const formats = await page.locator("#format option").evaluateAll((options) => options.map(({ value }) => value));
  const offered = shell("cahr export -h").match(/possible values: ([^\]]*)/)[1];
  assert.deepEqual(formats.toSorted(), offered.split(/,\s+/).sort());
  for (const format of formats) {
    await page.locator("#format").selectOption(format);
    const command = await line("export");
    shell(command);
    assert.deepEqual(await saved(page, "export", "Save export"), readFileSync(join(folder, command.split(" ").at(-1))));
  }
});

test("the address holds the design, and what it holds stays text", async () => {
  const page = await open();
  await page.locator("#waveform").selectOption({ label: "Trapezoid" });
  await page.locator("#frequency").fill("150 kHz");
  await page.waitForURL(/150/);
  await settled(page);
  const other = await open(new URL(page.url()).hash.slice(1));
  assert.equal(await headline(other), await headline(page));
  assert.equal(await other.locator("#frequency").inputValue(), "150 kHz");

  await other.goto(`${PAGE}#material=<img src=x onerror=alert(1)>&${SINE}`);
  assert.match(await refusal(other, "material"), /<img/);
  assert.equal(await other.locator("img").count(), 0);
  // Neither a misspelt field nor one that the form would not offer may go unnoticed.
  await other.goto(`${PAGE}#material=N87&${SINE}&bais=20`);
  await other
    .locator("#answer")
    .getByText(/no option `bais`/)
    .waitFor();
  await other.goto(`${PAGE}#material=N87&${SINE}&vin=48`);
  assert.match(await refusal(other, "vin"), /no effect/);
});

test("what was typed outlasts a reload and a change of choice", async () => {
  const page = await open("material=N87&core=PQ+20/16&sine&frequency=500k&peak=50mT&temperature=100&dc-current=0");
  const choose = (label) => page.locator("#waveform").selectOption({ label });
  const values = (...keys) => Promise.all(keys.map((key) => page.locator(`#${key}`).inputValue()));
  await page.locator("#biasing").selectOption({ index: 0 });
  await choose("Triangle");
  assert.deepEqual(await values("frequency", "peak", "triangle"), ["500k", "50mT", "30%"]);
  await page.locator("#triangle").fill("");
  assert.match(await refusal(page, "triangle"), /needs a value/);

  await choose("Buck converter");
  await page.locator("details:has(#power)").evaluate((more) => more.setAttribute("open", ""));
  await page.locator("#synchronous").check();
  await page.locator("#power").fill("30W");
  await page.locator("#load").fill("");
  await choose("Boost converter");
  await choose("Buck converter");
  assert.deepEqual(await values("power", "load"), ["30W", ""]);
  assert(await page.locator("#synchronous").isChecked());

  await page.locator("#from").fill("200k");
  await choose("Voltage in segments");
  assert.deepEqual(await values("against", "from"), ["temperature", ""]);
  await agrees(page, "curve");
});

test("the fewest turns show even if every row has the same", async () => {
  const page = await open(
    `material=N87&core=etd59&segments=1us:1V,1us:-1V&turns=5&temperature=25&max_loss=9&fewest_turns=1`,
  );
  assert.match(await page.locator("#ranking thead").innerText(), /Turns/);
});

test("it works by keyboard, has a label on every control, and fits a phone", async () => {
  const page = await open("", { viewport: { width: 360, height: 700 } });
  const unlabelled = await page
    .locator("input, select, textarea")
    .evaluateAll((controls) => controls.filter(({ labels }) => !labels[0]?.textContent).map(({ id }) => id));
  assert.deepEqual(unlabelled, []);
  assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  const before = await headline(page);
  const focused = () => page.evaluate(() => document.activeElement.id);
  for (let presses = 0; presses < 20 && (await focused()) !== "vin"; presses++) await page.keyboard.press("Tab");
  await page.keyboard.type("300", { delay: 30 });
  await settled(page);
  assert.equal(await focused(), "vin");
  assert.notEqual(await headline(page), before);
  assert.match(await page.locator("#answer code").textContent(), /--vin 300 /);
});

test("on Windows, a command is quoted for PowerShell", async () => {
  const page = await open("material=N87&core=ETD+34&voltage=&column=CH1&turns=9&temperature=25", {
    userAgent: "Windows",
  });
  await page.locator("#voltage").setInputFiles(write("l'essai $1.csv", scopeRecord(5000)));
  await settled(page);
  assert.match(await page.locator("#answer code").textContent(), /--voltage 'l''essai \$1.csv' .*--core "ETD 34"/);
});
