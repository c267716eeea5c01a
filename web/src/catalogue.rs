//! The fields, materials, cores and converters, from which the page builds its form.

use crate::reply::Reply;
use cahr_core::materials;
use cahr_design::{Field, Kind, choices, converter, cores};
use serde_json::{Value, json};

pub fn reply() -> Reply {
    let materials = materials::ALL.iter().map(|material| json!({"name": material.name, "maker": material.maker}));
    let converters = converter::ALL.iter().map(|converter| json!({"name": converter.name, "title": converter.title}));
    Reply::shown(json!({
        "version": env!("CARGO_PKG_VERSION"),
        "fields": Value::from_iter(Field::ALL.iter().copied().map(describe)),
        "materials": Value::from_iter(materials),
        "converters": Value::from_iter(converters),
        "cores": Value::from_iter(cores::all().iter().map(|core| core.name)),
        "exports": crate::models::FORMATS,
    }))
}

fn describe(field: Field) -> Value {
    json!({
        "key": field.key(),
        "heading": field.heading(),
        "noun": field.noun(),
        "help": field.help(),
        "unit": field.unit().map_or("", |unit| unit.symbol()),
        "choices": choices(field),
        "isLimit": Field::LIMITS.contains(&field),
        "isReading": Field::READING.contains(&field),
        "kind": match field.kind() {
            Kind::Flag => "flag",
            Kind::Number(..) => "number",
            Kind::Record => "record",
            Kind::Files => "model",
            _ => "text",
        },
    })
}
