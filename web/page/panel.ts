// A part of the page that shows the result of one job, and only ever that of the present design.

import { explained } from "./control.ts";
import type { Design } from "./design.ts";
import { button, byId, download, make } from "./dom.ts";
import type { Lane } from "./engine.ts";
import type { Form, Job, Progress, Refusal } from "./protocol.ts";

/** What the panels share. */
export interface Desk {
  design: Design;
  /** For the answer, which must not wait behind anything. */
  quick: Lane;
  /** For the curve and the ranking. */
  slow: Lane;
  /** For what a button asks. */
  errands: Lane;
}

export function isRefusal(value: object): value is Refusal {
  return "message" in value;
}

/** A bar that shows only once work has taken long enough to notice. */
export class Meter {
  readonly element = make("progress", { hidden: true, ariaLabel: "Working" });

  start(): void {
    this.element.removeAttribute("value");
    this.element.hidden = false;
  }

  readonly report = ({ done, total }: Progress): void => {
    if (total > 0) this.element.value = done / total;
  };

  stop(): void {
    this.element.hidden = true;
  }
}

export abstract class Panel<Result> {
  protected readonly root: HTMLElement;
  /** Controls of its own, which stay while the result comes and goes. */
  protected readonly settings = make("div", { className: "settings" });
  private readonly body = make("div", { className: "result" });
  private readonly meter = new Meter();
  private readonly saveMeter = new Meter();
  private readonly saveRefusal = make("p", { className: "refusal", role: "alert" });
  private work = new AbortController();
  private saving = new AbortController();
  /** The job that the design calls for, and its end once it has been started. */
  private wanted: { key: string; done?: Promise<Refusal | undefined> } = { key: "" };

  constructor(
    private readonly name: string,
    protected readonly desk: Desk,
    private readonly lane: Lane,
  ) {
    this.root = byId(name);
    this.root.append(this.settings, this.meter.element, this.body, this.saveMeter.element, this.saveRefusal);
  }

  protected abstract job(form: Form): Job | Refusal;
  protected abstract render(result: Result, job: Job): (Node | false)[];
  /** Shows a refusal beside its field, or takes it away. It is true if that says all that there is to say. */
  protected abstract blame(refusal: Refusal | undefined): boolean;

  private shownJob(): Job | Refusal {
    return this.job({ shown: Math.floor(this.body.clientWidth) });
  }

  /** Takes the result off show if the design has moved on from it. */
  check(): void {
    const key = JSON.stringify(this.shownJob());
    if (key === this.wanted.key) return;
    this.wanted = { key };
    this.work.abort();
    this.root.ariaBusy = "true";
    this.body.inert = true;
    this.saveRefusal.textContent = "";
    this.meter.start();
  }

  /**
   * Brings the result up to date, and gives any refusal. `known` is one that is on show already.
   * The promise never settles if the design moves on first.
   */
  update(known?: Refusal): Promise<Refusal | undefined> {
    this.check();
    this.wanted.done ??= this.run(known);
    return this.wanted.done;
  }

  private async run(known: Refusal | undefined): Promise<Refusal | undefined> {
    this.work = new AbortController();
    const job = this.shownJob();
    const outcome = isRefusal(job)
      ? { refusal: job }
      : await this.lane.run<Result>(job, this.work.signal, this.meter.report);
    if ("refusal" in outcome) {
      const isSaid = this.blame(outcome.refusal) || outcome.refusal.message === known?.message;
      const text = isSaid ? "No answer." : explained(outcome.refusal, this.desk.design.fields);
      this.body.replaceChildren(make("p", { className: isSaid ? "note" : "refusal" }, text));
    } else {
      this.blame(undefined);
      this.body.replaceChildren(...this.render(outcome.result, job as Job).filter((node) => node !== false));
    }
    this.root.ariaBusy = "false";
    this.body.inert = false;
    this.meter.stop();
    return "refusal" in outcome ? outcome.refusal : undefined;
  }

  /** The command that gives the same result, and buttons that save it. */
  protected footer(command: string, fileName: string = this.name): HTMLElement {
    // A line breaks between words, and not at the dashes of an option.
    const code = make(
      "code",
      {},
      ...command.split(/( )/).map((word) => (word === " " ? word : make("span", {}, word))),
    );
    const copy = button("Copy command", () => {
      getSelection()?.selectAllChildren(code);
      // Without a clipboard, as on a plain http host, the selection is there to copy.
      void navigator.clipboard?.writeText(command).catch(() => {});
    });
    const saver = (form: "csv" | "svg" | "json"): HTMLElement =>
      button(`Save ${form.toUpperCase()}`, () => void this.save(form, `${fileName}.${form}`));
    return make(
      "footer",
      {},
      code,
      make("div", { className: "buttons" }, copy, saver("csv"), saver("svg"), saver("json")),
    );
  }

  private async save(form: Form, fileName: string): Promise<void> {
    const job = this.job(form);
    this.saving.abort();
    this.saving = new AbortController();
    this.saveMeter.start();
    const outcome = isRefusal(job)
      ? { refusal: job }
      : await this.desk.errands.run(job, this.saving.signal, this.saveMeter.report);
    this.saveMeter.stop();
    if ("refusal" in outcome) this.saveRefusal.textContent = explained(outcome.refusal, this.desk.design.fields);
    else if (outcome.file) download(fileName, outcome.file);
  }
}
