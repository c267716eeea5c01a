// Hands jobs to workers, and stops work that is no longer wanted.

import type { FromWorker, Job, Outcome, Progress } from "./protocol.ts";

/** The text of worker.ts, which assemble.js fills in. */
declare const WORKER_SOURCE: string;

/** A job that is no longer wanted may run on for this long, since most end sooner than a new worker starts. */
const GRACE_MS = 150;

/** Compiles the WebAssembly, which the page holds as gzip in base 64. */
export function compile(packed: string): Promise<WebAssembly.Module> {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compileStreaming(new Response(stream, { headers: { "Content-Type": "application/wasm" } }));
}

interface Ticket {
  job: Job;
  signal: AbortSignal | undefined;
  onProgress: ((progress: Progress) => void) | undefined;
  finish(outcome: Outcome<unknown>): void;
}

/** One worker, and the jobs that wait for it. */
export class Lane {
  private static readonly source = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
  private worker: Worker | undefined;
  private waiting: Ticket[] = [];
  private running: { ticket: Ticket; sinceMs: number; isReading: boolean } | undefined;
  /** How long this worker took to read the file that it holds, which a new one would have to do again. */
  private readingMs = 0;

  constructor(private readonly module: WebAssembly.Module) {}

  /** Does a job. The promise of one that is aborted never settles, so its result cannot be shown. */
  run<T>(job: Job, signal?: AbortSignal, onProgress?: (progress: Progress) => void): Promise<Outcome<T>> {
    return new Promise((resolve) => {
      const ticket: Ticket = { job, signal, onProgress, finish: (outcome) => resolve(outcome as Outcome<T>) };
      signal?.addEventListener("abort", () => this.abandon(ticket));
      this.waiting.push(ticket);
      this.advance();
    });
  }

  private advance(): void {
    this.waiting = this.waiting.filter(({ signal }) => !signal?.aborted);
    const ticket = this.running ? undefined : this.waiting.shift();
    if (!ticket) return;
    if (!this.worker) {
      this.worker = new Worker(Lane.source);
      this.worker.onmessage = ({ data }: MessageEvent<FromWorker>): void => this.receive(data);
      this.worker.onerror = (event: ErrorEvent): void => this.receive({ crash: event.message });
      this.worker.postMessage(this.module);
    }
    if (filesOf(ticket.job) === "") this.readingMs = 0;
    this.running = { ticket, sinceMs: performance.now(), isReading: true };
    this.worker.postMessage(ticket.job);
  }

  private receive(message: FromWorker): void {
    const running = this.running;
    if (!running) return;
    const ticket = running.ticket.signal?.aborted ? undefined : running.ticket;
    if ("progress" in message) {
      if (running.isReading) this.readingMs = Math.max(this.readingMs, performance.now() - running.sinceMs);
      running.isReading = false;
      ticket?.onProgress?.(message.progress);
    } else if ("crash" in message) {
      const text = `this could not be worked out here, perhaps for lack of memory (${message.crash})`;
      ticket?.finish({ refusal: { field: null, message: text, advice: "The command line has no such limit." } });
      this.restart();
    } else {
      this.running = undefined;
      ticket?.finish(message.outcome);
      this.advance();
    }
  }

  private abandon(ticket: Ticket): void {
    const stop = (): void => {
      if (this.running?.ticket !== ticket) return;
      // A file that is half read is worth finishing, unless the next job is about another.
      const next = this.waiting.at(-1);
      if (this.running.isReading && (!next || filesOf(next.job) === filesOf(ticket.job))) setTimeout(stop, GRACE_MS);
      else this.restart();
    };
    if (this.running?.ticket === ticket) setTimeout(stop, GRACE_MS + this.readingMs);
  }

  private restart(): void {
    if (this.worker) this.worker.onmessage = null;
    this.worker?.terminate();
    [this.worker, this.running, this.readingMs] = [undefined, undefined, 0];
    this.advance();
  }
}

function filesOf(job: Job): string {
  return Object.values(job.files)
    .map(({ id }) => id)
    .join();
}
