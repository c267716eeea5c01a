//! From a request to the case at each of its points. What all points share is read once.

use crate::answer::Answer;
use crate::bias::{Bias, Circuit, require_reachable};
use crate::case::{Case, Temperature};
use crate::converter::{self, Converter, Mode, Operation, Pattern, Specification};
use crate::cores::{self, StandardCore};
use crate::drive::Drive;
use crate::error::{Error, Result};
use crate::field::Field;
use crate::geometry::Geometry;
use crate::inputs::{Inputs, Point};
use crate::record;
use crate::request::Request;
use crate::thermal::Cooling;
use crate::value::Recording;
use cahr_core::controller::{Segment, still_air_resistance_k_per_w};
use cahr_core::{Options, Shape, Workspace, materials};
use cahr_model::OwnedModel;

/// The temperature at which the ferrite's part in an inductance is taken. Any gap outweighs it.
const WARM_C: f32 = 80.0;

/// The words that a field takes, where there are few enough to list.
pub fn choices(field: Field) -> Vec<&'static str> {
    match field {
        Field::Material => materials::ALL.iter().map(|material| material.name).collect(),
        Field::Converter => converter::ALL.iter().map(|converter| converter.name).collect(),
        Field::Cycles => record::CYCLES.iter().map(|(word, _)| *word).collect(),
        _ => Vec::new(),
    }
}

/// A request with its names looked up and its record read.
pub(crate) struct Question<'a> {
    first: Point<'a>,
    pub options: Options,
    /// The cores that it names. There is one `None` if it names none.
    pub cores: Vec<Option<&'static StandardCore>>,
    waveform: Waveform,
}

enum Waveform {
    Given(Field),
    Converter(&'static Converter),
    Recorded(Field, Recording),
}

impl<'a> Question<'a> {
    pub fn new(inputs: Inputs<'a>, request: &Request) -> Result<Self> {
        inputs.excuse(Field::METHOD);
        inputs.excuse(&[Field::Core]);
        let mut cores = Vec::new();
        for name in request.names(Field::Core) {
            cores.extend(cores::select(name)?.into_iter().map(Some));
        }
        let mut seen = std::collections::HashSet::new();
        cores.retain(|core| seen.insert(core.map(|core| core.name)));
        cores.resize(cores.len().max(1), None);

        let field = inputs.one_of(Field::WAVEFORMS)?.ok_or_else(|| {
            let options: Vec<String> = Field::WAVEFORMS.iter().map(Field::to_string).collect();
            Error::usage(Field::Sine, format!("give a waveform: one of {}", options.join(", ")))
        })?;
        inputs.excuse(&[field]);
        let waveform = match inputs.text(Field::Converter) {
            Some(name) => Waveform::Converter(converter::find(name)?),
            None => {
                record::read(&inputs, cores[0])?.map_or(Waveform::Given(field), |read| Waveform::Recorded(field, read))
            }
        };
        Ok(Self { first: inputs.freeze(), options: request.options()?, cores, waveform })
    }

    /// The first point, to read or to move to another.
    pub fn inputs(&self) -> Inputs<'a> {
        self.first.into()
    }

