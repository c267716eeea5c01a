//! Python's keywords as a request.

use crate::error::{from_design, invalid};
use crate::model::Model;
use cahr_design::{Field, Kind, Record, Recording, Request, Value};
use numpy::{AllowTypeChange, PyArrayLikeDyn, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyString};
use std::path::PathBuf;

type Doubles<'py> = PyArrayLikeDyn<'py, f64, AllowTypeChange>;

/// A record that has been read, which Python holds for later requests.
#[pyclass(frozen, module = "cahr._native")]
pub struct Capture(pub Recording);

/// A keyword whose value is `None` counts as not given.
pub fn request(keywords: &Bound<PyDict>, models: &[PyRef<Model>]) -> PyResult<Request> {
    let mut request = Request::default();
    request.models = models.iter().map(|model| model.0.clone()).collect();
    for (key, given) in keywords.iter() {
        let key: &str = key.extract()?;
        let field =
            Field::from_key(key).ok_or_else(|| PyTypeError::new_err(format!("unexpected keyword argument {key:?}")))?;
        if !given.is_none() {
            request.set(field, value(field, &given)?).map_err(from_design)?;
        }
    }
    Ok(request)
}

fn value(field: Field, given: &Bound<PyAny>) -> PyResult<Value> {
    let is_text = given.is_instance_of::<PyString>();
    Ok(match field.kind() {
        Kind::Flag => Value::Flag(given.is_truthy()?),
        Kind::Record => Value::Record(record(given)?),
        Kind::Files => Value::Files(given.extract::<PathBuf>().map(|path| vec![path]).or_else(|_| given.extract())?),
        Kind::Text => Value::Text(given.str()?.to_string()),
        _ if is_text => Value::Text(given.extract()?),
        Kind::Names => Value::Names(given.try_iter()?.map(|name| name?.extract()).collect::<PyResult<_>>()?),
        Kind::Number(..) if given.is_instance_of::<PyFloat>() => Value::Number(given.extract()?),
        Kind::Number(..) | Kind::Pairs(..) => {
            let array: Doubles = given.extract()?;
            let numbers: Vec<f64> = array.as_array().iter().copied().collect();
            match (array.shape(), field.kind()) {
                ([], _) => Value::Number(numbers[0]),
                ([_], _) => Value::Numbers(numbers),
                ([_, 2], Kind::Pairs(..)) if field != Field::Trapezoid => Value::Pairs(numbers.as_chunks().0.to_vec()),
                (shape, _) => return Err(invalid(format!("{} cannot have the shape {shape:?}", field.key()))),
            }
        }
    })
}

/// A capture that was read before, a file, or `(times or None, values)`.
fn record(given: &Bound<PyAny>) -> PyResult<Record> {
    if let Ok(capture) = given.cast::<Capture>() {
        return Ok(Record::Read(capture.get().0.clone()));
    } else if let Ok(path) = given.extract() {
        return Ok(Record::File(path));
    }
    let samples = |array: Doubles| match array.shape() {
        [_] => Ok(array.as_array().iter().copied().collect()),
        shape => Err(invalid(format!("a record's times and values must be lists, not of the shape {shape:?}"))),
    };
    let [time_s, values]: [Bound<PyAny>; 2] = given.extract()?;
    Ok(Record::Samples {
        time_s: time_s.extract::<Option<Doubles>>()?.map(samples).transpose()?,
        values: samples(values.extract()?)?,
    })
}
