//! The points of a sweep, and their answers.

use crate::answer::{Answer, Column};
use crate::capture::Report;
use crate::error::{Error, Result};
use crate::field::Field;
use crate::inputs::Inputs;
use crate::question::Question;
use crate::request::Request;
use crate::value::{MAX_POINTS, Value};
use cahr_core::Workspace;
use cahr_model::OwnedModel;
use rayon::prelude::*;
use std::ops::Range;

/// The numbers that have a column even when they have one value. They vary fastest, in this order.
const OPERATING_POINT: [Field; 7] =
    [Field::Frequency, Field::Peak, Field::Triangle, Field::Duty, Field::Temperature, Field::Bias, Field::DcCurrent];

/// The values that one field takes.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// What varies.
    pub field: Field,
    /// Its values in SI units or °C, or for cores and materials their places in `names`.
    pub values: Vec<f64>,
    /// The names of the cores or materials. A number has none.
    pub names: Vec<String>,
    /// The points from one of its values to the next.
    pub stride: usize,
}

impl Axis {
    fn named(field: Field, names: Vec<String>) -> Self {
        Self { field, values: (0..names.len()).map(|place| place as f64).collect(), names, stride: 1 }
    }

    /// Which of its values the point of this index has.
    pub fn place(&self, index: usize) -> usize {
        if self.values.len() == 1 { 0 } else { index / self.stride % self.values.len() }
    }

    /// One of its values with its unit, or as a name.
    pub fn label(&self, value: f64) -> String {
        self.field.unit().map_or_else(|| self.names[value as usize].clone(), |unit| unit.format(value))
    }

    /// The same after the name of the field.
    pub fn describe(&self, value: f64) -> String {
        format!("{} {}", self.field.noun(), self.label(value))
    }
}

/// Every combination of a request's values. Points are solved only as they are asked for, so a large grid needs no
/// memory, and a caller can show progress.
pub struct Sweep<'a> {
    question: Question<'a>,
    models: Vec<OwnedModel>,
    axes: Vec<Axis>,
    points: usize,
}

impl<'a> Sweep<'a> {
    /// Lays out the grid. A request that makes no sense at any point is an error, not a grid of refusals.
    pub fn new(request: &'a Request) -> Result<Self> {
        let (models, question) = (request.load_models(&[])?, Question::new(Inputs::new(request), request)?);
        let mut axes = vec![
            Axis::named(Field::Material, models.iter().map(|model| model.info().name.to_string()).collect()),
            Axis::named(Field::Core, question.cores.iter().flatten().map(|core| core.name.to_owned()).collect()),
        ];
        axes.retain(|axis| axis.names.len() > 1);
        let is_list = |&field: &Field| matches!(request.get(field), Some(Value::Numbers(_)));
        let others = request.fields().filter(is_list).filter(|field| !OPERATING_POINT.contains(field));
        // For a record, a frequency only says how to read it.
        let is_given =
            |&field: &Field| request.has(field) && (field != Field::Frequency || question.recording().is_none());
        let numbers = others.chain(OPERATING_POINT.into_iter().filter(is_given));
        axes.extend(numbers.map(|field| Axis {
            field,
            values: request.numbers(field).into(),
            names: Vec::new(),
            stride: 1,
        }));

        let mut points = 1_usize;
        for axis in axes.iter_mut().rev() {
            (axis.stride, points) = (points, points.saturating_mul(axis.values.len()));
        }
        if points > MAX_POINTS {
            let longest = axes.iter().max_by_key(|axis| axis.values.len()).map(|axis| axis.field);
            return Err(Error::Input(longest, format!("the sweep has {points} points, but the limit is {MAX_POINTS}")));
        }
        let sweep = Self { question, models, axes, points };
        let mut solve = sweep.solver();
        let refusal = solve(0).err().filter(|first| {
            let is_the_same = |index| solve(index).as_ref().err() == Some(first);
            first.is_about_the_question() && sweep.ends().all(is_the_same)
        });
        drop(solve);
        refusal.map_or(Ok(sweep), Err)
    }

    /// The points at which one axis is at its middle or its end, and the others at their starts.
    fn ends(&self) -> impl Iterator<Item = usize> {
        self.varying().flat_map(|axis| [axis.values.len() / 2, axis.values.len() - 1].map(|place| place * axis.stride))
    }

    /// The number of points.
    pub fn points(&self) -> usize {
        self.points
    }

    /// The axes, with the last varying fastest.
    pub fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// Those with several values.
    pub fn varying(&self) -> impl Iterator<Item = &Axis> {
        self.axes.iter().filter(|axis| axis.values.len() > 1)
    }

    /// What varies, at the point of this index.
    pub fn describe(&self, index: usize) -> String {
        self.varying().map(|axis| axis.describe(axis.values[axis.place(index)])).collect::<Vec<_>>().join(", ")
    }

    /// The material, if there is one, and the kind of waveform.
    pub fn title(&self) -> String {
        match &self.models[..] {
            [model] => format!("{}, {}", model.info().name, self.question.kind()),
            _ => format!("Materials for a {}", self.question.kind()),
        }
    }

    /// Whether its answers have a value in this column.
    pub fn has(&self, column: &Column) -> bool {
        let inputs = self.question.inputs();
        match column.name {
            name if name == Column::ESTIMATED_RESISTANCE.name => {
                inputs.has(Field::Ambient) && !inputs.has(Field::ThermalResistance)
            }
            name if Column::WATTS.iter().any(|watts| watts.name == name) => {
                inputs.has(Field::Volume) || inputs.has(Field::Core)
            }
            name => name != Column::PERMEABILITY.name,
        }
    }

    /// What was taken from the record, if the waveform is one.
    pub fn report(&self) -> Option<&Report> {
        self.question.recording().map(|recording| recording.capture.report())
    }

    /// Solves the points of these indices, on all cores. A refused point keeps its place.
    pub fn answers(&self, indices: Range<usize>) -> Vec<Result<Answer>> {
        if indices.len() == 1 {
            return indices.map(self.solver()).collect();
        }
        indices.into_par_iter().map_init(|| self.solver(), |solve, index| solve(index)).collect()
    }

    fn solver(&self) -> impl FnMut(usize) -> Result<Answer> {
        let (mut inputs, mut workspace) = (self.question.inputs(), Box::<Workspace>::default());
        move |index| {
            let (mut model, mut core) = (0, 0);
            for axis in self.varying() {
                match (axis.field, axis.place(index)) {
                    (Field::Material, place) => model = place,
                    (Field::Core, place) => core = place,
                    (field, place) => inputs.set(field, axis.values[place]),
                }
            }
            self.question.answer(&inputs, self.question.cores[core], &self.models[model], &mut workspace)
        }
    }
}
