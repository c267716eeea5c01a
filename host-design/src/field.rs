//! Everything that a request can say. The options, the Python keywords and the JSON keys are all made from this table.

use crate::units::Unit::{self, *};
use cahr_core::controller::geometry::{AREA_M2, PATH_M, TURNS, VOLUME_M3};
use cahr_core::range::Interval;
use std::fmt;

/// The values of a number that make sense.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Domain {
    /// Any. The model judges those that it has a range for.
    Signed,
    /// Above zero.
    Positive,
    /// Zero or more.
    NotNegative,
    /// A whole number from one to this.
    Count(u16),
    /// Within these limits.
    Within(Interval),
}

/// What a field holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Nothing; it is given or not.
    Flag,
    /// A number, or several to sweep. It has a name as a table's column, and one for people.
    Number(Unit, Domain, &'static str, &'static str),
    /// A list of pairs of numbers, and the character between the two of a pair.
    Pairs([Unit; 2], char),
    /// One word or name.
    Text,
    /// A list of names.
    Names,
    /// A list of files.
    Files,
    /// A recorded waveform.
    Record,
}

macro_rules! fields {
    ($($heading:literal { $(#[doc = $help:literal] $field:ident $key:literal $placeholder:literal $kind:expr,)* })*) => {
        /// One thing that a request can say. It displays as its option, such as `--dc-current`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(rustdoc::broken_intra_doc_links)]
        pub enum Field {
            $($(#[doc = $help] $field,)*)*
        }

        impl Field {
            /// Every field, in the order of the help.
            pub const ALL: &[Self] = &[$($(Self::$field,)*)*];
        }

        static ENTRIES: &[Entry] = &[
            $($(Entry { heading: $heading, help: $help, key: $key, placeholder: $placeholder, kind: $kind },)*)*
        ];
    };
}

struct Entry {
    heading: &'static str,
    help: &'static str,
    key: &'static str,
    placeholder: &'static str,
    kind: Kind,
}

use {Domain::*, Kind::*};

fields! {
    "Model" {
        /// A built-in material; a sweep or a ranking takes several, or `all`
        Material "material" "NAME" Names,
        /// A model file from `cahr train`; a sweep or a ranking takes several
        Model "model" "FILE" Files,
    }
    "Waveform" {
        /// A sine of flux density
        Sine "sine" "" Flag,
        /// A triangle that rises for this share of the period
        Triangle "triangle" "DUTY" Number(Share, Signed, "duty", "duty"),
        /// A rise and a fall, each followed by an equal pause
        Trapezoid "trapezoid" "RISE,FALL" Pairs([Share, Share], ','),
        /// Flux density in T, from a simulator's or an oscilloscope's file, or one period in a bare column
        Flux "flux" "FILE" Record,
        /// The same for a winding's voltage, with --turns and --core or --area
        Voltage "voltage" "FILE" Record,
        /// The same for an inductor's current, which carries its own DC, with --inductance too
        Current "current" "FILE" Record,
        /// One period of winding voltage, such as 4us:12V,6us:-8V, with --turns and --core or --area
        Segments "segments" "TIME:VOLTS,..." Pairs([Second, Volt], ':'),
        /// The file's column: a name, a number from 1, or a difference A-B
        Column "column" "NAME" Text,
        /// Which of the file's cycles to score [default: auto, the steady state if there is one]
        Cycles "cycles" "WHICH" Text,
        /// Which run of a stepped simulation to read, counted from 1
        Step "step" "N" Number(Plain, Count(u16::MAX), "step", "step"),
        /// Repetition frequency, such as 100k
        Frequency "frequency" "HZ" Number(Hertz, Positive, "frequency_hz", "frequency"),
        /// Peak flux density of a shape (half the swing), such as 80mT
        Peak "peak" "TESLA" Number(Tesla, Signed, "peak_flux_t", "peak flux density"),
    }
    "Converter (with --turns, and --core or --area)" {
        /// The winding voltage of a converter's inductor or primary
        Converter "converter" "KIND" Text,
        /// Input voltage; for a PFC stage, the line's RMS
        Vin "vin" "VOLTS" Number(Volt, Positive, "vin_v", "input voltage"),
        /// Output voltage
        Vout "vout" "VOLTS" Number(Volt, Positive, "vout_v", "output voltage"),
        /// On share of the period; with --vout, a duty below the continuous one is discontinuous
        Duty "duty" "DUTY" Number(Share, Positive, "duty", "duty"),
        /// Output current
        Load "load" "AMPS" Number(Ampere, NotNegative, "load_a", "load current"),
        /// Output power, in place of --load
        Power "power" "WATTS" Number(Watt, NotNegative, "power_w", "output power"),
        /// A switch takes the diode's place, so the current can reverse and conduction stays continuous
        Synchronous "synchronous" "" Flag,
        /// Turns of the winding that has --vout
        SecondaryTurns "secondary_turns" "N" Number(Plain, Within(TURNS), "secondary_turns", "secondary turns"),
        /// Primary over secondary turns, in place of --secondary-turns
        TurnsRatio "turns_ratio" "RATIO" Number(Plain, Positive, "turns_ratio", "turns ratio"),
        /// Turns of the reset winding (forward) [default: as the primary]
        ResetTurns "reset_turns" "N" Number(Plain, Within(TURNS), "reset_turns", "reset turns"),
        /// Primary over reset turns, in place of --reset-turns
        ResetRatio "reset_ratio" "RATIO" Number(Plain, Positive, "reset_ratio", "reset ratio"),
        /// How far the second bridge lags the first (dab, dab-inductor)
        PhaseShift "phase_shift" "DEGREES" Number(Degree, Signed, "phase_shift_deg", "phase shift"),
        /// The resonant capacitor (llc, llc-inductor), or the capacitance at the drain (qr-flyback)
        Capacitance "capacitance" "FARADS" Number(Farad, Positive, "capacitance_f", "capacitance"),
        /// The series inductance (llc, llc-inductor)
        ResonantInductance "resonant_inductance" "HENRIES"
            Number(Henry, Positive, "resonant_inductance_h", "resonant inductance"),
        /// The inductance across the primary (llc, llc-inductor)
        MagnetisingInductance "magnetising_inductance" "HENRIES"
            Number(Henry, Positive, "magnetising_inductance_h", "magnetising inductance"),
        /// The valley in which the switch turns on (qr-flyback) [default: 1]
        Valley "valley" "N" Number(Plain, Count(16), "valley", "valley"),
        /// Frequency of the line (pfc-ccm, pfc-crm) [default: 50]
        LineFrequency "line_frequency" "HZ" Number(Hertz, Positive, "line_frequency_hz", "line frequency"),
    }
    "Core" {
        /// A core from `cahr cores`, such as etd34; a sweep or a ranking takes several, a family, or 'pq2*'
        Core "core" "NAME" Names,
        /// How many such cores lie side by side [default: 1]
        Stack "stack" "N" Number(Plain, Count(64), "stack", "stack"),
        /// Turns of the winding
        Turns "turns" "N" Number(Plain, Within(TURNS), "turns", "turns"),
        /// Effective area, such as 32.6mm2
        Area "area" "AREA" Number(SquareMetre, Within(AREA_M2), "area_m2", "area"),
        /// Effective volume, such as 1.76cm3, for a loss in watts
        Volume "volume" "VOLUME" Number(CubicMetre, Within(VOLUME_M3), "volume_m3", "volume"),
    }
    "Temperature" {
        /// Core temperature in °C
        Temperature "temperature" "CELSIUS" Number(Celsius, Signed, "temperature_c", "temperature"),
        /// Solve for the steady core temperature in these surroundings, with --core or --volume
        Ambient "ambient" "CELSIUS" Number(Celsius, Signed, "ambient_c", "ambient"),
        /// From the core to ambient [default: estimated from the volume, for still air]
        ThermalResistance "thermal_resistance" "K_PER_W"
            Number(KelvinPerWatt, Positive, "thermal_resistance_k_per_w", "thermal resistance"),
        /// Other heat that goes through that resistance, such as the winding's [default: 0]
        OtherLoss "other_loss" "WATTS" Number(Watt, NotNegative, "other_loss_w", "other loss"),
    }
    "DC bias" {
        /// DC field in the ferrite [default: 0, or what a converter's circuit fixes]
        Bias "bias" "A_PER_M" Number(AmperePerMetre, Signed, "bias_a_per_m", "DC bias"),
        /// Mean current in the winding, with an inductance, or a path and any gap
        DcCurrent "dc_current" "AMPS" Number(Ampere, Signed, "dc_current_a", "DC current"),
        /// Turns that carry --dc-current [default: --turns]
        DcTurns "dc_turns" "N" Number(Plain, Within(TURNS), "dc_turns", "DC turns"),
        /// Inductance of the winding of --turns
        Inductance "inductance" "HENRIES" Number(Henry, Positive, "inductance_h", "inductance"),
        /// Inductance factor A_L
        InductanceFactor "inductance_factor" "HENRIES"
            Number(Henry, Positive, "inductance_factor_h", "inductance factor"),
        /// Effective magnetic path length, such as 54mm
        PathLength "path_length" "LENGTH" Number(Metre, Within(PATH_M), "path_length_m", "path length"),
        /// Total air gap in the path [default: none]
        Gap "gap" "LENGTH" Number(Metre, NotNegative, "gap_m", "gap"),
        /// Relative permeability for working out the bias [default: the material's DC curve]
        Permeability "permeability" "MU_R" Number(Plain, Positive, "permeability", "permeability"),
    }
    "Limits (without --turns, the fewest turns that keep within them are found)" {
        /// The most core loss
        MaxLoss "max_loss" "WATTS" Number(Watt, Positive, "max_loss_w", "limit on loss"),
        /// The highest steady core temperature, with --ambient
        MaxTemperature "max_temperature" "CELSIUS" Number(Celsius, Signed, "max_temperature_c", "limit on temperature"),
        /// The least share of the saturation flux density that stays unused, such as 20%
        MinMargin "min_margin" "SHARE"
            Number(Share, Within(Interval::new(0.0, 1.0)), "min_margin", "limit on the margin"),
        /// Copper section of a turn, with its share of the other windings; the turns must then fit the window
        WireArea "wire_area" "AREA" Number(SquareMetre, Within(Interval::new(1e-10, 1e-3)), "wire_area_m2", "wire area"),
        /// The share of the window that copper can fill [default: 0.4]
        Fill "fill" "SHARE" Number(Share, Within(Interval::new(0.01, 1.0)), "fill", "fill"),
    }
    "Method" {
        /// Compute H at 128 samples in place of 1024, as on a microcontroller
        Fast "fast" "" Flag,
        /// Use the compact model, which gives the loss without H and is far quicker
        Compact "compact" "" Flag,
        /// Refuse an answer that would be estimated rather than measured
        MeasuredOnly "measured_only" "" Flag,
        /// Answer outside the valid range too, and mark the result
        Extrapolate "extrapolate" "" Flag,
    }
}

impl Field {
    /// How many there are.
    pub const COUNT: usize = Self::ALL.len();

    /// The ways to give a waveform. A request has exactly one.
    pub const WAVEFORMS: &[Self] = &[
        Self::Sine,
        Self::Triangle,
        Self::Trapezoid,
        Self::Flux,
        Self::Voltage,
        Self::Current,
        Self::Segments,
        Self::Converter,
    ];

    /// The fields that say how to read a record.
    pub const READING: &[Self] = &[Self::Column, Self::Cycles, Self::Step, Self::Frequency];

    /// The fields that only a ranking reads.
    pub const LIMITS: &[Self] = &[Self::MaxLoss, Self::MaxTemperature, Self::MinMargin, Self::WireArea, Self::Fill];

    /// The fields that say how to predict, and not what.
    pub const METHOD: &[Self] =
        &[Self::Material, Self::Model, Self::Fast, Self::Compact, Self::MeasuredOnly, Self::Extrapolate];

    /// The field with this [`key`](Self::key).
    pub fn from_key(key: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|field| field.key() == key)
    }

    fn entry(self) -> &'static Entry {
        &ENTRIES[self as usize]
    }

    /// Its JSON key and Python keyword, such as `dc_current`.
    pub fn key(self) -> &'static str {
        self.entry().key
    }

    /// The group that it belongs to in the help.
    pub fn heading(self) -> &'static str {
        self.entry().heading
    }

    /// What it means, in one line.
    pub fn help(self) -> &'static str {
        self.entry().help.trim_start()
    }

    /// What stands for its value in the help.
    pub fn placeholder(self) -> &'static str {
        self.entry().placeholder
    }

    /// What it holds.
    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    /// Its unit, if it is a number.
    pub fn unit(self) -> Option<Unit> {
        if let Number(unit, ..) = self.kind() { Some(unit) } else { None }
    }

    /// Its name as a table's column, which includes the unit.
    pub fn column(self) -> &'static str {
        if let Number(_, _, column, _) = self.kind() { column } else { self.key() }
    }

    /// Its name in a sentence.
    pub fn noun(self) -> &'static str {
        if let Number(.., noun) = self.kind() { noun } else { self.key() }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--{}", self.key().replace('_', "-"))
    }
}

impl serde::Serialize for Field {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.key())
    }
}
