//! The options that describe a core in operation, for `predict`, `sweep` and `rank`.

use super::bias::BiasArguments;
use super::converter::ConverterArguments;
use super::{first, needed, number, unused, values};
use crate::failure::{Failure, Result};
use cahr_core::Shape;
use cahr_core::controller::Segment;
use cahr_design::capture::{Capture, Setup, Source, Span};
use cahr_design::sweep::{Axis, Variable};
use cahr_design::{Case, Coil, Cooling, Drive, Error, Temperature, Unit};
use std::path::PathBuf;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Cycles {
    Auto,
    Last,
    All,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Waveform", group = clap::ArgGroup::new("waveform").required(true))]
#[command(allow_negative_numbers = true)]
pub struct CaseArguments {
    /// A sine of flux density
    #[arg(long, group = "waveform")]
    sine: bool,
    /// A triangle that rises for this share of the period
    #[arg(long, value_name = "DUTY", value_parser = values(Variable::Duty), group = "waveform")]
    triangle: Option<Axis>,
    /// A rise and a fall, each followed by an equal pause
    #[arg(long, value_name = "RISE,FALL", value_parser = rise_and_fall, group = "waveform")]
    trapezoid: Option<(f32, f32)>,
    /// Flux density in T, from a simulator's or an oscilloscope's file, or one period in a bare column
    #[arg(long, value_name = "FILE", group = "waveform")]
    flux: Option<PathBuf>,
    /// The same for a winding's voltage, with --turns and --area
    #[arg(long, value_name = "FILE", group = "waveform")]
    voltage: Option<PathBuf>,
    /// One period of winding voltage, such as 4us:12V,6us:-8V, with --turns and --area
    #[arg(long, value_name = "TIME:VOLTS,...", value_parser = segment, value_delimiter = ',', group = "waveform")]
    segments: Vec<Segment>,
    /// The file's column: a name, a number from 1, or a difference A-B
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// Which of the file's cycles to score [default: auto, the steady state if there is one]
    #[arg(long, value_name = "WHICH")]
    cycles: Option<Cycles>,
    /// Repetition frequency, such as 100k
    #[arg(long, value_name = "HZ", value_parser = values(Variable::Frequency), allow_hyphen_values = true)]
    frequency: Option<Axis>,
    /// Peak flux density of a shape (half the swing), such as 80mT
    #[arg(long, value_name = "TESLA", value_parser = values(Variable::Peak), allow_hyphen_values = true)]
    peak: Option<Axis>,

    #[command(flatten)]
    converter: ConverterArguments,
    #[command(flatten)]
    core: CoreArguments,
    #[command(flatten)]
    bias: BiasArguments,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Core")]
struct CoreArguments {
    /// Core temperature in °C
    #[arg(long, value_name = "CELSIUS", value_parser = values(Variable::Temperature), allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["ambient", "thermal_resistance", "other_loss"])]
    temperature: Option<Axis>,
    /// Turns of the winding
    #[arg(long, value_name = "N", value_parser = number(Unit::Plain))]
    turns: Option<f64>,
    /// Effective area, such as 32.6mm2
    #[arg(long, value_parser = number(Unit::SquareMetre))]
    area: Option<f64>,
    /// Effective volume, such as 1.76cm3, for a loss in watts
    #[arg(long, value_parser = number(Unit::CubicMetre))]
    volume: Option<f64>,
    /// Solve for the steady core temperature in these surroundings, with --thermal-resistance and --volume
    #[arg(long, value_name = "CELSIUS", value_parser = number(Unit::Celsius), allow_hyphen_values = true)]
    ambient: Option<f64>,
    /// From the core to ambient
    #[arg(long, value_name = "K_PER_W", value_parser = number(Unit::KelvinPerWatt))]
    thermal_resistance: Option<f64>,
    /// Other heat that goes through that resistance, such as the winding's [default: 0]
    #[arg(long, value_name = "WATTS", value_parser = number(Unit::Watt))]
    other_loss: Option<f64>,
}

impl CaseArguments {
    /// The options that describe one point, and so do not go with rows that bring their own.
    pub const OF_ONE_POINT: [&str; 21] = [
        "column",
        "cycles",
        "frequency",
        "peak",
        "vin",
        "vout",
        "duty",
        "secondary_turns",
        "reset_turns",
        "phase_shift",
        "temperature",
        "turns",
        "area",
        "volume",
        "ambient",
        "thermal_resistance",
        "other_loss",
        "dc_current",
        "circuit",
        "gap",
        "permeability",
    ];

    /// The file that is read, if any.
    pub fn file(&self) -> Option<&PathBuf> {
        self.flux.as_ref().or(self.voltage.as_ref())
    }

    /// The inputs that can be swept, with the values that each was given.
    pub fn axes(&self) -> impl Iterator<Item = &Axis> {
        // For a file, one frequency only says how to read it.
        let frequency = self.frequency.as_ref().filter(|axis| self.file().is_none() || axis.values.len() > 1);
        let Self { peak, triangle, converter, core, bias, .. } = self;
        let others = [peak, triangle, &converter.duty, &core.temperature, &bias.bias, &bias.dc_current];
        frequency.into_iter().chain(others.into_iter().flatten())
    }

    /// Refuses a list or a range.
    pub fn require_one_point(&self) -> Result<&Self> {
        let Some(axis) = self.axes().find(|axis| axis.values.len() > 1) else { return Ok(self) };
        let name = axis.variable.notation().1;
        Err(Failure::Usage(format!(
            "the {name} has several values; give one, with a decimal point, or use `cahr sweep`"
        )))
    }

    /// The bias that was given in A/m.
    pub fn bias_a_per_m(&self) -> Option<f64> {
        first(self.bias.bias.as_ref())
    }

    /// The case at the first value of each axis. This reads the file.
    pub fn case(&self) -> Result<Case> {
        Ok(Case {
            temperature: self.core.temperature()?,
            bias: self.bias.bias(self.core.turns, self.core.area)?,
            drive: self.drive()?,
            permeability: self.bias.permeability,
            volume_m3: self.core.volume,
        })
    }

    fn drive(&self) -> Result<Drive> {
        let frequency_hz = first(self.frequency.as_ref());
        let converter = self.converter.converter(self.core.turns)?;
        if self.file().is_none() {
            let given = [("--column", self.column.is_some()), ("--cycles", self.cycles.is_some())];
            unused(&given, "goes with --flux or --voltage only")?;
        }
        if self.sine || self.triangle.is_some() || self.trapezoid.is_some() {
            let peak_t = needed(first(self.peak.as_ref()), "--peak", "this waveform")? as f32;
            let triangle = first(self.triangle.as_ref()).map(|duty| Shape::Triangle { peak_t, duty: duty as f32 });
            let shape = triangle.unwrap_or(Shape::from_ramps(peak_t, self.trapezoid));
            return Ok(Drive::Shape {
                shape,
                frequency_hz: needed(frequency_hz, "--frequency", "this waveform")? as f32,
            });
        }
        unused(&[("--peak", self.peak.is_some())], "goes with --sine, --triangle or --trapezoid only")?;
        if let Some(converter) = converter {
            let frequency_hz = needed(frequency_hz, "--frequency", "--converter")?;
            return Ok(Drive::Converter { converter, frequency_hz, coil: self.core.coil("--converter")? });
        }
        let Some(file) = self.file() else {
            unused(&[("--frequency", frequency_hz.is_some())], "does not go with --segments, whose durations set it")?;
            return Ok(Drive::Segments { segments: self.segments.clone(), coil: self.core.coil("--segments")? });
        };
        let coil = self.voltage.as_ref().map(|_| self.core.coil("--voltage")).transpose()?;
        let source = coil.map_or(Source::Flux, |Coil { turns, area_m2 }| Source::Voltage { turns, area_m2 });
        let span = match self.cycles {
            None | Some(Cycles::Auto) => Span::Auto,
            Some(Cycles::Last) => Span::Last,
            Some(Cycles::All) => Span::Whole,
        };
        Ok(Drive::Capture(
            Capture::read(file, self.column.as_deref(), &Setup { source, frequency_hz, span, step: None })?.into(),
        ))
    }
}

impl CoreArguments {
    fn coil(&self, user: &str) -> Result<Coil> {
        Ok(Coil { turns: needed(self.turns, "--turns", user)?, area_m2: needed(self.area, "--area", user)? })
    }

    fn temperature(&self) -> Result<Temperature> {
        if let Some(celsius) = first(self.temperature.as_ref()) {
            return Ok(Temperature::Core { celsius: celsius as f32 });
        }
        let ambient_c = needed(self.ambient, "--temperature, or --ambient with --thermal-resistance", "the loss")?;
        let resistance_k_per_w = needed(self.thermal_resistance, "--thermal-resistance", "--ambient")?;
        needed(self.volume, "--volume", "--ambient")?;
        Ok(Temperature::Cooled(Cooling { ambient_c, resistance_k_per_w, other_loss_w: self.other_loss.unwrap_or(0.0) }))
    }
}

fn rise_and_fall(text: &str) -> cahr_design::Result<(f32, f32)> {
    let (rise, fall) = text.split_once(',').ok_or_else(|| Error::Input("give two shares, such as 0.3,0.4".into()))?;
    Ok((Unit::Share.parse(rise)? as f32, Unit::Share.parse(fall)? as f32))
}

fn segment(text: &str) -> cahr_design::Result<Segment> {
    let (time, volts) =
        text.split_once(':').ok_or_else(|| Error::Input("a segment is TIME:VOLTS, such as 4us:12V".into()))?;
    Ok(Segment::new(Unit::Second.parse(time)? as f32, Unit::Volt.parse(volts)? as f32))
}
