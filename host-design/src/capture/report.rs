//! What was taken from a record.

use std::fmt;

/// What was taken from a record. Its `Display` is one line for the user.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Report {
    /// The column or the difference that was read, for a file.
    pub signal: Option<String>,
    /// The frequency. For changing cycles, their number over the time spent switching.
    pub frequency_hz: f64,
    /// How many periods were used.
    pub periods: usize,
    /// Half the swing: the mean over steady periods, or that of the largest changing cycle.
    pub peak_flux_t: f64,
    /// The same swing in volt-seconds, for a voltage.
    pub swing_v_s: Option<f64>,
    /// The mean voltage that was taken out as probe offset, for a voltage.
    pub offset_v: Option<f64>,
    /// Whether the cycles keep changing, and so every loop is scored by itself and averaged over time.
    pub cycle_by_cycle: bool,
    /// Where the part that was used starts, in the record's own time.
    pub start_s: f64,
    /// Where it ends.
    pub end_s: f64,
    /// The share of that time with no switching, which counts as lossless.
    pub idle_share: f64,
    /// Whether the flux of a voltage rests at one end of its swing, which is then taken as zero.
    pub starts_from_zero: bool,
    /// Whether samples are missing, so that only the longest unbroken part was used.
    pub has_holes: bool,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(signal) = &self.signal {
            write!(f, "{signal}: ")?;
        }
        let (periods, khz) = (self.periods, self.frequency_hz / 1e3);
        match (self.cycle_by_cycle, periods) {
            (true, _) => write!(f, "{periods} changing cycles at a mean of {khz:.1} kHz")?,
            (false, 1) => write!(f, "1 period at {khz:.1} kHz")?,
            (false, _) => write!(f, "{periods} periods at {khz:.1} kHz")?,
        }
        write!(f, " from {:.2} to {:.2} µs", self.start_s * 1e6, self.end_s * 1e6)?;
        let largest = if self.cycle_by_cycle { "largest " } else { "" };
        write!(f, ", {largest}peak flux {:.1} mT", self.peak_flux_t * 1e3)?;
        if let (Some(swing_v_s), Some(offset_v)) = (self.swing_v_s, self.offset_v) {
            write!(f, ", swing {:.2} V·µs, offset of {offset_v:.3} V removed", swing_v_s * 1e6)?;
        }
        if self.idle_share >= 0.005 {
            write!(f, ", idle {:.0} % of the time", self.idle_share * 100.0)?;
        }
        if self.starts_from_zero {
            f.write_str("; the flux rests at one end of its swing")?;
        }
        if self.has_holes {
            f.write_str("; samples are missing, so this is the longest unbroken part")?;
        }
        Ok(())
    }
}
