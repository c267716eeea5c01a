//! The circuit that finds a loop's size, pace and shape from the winding's voltage.
//!
//! Flux is in units of a site's origin, and its slope in those of a triangle of that peak at the stated frequency.
//! The pace is the mean slope over the swing, so the stated frequency only sets how long the circuit averages.

use super::netlist::{Netlist, Node, nearest};
use cahr_core::compact::site::ORIGIN;
use cahr_core::loops::LONGEST_PAUSES;
use cahr_core::range::Interval;
use std::f32::consts::TAU;
use std::fmt::Display;

/// The capacitor, inductor and capacitor of a third-order Bessel ladder of unit delay, from the source to the load.
const BESSEL: [f32; 3] = [5.0 / 6.0, 12.0 / 25.0, 1.0 / 6.0];

/// The delay of each mean, in periods. It leaves 1.7 % of the ripple, and settles in twice as long.
const DELAY: f32 = 1.5;

/// The time constant of a peak detector, in periods. It misses about 1 % of the tip of a triangle with a duty of 0.1.
const ATTACK: f32 = 0.002;

/// Two pairs of peak detectors are emptied in turn, each once in so many periods. So one of them has always seen a
/// whole period, and none has to droop.
const MEMORY: f32 = 3.0;

/// A pair is emptied while a cosine is above this, which is for 0.3 periods.
const EMPTIED_ABOVE: f32 = 0.95;

/// The conductance that empties it, for each unit of the cosine above that. It leaves under 1 % of an old peak.
const EMPTYING: f32 = 500.0;

/// The time constant, in periods, between the meter and the model. With it a shorter time step always converges.
const SMOOTHING: f32 = 0.2;

/// A smaller peak or slope counts as this, 60 µT, so that an idle winding has a finite resistance.
const FLOOR: f32 = 1e-3;

/// Logarithms of ratios stop here. Only means that have not settled get so far.
const WILDEST: f32 = 12.0;

/// The voltages that describe the loop, named as in `cahr_core`'s `Site` and `Form`.
pub(super) struct Reading {
    pub pace: Node,
    pub size: Node,
    pub root: Node,
    pub first: Node,
    pub second: Node,
    pub dwell: Node,
    pub asymmetry: Node,
    /// From the mean to the farther tip. The travel bounds it while the flux still finds its middle.
    pub reach_t: String,
}

/// The running mean of an expression.
fn mean(netlist: &mut Netlist, node: &str, expression: impl Display) -> Node {
    netlist.line(format!("B{node} 0 {node}_in I={expression}"));
    netlist.capacitor(&format!("{node}_in"), BESSEL[0] * DELAY);
    netlist.line(format!("L{node} {node}_in {node} {{{}*period_s}}", BESSEL[1] * DELAY));
    netlist.capacitor(node, BESSEL[2] * DELAY);
    netlist.node(node)
}

/// The greatest value of `flux` in the last few periods.
fn greatest(netlist: &mut Netlist, node: &str, flux: impl Display) -> Node {
    let [early, late] = [("a", ""), ("b", "-")].map(|(pair, sign)| {
        let node = format!("{node}_{pair}");
        let gap = format!("({flux}-v({node}))");
        let emptying = format!("{EMPTYING}*max({sign}v(turn)-{EMPTIED_ABOVE},0)");
        netlist.line(format!("B{node} 0 {node} I={}*max({gap},0) +{emptying}*{gap}", 1.0 / ATTACK));
        // The resistor gives the operating point a path to ground.
        netlist.line(format!("R{node} {node} 0 1000"));
        netlist.capacitor(&node, 1.0);
        format!("v({node})")
    });
    netlist.signal(node, format!("max({early},{late})"))
}

fn smoothed(netlist: &mut Netlist, node: &str, expression: String) -> Node {
    let voltage = netlist.signal(node, expression);
    netlist.capacitor(node, SMOOTHING);
    voltage
}

