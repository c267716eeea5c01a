//! Builds an ONNX graph from ordinary arithmetic. The field numbers are those of `onnx.proto`.

use super::wire::Message;
use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Sub};

const IR_VERSION: i64 = 7;
const OPSET: i64 = 13;
const FLOAT: i64 = 1;
const INT64: i64 = 7;

/// The length of an axis.
#[derive(Clone, Copy)]
pub(super) enum Axis {
    Named(&'static str),
    Fixed(usize),
}

/// An operator's attribute.
#[derive(Clone, Copy)]
pub(super) enum Attribute {
    Integer(&'static str, i64),
    ListOfOne(&'static str, i64),
}

#[derive(Default)]
pub(super) struct Graph {
    body: RefCell<Message>,
    /// The name of each value.
    names: RefCell<Vec<String>>,
}

/// A tensor in a graph.
#[derive(Clone, Copy)]
pub(super) struct Value<'g> {
    pub graph: &'g Graph,
    index: usize,
}

impl Graph {
    pub fn input(&self, name: &str, axes: &[Axis]) -> Value<'_> {
        self.push(11, description(name, axes));
        self.value(name.to_owned())
    }

    /// A list that is a single zero unless the caller gives it.
    pub fn optional_input(&self, name: &str, length: &'static str) -> Value<'_> {
        self.initialise(name, FLOAT, &[1], &[0; 4]);
        self.input(name, &[Axis::Named(length)])
    }

    pub fn output(&self, name: &str, axes: &[Axis], value: Value) {
        let shape = axes.iter().map(|axis| if let Axis::Fixed(length) = *axis { length as i64 } else { -1 });
        self.node(name.to_owned(), "Reshape", &[value, self.integers(&shape.collect::<Vec<_>>())], &[]);
        self.push(12, description(name, axes));
    }

    pub fn floats(&self, shape: &[usize], values: impl IntoIterator<Item = f32>) -> Value<'_> {
        self.constant(FLOAT, shape, values.into_iter().flat_map(f32::to_le_bytes).collect())
    }

    pub fn scalar(&self, value: f32) -> Value<'_> {
        self.floats(&[], [value])
    }

    pub fn integers(&self, values: &[i64]) -> Value<'_> {
        self.constant(INT64, &[values.len()], values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    pub fn apply(&self, operator: &str, inputs: &[Value], attributes: &[Attribute]) -> Value<'_> {
        self.node(self.fresh_name(operator), operator, inputs, attributes)
    }

    /// The bytes of the file.
    pub fn into_model(self, description: &str, metadata: impl IntoIterator<Item = (&'static str, String)>) -> Vec<u8> {
        let model = Message::default()
            .integer(1, IR_VERSION)
            .bytes(2, "cahr")
            .bytes(3, env!("CARGO_PKG_VERSION"))
            .bytes(6, description)
            .bytes(7, self.body.into_inner().bytes(2, "cahr"))
            .bytes(8, Message::default().bytes(1, "").integer(2, OPSET));
        let entry = |(key, value): (&str, String)| Message::default().bytes(1, key).bytes(2, value);
        metadata.into_iter().map(entry).fold(model, |model, entry| model.bytes(14, entry)).0
    }

    fn node(&self, name: String, operator: &str, inputs: &[Value], attributes: &[Attribute]) -> Value<'_> {
        let node =
            inputs.iter().fold(Message::default(), |node, input| node.bytes(1, &self.names.borrow()[input.index]));
        let attributes = attributes.iter().map(|attribute| match *attribute {
            Attribute::Integer(name, value) => Message::default().bytes(1, name).integer(3, value).integer(20, 2),
            Attribute::ListOfOne(name, value) => Message::default().bytes(1, name).integer(8, value).integer(20, 7),
        });
        let node = node.bytes(2, &name).bytes(3, &name).bytes(4, operator);
        self.push(1, attributes.fold(node, |node, attribute| node.bytes(5, attribute)));
        self.value(name)
    }

    fn constant(&self, kind: i64, shape: &[usize], data: Vec<u8>) -> Value<'_> {
        let name = self.fresh_name("Constant");
        self.initialise(&name, kind, shape, &data);
        self.value(name)
    }

    fn initialise(&self, name: &str, kind: i64, shape: &[usize], data: &[u8]) {
        let tensor = shape.iter().fold(Message::default(), |tensor, &length| tensor.integer(1, length as i64));
        self.push(5, tensor.integer(2, kind).bytes(8, name).bytes(9, data));
    }

    fn fresh_name(&self, kind: &str) -> String {
        format!("{kind}_{}", self.names.borrow().len())
    }

    fn value(&self, name: String) -> Value<'_> {
        let mut names = self.names.borrow_mut();
        names.push(name);
        Value { graph: self, index: names.len() - 1 }
    }

    fn push(&self, field: u64, part: Message) {
        self.body.replace(self.body.take().bytes(field, part));
    }
}

/// The name, type and shape of an input or output.
fn description(name: &str, axes: &[Axis]) -> Message {
    let lengths = axes.iter().map(|axis| match *axis {
        Axis::Fixed(length) => Message::default().integer(1, length as i64),
        Axis::Named(name) => Message::default().bytes(2, name),
    });
    let shape = lengths.fold(Message::default(), |shape, length| shape.bytes(1, length));
    let tensor = Message::default().integer(1, FLOAT).bytes(2, shape);
    Message::default().bytes(1, name).bytes(2, Message::default().bytes(1, tensor))
}

impl Value<'_> {
    /// Applies an operator of one input and no attributes.
    pub fn map(self, operator: &str) -> Self {
        self.graph.apply(operator, &[self], &[])
    }

    /// Applies an operator of two inputs, of which the second is a constant.
    pub fn with(self, operator: &str, constant: f32) -> Self {
        self.graph.apply(operator, &[self, self.graph.scalar(constant)], &[])
    }

    /// The part from `start` to `end` along `axis`. Negative positions count from the end.
    pub fn slice(self, axis: i64, start: i64, end: i64) -> Self {
        let [start, end, axis] = [start, end, axis].map(|value| self.graph.integers(&[value]));
        self.graph.apply("Slice", &[self, start, end, axis], &[])
    }

    pub fn join(axis: i64, parts: &[Self]) -> Self {
        parts[0].graph.apply("Concat", parts, &[Attribute::Integer("axis", axis)])
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Value<'_> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.graph.apply(stringify!($operator), &[self, other], &[])
            }
        }

        impl $operator<f32> for Value<'_> {
            type Output = Self;
            fn $method(self, other: f32) -> Self {
                self.with(stringify!($operator), other)
            }
        }
    )*};
}

arithmetic!(Add add, Sub sub, Mul mul, Div div);
