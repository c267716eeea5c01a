//! Lines and expressions in the part of SPICE that ngspice and LTspice read alike.
//!
//! Each signal is a current into one ohm, which takes half the equations of a voltage source. Powers, `limit`, tables
//! and conditions are spelled differently in the two programs, so none is used. ngspice drops the braces in a B
//! source, so there they hold only a parameter's name.

use cahr_core::perceptron::{Dense, Perceptron};
use cahr_core::range::Interval;
use std::fmt::{self, Display};

/// Longer lines are continued.
const WIDTH: usize = 116;

/// A node. It displays as its voltage.
#[derive(Clone)]
pub(super) struct Node(pub String);

impl Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v({})", self.0)
    }
}

#[derive(Default)]
pub(super) struct Netlist(pub String);

impl Netlist {
    pub fn line(&mut self, line: impl Display) {
        let mut column = 0;
        for word in line.to_string().split(' ') {
            if column > 0 {
                let is_full = column + word.len() > WIDTH;
                self.0 += if is_full { "\n+ " } else { " " };
                column = if is_full { 2 } else { column + 1 };
            }
            self.0 += word;
            column += word.len();
        }
        self.0.push('\n');
    }

    pub fn comment(&mut self, text: &str) {
        self.0 += &format!("* {text}\n");
    }

    /// Defines a parameter, and returns its name.
    pub fn parameter(&mut self, name: &str, expression: impl Display) -> String {
        self.line(format!(".param {name}={{{expression}}}"));
        name.to_owned()
    }

    /// A node with one ohm to ground.
    pub fn node(&mut self, node: &str) -> Node {
        self.line(format!("R{node} {node} 0 1"));
        Node(node.to_owned())
    }

    /// A node whose voltage is an expression. That must be finite whatever the voltages in it are, since the solver
    /// tries wild ones.
    pub fn signal(&mut self, node: &str, expression: impl Display) -> Node {
        self.line(format!("B{node} 0 {node} I={expression}"));
        self.node(node)
    }

    /// A node whose voltage is a constant plus weighted voltages. Linear sources are far quicker than an expression.
    pub fn sum<'a>(
        &mut self,
        node: &str,
        constant: impl Display,
        terms: impl IntoIterator<Item = (impl Display, &'a Node)>,
    ) -> Node {
        self.line(format!("I{node} 0 {node} {constant}"));
        for (index, (weight, Node(input))) in terms.into_iter().enumerate() {
            self.line(format!("G{node}_{index} 0 {node} {input} 0 {weight}"));
        }
        self.node(node)
    }

    /// A capacitor that gives one ohm a time constant of so many periods.
    pub fn capacitor(&mut self, node: &str, periods: f32) {
        self.line(format!("C{node} {node} 0 {{{periods}*period_s}}"));
    }

    /// The output of a perceptron.
    pub fn perceptron<const I: usize, const A: usize, const B: usize>(
        &mut self,
        name: &str,
        layers: &Perceptron<I, A, B>,
        inputs: [String; I],
    ) -> Node {
        let inputs = std::array::from_fn(|index| self.signal(&format!("{name}_in{index}"), &inputs[index]));
        let first = self.layer(&format!("{name}_a"), &layers.first, &inputs).map(|sum| self.bend(&sum));
        let second = self.layer(&format!("{name}_b"), &layers.second, &first).map(|sum| self.bend(&sum));
        let [output] = self.layer(name, &layers.last, &second);
        output
    }

    fn layer<const I: usize, const O: usize>(
        &mut self,
        name: &str,
        layer: &Dense<I, O>,
        inputs: &[Node; I],
    ) -> [Node; O] {
        std::array::from_fn(|index| {
            let weights = layer.weights.iter().map(|row| row[index].get());
            self.sum(&format!("{name}{index}"), layer.biases[index].get(), weights.zip(inputs))
        })
    }

    pub fn bend(&mut self, input: &Node) -> Node {
        self.signal(&format!("{}t", input.0), format!("{input}/(1+0.25*{input}*{input})"))
    }
}

/// Weighted terms, each with its sign in front, to follow a first term.
pub(super) fn products(weights: impl IntoIterator<Item = f32>, terms: &[String]) -> String {
    let used = weights.into_iter().zip(terms).filter(|(weight, _)| *weight != 0.0);
    used.map(|(weight, term)| format!(" {weight:+}*{term}")).collect()
}

pub(super) fn nearest(span: Interval, value: impl Display) -> String {
    format!("min(max({value},{}),{})", span.min, span.max)
}

pub(super) fn limit(value: impl Display, bound: f32) -> String {
    nearest(Interval::new(-bound, bound), value)
}

/// How far `position` has come along each step between evenly spaced points. The outer two go on past the ends.
pub(super) fn ramps(position: &str, points: usize) -> Vec<String> {
    let ramp = |step: usize| match step {
        0 => format!("min({position},1)"),
        _ if step + 2 == points => format!("max({position}-{step},0)"),
        _ => nearest(Interval::new(0.0, 1.0), format!("{position}-{step}")),
    };
    (0..points - 1).map(ramp).collect()
}
