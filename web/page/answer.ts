// The loss of the design, and its loop.

import { command } from "./command.ts";
import { inWords } from "./control.ts";
import { figure, make, note } from "./dom.ts";
import type { DesignForm } from "./form.ts";
import { capitalised } from "./layout.ts";
import { type Desk, isRefusal, Panel } from "./panel.ts";
import type { Form, Job, Point, Refusal } from "./protocol.ts";

/** Statements that the headline or the form makes already. */
const SAID_ELSEWHERE = ["loss", "power", "material", "core"];

export class AnswerPanel extends Panel<Point> {
  constructor(
    desk: Desk,
    private readonly form: DesignForm,
  ) {
    super("answer", desk, desk.quick);
  }

  protected job(form: Form): Job | Refusal {
    const request = this.desk.design.request();
    return isRefusal(request) ? request : { ...request, task: { kind: "point", form } };
  }

  protected blame(refusal: Refusal | undefined): boolean {
    this.form.blame(refusal);
    // The field can be out of sight, so the panel says it too.
    return false;
  }

  protected render({ exact, losses, statements, figure: svg, caveats }: Point, job: Job): (Node | false)[] {
    const headline = losses.map(({ best, band }) =>
      make("p", {}, make("strong", {}, best), make("span", {}, `95 % band ${band}`)),
    );
    const facts = statements
      .filter(([what, words]) => !SAID_ELSEWHERE.includes(what) && words !== exact.evidence)
      .flatMap(([what, words]) => [make("dt", {}, capitalised(what)), make("dd", {}, words)]);
    return [
      make(
        "div",
        { className: "headline", role: "status" },
        ...headline,
        make("p", { className: `evidence ${exact.evidence}` }, capitalised(exact.evidence)),
      ),
      make("dl", {}, ...facts),
      svg !== null && figure(svg, "The flux density and the field against time, and the loop that they make"),
      ...caveats.map((caveat) => note(`${capitalised(inWords(caveat, this.desk.design.fields))}.`)),
      this.footer(command("predict", job), "loop"),
    ];
  }
}
