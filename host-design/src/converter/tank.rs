//! The steady state of an LLC's tank, solved in the time domain.
//!
//! Everything is normalised: volts by the bridge's amplitude, time by √(Lr·Cr), and current by volts over √(Lr/Cr).
//! Between two events of the rectifier the circuit is a plain resonance, so each step is exact.

use super::specification::{Load, root};
use std::f64::consts::PI;

/// The steps in half a period. Their mean voltages keep a sine's swing within 0.2 %.
pub(super) const STEPS: usize = 32;
/// The rectifier can stop, and start the other way, within one step.
const MAX_EVENTS: usize = 4;
const TOLERANCE: f64 = 1e-9;
/// Newton's method takes about five steps from a good start. Where it fails, the circuit is left to settle a while.
const NEWTON_STEPS: usize = 12;
const SETTLING_STEPS: usize = 40;
const MAX_ATTEMPTS: usize = 30;
/// The frequencies that are searched, over the series resonance.
pub(super) const FREQUENCIES: [f64; 2] = [0.2, 10.0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tank {
    /// The magnetising over the resonant inductance.
    pub inductance_ratio: f64,
    pub load: Load,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct State {
    pub resonant_current: f64,
    capacitor_voltage: f64,
    pub magnetising_current: f64,
}

/// The half period in which the bridge is positive. The other is its negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Steady {
    pub frequency: f64,
    /// The reflected output voltage.
    gain: f64,
    /// The state at the start, and after each step.
    pub states: [State; STEPS + 1],
}

/// The resonant current, the capacitor's voltage and the rectifier's current at the start, and the gain.
/// The third is often exactly zero, where the slopes jump, so it has to be an unknown of its own.
type Unknowns = [f64; 4];

impl Tank {
    /// The state after `time`, with the rectifier conducting in the direction of `sign`, or not at all for zero.
    fn after(&self, from: State, sign: f64, gain: f64, time: f64) -> State {
        let impedance = if sign == 0.0 { (1.0 + self.inductance_ratio).sqrt() } else { 1.0 };
        let (sin, cos) = libm::sincos(time / impedance);
        let (source, current) = (1.0 - sign * gain, from.resonant_current);
        let resonant_current = current * cos + (source - from.capacitor_voltage) / impedance * sin;
        let ramped = from.magnetising_current + sign * gain * time / self.inductance_ratio;
        State {
            resonant_current,
            capacitor_voltage: source - (source - from.capacitor_voltage) * cos + current * impedance * sin,
            magnetising_current: if sign == 0.0 { resonant_current } else { ramped },
        }
    }

    /// The primary's voltage while the rectifier is off.
    fn open_voltage(&self, state: State) -> f64 {
        (1.0 - state.capacitor_voltage) * self.inductance_ratio / (1.0 + self.inductance_ratio)
    }

    /// Half a period from `start`, and the mean rectified current.
    fn half_period(&self, [current, voltage, rectified, gain]: Unknowns, frequency: f64) -> (Steady, f64) {
        let mut state =
            State { resonant_current: current, capacitor_voltage: voltage, magnetising_current: current - rectified };
        let (mut states, mut charge) = ([state; STEPS + 1], 0.0);
        let from_rest = |state| Some(self.open_voltage(state)).filter(|v| v.abs() >= gain).map_or(0.0, f64::signum);
        let mut sign = if rectified.abs() < TOLERANCE { from_rest(state) } else { rectified.signum() };
        for kept in &mut states[1..] {
            let mut left = PI / frequency / STEPS as f64;
            for event in 1..=MAX_EVENTS {
                let room = |state: State| match sign {
                    0.0 => gain - self.open_voltage(state).abs(),
                    _ => sign * (state.resonant_current - state.magnetising_current),
                };
                let (mut time, mut next) = (left, self.after(state, sign, gain, left));
                let switches = room(next) < 0.0 && event < MAX_EVENTS;
                if switches {
                    time = root(0.0, left, |time| room(self.after(state, sign, gain, time)));
                    next = self.after(state, sign, gain, time);
                }
                let magnetising_charge = 0.5 * (state.magnetising_current + next.magnetising_current) * time;
                charge += sign * (next.capacitor_voltage - state.capacitor_voltage - magnetising_charge);
                (state, left) = (next, left - time);
                if !switches {
                    break;
                }
                sign = Some(from_rest(state)).filter(|&next_sign| next_sign != sign).unwrap_or(0.0);
            }
            *kept = state;
        }
        (Steady { frequency, gain, states }, charge * frequency / PI)
    }

    /// How far the end of the half period is from the negative of its start, and the current from the load's.
    fn mismatch(&self, start: Unknowns, frequency: f64) -> Unknowns {
        let (steady, rectified) = self.half_period(start, frequency);
        let end = steady.states[STEPS];
        [
            start[0] + end.resonant_current,
            start[1] + end.capacitor_voltage,
            start[2] + end.resonant_current - end.magnetising_current,
            self.load.watts_at(start[3]) / start[3] - rectified,
        ]
    }

    /// The start that the first harmonic alone would give.
    fn first_harmonic(&self, frequency: f64) -> Unknowns {
        let (reactance, magnetising) = (frequency - 1.0 / frequency, self.inductance_ratio * frequency);
        let (conductance, real) = (self.load.watts_at(1.0) * PI * PI / 8.0, 1.0 + reactance / magnetising);
        let square = real * real + (reactance * conductance).powi(2);
        // The primary's voltage, as the amplitudes of the bridge's sine and of the cosine.
        let [sine, cosine] = [real, -reactance * conductance].map(|part| part * 4.0 / PI / square);
        let currents = [sine * conductance + cosine / magnetising, cosine * conductance - sine / magnetising];
        [currents[1], -currents[0] / frequency, cosine * conductance, 1.0 / square.sqrt()]
    }

    fn newton(&self, mut at: Unknowns, frequency: f64) -> Option<Unknowns> {
        const NUDGE: f64 = 1e-7;
        let size = |mismatch: Unknowns| mismatch.iter().map(|part| part * part).sum::<f64>().sqrt();
        for _ in 0..NEWTON_STEPS {
            let mismatch = self.mismatch(at, frequency);
            if size(mismatch) < TOLERANCE {
                return Some(at);
            }
            let slopes = std::array::from_fn(|unknown| {
                let mut nudged = at;
                nudged[unknown] += NUDGE;
                let moved = self.mismatch(nudged, frequency);
                std::array::from_fn(|part| (moved[part] - mismatch[part]) / NUDGE)
            });
            let step = solve(slopes, mismatch);
            let mut tries =
                [1.0, 0.5, 0.25, 0.1].into_iter().map(|share| std::array::from_fn(|i| at[i] - share * step[i]));
            at = tries
                .find(|&next: &Unknowns| next[3] > 0.0 && size(self.mismatch(next, frequency)) < size(mismatch))?;
        }
        None
    }

    fn settle(&self, mut at: Unknowns, frequency: f64) -> Option<Steady> {
        /// How far the output moves in half a period for each unit of spare current, as with a large capacitor.
        const OUTPUT_STEP: f64 = 0.05;
        for _ in 0..MAX_ATTEMPTS {
            if let Some(found) = self.newton(at, frequency) {
                return Some(self.half_period(found, frequency).0);
            }
            for _ in 0..SETTLING_STEPS {
                let mismatch = self.mismatch(at, frequency);
                (0..3).for_each(|part| at[part] -= 0.5 * mismatch[part]);
                at[3] = (at[3] - OUTPUT_STEP * mismatch[3]).max(0.5 * at[3]);
            }
        }
        None
    }

    /// The steady state at a frequency, if the tank can supply the load there.
    pub fn at_frequency(&self, frequency: f64) -> Option<Steady> {
        self.settle(self.first_harmonic(frequency), frequency)
    }

    /// The steady state at the highest frequency that gives this gain, which is where a controller settles.
    pub fn at_gain(&self, gain: f64) -> Option<Steady> {
        /// Small enough not to step over the peak of the gain.
        const DOWNWARDS: f64 = 0.96;
        const HALVINGS: usize = 30;
        // At the wanted output the load is a fixed current, which any lower output can supply too.
        let tank = Self { load: Load::Current { amps: self.load.watts_at(gain) / gain }, ..*self };
        let reaching = |frequency| tank.at_frequency(frequency).filter(|steady| steady.gain >= gain);
        let (mut low, mut high) = (1.0, FREQUENCIES[1]);
        if reaching(high).is_some() {
            return None;
        }
        while reaching(low).is_none() {
            (low, high) = (low * DOWNWARDS, low);
            if low < FREQUENCIES[0] {
                return None;
            }
        }
        for _ in 0..HALVINGS {
            let middle = (low * high).sqrt();
            *(if reaching(middle).is_some() { &mut low } else { &mut high }) = middle;
        }
        reaching(low).filter(|steady| steady.gain < gain * (1.0 + 1e-3))
    }
}

/// The weights of `columns` that add up to `target`, by elimination with pivoting.
fn solve(columns: [Unknowns; 4], target: Unknowns) -> Unknowns {
    let mut rows: [[f64; 5]; 4] =
        std::array::from_fn(|row| std::array::from_fn(|column| columns.get(column).unwrap_or(&target)[row]));
    for column in 0..4 {
        let largest = (column..4).max_by(|&a, &b| rows[a][column].abs().total_cmp(&rows[b][column].abs()));
        rows.swap(column, largest.unwrap_or(column));
        let pivot = rows[column].map(|cell| cell / rows[column][column]);
        for row in &mut rows {
            *row = std::array::from_fn(|cell| row[cell] - row[column] * pivot[cell]);
        }
        rows[column] = pivot;
    }
    rows.map(|row| row[4])
}