    /// The one core, for a question about one design.
    pub fn single_core(&self) -> Result<Option<&'static StandardCore>> {
        match self.cores[..] {
            [core] => Ok(core),
            _ => {
                let names = cores::list(&self.cores.iter().flatten().copied().collect::<Vec<_>>());
                Err(Error::usage(Field::Core, format!("give one --core, or sweep: this could be {names}")))
            }
        }
    }

    /// The record, if the waveform is one.
    pub fn recording(&self) -> Option<&Recording> {
        if let Waveform::Recorded(_, recording) = &self.waveform { Some(recording) } else { None }
    }

    /// The kind of waveform, in a few words.
    pub fn kind(&self) -> &'static str {
        match self.waveform {
            Waveform::Given(Field::Segments) => "voltage in segments",
            Waveform::Given(field) => field.key(),
            Waveform::Converter(converter) => converter.title,
            Waveform::Recorded(..) => "recorded waveform",
        }
    }

    pub fn answer(
        &self,
        inputs: &Inputs,
        core: Option<&'static StandardCore>,
        model: &OwnedModel,
        workspace: &mut Workspace,
    ) -> Result<Answer> {
        self.case(inputs, core, model)?.solve(model, workspace, self.options)
    }

    /// The case at one point. It depends on the model only through the inductance of a gapped core.
    pub fn case(&self, inputs: &Inputs, core: Option<&'static StandardCore>, model: &OwnedModel) -> Result<Case> {
        let geometry = Geometry::read(inputs, core)?;
        let permeability = inputs.number(Field::Permeability)?;
        let initial = || model.compact().map(|compact| compact.magnetisation(WARM_C).permeability);
        let relative = || permeability.or_else(|| initial().or(model.info().permeability).map(f64::from));
        let temperature = temperature(inputs, &geometry)?;
        let drive = self.drive(&Specification { inputs, geometry: &geometry, permeability: &relative })?;
        let bias = Bias::read(inputs, &geometry)?
            .map_or_else(|| bias_of_load(&drive, inputs, &geometry), |given| Ok(Some(given)))?;
        inputs.require_all_read(self.kind())?;
        require_reachable(inputs, &geometry, &relative)?;
        Ok(Case { drive, temperature, bias, permeability, geometry })
    }

    fn drive(&self, specification: &Specification) -> Result<Drive> {
        let Specification { inputs, geometry, .. } = *specification;
        let needed = |field| inputs.needed(field, "this waveform").map(|number| number as f32);
        let shape = match &self.waveform {
            Waveform::Converter(converter) => {
                let winding = geometry.winding("--converter")?;
                return Ok(Drive::Converter { converter, operation: (converter.operate)(specification)?, winding });
            }
            Waveform::Recorded(field, Recording { capture }) => {
                return Ok(Drive::Capture(capture.with_source(record::source(*field, inputs, geometry)?).into()));
            }
            Waveform::Given(Field::Segments) => {
                let segment = |&[duration_s, volts]: &[f64; 2]| Segment::new(duration_s as f32, volts as f32);
                let segments = inputs.pairs(Field::Segments).iter().map(segment).collect();
                return Ok(Drive::Segments { segments, winding: geometry.winding("--segments")? });
            }
            Waveform::Given(Field::Triangle) => {
                Shape::Triangle { peak_t: needed(Field::Peak)?, duty: needed(Field::Triangle)? }
            }
            Waveform::Given(Field::Trapezoid) => match *inputs.pairs(Field::Trapezoid) {
                [[rise, fall]] => {
                    Shape::Trapezoid { peak_t: needed(Field::Peak)?, rise: rise as f32, fall: fall as f32 }
                }
                _ => return Err(Error::usage(Field::Trapezoid, "--trapezoid takes one rise and one fall")),
            },
            Waveform::Given(_) => Shape::Sine { peak_t: needed(Field::Peak)? },
        };
        Ok(Drive::Shape { shape, frequency_hz: needed(Field::Frequency)? })
    }
}

/// The bias of a converter in continuous conduction, which its voltages do not fix.
fn bias_of_load(drive: &Drive, inputs: &Inputs, geometry: &Geometry) -> Result<Option<Bias>> {
    let Drive::Converter { operation: Operation::Steady(Pattern { mode: Mode::Continuous(current), .. }), .. } = drive
    else {
        return Ok(None);
    };
    let ampere_turns = current.ok_or(Error::NeedsCurrent)?;
    Circuit::read(inputs, geometry, "this converter")?.bias(ampere_turns, geometry).map(Some)
}

fn temperature(inputs: &Inputs, geometry: &Geometry) -> Result<Temperature> {
    inputs.one_of(&[Field::Temperature, Field::Ambient])?;
    if let Some(celsius) = inputs.number(Field::Temperature)? {
        return Ok(Temperature::Core { celsius: celsius as f32 });
    }
    let neither = || Error::usage(Field::Temperature, "the loss needs --temperature, or --ambient");
    let (ambient_c, volume_m3) =
        (inputs.number(Field::Ambient)?.ok_or_else(neither)?, geometry.needed_volume_m3("--ambient")?);
    let given_k_per_w = inputs.number(Field::ThermalResistance)?;
    let cooling = Cooling {
        ambient_c,
        resistance_k_per_w: given_k_per_w.unwrap_or_else(|| still_air_resistance_k_per_w(volume_m3 as f32).into()),
        is_estimated: given_k_per_w.is_none(),
        other_loss_w: inputs.number(Field::OtherLoss)?.unwrap_or(0.0),
    };
    Ok(Temperature::Cooled(cooling, volume_m3))
}
