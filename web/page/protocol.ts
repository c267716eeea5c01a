// The messages between the page and its engine. The Rust side of each is in ../src.

export type Form = { shown: number } | "csv" | "svg" | "json";

export interface Span {
  against: string;
  from: string;
  to: string;
  points: string;
}

export type Task =
  | { kind: "catalogue" | "signals" }
  | { kind: "point" | "ranking"; form: Form }
  | { kind: "curve"; form: Form; span: Span }
  | { kind: "export"; format: string }
  | { kind: "calibration"; table: string; name: string };

/** A user's file. A worker loads it once, and then knows it by its number. */
export interface Attachment {
  id: number;
  name: string;
  content: Blob;
}

/** The fields of a request as they were typed, and those that are files. */
export interface Request {
  fields: Record<string, string | true>;
  files: Record<string, Attachment>;
}

export interface Job extends Request {
  task: Task;
}

export interface Refusal {
  field: string | null;
  message: string;
  advice?: string | null;
}

export type Outcome<T> = { result: T; file?: Blob } | { refusal: Refusal };

export interface Progress {
  done: number;
  total: number;
}

export type FromWorker = { progress: Progress } | { outcome: Outcome<unknown> } | { crash: string };

export interface FieldInfo {
  key: string;
  heading: string;
  noun: string;
  help: string;
  unit: string;
  choices: string[];
  isLimit: boolean;
  isReading: boolean;
  kind: "flag" | "number" | "record" | "model" | "text";
}

export interface Catalogue {
  version: string;
  fields: FieldInfo[];
  materials: { name: string; maker: string }[];
  converters: { name: string; title: string }[];
  cores: string[];
  exports: { name: string; title: string; extension: string }[];
}

export interface Point {
  exact: { material: string; evidence: string; loss_w_per_m3: number };
  losses: { best: string; band: string }[];
  statements: [string, string][];
  figure: string | null;
  caveats: string[];
}

export interface Curve {
  figure: string | null;
  range: string;
  usual: [from: string, to: string, points: string];
  refusals: string[];
}

export interface Ranking {
  table: string[][];
  entries: {
    choice: { material: string; core?: string; turns?: number };
    loss: [best: number, low: number, high: number];
    tied: boolean;
  }[];
  more: number;
  refused: number;
  refusals: string[];
}

export interface Errors {
  mean_percent: number;
  p95_percent: number;
  max_percent: number;
}

export interface Calibration {
  points: number;
  ratio: number;
  before: Errors;
  after: Errors | null;
  outliers: string[];
}
