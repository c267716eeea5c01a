//! The names and units that people give the columns of a table.
//!
//! Each is written as [`words`] joins it: in lower case, without punctuation, with `per` for a slash.

/// A unit: its spellings, and the factor and then the offset that lead to SI units or °C.
type Unit = (&'static [&'static str], f64, f64);

/// A column that a table may have.
#[derive(Debug)]
pub(crate) struct Kind {
    /// Its name in SI units, for messages.
    pub(crate) key: &'static str,
    names: &'static [&'static str],
    /// Empty for a column of text.
    units: &'static [Unit],
}

/// What turns a column's numbers into SI units.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Scale {
    pub(crate) factor: f64,
    pub(crate) offset: f64,
}

impl Scale {
    pub(crate) const SI: Self = Self { factor: 1.0, offset: 0.0 };
}

const fn text(key: &'static str, names: &'static [&'static str]) -> Kind {
    Kind { key, names, units: &[] }
}

const A_PER_M_IN_OERSTED: f64 = 1e3 / (4.0 * std::f64::consts::PI);
const SHARE: &[Unit] = &[(&["pu", "1", "ratio", "share", "fraction"], 1.0, 0.0), (&["percent", "pct"], 1e-2, 0.0)];
const FLUX_UNITS: &[Unit] = &[
    (&["t", "tesla"], 1.0, 0.0),
    (&["mt", "millitesla"], 1e-3, 0.0),
    (&["ut"], 1e-6, 0.0),
    (&["g", "gs", "gauss"], 1e-4, 0.0),
    (&["kg", "kgs", "kgauss", "kilogauss"], 0.1, 0.0),
];

pub(crate) const FREQUENCY: Kind = Kind {
    key: "frequency_hz",
    names: &["frequency", "freq", "f", "fs", "fsw", "switchingfrequency", "frequenz"],
    units: &[(&["hz", "hertz"], 1.0, 0.0), (&["khz"], 1e3, 0.0), (&["mhz"], 1e6, 0.0)],
};
pub(crate) const PEAK_FLUX: Kind = Kind {
    key: "peak_flux_t",
    names: &[
        "peakflux",
        "peakfluxdensity",
        "flux",
        "fluxdensity",
        "magneticfluxdensity",
        "fluxdensitypeak",
        "fluxpeak",
        "fluxamplitude",
        "peak",
        "b",
        "bpk",
        "bpeak",
        "peakb",
        "bp",
        "bm",
        "bmax",
        "bac",
        "bhat",
        "bamplitude",
    ],
    units: FLUX_UNITS,
};
pub(crate) const FLUX_SWING: Kind =
    Kind { key: "peak-to-peak flux", names: &["bpp", "bpkpk", "bpeaktopeak", "peaktopeakflux"], units: FLUX_UNITS };
pub(crate) const TEMPERATURE: Kind = Kind {
    key: "temperature_c",
    names: &["temperature", "temp", "t", "tcore", "coretemperature", "coretemp", "temperatur"],
    units: &[
        (&["c", "degc", "degreesc", "celsius", "oc", "uc"], 1.0, 0.0),
        (&["k", "kelvin"], 1.0, -273.15),
        (&["degf", "fahrenheit", "uf"], 5.0 / 9.0, -32.0 * 5.0 / 9.0),
    ],
};
pub(crate) const RISE: Kind = Kind { key: "rise", names: &["rise", "dutyp"], units: SHARE };
pub(crate) const FALL: Kind = Kind { key: "fall", names: &["fall", "dutyn"], units: SHARE };
pub(crate) const DUTY: Kind = Kind { key: "duty", names: &["duty", "dutycycle", "dutyratio", "d"], units: SHARE };
pub(crate) const BIAS: Kind = Kind {
    key: "bias_a_per_m",
    names: &["bias", "dcbias", "hbias", "biash", "hdc", "h0", "dcfield", "biasfield", "dcbiasfield"],
    units: &[
        (&["aperm", "am1"], 1.0, 0.0),
        (&["apercm"], 1e2, 0.0),
        (&["kaperm", "apermm"], 1e3, 0.0),
        (&["oe", "oersted"], A_PER_M_IN_OERSTED, 0.0),
    ],
};
pub(crate) const LOSS: Kind = Kind {
    key: "loss_w_per_m3",
    names: &[
        "loss",
        "losses",
        "coreloss",
        "corelosses",
        "powerloss",
        "lossdensity",
        "powerlossdensity",
        "corelossdensity",
        "volumetricloss",
        "volumetriclosses",
        "measuredloss",
        "pv",
        "pcv",
        "pvol",
        "pc",
        "pcore",
        "pfe",
        "p",
    ],
    units: &[
        (&["wperm3", "wm3"], 1.0, 0.0),
        (&["kwperm3", "kwm3", "mwpercm3", "mwcm3", "mwpercc", "uwpermm3"], 1e3, 0.0),
        (&["wpercm3", "wcm3", "wpercc", "mwpermm3"], 1e6, 0.0),
    ],
};
pub(crate) const SHAPE: Kind = text("shape", &["shape", "waveform", "waveshape", "wave", "excitation"]);
pub(crate) const MATERIAL: Kind = text("material", &["material", "grade", "ferrite", "materialname"]);

pub(crate) const FILE: Kind = text("file", &["file", "filename", "path", "record"]);
pub(crate) const VOLTAGE_COLUMN: Kind = text("voltage_column", &["voltagecolumn"]);
pub(crate) const CURRENT_COLUMN: Kind = text("current_column", &["currentcolumn"]);
pub(crate) const STEP: Kind = Kind { key: "step", names: &["step"], units: &[(&["1"], 1.0, 0.0)] };
pub(crate) const TURNS: Kind = Kind { key: "turns", names: &["turns", "primaryturns", "n1", "np"], ..STEP };
pub(crate) const SECONDARY_TURNS: Kind =
    Kind { key: "secondary_turns", names: &["secondaryturns", "n2", "ns"], ..STEP };
pub(crate) const AREA: Kind = Kind {
    key: "area_m2",
    names: &["area", "ae"],
    units: &[(&["m2"], 1.0, 0.0), (&["cm2"], 1e-4, 0.0), (&["mm2"], 1e-6, 0.0)],
};
pub(crate) const PATH_LENGTH: Kind = Kind {
    key: "path_length_m",
    names: &["pathlength", "length", "le"],
    units: &[(&["m"], 1.0, 0.0), (&["cm"], 1e-2, 0.0), (&["mm"], 1e-3, 0.0)],
};
pub(crate) const SHUNT: Kind = Kind {
    key: "shunt_ohm",
    names: &["shunt", "rshunt"],
    units: &[(&["ohm", "ohms", "ω"], 1.0, 0.0), (&["mohm", "mω"], 1e-3, 0.0)],
};
pub(crate) const CURRENT_OFFSET: Kind =
    Kind { key: "current_offset_a", names: &["currentoffset"], units: &[(&["a"], 1.0, 0.0), (&["ma"], 1e-3, 0.0)] };
pub(crate) const DELAY: Kind = Kind {
    key: "delay_s",
    names: &["delay", "skew"],
    units: &[(&["s"], 1.0, 0.0), (&["us"], 1e-6, 0.0), (&["ns"], 1e-9, 0.0), (&["ps"], 1e-12, 0.0)],
};

/// Names that mean their kind only with its unit: a bias may be a current, and a power may be in watts.
const NEED_A_UNIT: [&str; 6] = ["bias", "dcbias", "p", "pc", "pcore", "pfe"];
/// Columns that label a row, whose numbers describe no operating point.
const LABELS: [&str; 20] = [
    "source", "note", "notes", "comment", "comments", "remark", "remarks", "name", "label", "id", "index", "no", "nr",
    "row", "run", "sample", "file", "date", "unnamed0", "",
];
/// A name of at least this many letters is found even with no break before its unit, as in `FrequencyHz`.
const MIN_JOINED_NAME: usize = 4;

/// The runs of letters and digits in a heading, with its symbols spelled out.
///
/// U+FFFD is what `³`, `²`, `°` and `µ` become in a file of a Windows code page. Its place tells which.
fn words(heading: &str) -> Vec<String> {
    let mut text = heading.to_lowercase().replace("m\u{fffd}", "m3").replace('\u{fffd}', "u");
    let symbols = [("³", "3"), ("²", "2"), ("¹", "1"), ("₀", "0"), ("µ", "u"), ("μ", "u"), ("℃", " degc")];
    for (symbol, spelled) in
        symbols.into_iter().chain([("°", " deg"), ("º", " deg"), ("/", " per "), ("%", " percent ")])
    {
        text = text.replace(symbol, spelled);
    }
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// A heading without its letter case and punctuation.
pub(crate) fn key(heading: &str) -> String {
    words(heading).concat()
}

pub(crate) fn is_label(heading: &str) -> bool {
    LABELS.contains(&&*key(heading))
}

impl Kind {
    pub(crate) fn is_text(&self) -> bool {
        self.units.is_empty()
    }

    /// The scale of a unit that stands alone, such as `(kHz)` or `in mT`.
    pub(crate) fn unit(&self, unit: &str) -> Option<Scale> {
        let unit = key(unit);
        let spellings = [Some(&*unit), unit.strip_prefix("in"), unit.strip_prefix("per")];
        let fits = |(names, ..): &&Unit| spellings.iter().flatten().any(|spelling| names.contains(spelling));
        self.units.iter().find(fits).map(|&(_, factor, offset)| Scale { factor, offset })
    }

    /// If `heading` names this kind: the scale of its unit, if it states one.
    pub(crate) fn recognise(&self, heading: &str) -> Option<Option<Scale>> {
        let before_bracket = words(heading.split(['(', '[']).next().unwrap_or(heading)).len();
        let words = words(heading);
        // The unit starts at a break, which tells `B (mT)` from `Bm (T)`.
        let at_breaks = (1..=before_bracket).rev().map(|count| (words[..count].concat(), words[count..].concat()));
        let whole = words.concat();
        let long_names = self.names.iter().filter(|name| name.len() >= MIN_JOINED_NAME);
        let joined = long_names.filter_map(|&name| Some((name.to_owned(), whole.strip_prefix(name)?.to_owned())));
        at_breaks
            .chain(joined)
            .filter(|(name, _)| self.names.contains(&&**name))
            .find_map(|(_, unit)| if unit.is_empty() { Some(None) } else { self.unit(&unit).map(Some) })
    }
}

/// Whether a heading without a unit leaves open what its numbers are.
pub(crate) fn needs_a_unit(heading: &str) -> bool {
    NEED_A_UNIT.contains(&&*key(heading))
}
