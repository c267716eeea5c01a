// Starts the page, and keeps its parts in step with the design.

import { AnswerPanel } from "./answer.ts";
import { CurvePanel } from "./curve.ts";
import { Design } from "./design.ts";
import { byId } from "./dom.ts";
import { compile, Lane } from "./engine.ts";
import { DesignForm } from "./form.ts";
import { sections } from "./layout.ts";
import { addCalibration, addExport } from "./models.ts";
import { type Desk, isRefusal } from "./panel.ts";
import type { Catalogue } from "./protocol.ts";
import { RankingPanel } from "./ranking.ts";

/** Safari allows the address to change only so often. */
const ADDRESS_DELAY_MS = 150;

async function start(): Promise<void> {
  const module = await compile(byId("engine").textContent ?? "");
  const [quick, slow, errands] = [new Lane(module), new Lane(module), new Lane(module)];
  const outcome = await quick.run<Catalogue>({ task: { kind: "catalogue" }, fields: {}, files: {} });
  if ("refusal" in outcome) throw new Error(outcome.refusal.message);
  const catalogue = outcome.result;
  const design = new Design(new Map(catalogue.fields.map((field) => [field.key, field])), sections(catalogue));
  const desk: Desk = { design, quick, slow, errands };
  const form = new DesignForm(byId("design"), design, catalogue);
  const [answer, curve, ranking] = [new AnswerPanel(desk, form), new CurvePanel(desk), new RankingPanel(desk)];
  const followers = [
    addExport(desk, catalogue),
    addCalibration(desk),
    followAddress(design),
    followSignals(desk, form),
  ];

  const update = async (): Promise<void> => {
    for (const panel of [answer, curve, ranking]) panel.check();
    const refusal = await answer.update();
    await Promise.all([curve.update(refusal), ranking.update(refusal)]);
  };
  design.onChange = (): void => {
    form.show();
    for (const follow of followers) follow();
    void update();
  };
  byId("version").textContent = catalogue.version;
  document.body.classList.remove("starting");
  design.load(location.hash.slice(1));
  addEventListener("resize", () => void update());
  acceptDrops(design);
}

/** Keeps the address and the design the same. */
function followAddress(design: Design): () => void {
  let timer = 0;
  // The timer below may already have put the old address back, so the new one is taken from the event.
  addEventListener("hashchange", ({ newURL }) => design.load(new URL(newURL).hash.slice(1)));
  return (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => history.replaceState(null, "", `#${design.toAddress()}`), ADDRESS_DELAY_MS);
  };
}

/** Offers the columns of each new file. */
function followSignals({ design, quick }: Desk, form: DesignForm): () => void {
  let listed: number | undefined;
  return (): void => {
    const request = design.request();
    const record = isRefusal(request) ? undefined : Object.entries(request.files).find(([key]) => key !== "model");
    const id = record?.[1].id;
    if (id === listed) return;
    listed = id;
    form.offerSignals([]);
    if (!record) return;
    void quick
      .run<string[]>({ task: { kind: "signals" }, fields: {}, files: Object.fromEntries([record]) })
      .then((outcome) => {
        if ("result" in outcome && id === listed) form.offerSignals(outcome.result);
      });
  };
}

/** A file dropped anywhere is a model if its name or the spot says so, and otherwise a record. */
function acceptDrops(design: Design): void {
  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") ?? false;
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (hasFiles(event)) event.preventDefault();
    for (const file of event.dataTransfer?.files ?? []) {
      if (/\.cahr$/i.test(file.name) || event.target === byId("model")) design.attach("model", file.name, file);
      else design.attachRecord(file);
    }
  });
}

start().catch((cause: unknown) => {
  byId("starting").textContent = `The page cannot start in this browser: ${cause}`;
  document.body.classList.add("starting");
});
