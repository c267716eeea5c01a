// The materials in order, for the design's waveform.

import { command } from "./command.ts";
import { type Control, controlFor, explained, flagControl, inWords, textControl } from "./control.ts";
import { button, make, note } from "./dom.ts";
import { capitalised } from "./layout.ts";
import { type Desk, isRefusal, Panel } from "./panel.ts";
import type { Form, Job, Ranking, Refusal } from "./protocol.ts";

/** The rows that show until the user asks for the rest. */
const FIRST_ROWS = 10;
/** The columns that a phone has room for, after the place. */
const CHIEF_COLUMNS = ["", "material", "core", "turns", "loss", "evidence"];

type Entry = Ranking["entries"][number];

export class RankingPanel extends Panel<Ranking> {
  private readonly controls = new Map<string, Control>();
  private readonly more = make("details", {}, make("summary", {}, "Other cores, and limits"));
  private showsAll = false;

  constructor(desk: Desk) {
    super("ranking", desk, desk.slow);
    const { design } = desk;
    const cores = textControl(design, "rank_cores", "Cores to compare");
    cores.input.placeholder = "etd, pq2*";
    this.controls.set("rank_cores", cores);
    for (const field of design.fields.values())
      if (field.isLimit) this.controls.set(field.key, controlFor(design, field));
    this.controls.set("fewest_turns", flagControl(design, "fewest_turns", "Find the fewest turns within the limits"));
    this.more.append(
      make("div", { className: "fields" }, ...[...this.controls.values()].map(({ element }) => element)),
    );
    this.settings.append(this.more);
  }

  override check(): void {
    for (const [key, control] of this.controls) {
      control.refresh();
      this.more.open ||= this.desk.design.get(key) !== "";
    }
    super.check();
  }

  protected job(form: Form): Job | Refusal {
    const { design } = this.desk;
    const request = design.request(true);
    if (isRefusal(request)) return request;
    const { fields } = request;
    fields.material = "all";
    if (design.get("rank_cores").trim()) {
      for (const size of ["area", "volume", "path_length"]) delete fields[size];
      fields.core = design.get("rank_cores").trim();
    }
    if (design.get("fewest_turns")) {
      if (!Object.keys(fields).some((key) => design.fields.get(key)?.isLimit)) {
        return { field: "fewest_turns", message: "give a limit for the turns to keep within" };
      }
      delete fields.turns;
    }
    // A table has no figure, so a change of width need not work it out again.
    return { ...request, task: { kind: "ranking", form: typeof form === "string" ? form : { shown: 0 } } };
  }

  protected blame(refusal: Refusal | undefined): boolean {
    const isOfCores = refusal?.field === "core" && this.desk.design.get("rank_cores").trim() !== "";
    const blamed = this.controls.get(isOfCores ? "rank_cores" : (refusal?.field ?? ""));
    for (const control of this.controls.values()) {
      control.refuse(refusal && control === blamed ? explained(refusal, this.desk.design.fields) : "");
    }
    return blamed !== undefined;
  }

  protected render(
    { table: [headings = [], ...rows], entries, more, refused, refusals }: Ranking,
    job: Job,
  ): (Node | false)[] {
    // The bars are for telling the best apart, so the worst may run off the end.
    const most = 1.5 * Math.max(...entries.slice(0, FIRST_ROWS).map(({ loss }) => loss[2]));
    // A column that is the same all the way down says nothing about the order.
    const differs = (at: number): boolean => rows.some((row) => row[at] !== rows[0]?.[at]);
    const { design } = this.desk;
    const sought = [design.get("rank_cores").trim() && "core", design.get("fewest_turns") && "turns"];
    const always = ["material", "loss", "evidence", ...sought.filter((heading) => heading !== "")];
    const columns = [...headings.keys()].filter((at) => differs(at) || always.includes(headings[at] ?? ""));
    const className = (at: number): string => (CHIEF_COLUMNS.includes(headings[at] ?? "") ? "" : "spare");
    const heading = (at: number): HTMLElement =>
      make("th", { scope: "col", className: className(at) }, capitalised(headings[at] || "place"));
    const row = (entry: Entry, index: number): HTMLElement => {
      const cell = (at: number): HTMLElement => {
        const text = rows[index]?.[at] ?? "";
        if (headings[at] === "evidence") return make("td", { title: text }, text.split(" ")[0]);
        const content = headings[at] === "material" ? button(text, () => this.adopt(entry), "link") : text;
        return make("td", { className: className(at) }, content);
      };
      return make("tr", { hidden: index >= FIRST_ROWS && !this.showsAll }, ...columns.map(cell), bar(entry, most));
    };
    const body = make("tbody", {}, ...entries.map(row));
    const head = make("thead", {}, make("tr", {}, ...columns.map(heading), make("td", { className: "spare" })));
    const rest = button(
      `Show all ${entries.length}`,
      () => {
        this.showsAll = true;
        for (const hidden of body.rows) hidden.hidden = false;
        body.rows[FIRST_ROWS]?.querySelector("button")?.focus();
        rest.remove();
      },
      "link",
    );
    const reasons = refusals.map((refusal) => note(inWords(refusal, this.desk.design.fields)));
    return [
      entries.length > 0 && make("div", { className: "scroller" }, make("table", {}, head, body)),
      entries.length > FIRST_ROWS && !this.showsAll && rest,
      more > 0 && note(`The saved table has ${more} more.`),
      entries.some(({ tied }) => tied) && note("= marks a tie: the bands are too wide to put these in order."),
      refused > 0 && make("details", {}, make("summary", {}, `${refused} without an answer`), ...reasons),
      this.footer(command("rank", job)),
    ];
  }

  /** Whether a name may be that of the user's model, which is chosen already. */
  private isOwn(name: string): boolean {
    return !this.desk.design.fields.get("material")?.choices.includes(name);
  }

  private adopt({ choice: { material, core, turns } }: Entry): void {
    const sizes = { area: undefined, volume: undefined, path_length: undefined };
    this.desk.design.edit({
      ...(!this.isOwn(material) && { material, model: undefined }),
      ...(core && this.desk.design.get("rank_cores").trim() && { core, ...sizes }),
      ...(turns && { turns: `${turns}` }),
    });
  }
}

function bar({ loss: [best, low, high] }: Entry, most: number): HTMLElement {
  const track = make("div", { className: "bar" });
  for (const [name, value] of Object.entries({ best, low, high })) {
    track.style.setProperty(`--${name}`, `${most > 0 ? 100 * Math.min(value / most, 1) : 0}%`);
  }
  return make("td", { className: "spare", ariaHidden: "true" }, track);
}
