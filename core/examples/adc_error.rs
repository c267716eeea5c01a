//! Measures what sampling costs: the 95th percentile of the loss's change, over shapes and sampling instants.

use cahr_core::controller::{Core, CoreState, Estimator, Segment, Winding};
use cahr_core::{SAMPLES, Shape, Waveform, Workspace, materials};

const FREQUENCY_HZ: f32 = 100e3;
const INSTANTS: usize = 23;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (turns, area_m2) = (10.0, 1e-4);
    let estimator = Estimator::new(materials::N87.load()?, Core::new(turns, area_m2, 1e-5)?);
    let (workspace, state) = (&mut Workspace::new(), CoreState::at(50.0));
    let mut sine = [0.0; SAMPLES];
    Shape::Sine { peak_t: 1.0 }.render(&mut sine)?;
    let mut shapes = vec![sine.map(|volts| (1.0 / SAMPLES as f32, volts * 0.63)).to_vec()];
    for share in (11..=50).step_by(3).map(|percent| percent as f32 / 100.0) {
        let level = 0.2 / share;
        shapes.push(vec![(share, level), (1.0 - share, -0.2 / (1.0 - share))]);
        shapes.push(vec![(share, level), (0.5 - share, 0.0), (share, -level), (0.5 - share, 0.0)]);
    }

    println!("samples  flux: p95  accepted   volts: p95  accepted");
    for count in [32, 48, 64, 96, 128, 256, 512] {
        let mut errors = [Vec::new(), Vec::new()];
        for shape in &shapes {
            let period: Vec<_> =
                shape.iter().map(|(time, volts)| Segment::new(time / FREQUENCY_HZ, volts * 100.0)).collect();
            let exact_w = estimator.segments(workspace, &period, state)?.loss_w;
            let corners: Vec<_> = Winding::new(turns, area_m2)?.segments(&period)?.corners().collect();
            for instant in 0..INSTANTS {
                let offset = (instant as f32 + 0.5) / INSTANTS as f32;
                let sample = |index| at(&period, &corners, (index as f32 + offset) / count as f32);
                let (flux_t, volts): (Vec<_>, Vec<_>) = (0..count).map(sample).unzip();
                let estimates = [
                    estimator.flux_samples(workspace, &flux_t, FREQUENCY_HZ, state),
                    estimator.voltage_samples(workspace, &volts, FREQUENCY_HZ, state),
                ];
                for (errors, estimate) in errors.iter_mut().zip(estimates) {
                    errors.extend(estimate.map(|estimate| (estimate.loss_w / exact_w - 1.0).abs() * 100.0));
                }
            }
        }
        print!("{count:7}");
        for mut errors in errors {
            errors.sort_by(f32::total_cmp);
            let p95 = errors.get(errors.len() * 95 / 100).unwrap_or(&f32::NAN);
            print!("{p95:10.1} %{:7} %", 100 * errors.len() / (shapes.len() * INSTANTS));
        }
        println!();
    }
    Ok(())
}

/// The flux density and the voltage at a share of the period.
fn at(period: &[Segment], corners: &[(f32, f32)], time: f32) -> (f32, f32) {
    let last = corners.len() - 1;
    let index = corners.partition_point(|corner| corner.0 <= time).min(last);
    let (from, to) = (if index == 0 { (0.0, corners[last].1) } else { corners[index - 1] }, corners[index]);
    (from.1 + (to.1 - from.1) * (time - from.0) / (to.0 - from.0), period[index].volts)
}
