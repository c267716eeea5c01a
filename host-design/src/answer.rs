//! The loss of one design, and the names under which every interface shows it.

use crate::units::Unit;
use cahr_core::{Evidence, Prediction, Reason};
use serde::ser::{Serialize, SerializeMap, Serializer};

/// The loss of one design in one material. In JSON it has the keys of its [`Column`]s that have a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Answer {
    /// The loss per volume, its bands, and the frequency, peak and bias that it is for.
    pub prediction: Prediction,
    /// The core temperature, as given or as solved for.
    pub temperature_c: f32,
    /// The relative permeability, if the bias was worked out with it.
    pub permeability: Option<f32>,
    /// The thermal resistance, if it was estimated from the core's size.
    pub estimated_resistance_k_per_w: Option<f32>,
    /// Whether a core at the top of the band would find no steady temperature in the valid range, short of saturation.
    pub may_overheat: bool,
    /// The core's effective volume.
    pub volume_m3: Option<f64>,
}

/// One number of an [`Answer`]: a JSON key, a column of a table, and an attribute in Python.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// Its name, which includes the unit.
    pub name: &'static str,
    /// Its value, if the answer has one.
    pub of: fn(&Answer) -> Option<f32>,
}

const fn column(name: &'static str, of: fn(&Answer) -> Option<f32>) -> Column {
    Column { name, of }
}

impl Column {
    /// The operating point, as given or as worked out.
    pub const POINT: &[Self] = &[
        column("frequency_hz", |answer| Some(answer.prediction.frequency_hz)),
        column("peak_flux_t", |answer| Some(answer.prediction.peak_flux_t)),
        column("temperature_c", |answer| Some(answer.temperature_c)),
        column("bias_a_per_m", |answer| Some(answer.prediction.bias_a_per_m)),
    ];
    /// The loss per volume and its band.
    pub const LOSS: &[Self] = &[
        column("loss_w_per_m3", |answer| Some(answer.prediction.loss_w_per_m3)),
        column("loss_low_w_per_m3", |answer| Some(answer.prediction.loss_low_w_per_m3)),
        column("loss_high_w_per_m3", |answer| Some(answer.prediction.loss_high_w_per_m3)),
    ];
    /// The same in watts, given a volume.
    pub const WATTS: &[Self] = &[
        column("loss_w", |answer| answer.in_watts(answer.prediction.loss_w_per_m3)),
        column("loss_low_w", |answer| answer.in_watts(answer.prediction.loss_low_w_per_m3)),
        column("loss_high_w", |answer| answer.in_watts(answer.prediction.loss_high_w_per_m3)),
    ];
    /// How far the answer can be trusted, and how near the core is to its limit.
    pub const FURTHER: &[Self] = &[
        column("fit_low_w_per_m3", |answer| Some(answer.prediction.fit_low_w_per_m3)),
        column("fit_high_w_per_m3", |answer| Some(answer.prediction.fit_high_w_per_m3)),
        column("saturation_margin", |answer| answer.prediction.saturation_margin),
    ];
    /// The thermal resistance, where none was given.
    pub const ESTIMATED_RESISTANCE: Self =
        column("estimated_thermal_resistance_k_per_w", |answer| answer.estimated_resistance_k_per_w);
    /// The relative permeability, where the bias was worked out with it.
    pub const PERMEABILITY: Self = column("permeability", |answer| answer.permeability);
    /// What was assumed in working it out.
    pub const ASSUMED: &[Self] = &[Self::PERMEABILITY, Self::ESTIMATED_RESISTANCE];

    /// Every column.
    pub fn all() -> impl Iterator<Item = &'static Self> + Clone {
        [Self::LOSS, Self::WATTS, Self::POINT, Self::FURTHER, Self::ASSUMED].into_iter().flatten()
    }
}

impl Answer {
    /// A prediction at a known temperature, for no core in particular.
    pub fn new(prediction: Prediction, temperature_c: f32) -> Self {
        Self {
            prediction,
            temperature_c,
            permeability: None,
            estimated_resistance_k_per_w: None,
            may_overheat: false,
            volume_m3: None,
        }
    }

    fn in_watts(&self, w_per_m3: f32) -> Option<f32> {
        self.volume_m3.map(|volume_m3| (f64::from(w_per_m3) * volume_m3) as f32)
    }

    /// The loss and the two ends of its band, per volume.
    pub fn watts_per_m3(&self) -> [f64; 3] {
        let Prediction { loss_w_per_m3, loss_low_w_per_m3, loss_high_w_per_m3, .. } = self.prediction;
        [loss_w_per_m3, loss_low_w_per_m3, loss_high_w_per_m3].map(f64::from)
    }

    /// The same in watts, if the volume is known.
    pub fn watts(&self) -> Option<[f64; 3]> {
        self.volume_m3.map(|volume_m3| self.watts_per_m3().map(|loss| loss * volume_m3))
    }

    /// The same in watts if the volume is known, and otherwise per volume.
    pub fn loss(&self) -> (Unit, [f64; 3]) {
        self.watts().map_or((Unit::WattPerCubicMetre, self.watts_per_m3()), |watts| (Unit::Watt, watts))
    }

    /// The names of the quantities for which it is estimated.
    pub fn reasons(&self) -> Vec<&'static str> {
        self.prediction.estimated_because.iter().map(Reason::name).collect()
    }

    /// What it rests on, in words, such as `estimated for temperature and bias`.
    pub fn evidence(&self) -> String {
        match self.prediction.evidence() {
            Evidence::Estimated => format!("estimated for {}", self.prediction.estimated_because),
            other => other.name().to_owned(),
        }
    }

    /// The frequency and the peak, in words.
    pub fn excitation(&self) -> String {
        let at = self.prediction;
        format!("{}, {} peak", Unit::Hertz.format(at.frequency_hz), Unit::Tesla.format(at.peak_flux_t))
    }

    /// The temperature and the bias, in words.
    pub fn state(&self) -> String {
        let bias = Unit::AmperePerMetre.format(self.prediction.bias_a_per_m);
        format!("{}, DC bias {bias}", Unit::Celsius.format(self.temperature_c))
    }
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for Column { name, of } in Column::all() {
            of(self).map_or(Ok(()), |value| map.serialize_entry(name, &value))?;
        }
        map.serialize_entry("extrapolated", &self.prediction.extrapolated)?;
        if self.may_overheat {
            map.serialize_entry("may_overheat", &true)?;
        }
        map.serialize_entry("evidence", self.prediction.evidence().name())?;
        map.serialize_entry("estimated_because", &self.reasons())?;
        map.end()
    }
}
