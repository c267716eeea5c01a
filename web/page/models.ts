// What can be done with the chosen model: calibrating it from pasted points, and exporting it.

import { command } from "./command.ts";
import { Control, explained, fill } from "./control.ts";
import { arrange, button, byId, download, make, note } from "./dom.ts";
import { type Desk, isRefusal, Meter } from "./panel.ts";
import type { Calibration, Catalogue, Errors, Refusal, Request, Task } from "./protocol.ts";

const EXAMPLE_POINTS = `Frequency (kHz), B (mT), Temperature (°C), Loss (kW/m3)
100, 100, 80, 82
200, 50, 60, 41`;

/** The chosen model alone, whatever else is wrong with the design. */
function modelRequest({ design }: Desk): Request | Refusal {
  const model = design.attachment("model");
  if (!design.get("model")) return { fields: { material: design.get("material") }, files: {} };
  if (model?.name === design.get("model")) return { fields: {}, files: { model } };
  return { field: "model", message: `choose the file ${design.get("model")} first` };
}

function modelName({ design }: Desk): string {
  return design.get("model").replace(/\.cahr$/i, "") || design.get("material");
}

/** Adds the controls for exporting, and gives the function that keeps them up to date. */
export function addExport(desk: Desk, { exports }: Catalogue): () => void {
  const [menu, meter, code] = [make("select"), new Meter(), make("code")];
  const control = new Control("format", "Format", menu, { className: "wide" });
  fill(
    menu,
    exports.map(({ name, title }) => ({ value: name, label: title })),
    exports[0]?.name ?? "",
  );
  const fileName = (): string => {
    const named = (stem: string): string => `${stem}.${exports[menu.selectedIndex]?.extension}`;
    return named(modelName(desk) + (named(modelName(desk)) === desk.design.get("model") ? "-exported" : ""));
  };
  const refresh = (): void => {
    const request = modelRequest(desk);
    control.refuse();
    code.textContent = isRefusal(request)
      ? ""
      : command("export", { ...request, fields: { ...request.fields, format: menu.value, out: fileName() } });
  };
  const save = async (): Promise<void> => {
    const name = fileName();
    const request = modelRequest(desk);
    const task: Task = { kind: "export", format: menu.value };
    meter.start();
    const outcome = isRefusal(request) ? { refusal: request } : await desk.errands.run({ ...request, task });
    meter.stop();
    if ("refusal" in outcome) control.refuse(explained(outcome.refusal, desk.design.fields));
    else if (outcome.file) download(name, outcome.file);
  };
  menu.onchange = refresh;
  const buttons = make(
    "div",
    { className: "buttons" },
    button("Save export", () => void save()),
  );
  byId("export").append(
    make("div", { className: "fields" }, control.element),
    meter.element,
    make("footer", {}, code, buttons),
  );
  return refresh;
}

/** The same for calibrating. */
export function addCalibration(desk: Desk): () => void {
  const [table, meter] = [make("textarea", { rows: 5, placeholder: EXAMPLE_POINTS, spellcheck: false }), new Meter()];
  const control = new Control("measured", "Measured points, under their headings", table, { className: "wide" });
  const report = make("div", { className: "result", role: "status" });
  /** The model that the report is about. */
  let made: Blob | undefined;
  let said: HTMLElement[] = [];
  /** The material that it was made from, so that correcting a point does not calibrate it twice. */
  let original: Request | undefined;
  const isInUse = (): boolean => desk.design.get("model") !== "" && desk.design.attachment("model")?.content === made;

  const calibrate = async (): Promise<void> => {
    const request = isInUse() && original ? original : modelRequest(desk);
    if (isRefusal(request)) return control.refuse(explained(request, desk.design.fields));
    const name = `${modelName(desk).replace(/-calibrated$/, "")}-calibrated.cahr`;
    const asked = (): string => JSON.stringify([table.value, modelRequest(desk)]);
    const [text, before] = [table.value, asked()];
    meter.start();
    const outcome = await desk.errands.run<Calibration>({
      ...request,
      task: { kind: "calibration", table: text, name },
    });
    meter.stop();
    if (asked() !== before) return;
    if ("refusal" in outcome) return control.refuse(explained(outcome.refusal, desk.design.fields));
    const file = outcome.file ?? new Blob();
    [made, original] = [file, request];
    said = [...describe(outcome.result), button("Save model", () => download(name, file))];
    desk.design.attach("model", name, file);
  };
  table.oninput = (): void => {
    control.refuse();
    said = [];
    report.replaceChildren();
  };
  const buttons = make(
    "div",
    { className: "buttons" },
    button("Calibrate", () => void calibrate()),
  );
  byId("calibration").append(make("div", { className: "fields" }, control.element), buttons, meter.element, report);
  return (): void => {
    arrange(report, isInUse() ? said : []);
  };
}

function describe({ points, ratio, before, after, outliers }: Calibration): HTMLElement[] {
  const errors = ({ mean_percent, max_percent }: Errors): string =>
    `${mean_percent.toFixed(1)} % on average and ${max_percent.toFixed(1)} % at most`;
  const counted = points === 1 ? "The point has" : `The median of ${points} points has`;
  const sentences = [
    `${counted} ${ratio.toFixed(3)} times the original model's loss. The error was ${errors(before)}.`,
    after ? `With each point left out in turn, it is now ${errors(after)}.` : "",
    "The page now uses the calibrated model.",
  ];
  const doubts = outliers.map((place) => note(`This disagrees with the others, and counts for little: ${place}.`));
  return [make("p", {}, sentences.join(" ")), ...doubts];
}
