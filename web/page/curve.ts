// The loss against one quantity.

import { command } from "./command.ts";
import { Control, fill, inWords, labelOf, textControl } from "./control.ts";
import { figure, make, note } from "./dom.ts";
import { capitalised } from "./layout.ts";
import { type Desk, isRefusal, Panel } from "./panel.ts";
import type { Curve, FieldInfo, Form, Job, Refusal } from "./protocol.ts";

/** What the curve is against until the user says otherwise: the first of these that the design has. */
const USUAL = ["frequency", "temperature", "ambient"];
/** With any of these, the circuit sets the bias. */
const CURRENTS = ["dc_current", "load", "power", "current"];
const RANGE = ["from", "to", "points"] as const;

export class CurvePanel extends Panel<Curve> {
  private readonly against: Control<HTMLSelectElement>;
  private readonly range: Control<HTMLInputElement>[];

  constructor(desk: Desk) {
    super("curve", desk, desk.slow);
    const { design } = desk;
    const menu = make("select");
    menu.onchange = (): void => design.edit({ against: menu.value, from: undefined, to: undefined, points: undefined });
    this.against = new Control("against", "Against", menu);
    this.range = RANGE.map((key) => {
      const control = textControl(design, key, capitalised(key));
      const { input } = control;
      input.oninput = (): void => design.edit({ ...this.span(), [key]: input.value });
      control.refresh = (): void => {
        if (input.value !== this.span()[key]) input.value = this.span()[key];
      };
      return control;
    });
    this.settings.append(
      make("div", { className: "fields" }, ...[this.against, ...this.range].map(({ element }) => element)),
    );
  }

  private quantities(): FieldInfo[] {
    const { design } = this.desk;
    const fields = [...design.fields.values()];
    const has = (key: string): boolean => design.get(key).trim() !== "";
    const isRecorded = fields.some(({ key, kind }) => kind === "record" && has(key));
    const canVary = ({ kind, isLimit, isReading }: FieldInfo): boolean =>
      kind === "number" && !isLimit && !(isRecorded && isReading);
    return fields.filter(
      (field) => canVary(field) && (has(field.key) || (field.key === "bias" && !CURRENTS.some(has))),
    );
  }

  private quantity(): string {
    const keys = this.quantities().map(({ key }) => key);
    return [this.desk.design.get("against"), ...USUAL, ...keys].find((key) => keys.includes(key)) ?? "";
  }

  /** The quantity and its range. A range that was typed for another quantity does not count. */
  private span(): Record<"against" | (typeof RANGE)[number], string> {
    const [{ design }, against] = [this.desk, this.quantity()];
    const typed = (key: string): string => (["", against].includes(design.get("against")) ? design.get(key) : "");
    return { against, from: typed("from"), to: typed("to"), points: typed("points") };
  }

  override check(): void {
    const entries = this.quantities().map((field) => ({ value: field.key, label: labelOf(field) }));
    fill(this.against.input, entries, this.quantity());
    for (const control of this.range) control.refresh();
    super.check();
  }

  protected job(form: Form): Job | Refusal {
    const request = this.desk.design.request();
    return isRefusal(request) ? request : { ...request, task: { kind: "curve", form, span: this.span() } };
  }

  protected blame(): boolean {
    // The message lies right under the range.
    return false;
  }

  protected render({ figure: svg, range, usual, refusals }: Curve, job: Job): (Node | false)[] {
    this.range.forEach(({ input }, at) => {
      input.placeholder = usual[at] ?? "";
    });
    const swept = { ...job, fields: { ...job.fields, [this.quantity()]: range } };
    return [
      svg !== null && figure(svg, `The loss and its band against ${this.against.input.selectedOptions[0]?.label}`),
      svg !== null && note("The shading is the 95 % band. The line is pale where the loss is estimated."),
      ...refusals.map((refusal) => note(inWords(refusal, this.desk.design.fields))),
      this.footer(command("sweep", swept)),
    ];
  }
}
