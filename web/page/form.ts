// The form on the left: it shows the design, and the refusal of any of its fields.

import { Control, controlFor, explained, fill } from "./control.ts";
import type { Design } from "./design.ts";
import { arrange, button, make } from "./dom.ts";
import type { Choice, Section } from "./layout.ts";
import type { Catalogue, Refusal } from "./protocol.ts";

/** More of a file's signals than this are found by typing. */
const MAX_SIGNALS = 40;
/** The material menu's value for the user's own model. */
const OWN_MODEL = " own";

interface Part {
  section: Section;
  menu: Control<HTMLSelectElement> | undefined;
  shown: HTMLElement;
  more: HTMLDetailsElement;
  tucked: HTMLElement;
}

export class DesignForm {
  private readonly controls = new Map<string, Control>();
  private readonly parts: Part[];
  private readonly signals = make("div", { className: "chips", role: "group", ariaLabel: "The file's signals" });
  private refusal: Refusal | undefined;

  constructor(
    root: HTMLElement,
    private readonly design: Design,
    catalogue: Catalogue,
  ) {
    const markers = design.sections.flatMap(({ choices }) => choices.map(({ marker }) => marker?.[1] && marker[0]));
    for (const field of catalogue.fields.filter(({ key, isLimit }) => !isLimit && !markers.includes(key))) {
      this.controls.set(field.key, controlFor(design, field));
    }
    this.controls.set("material", materialControl(design, catalogue));
    this.controls.get("column")?.input.after(this.signals);
    this.controls.get("core")?.input.setAttribute("list", "cores");
    root.append(
      make("datalist", { id: "cores" }, ...catalogue.cores.map((value) => make("option", { value }))),
      group("Ferrite", make("div", { className: "fields" }, ...this.elements(["material", "model"]))),
    );
    this.parts = design.sections.map((section) => this.addPart(root, section));
  }

  private addPart(root: HTMLElement, section: Section): Part {
    const select = make("select");
    select.onchange = (): void => this.design.choose(section, section.choices[Number(select.value)] as Choice);
    const menu = section.menu && new Control(section.menu.id, section.menu.label, select, { className: "wide menu" });
    const [shown, tucked] = [make("div", { className: "fields" }), make("div", { className: "fields" })];
    const more = make("details", {}, make("summary", {}, menu ? "More" : section.title), tucked);
    root.append(menu ? group(section.title, shown, more) : more);
    return { section, menu, shown, more, tucked };
  }

  private elements(keys: string[]): HTMLElement[] {
    return keys.flatMap((key) => this.controls.get(key)?.element ?? []);
  }

  show(): void {
    const { design, refusal } = this;
    const placed = new Set(["material", "model"]);
    const claim = (keys: string[]): string[] => keys.filter((key) => !placed.has(key) && placed.add(key));
    const shown = this.parts.map(({ section }) => claim(Object.keys(design.choiceOf(section).fields)));
    const tucked = this.parts.map(({ section }) => claim(design.choiceOf(section).more));
    const isInUse = (key: string): boolean => design.get(key) !== "" || key === refusal?.field;
    const isAtHand = (key: string): boolean => this.controls.get(key)?.input === document.activeElement;
    const choices = design.sections.flatMap((section) => section.choices);
    const isFree = (key: string): boolean =>
      choices.every(({ fields, more }) => !(key in fields || more.includes(key)));

    this.parts.forEach((part, at) => {
      // Whatever counts in the answer is on show, even if an address has put it with a choice that has no use for it.
      const isHere = (key: string): boolean =>
        part.section.headings.some((heading) => design.fields.get(key)?.heading.startsWith(heading)) ||
        part === this.parts.at(-1);
      const rest = [...this.controls.keys()].filter(
        (key) => isHere(key) && (isFree(key) || isInUse(key) || isAtHand(key)),
      );
      const more = [...(tucked[at] ?? []), ...claim(rest)];
      arrange(part.shown, [...(part.menu ? [part.menu.element] : []), ...this.elements(shown[at] ?? [])]);
      arrange(part.tucked, this.elements(more));
      part.more.hidden = more.length === 0;
      part.more.open ||= more.some(isInUse);
      if (part.menu) {
        const entries = part.section.choices.map(({ label, group }, index) => ({ value: `${index}`, label, group }));
        fill(part.menu.input, entries, `${part.section.choices.indexOf(design.choiceOf(part.section))}`);
      }
    });

    const hasMarker = ({ section }: Part): boolean =>
      section.choices.some(({ marker }) => marker?.[0] === refusal?.field);
    const blamed = this.controls.get(refusal?.field ?? "") ?? (refusal && this.parts.find(hasMarker)?.menu);
    for (const control of [...this.controls.values(), ...this.parts.flatMap(({ menu }) => menu ?? [])]) {
      control.refresh();
      control.refuse(refusal && control === blamed ? explained(refusal, design.fields) : "");
    }
  }

  /** Shows a refusal beside its field, or takes it away. */
  blame(refusal: Refusal | undefined): void {
    this.refusal = refusal;
    this.show();
  }

  offerSignals(names: string[]): void {
    const chip = (name: string): HTMLElement => button(name, () => this.design.edit({ column: name }));
    this.signals.replaceChildren(...names.slice(0, MAX_SIGNALS).map(chip));
  }
}

function group(title: string, ...children: HTMLElement[]): HTMLElement {
  return make("fieldset", {}, make("legend", {}, title), ...children);
}

function materialControl(design: Design, { materials }: Catalogue): Control {
  const menu = make("select");
  menu.onchange = (): void => {
    const own = menu.value === OWN_MODEL ? design.attachment("model")?.name : undefined;
    design.edit({ model: own, material: own === undefined ? menu.value : undefined });
  };
  const control = new Control("material", "Material", menu, { className: "wide menu" });
  control.refresh = (): void => {
    const own = design.get("model") || design.attachment("model")?.name;
    const entries = [
      ...(own ? [{ value: OWN_MODEL, label: own, group: "Your own" }] : []),
      ...materials.map(({ name, maker }) => ({ value: name, label: name, group: maker })),
    ];
    fill(menu, entries, design.get("model") ? OWN_MODEL : design.get("material"));
  };
  return control;
}
