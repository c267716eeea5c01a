//! What the network is shown: an example, at a random phase, with the faults that real captures have.

use cahr_core::waveform::{remove_mean, resample};
use cahr_core::{FAST_SAMPLES, OperatingPoint, SAMPLES, Waveform};
use cahr_model::dataset::{Flux, Period};
use fastrand::Rng;
use std::f32::consts::TAU;
use std::sync::LazyLock;

/// A waveform and the loss to learn for it.
#[derive(Clone)]
pub(crate) struct Example {
    pub flux: Flux,
    /// Whether the flux is free of a rig's droop.
    pub is_ideal: bool,
    pub peak_t: f32,
    pub field_a_per_m: Option<Period>,
    pub point: OperatingPoint,
    pub ln_loss: f32,
    /// What its error of ln P counts for, where a measured row's counts for one.
    pub weight: f32,
}

/// A change to a waveform that should leave its loss alone. Sizes are shares of the peak.
#[derive(Clone, Copy)]
pub(crate) enum Fault {
    None,
    /// White noise of this RMS, from this place in [`NOISE`].
    Noise(f32, usize),
    /// Only one sample in this many.
    Coarse(usize),
    /// The sag that a winding's resistance causes, as the share of the flux that leaks away in a period.
    Droop(f32),
}

impl Fault {
    /// A random fault, most often none. Measured waveforms have their own droop.
    pub fn random(random: &mut Rng, ideal: bool) -> Self {
        /// The largest noise and droop.
        const NOISE_RMS: f32 = 0.015;
        const LEAKED_SHARE: f32 = 0.5;
        // In per cent: often enough to be learnt, and seldom enough to cost little on clean waveforms.
        match random.u8(..100) {
            0..5 => Self::Noise(NOISE_RMS * random.f32(), random.usize(..NOISE.len() - SAMPLES)),
            5..7 => Self::Coarse(if random.u8(..4) == 0 { 16 } else { 8 }),
            7..10 if ideal => Self::Droop(LEAKED_SHARE * random.f32() * random.f32()),
            _ => Self::None,
        }
    }

    fn apply(self, peak_t: f32, flux_t: &mut [f32; SAMPLES]) {
        match self {
            Self::None => {}
            Self::Noise(size, start) => cahr_model::algebra::add_scaled(flux_t, size * peak_t, &NOISE[start..]),
            Self::Coarse(step) => resample(&flux_t.iter().copied().step_by(step).collect::<Vec<_>>(), flux_t),
            Self::Droop(share) => {
                let mut leaked = 0.0;
                for sample in flux_t.iter_mut() {
                    leaked += *sample * (share / SAMPLES as f32);
                    *sample -= leaked;
                }
                remove_mean(flux_t);
            }
        }
    }
}

/// Unit Gaussian noise, drawn once because fresh noise would cost more than the network.
static NOISE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let mut random = Rng::with_seed(0);
    (0..1 << 18).map(|_| gaussian(&mut random)).collect()
});

pub(crate) fn gaussian(random: &mut Rng) -> f32 {
    (-2.0 * (1.0 - random.f32()).ln()).sqrt() * (TAU * random.f32()).cos()
}

/// A second showing of a draw. It has no label, but physics says how its loss compares with the draw's.
#[derive(Clone, Copy)]
pub(crate) enum Variant {
    /// Upside down, for a shape that leans neither way: the same loss.
    Inverted,
    /// At a slightly lower frequency: less loss.
    Slower,
    /// At a slightly lower peak: less loss.
    Smaller,
}

/// One showing of an example.
pub(crate) struct Draw<'a> {
    pub example: &'a Example,
    /// The sample that the period starts at, from 0 to 7. The fast path then computes this phase.
    pub phase: usize,
    pub fault: Fault,
    pub variant: Option<Variant>,
}

/// The waveforms of a [`Draw`].
pub(crate) struct Drawn {
    pub flux_t: [f32; SAMPLES],
    /// The measured H at the phase's samples.
    pub field_a_per_m: Option<[f32; FAST_SAMPLES]>,
    /// Whether that H is free of a rig's ringing.
    pub is_ideal: bool,
    noisy: bool,
}

impl<'a> Draw<'a> {
    /// The example as it is, at a random phase.
    pub fn plain(example: &'a Example, random: &mut Rng) -> Self {
        Self { example, phase: random.usize(..8), fault: Fault::None, variant: None }
    }

    /// The example at a random phase, and sometimes with a fault.
    pub fn disturbed(example: &'a Example, random: &mut Rng) -> Self {
        let fault = Fault::random(random, example.is_ideal);
        Self { fault, ..Self::plain(example, random) }
    }

    pub fn render(&self) -> Drawn {
        let Self { example, phase, fault, .. } = *self;
        let mut flux_t = [0.0; SAMPLES];
        // A waveform that does not render stays flat, and core refuses that.
        let _ = example.flux.render(&mut flux_t);
        fault.apply(example.peak_t, &mut flux_t);
        flux_t.rotate_left(phase);
        let field = example.field_a_per_m.as_ref().map(|field| std::array::from_fn(|at| field[8 * at + phase]));
        Drawn { flux_t, field_a_per_m: field, is_ideal: example.is_ideal, noisy: matches!(fault, Fault::Noise(..)) }
    }
}

impl Drawn {
    /// The slope of the flux at each of the phase's samples, per step, unless noise would swamp it.
    pub fn flux_changes(&self) -> Option<[f32; FAST_SAMPLES]> {
        // The change across a whole step does not alias; the second difference takes out most of its blur.
        let across: [f32; FAST_SAMPLES] =
            std::array::from_fn(|at| self.flux_t[8 * at + 4] - self.flux_t[(8 * at + SAMPLES - 4) % SAMPLES]);
        let near = |at: usize| across[(at + 1) % FAST_SAMPLES] + across[(at + FAST_SAMPLES - 1) % FAST_SAMPLES];
        (!self.noisy).then(|| std::array::from_fn(|at| across[at] + (2.0 * across[at] - near(at)) / 24.0))
    }
}
