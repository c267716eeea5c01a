//! A request at one point. It checks each number as it is read, and notices any field that nothing reads.

use crate::error::{Error, Result};
use crate::field::{Domain, Field, Kind};
use crate::request::Request;
use crate::units::Unit;
use crate::value::Value;
use cahr_core::range::Interval;
use std::cell::Cell;

/// A set of fields, a bit for each.
type Fields = u128;
const _: () = assert!(Field::COUNT <= Fields::BITS as usize);

pub(crate) struct Inputs<'a> {
    request: &'a Request,
    numbers: [f64; Field::COUNT],
    given: Fields,
    read: Cell<Fields>,
}

/// [`Inputs`] that threads can share.
#[derive(Clone, Copy)]
pub(crate) struct Point<'a>(&'a Request, [f64; Field::COUNT], Fields, Fields);

impl<'a> From<Point<'a>> for Inputs<'a> {
    fn from(Point(request, numbers, given, read): Point<'a>) -> Self {
        Self { request, numbers, given, read: Cell::new(read) }
    }
}

impl<'a> Inputs<'a> {
    /// The request at the first value of each number.
    pub fn new(request: &'a Request) -> Self {
        let numbers = std::array::from_fn(|index| request.numbers(Field::ALL[index]).first().copied().unwrap_or(0.0));
        Self { request, numbers, given: request.fields().map(bit).sum(), read: Cell::new(0) }
    }

    pub fn freeze(self) -> Point<'a> {
        Point(self.request, self.numbers, self.given, self.read.get())
    }

    pub fn set(&mut self, field: Field, number: f64) {
        self.numbers[field as usize] = number;
        self.given |= bit(field);
    }

    /// Whether a field was given. This does not count as reading it.
    pub fn has(&self, field: Field) -> bool {
        self.given & bit(field) != 0
    }

    pub fn is_swept(&self, field: Field) -> bool {
        self.request.numbers(field).len() > 1
    }

    /// Counts these fields as read.
    pub fn excuse(&self, fields: &[Field]) {
        self.read.update(|read| fields.iter().fold(read, |read, &field| read | bit(field)));
    }

    pub fn flag(&self, field: Field) -> bool {
        self.excuse(&[field]);
        self.has(field)
    }

    pub fn value(&self, field: Field) -> Option<&'a Value> {
        self.excuse(&[field]);
        self.request.get(field)
    }

    pub fn text(&self, field: Field) -> Option<&'a str> {
        if let Some(Value::Text(text)) = self.value(field) { Some(text) } else { None }
    }

    pub fn pairs(&self, field: Field) -> &'a [[f64; 2]] {
        if let Some(Value::Pairs(pairs)) = self.value(field) { pairs } else { &[] }
    }

    #[inline]
    pub fn number(&self, field: Field) -> Result<Option<f64>> {
        if self.has(field) { self.checked(field).map(Some) } else { Ok(None) }
    }

    /// A number that `user` cannot do without.
    pub fn needed(&self, field: Field, user: &str) -> Result<f64> {
        self.number(field)?.ok_or_else(|| Error::usage(field, format!("{user} needs {field}")))
    }

    /// Which of these fields was given. They exclude each other.
    pub fn one_of(&self, fields: &[Field]) -> Result<Option<Field>> {
        let mut given = fields.iter().copied().filter(|&field| self.has(field));
        match (given.next(), given.next()) {
            (Some(first), Some(second)) => Err(Error::usage(second, format!("give {first} or {second}, not both"))),
            (first, _) => Ok(first),
        }
    }

    /// Refuses a field that nothing has read, since the user expects it to matter.
    pub fn require_all_read(&self, user: &str) -> Result<()> {
        let unread = self.given & !self.read.get();
        let Some(&field) = Field::ALL.get(unread.trailing_zeros() as usize) else { return Ok(()) };
        let has_current = [Field::DcCurrent, Field::Load, Field::Power].into_iter().any(|field| self.has(field));
        let needs = match field {
            Field::Inductance | Field::InductanceFactor | Field::PathLength | Field::Gap | Field::Synchronous
                if !has_current =>
            {
                " without a current (--dc-current, or a converter's --load or --power)"
            }
            Field::SecondaryTurns | Field::TurnsRatio if !self.has(Field::Vout) => " without --vout or --load",
            Field::ThermalResistance | Field::OtherLoss => " without --ambient",
            Field::Stack => " without --core",
            _ if Field::LIMITS.contains(&field) => " outside a ranking",
            _ => "",
        };
        Err(Error::usage(field, format!("{field} has no effect on this {user}{needs}, so leave it out")))
    }

    fn checked(&self, field: Field) -> Result<f64> {
        self.excuse(&[field]);
        let number = self.numbers[field as usize];
        let Kind::Number(unit, domain, ..) = field.kind() else { return Ok(number) };
        let must_be = match domain {
            _ if !number.is_finite() => "a finite number".to_owned(),
            Domain::Positive if number <= 0.0 => "above zero".to_owned(),
            Domain::NotNegative if number < 0.0 => "zero or more".to_owned(),
            Domain::Count(most) if number.fract() != 0.0 || !(1.0..=most.into()).contains(&number) => {
                format!("a whole number from 1 to {most}")
            }
            Domain::Within(valid) => return within(field, number, valid, ""),
            _ => return Ok(number),
        };
        Err(Error::input(field, format!("the {} is {}, but must be {must_be}", field.noun(), unit.format(number))))
    }
}

/// Refuses a number outside `valid`. `context` says what sets that range, if another field does.
pub(crate) fn within(field: Field, number: f64, valid: Interval, context: &str) -> Result<f64> {
    if valid.contains(number as f32) {
        return Ok(number);
    }
    let unit = field.unit().unwrap_or(Unit::Plain);
    let slip = match unit {
        _ if number < valid.max.into() => "",
        Unit::Metre => "; it looks like mm",
        Unit::SquareMetre => "; it looks like mm² or cm²",
        Unit::CubicMetre => "; it looks like cm³ or mm³",
        _ => "",
    };
    let (noun, number, valid) = (field.noun(), unit.format(number), unit.span(valid.min, valid.max));
    Err(Error::input(field, format!("the {noun} is {number}, outside the valid range{context}, {valid}{slip}")))
}

fn bit(field: Field) -> Fields {
    1 << field as u32
}
