//! One period of evenly spaced samples, with no times.

use cahr_core::controller::MIN_ADC_SAMPLES;

use super::signal::{ends_on_its_start, mean, swing};

/// The flux at each sample, and the mean voltage that was taken out. Recorded flux comes back as it is.
pub(super) fn period(mut values: Vec<f64>, is_voltage: bool, period_s: f64) -> Result<(Vec<f64>, f64), String> {
    if ends_on_its_start(&values, is_voltage) {
        values.pop();
    }
    let count = values.len();
    if count < MIN_ADC_SAMPLES {
        return Err(format!("a period without times needs at least {MIN_ADC_SAMPLES} samples, and this has {count}"));
    }
    if !is_voltage {
        let steepest = values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f64::max);
        if (values[count - 1] - values[0]).abs() > 2.0 * steepest + 0.03 * swing(&values) {
            return Err("the flux does not return to its start, so this is not one whole period".into());
        }
        return Ok((values, 0.0));
    }
    // Each voltage holds for its step, which is exact for square waves.
    let (offset_v, mut sum) = (mean(&values), 0.0);
    for value in &mut values {
        let step = (*value - offset_v) * period_s / count as f64;
        *value = sum;
        sum += step;
    }
    let centre = mean(&values);
    values.iter_mut().for_each(|value| *value -= centre);
    Ok((values, offset_v))
}
