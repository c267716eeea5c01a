// Runs the WebAssembly, away from the page's thread. The first message is the compiled module, and the rest are jobs.

import type { FromWorker, Job, Outcome } from "./protocol.ts";

/** Progress that comes faster than this cannot be seen. */
const PROGRESS_EVERY_MS = 50;

interface Exports {
  memory: WebAssembly.Memory;
  reserve(length: number): number;
  keep(id: number): void;
  forget(id: number): void;
  run(): void;
}

let started: Promise<Exports>;
let engine: Exports;
let file: Blob | undefined;
let reportedMs = 0;
const kept = new Set<number>();

function send(message: FromWorker): void {
  self.postMessage(message);
}

/** The engine's memory. Addresses past 2 GiB arrive as negative numbers. */
function view(start: number, length: number): Uint8Array<ArrayBuffer> {
  return new Uint8Array(engine.memory.buffer, start >>> 0, length >>> 0);
}

function progress(done: number, total: number): void {
  if (total === 0 || performance.now() - reportedMs > PROGRESS_EVERY_MS) {
    reportedMs = performance.now();
    send({ progress: { done, total } });
  }
}

function reply(isFile: number, start: number, length: number): void {
  if (isFile) {
    file = new Blob([view(start, length)]);
  } else {
    const outcome: Outcome<unknown> = JSON.parse(new TextDecoder().decode(view(start, length)));
    send({ outcome: file && "result" in outcome ? { ...outcome, file } : outcome });
    file = undefined;
  }
}

function write(bytes: Uint8Array): void {
  view(engine.reserve(bytes.length), bytes.length).set(bytes);
}

async function run(job: Job): Promise<void> {
  engine = await started;
  const files = Object.entries(job.files);
  for (const id of kept) {
    if (files.every(([, attachment]) => attachment.id !== id)) {
      kept.delete(id);
      engine.forget(id);
    }
  }
  for (const [field, { id, name, content }] of files.filter(([, { id }]) => !kept.has(id))) {
    const bytes = await content.arrayBuffer().catch(() => undefined);
    if (!bytes) {
      return send({
        outcome: { refusal: { field, message: `${name} has changed or cannot be read; choose it again` } },
      });
    }
    write(new Uint8Array(bytes));
    engine.keep(id);
    kept.add(id);
  }
  write(new TextEncoder().encode(JSON.stringify(job)));
  engine.run();
}

self.onmessage = ({ data }: MessageEvent<WebAssembly.Module | Job>): void => {
  if (data instanceof WebAssembly.Module) {
    const instance = WebAssembly.instantiate(data, { worker: { progress, reply } });
    started = instance.then(({ exports }) => exports as unknown as Exports);
  } else {
    run(data).catch((cause: unknown) => send({ crash: String(cause) }));
  }
};
