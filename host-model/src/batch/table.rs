//! A CSV table with each row's inputs and its answer or refusal.

use super::parallel::Outcome;
use cahr_core::OperatingPoint;
use cahr_io::csv;

const INPUTS: &str = "frequency_hz,peak_flux_t,temperature_c,";
const ANSWER: &str = "loss_w_per_m3,loss_low_w_per_m3,loss_high_w_per_m3,fit_low_w_per_m3,fit_high_w_per_m3,\
                      evidence,estimated_because,refusal\n";

/// The columns that depend on where the rows come from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Columns {
    /// Whether a row is a textbook shape, with a rise and a fall.
    pub(super) has_shape: bool,
    pub(super) has_measured_loss: bool,
}

/// What a row says beside its operating point.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Details<'a> {
    /// The user's other cells as CSV, each ended by a comma.
    pub(super) notes: &'a [u8],
    pub(super) peak_flux_t: f32,
    pub(super) rise_fall: Option<(f32, f32)>,
    pub(super) measured_w_per_m3: Option<f32>,
}

impl Columns {
    pub(super) fn header(self, note_names: &[String]) -> Vec<u8> {
        let shape = if self.has_shape { "rise,fall," } else { "" };
        let measured = if self.has_measured_loss { "measured_loss_w_per_m3," } else { "" };
        let own = format!("{INPUTS}{shape}bias_a_per_m,{measured}{ANSWER}");
        let mut text = Vec::new();
        for name in note_names {
            // Two columns of one name would hide one of them from most readers.
            let is_taken = own.trim_end().split(',').any(|taken| taken == name);
            csv::push_text(&mut text, &if is_taken { format!("input_{name}") } else { name.clone() });
            text.push(b',');
        }
        text.extend_from_slice(own.as_bytes());
        text
    }

    pub(super) fn push_row(self, text: &mut Vec<u8>, point: OperatingPoint, details: Details, outcome: &Outcome) {
        text.extend_from_slice(details.notes);
        let mut push = |value: Option<f32>| {
            value.into_iter().for_each(|value| csv::push_number(text, value));
            text.push(b',');
        };
        [point.frequency_hz, details.peak_flux_t, point.temperature_c].map(Some).into_iter().for_each(&mut push);
        if self.has_shape {
            let (rise, fall) = details.rise_fall.unzip();
            [rise, fall].into_iter().for_each(&mut push);
        }
        push(Some(outcome.map_or(point.bias_a_per_m, |answer| answer.bias_a_per_m)));
        if self.has_measured_loss {
            push(details.measured_w_per_m3);
        }
        outcome.map(|answer| answer.losses().map(Some)).unwrap_or_default().into_iter().for_each(push);
        match outcome {
            Ok(answer) => {
                text.extend_from_slice(answer.evidence().name().as_bytes());
                text.push(b',');
                for (index, reason) in answer.estimated_because.iter().enumerate() {
                    text.extend((index > 0).then_some(b' '));
                    text.extend_from_slice(reason.name().as_bytes());
                }
                text.push(b',');
            }
            Err(cause) => {
                text.extend_from_slice(b",,");
                csv::push_text(text, &cause.to_string());
            }
        }
        text.push(b'\n');
    }
}