/// Adds the meter across the nodes `a` and `b`.
pub(super) fn read(netlist: &mut Netlist) -> Reading {
    netlist.comment("dB/dt. It is zero at the operating point, so that the means start empty.");
    netlist.parameter("per_volt", format!("period_s/({}*turns_area)", 4.0 * ORIGIN[1]));
    let slope = netlist.signal("slope", format!("v(a,b)*{{per_volt}}*min(time/({ATTACK}*{{period_s}}),1)"));

    netlist.comment("The charge in a filter is the integral of its input less its mean: the flux, free of drift.");
    let drift = mean(netlist, "drift", &slope);
    let [at_source, at_load] = [BESSEL[0], BESSEL[2]].map(|share| 4.0 * share * DELAY);
    let flux = netlist.signal("flux", format!("{at_source}*v(drift_in)+{at_load}*{drift}"));

    netlist.comment("Peak detectors, in two pairs that are emptied in turn.");
    netlist.signal("turn", format!("cos({}*time/{{period_s}})", TAU / MEMORY));
    let (top, bottom) = (greatest(netlist, "top", &flux), greatest(netlist, "bottom", format!("-{flux}")));
    let peak = netlist.signal("peak", format!("0.5*({top}+{bottom})"));
    let peak = format!("max({peak},{FLOOR})");

    netlist.comment("Means of the flux, of its square, and of powers of its slope.");
    let (level, square) = (mean(netlist, "level", &flux), mean(netlist, "square", format!("{flux}*{flux}")));
    let steepness = format!("abs({slope})");
    let mut moment = |node: &str, factor: &str, power: f32| {
        format!("max({},{:e})", mean(netlist, node, format!("{steepness}{factor}")), libm::powf(FLOOR, power))
    };
    let travel = moment("travel", "", 1.0);
    let root = moment("moment_root", &format!("*sqrt({steepness}+1e-9)"), 1.5);
    let first = moment("moment_first", &format!("*{steepness}"), 2.0);
    let second = moment("moment_second", &format!("*{slope}*{slope}"), 3.0);
    let lean = mean(netlist, "lean", format!("{steepness}*{slope}"));

    netlist.comment("The loop's size, pace and shape.");
    let size = smoothed(netlist, "size", format!("ln({peak})"));
    let cycles = smoothed(netlist, "cycles", format!("ln({travel}/{peak})"));
    let off_middle = netlist.signal("off_middle", format!("{level}-0.5*({top}-{bottom})"));
    let spread = format!("({square}-{level}*{level}+0.5*{off_middle}*{off_middle})/({peak}*{peak})");
    let spread = netlist.signal("spread", spread);
    let dwell = smoothed(netlist, "dwell", format!("ln({})", nearest(Interval::new(0.25, 3.0), format!("3*{spread}"))));
    let asymmetry = smoothed(netlist, "asymmetry", format!("min({lean}*{lean}/({first}*{first}),1)"));
    let [root, first, second] =
        [("root", root, 1.5), ("first", first, 2.0), ("second", second, 3.0)].map(|(name, moment, power)| {
            let ratio = nearest(Interval::new(0.0, WILDEST * power), format!("ln({moment})-{power}*ln({travel})"));
            smoothed(netlist, &format!("whole_{name}"), ratio)
        });

    netlist.comment("Long pauses are cut, since the ferrite has relaxed by then.");
    let cut = format!("max({root}-{LONGEST_PAUSES},0)");
    netlist.parameter("stated_pace", format!("ln(1/({}*period_s))", ORIGIN[0]));
    let pace = netlist.signal("pace", format!("{{stated_pace}}+{cycles}+2*{cut}"));
    let root = netlist.signal("root", format!("{root}-{cut}"));
    let first = netlist.signal("first", format!("max({first}-2*{cut},2*{root})"));
    let second = netlist.signal("second", format!("max({second}-4*{cut},2*{first})"));
    let reach_t = format!("{}*(min({peak},{travel})+abs({off_middle}))", ORIGIN[1]);
    Reading { pace, size, root, first, second, dwell, asymmetry, reach_t }
}
