// One labelled field, with room beside it for a refusal.

import type { Design } from "./design.ts";
import { make } from "./dom.ts";
import { capitalised, SET } from "./layout.ts";
import type { FieldInfo, Refusal } from "./protocol.ts";

const LABELS: Record<string, string> = {
  model: "Your own model file",
  trapezoid: "Rise, fall",
  segments: "Time:volts, time:volts, …",
  voltage: "Voltage file",
  current: "Current file",
  flux: "Flux file",
  synchronous: "Synchronous rectifier",
  fast: "Fast path",
  compact: "Compact model",
  measured_only: "Measured only",
  max_loss: "Loss limit",
  max_temperature: "Temperature limit",
  min_margin: "Margin limit",
};

/** Fields whose values are too long for half of the form. */
const WIDE = ["core", "segments", "column", "thermal_resistance"];

export function labelOf({ key, noun }: FieldInfo): string {
  return LABELS[key] ?? capitalised(noun);
}

/** The engine names a field as an option, such as `--dc-current`, and the page by its label. */
export function inWords(text: string, fields: Map<string, FieldInfo>): string {
  return text.replace(/(?<![\w-])--([a-z]+(?:-[a-z]+)*)/g, (option: string, name: string): string => {
    const field = fields.get(name.replaceAll("-", "_"));
    return field ? `“${labelOf(field)}”` : option;
  });
}

export function explained({ message, advice }: Refusal, fields: Map<string, FieldInfo>): string {
  // A message can start with a file's name, whose case matters.
  const sentence = /^[a-z]+ /.test(message) && !/^[^:]*\.\w+[:,]/.test(message) ? capitalised(message) : message;
  return inWords(`${sentence}. ${advice ?? ""}`.trim(), fields);
}

export class Control<Input extends HTMLElement = HTMLElement> {
  readonly element: HTMLElement;
  private readonly refusal: HTMLElement;
  /** Shows the design's value. */
  refresh: () => void = () => {};

  constructor(
    id: string,
    label: string,
    readonly input: Input,
    { unit = "", className = "" } = {},
  ) {
    input.id = id;
    this.refusal = make("p", { className: "refusal", id: `${id}-refusal` });
    input.setAttribute("aria-describedby", this.refusal.id);
    const caption = make("label", { htmlFor: id }, label, unit && make("span", { className: "unit" }, ` ${unit}`));
    this.element = make("div", { className: `field ${className}` }, caption, input, this.refusal);
  }

  /** Shows a refusal, or with no text takes it away. */
  refuse(text = ""): void {
    this.refusal.textContent = text;
    this.input.ariaInvalid = text ? "true" : null;
    if (text) this.element.closest("details")?.setAttribute("open", "");
  }
}

export function textControl(design: Design, key: string, label: string, unit = ""): Control<HTMLInputElement> {
  const input = make("input", { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: false });
  input.oninput = (): void => design.edit({ [key]: input.value });
  const control = new Control(key, label, input, { unit, className: WIDE.includes(key) ? "wide" : "" });
  control.refresh = (): void => {
    if (input.value !== design.get(key)) input.value = design.get(key);
  };
  return control;
}

export function flagControl(design: Design, key: string, label: string): Control {
  const input = make("input", { type: "checkbox" });
  input.onchange = (): void => design.edit({ [key]: input.checked ? SET : undefined });
  const control = new Control(key, label, input, { className: "flag" });
  control.refresh = (): void => {
    input.checked = design.get(key) !== "";
  };
  return control;
}

function fileControl(design: Design, key: string, label: string): Control {
  const input = make("input", { type: "file" });
  input.onchange = (): void => {
    const file = input.files?.[0];
    if (file) design.attach(key, file.name, file);
    // Otherwise, choosing the same file after it has changed would do nothing.
    input.value = "";
  };
  const control = new Control(key, label, input, { className: "wide file" });
  const face = make("span", { className: "face", ariaHidden: "true" });
  input.after(face);
  control.refresh = (): void => {
    const isLoaded = design.get(key) === design.attachment(key)?.name;
    face.textContent = isLoaded ? design.get(key) : "Choose a file, or drop it here";
    face.classList.toggle("loaded", isLoaded);
  };
  return control;
}

export interface Entry {
  value: string;
  label: string;
  group?: string | undefined;
}

/** Fills a menu and picks an entry. A value that it lacks, as an address can have, is added so that it shows. */
export function fill(menu: HTMLSelectElement, entries: Entry[], value: string): void {
  const all = entries.some((entry) => entry.value === value) ? entries : [{ value, label: value }, ...entries];
  const state = JSON.stringify(all);
  if (filled.get(menu) !== state) {
    filled.set(menu, state);
    const optionsOf = (name: string | undefined): HTMLElement[] =>
      all.filter(({ group }) => group === name).map(({ value, label }) => make("option", { value }, label));
    const groups = [...new Set(all.map(({ group }) => group))];
    menu.replaceChildren(
      ...groups.flatMap((label) => (label ? make("optgroup", { label }, ...optionsOf(label)) : optionsOf(label))),
    );
  }
  menu.value = value;
}

const filled = new WeakMap<HTMLSelectElement, string>();

/** The control that suits a field of the request. */
export function controlFor(design: Design, field: FieldInfo): Control {
  const [key, label] = [field.key, labelOf(field)];
  const [help = "", usual = ""] = inWords(field.help, design.fields).split(/ \[default: (.*)]/);
  let control: Control;
  if (field.kind === "flag") {
    control = flagControl(design, key, label);
  } else if (field.kind === "record" || field.kind === "model") {
    control = fileControl(design, key, label);
  } else if (field.choices.length > 0) {
    const menu = make("select", { onchange: () => design.edit({ [key]: menu.value }) });
    const entries = field.choices.map((value) => ({ value, label: value }));
    control = new Control(key, label, menu);
    control.refresh = (): void => fill(menu, entries, design.get(key) || (field.choices[0] ?? ""));
  } else {
    const text = textControl(design, key, label, field.unit);
    text.input.placeholder = usual.split(",")[0] ?? "";
    control = text;
  }
  control.input.title = help;
  return control;
}
