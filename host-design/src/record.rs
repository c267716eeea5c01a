//! Reading the record that a request names.

use crate::bias::Circuit;
use crate::capture::{Capture, Setup, Source, Span};
use crate::cores::{self, StandardCore};
use crate::error::{Error, Result};
use crate::field::Field;
use crate::geometry::Geometry;
use crate::inputs::Inputs;
use crate::request::Request;
use crate::value::{Record, Recording, Value};
use std::io::Cursor;
use std::mem::discriminant;

/// The fields that hold a record.
const RECORDS: &[Field] = &[Field::Flux, Field::Voltage, Field::Current];

/// The values of `--cycles`.
pub(crate) const CYCLES: [(&str, Span); 3] = [("auto", Span::Auto), ("last", Span::Last), ("all", Span::Whole)];

/// Reads the request's record, if it has one. As [`Record::Read`], the result serves any turns and core.
pub fn read_record(request: &Request) -> Result<Option<Recording>> {
    let core = request.names(Field::Core).first().map(|name| cores::select(name)).transpose()?.map(|found| found[0]);
    read(&Inputs::new(request), core)
}

/// What turns the record of `field` into flux density at this point.
pub(crate) fn source(field: Field, inputs: &Inputs, geometry: &Geometry) -> Result<Source> {
    let user = match field {
        Field::Voltage => "--voltage",
        Field::Current => "--current",
        _ => return Ok(Source::Flux),
    };
    let (turns, area_m2) = (geometry.needed_turns(user)?, geometry.needed_area_m2(user)?);
    if field == Field::Voltage {
        return Ok(Source::Voltage { turns, area_m2 });
    }
    let missing = || Error::usage(Field::Inductance, "--current needs --inductance or --inductance-factor");
    inputs.one_of(&[Field::Inductance, Field::InductanceFactor])?.ok_or_else(missing)?;
    let inductance_h = Circuit::read(inputs, geometry, user)?.inductance_h(geometry, &|| None)?;
    Ok(Source::Current { inductance_h, turns, area_m2 })
}

pub(crate) fn read(inputs: &Inputs, core: Option<&'static StandardCore>) -> Result<Option<Recording>> {
    let Some(field) = inputs.one_of(RECORDS)? else { return Ok(None) };
    let Some(Value::Record(record)) = inputs.value(field) else { return Ok(None) };
    let source = source(field, inputs, &Geometry::read(inputs, core)?)?;
    if let Some(&field) = Field::READING.iter().find(|&&field| inputs.is_swept(field)) {
        return Err(Error::usage(field, format!("{field} says how to read the record, and so cannot be swept")));
    }
    let setup = || {
        let word = inputs.text(Field::Cycles).unwrap_or(CYCLES[0].0);
        let span = CYCLES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        let (_, span) = *span.ok_or_else(|| Error::usage(Field::Cycles, "--cycles takes auto, last or all"))?;
        let step = inputs.number(Field::Step)?.map(|step| step as usize);
        Ok::<_, Error>(Setup { frequency_hz: inputs.number(Field::Frequency)?, span, step, ..Setup::new(source) })
    };
    let column = || inputs.text(Field::Column);
    let capture = match record {
        Record::File(path) => Capture::read(path, column(), &setup()?),
        Record::Bytes(name, bytes) => Capture::from_reader(name, Cursor::new(bytes.clone()), column(), &setup()?),
        Record::Samples { time_s, values } => Capture::from_samples(time_s.as_deref(), values, &setup()?),
        Record::Read(recording) if discriminant(&recording.capture.source()) == discriminant(&source) => {
            return Ok(Some(recording.clone()));
        }
        Record::Read(_) => return Err(Error::usage(field, format!("the record was not read as {field}"))),
    };
    inputs.excuse(Field::READING);
    Ok(Some(Recording { capture: capture?.into() }))
}
