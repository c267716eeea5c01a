// The user's design: what is typed in each field, which is also what the address holds.

import { type Choice, SET, type Section, WORKED_EXAMPLE } from "./layout.ts";
import type { Attachment, FieldInfo, Refusal, Request } from "./protocol.ts";

/** A browser's WebAssembly has 4 GiB for the file and all that is made of it. */
const MAX_FILE_BYTES = 2 ** 30;

/** What the address holds besides the request: the settings of the curve and the ranking. */
const VIEW_KEYS = ["against", "from", "to", "points", "rank_cores", "fewest_turns"];

/** Of the fields that stand for a choice, these can be left empty and still give an answer. */
const MAY_BE_EMPTY = ["core", "bias"];

export class Design {
  private values = new Map<string, string>();
  /** What the user typed, which an example does not replace. */
  private readonly typed = new Map<string, string>();
  /** What was under "More" when a choice was left. It comes back under "More" alone, where it stands for another field. */
  private readonly tucked = new Map<string, string>();
  private readonly attachments = new Map<string, Attachment>();
  private lastId = 0;
  onChange: () => void = () => {};

  constructor(
    readonly fields: Map<string, FieldInfo>,
    readonly sections: Section[],
  ) {}

  get(key: string): string {
    return this.values.get(key) ?? "";
  }

  /** Sets some fields, and takes away those whose value is undefined. */
  edit(changes: Record<string, string | undefined>): void {
    for (const [key, value] of Object.entries(changes)) {
      for (const map of [this.values, this.typed]) {
        if (value === undefined) map.delete(key);
        else map.set(key, value);
      }
    }
    this.onChange();
  }

  /** Makes this the file of a field. A model takes the material's place. */
  attach(key: string, name: string, content: Blob): void {
    this.attachments.set(key, { id: ++this.lastId, name, content });
    this.edit(key === "model" ? { model: name, material: undefined } : { [key]: name });
  }

  /** Makes this the waveform. It is a voltage, unless the design has a record of another kind. */
  attachRecord(file: File): void {
    const chosen = [...this.values.keys()].find((key) => this.fields.get(key)?.kind === "record");
    for (const section of chosen ? [] : this.sections) {
      const voltage = section.choices.find(({ marker }) => marker?.[0] === "voltage");
      if (voltage) this.swap(section, voltage);
    }
    this.attach(chosen ?? "voltage", file.name, file);
  }

  /** The file that was last given for a field, whether or not it is in use. */
  attachment(key: string): Attachment | undefined {
    return this.attachments.get(key);
  }

  choiceOf({ choices }: Section): Choice {
    const isMarked = ({ marker }: Choice): boolean =>
      marker !== undefined &&
      this.values.has(marker[0]) &&
      (marker[1] === undefined || marker[1] === this.get(marker[0]).toLowerCase());
    return choices.find(isMarked) ?? choices.find(({ marker }) => !marker) ?? (choices[0] as Choice);
  }

  /** Swaps the fields of a section's choice for those of another. */
  choose(section: Section, choice: Choice): void {
    this.swap(section, choice);
    this.onChange();
  }

  private swap(section: Section, choice: Choice): void {
    const old = this.choiceOf(section);
    const others = this.sections.filter((other) => other !== section).map((other) => this.choiceOf(other));
    const isShared = (key: string): boolean => others.some((other) => key in other.fields);
    const markers = section.choices.flatMap(({ marker }) => (marker ? [marker[0]] : []));
    const ownMore = ({ more, fields }: Choice): string[] => more.filter((key) => !(key in fields || isShared(key)));
    for (const key of ownMore(old)) this.tucked.set(key, this.get(key));
    for (const key of [...markers, ...Object.keys(old.fields), ...old.more]) {
      if (!isShared(key)) this.values.delete(key);
    }
    const restored = ownMore(choice).filter((key) => this.tucked.get(key));
    for (const key of restored) this.values.set(key, this.tucked.get(key) ?? "");
    for (const [key, example] of Object.entries(choice.fields)) {
      // Of fields that exclude each other, such as a gap and an inductance, the one already there stays.
      const isRival = others.some(
        (other) => other.more.includes(key) && choice.more.some((own) => own in other.fields),
      );
      // A field that was emptied stays so if another has taken its place, as the power does the load's.
      const value = restored.length > 0 ? (this.typed.get(key) ?? example) : this.typed.get(key) || example;
      if (!isRival && !(isShared(key) && !choice.group)) this.values.set(key, value);
    }
    if (choice.marker?.[1]) this.values.set(choice.marker[0], choice.marker[1]);
  }

  /** The request, with or without a ranking's limits, or else why a file cannot be part of it. */
  request(withLimits = false): Request | Refusal {
    const request: Request = { fields: {}, files: {} };
    const order = [...this.fields.keys()];
    for (const key of [...this.values.keys()].sort((a, b) => order.indexOf(a) - order.indexOf(b))) {
      const [field, value] = [this.fields.get(key), this.get(key).trim()];
      if (VIEW_KEYS.includes(key) || (field?.isLimit && !withLimits)) continue;
      if (field?.kind === "record" || field?.kind === "model") {
        const attachment = this.attachments.get(key);
        if (value === "") return { field: key, message: "choose a file, or drop one on the page" };
        if (attachment?.name !== this.get(key)) {
          return { field: key, message: `Choose the file ${value}, since an address holds only its name` };
        }
        if (attachment.content.size > MAX_FILE_BYTES) {
          return { field: key, message: `${value} is over the page's limit of 1 GiB; the command line reads it` };
        }
        request.files[key] = attachment;
      } else if (value !== "") {
        request.fields[key] = field?.kind === "flag" || value;
      } else if (this.isMarker(key) && !MAY_BE_EMPTY.includes(key)) {
        return { field: key, message: "this needs a value" };
      }
    }
    return request;
  }

  private isMarker(key: string): boolean {
    return this.sections.some((section) => this.choiceOf(section).marker?.[0] === key);
  }

  /** The design as the part of an address after its `#`. */
  toAddress(): string {
    const entries = [...this.values].filter(([key, value]) => value !== "" || this.isMarker(key));
    return new URLSearchParams(entries).toString().replace(/%(2F|3A|2C)/g, decodeURIComponent);
  }

  load(address: string): void {
    const entries = [...new URLSearchParams(address || WORKED_EXAMPLE)];
    this.values = new Map(entries.map(([key, value]) => [key.replaceAll("-", "_"), value]));
    this.typed.clear();
    this.tucked.clear();
    for (const [key, value] of this.values) {
      if (this.fields.get(key)?.kind !== "flag") continue;
      if (["0", "false"].includes(value)) this.values.delete(key);
      else this.values.set(key, SET);
    }
    // An address does not say what was typed, but whatever differs from the examples was.
    const chosen = this.sections.map((section) => this.choiceOf(section));
    for (const key of [...this.values.keys(), ...chosen.flatMap(({ fields }) => Object.keys(fields))]) {
      if (!chosen.some(({ fields }) => fields[key] === this.get(key))) this.typed.set(key, this.get(key));
    }
    this.onChange();
  }
}
