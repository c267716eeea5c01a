//! Reading the record that a request names.

use crate::capture::{Capture, Setup, Source, Span};
use crate::cores::{self, StandardCore};
use crate::error::{Error, Result};
use crate::field::Field;
use crate::geometry::Geometry;
use crate::inputs::Inputs;
use crate::request::Request;
use crate::value::{Record, Recording, Value};
use std::io::Cursor;

/// The fields that hold a record.
const RECORDS: &[Field] = &[Field::Flux, Field::Voltage];

/// The values of `--cycles`.
pub(crate) const CYCLES: [(&str, Span); 3] = [("auto", Span::Auto), ("last", Span::Last), ("all", Span::Whole)];

/// Reads the request's record, if it has one. As [`Record::Read`], the result serves any turns and core.
pub fn read_record(request: &Request) -> Result<Option<Recording>> {
    let core = request.names(Field::Core).first().map(|name| cores::select(name)).transpose()?.map(|found| found[0]);
    read(&Inputs::new(request), core)
}

pub(crate) fn read(inputs: &Inputs, core: Option<&'static StandardCore>) -> Result<Option<Recording>> {
    let Some(field) = inputs.one_of(RECORDS)? else { return Ok(None) };
    let Some(Value::Record(record)) = inputs.value(field) else { return Ok(None) };
    let (source, turns_area_m2) = match field {
        Field::Flux => (Source::Flux, None),
        _ => {
            let geometry = Geometry::read(inputs, core)?;
            let (turns, area_m2) = (geometry.needed_turns("--voltage")?, geometry.needed_area_m2("--voltage")?);
            (Source::Voltage { turns, area_m2 }, Some(turns * area_m2))
        }
    };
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
        Record::Read(recording) => return Ok(Some(recording.clone())),
    };
    inputs.excuse(Field::READING);
    Ok(Some(Recording { capture: capture?.into(), turns_area_m2 }))
}
