// Which fields go with which choice, and the values that each choice starts with.

import type { Catalogue } from "./protocol.ts";

type Examples = Record<string, string>;

/** One entry of a section's menu. */
export interface Choice {
  label: string;
  group?: string;
  /** The field whose presence means this choice, and its value if the menu sets that. One without is the default. */
  marker?: [key: string, value?: string];
  /** The fields that are shown, with values that give an answer on the first core. */
  fields: Examples;
  /** Those that wait behind "More". */
  more: string[];
}

export interface Section {
  title: string;
  /** The start of the engine's headings whose fields belong here, if no choice has them. */
  headings: string[];
  menu?: { id: string; label: string };
  choices: Choice[];
}

export const SET = "1";

/** What the page opens on. */
export const WORKED_EXAMPLE =
  "material=N87&core=ETD+34/17/11&converter=half-bridge&vin=400V&frequency=100kHz&duty=50%25&turns=40&temperature=80";

const GAP = ["inductance_factor", "gap"];
const INDUCTOR = ["duty", "power", "synchronous", ...GAP];
const RATIO = ["turns_ratio", "secondary_turns"];
const OUTPUT = ["vout", ...RATIO];
const FORWARD = { vin: "48V", frequency: "200kHz", duty: "40%", turns: "6" };
const BRIDGE = { vin: "400V", frequency: "100kHz", duty: "50%" };
const BRIDGES = { vin: "400V", vout: "48V", turns_ratio: "8", phase_shift: "30", frequency: "100kHz" };
const TANK = {
  vin: "400V",
  vout: "13V",
  load: "20A",
  turns_ratio: "16",
  resonant_inductance: "60uH",
  magnetising_inductance: "300uH",
  capacitance: "33nF",
};
const LINE = { vin: "230V", vout: "400V", power: "150W" };

const CONVERTERS: Record<string, [fields: Examples, more: string[]]> = {
  buck: [{ vin: "48V", vout: "12V", load: "4A", frequency: "200kHz", inductance: "22uH", turns: "8" }, INDUCTOR],
  boost: [{ vin: "24V", vout: "48V", load: "2A", frequency: "200kHz", inductance: "22uH", turns: "8" }, INDUCTOR],
  flyback: [
    { vin: "325V", vout: "12V", load: "4A", turns_ratio: "8", frequency: "100kHz", inductance: "400uH", turns: "40" },
    [...INDUCTOR, ...RATIO],
  ],
  "qr-flyback": [
    {
      vin: "325V",
      vout: "20V",
      power: "60W",
      turns_ratio: "5",
      inductance: "300uH",
      capacitance: "150pF",
      turns: "40",
    },
    ["load", "frequency", "valley", ...RATIO, ...GAP],
  ],
  forward: [FORWARD, ["reset_turns", "reset_ratio", ...OUTPUT]],
  "two-switch-forward": [FORWARD, OUTPUT],
  "active-clamp-forward": [FORWARD, OUTPUT],
  "half-bridge": [{ ...BRIDGE, turns: "40" }, OUTPUT],
  "full-bridge": [{ ...BRIDGE, turns: "80" }, OUTPUT],
  "push-pull": [{ vin: "24V", frequency: "100kHz", duty: "45%", turns: "5" }, OUTPUT],
  dab: [{ ...BRIDGES, turns: "72" }, RATIO],
  "dab-inductor": [{ ...BRIDGES, turns: "36" }, []],
  llc: [{ ...TANK, turns: "48" }, ["power", "frequency", ...RATIO]],
  "llc-inductor": [{ ...TANK, turns: "16" }, ["power", "frequency"]],
  "pfc-ccm": [{ ...LINE, frequency: "100kHz", inductance: "1mH", turns: "70" }, ["load", "line_frequency", ...GAP]],
  "pfc-crm": [{ ...LINE, inductance: "300uH", turns: "36" }, ["load", "line_frequency", ...GAP]],
};

/** The fields that a record needs to become flux density. */
const RECORDS: Record<string, [label: string, fields: Examples, more: string[]]> = {
  voltage: ["Winding voltage from a file", { turns: "10" }, []],
  current: ["Winding current from a file", { turns: "10", inductance: "22uH" }, GAP],
  flux: ["Flux density from a file", {}, []],
};

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

function waveforms({ converters, fields }: Catalogue): Choice[] {
  const shape = (label: string, key: string, fields: Examples): Choice => ({
    label,
    group: "Shapes",
    marker: [key],
    fields,
    more: [],
  });
  const point = { frequency: "100kHz", peak: "100mT" };
  const reading = fields.filter(({ isReading }) => isReading).map(({ key }) => key);
  return [
    { ...shape("Sine", "sine", point), marker: ["sine", SET] },
    shape("Triangle", "triangle", { triangle: "30%", ...point }),
    shape("Trapezoid", "trapezoid", { trapezoid: "30%,30%", ...point }),
    shape("Voltage in segments", "segments", { segments: "4us:12V,6us:-8V", turns: "4" }),
    ...converters.map(({ name, title }): Choice => {
      const [fields, more] = CONVERTERS[name] ?? [{}, []];
      return { label: capitalised(title), group: "Converters", marker: ["converter", name], fields, more };
    }),
    ...fields
      .filter(({ kind }) => kind === "record")
      .map(({ key }): Choice => {
        const [label, examples, more] = RECORDS[key] ?? [key, {}, []];
        const fields = { [key]: "", column: "", ...examples };
        return { label, group: "Simulator or oscilloscope", marker: [key], fields, more: [...reading, ...more] };
      })
      .sort((a, b) => b.label.localeCompare(a.label)),
  ];
}

export function sections(catalogue: Catalogue): Section[] {
  const method = { label: "", fields: {}, more: [] };
  return [
    {
      title: "Core",
      headings: ["Core"],
      menu: { id: "sizing", label: "Size" },
      choices: [
        { label: "A standard core", marker: ["core"], fields: { core: "ETD 34/17/11" }, more: ["stack"] },
        { label: "My own dimensions", fields: { area: "97mm2", volume: "7.6cm3", path_length: "" }, more: [] },
      ],
    },
    {
      title: "Waveform",
      headings: ["Waveform", "Converter"],
      menu: { id: "waveform", label: "Kind" },
      choices: waveforms(catalogue),
    },
    {
      title: "Temperature",
      headings: ["Temperature"],
      menu: { id: "cooling", label: "Set by" },
      choices: [
        { label: "The core's temperature", fields: { temperature: "80" }, more: [] },
        {
          label: "The ambient and the cooling",
          marker: ["ambient"],
          fields: { ambient: "40", thermal_resistance: "" },
          more: ["other_loss"],
        },
      ],
    },
    {
      title: "DC bias",
      headings: ["DC bias"],
      menu: { id: "biasing", label: "Set by" },
      choices: [
        { label: "The waveform or the circuit", fields: {}, more: [] },
        { label: "A field", marker: ["bias"], fields: { bias: "20" }, more: [] },
        {
          label: "A current",
          marker: ["dc_current"],
          fields: { dc_current: "200mA", turns: "10", gap: "0.2mm" },
          more: ["inductance", "inductance_factor", "dc_turns"],
        },
      ],
    },
    { title: "Method", headings: ["Method"], choices: [method] },
  ];
}
