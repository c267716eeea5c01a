//! Scores of the built-in models on rows that they have not seen.

use crate::data::{CURVES, Data, EARLIER, built_in, split};
use crate::report::{Answers, Result, print_table};
use cahr_core::Path;
use cahr_model::evaluate::evaluate;

pub fn score(data: &Data, materials: &[&'static str]) -> Result<()> {
    let (mut network, mut compact, mut biased, mut others) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for &material in materials {
        let model = built_in(material)?;
        let (measured, ideal) = (data.unseen(material, "check")?, data.unseen(material, "check-ideal")?);
        let full_rate = data.read_if_there(material, "full-rate")?;
        let figures = |path| -> Result<_> {
            let (score, on_ideal) = (evaluate(&model, &measured, path)?, evaluate(&model, &ideal, path)?);
            let full_rate = full_rate.as_ref().map(|rows| evaluate(&model, rows, path)).transpose()?;
            Ok([
                score.errors.mean_percent,
                score.errors.p95_percent,
                score.errors.p99_percent,
                on_ideal.errors.p95_percent,
                full_rate.map_or(f64::NAN, |score| score.errors.mean_percent),
                score.fit_coverage_percent,
                on_ideal.fit_coverage_percent,
                100.0 * (score.out_of_range + score.unanswered) as f64 / score.rows as f64,
                score.field_median_percent.unwrap_or(f64::NAN),
            ])
        };
        network.push((material, figures(Path::Full)?));
        compact.push((material, figures(Path::Compact)?));

        let [mut rows, _] = data.biased(material)?;
        if let Some(range) = model.info().bias {
            let with = Answers::new(&model, &rows, Path::Full);
            rows.rows.iter_mut().for_each(|row| row.point.bias_a_per_m = 0.0);
            let ignored = Answers::new(&model, &rows, Path::Full).error_percent(0.95);
            let errors = [0.5, 0.95].map(|share| with.error_percent(share));
            biased.push((
                material,
                [range.max_a_per_m.into(), errors[0], errors[1], ignored, with.fit_band()[0], with.answered_percent()],
            ));
        }
        let [earlier, _] = split(data.rows_of(material, EARLIER)?.unwrap_or_default());
        let curves = data.rows_of(material, CURVES)?.unwrap_or_default();
        let [earlier, curves, own] = [&earlier, &curves, &ideal].map(|rows| Answers::new(&model, rows, Path::Full));
        let maker_ratio = model.info().maker_ratio.map_or(f64::NAN, f64::from);
        others.push((material, [own.band()[1], earlier.ratio(0.5), earlier.band()[0], maker_ratio, curves.band()[0]]));
    }
    let headings =
        ["Mean", "p95", "p99", "p95, ideal", "Mean, full rate", "In fit band", "The same, ideal", "Refused", "H"];
    print_table(headings, &network);
    print_table(headings, &compact);
    print_table(["Largest bias, A/m", "Median", "p95", "p95, bias ignored", "In fit band", "Answered"], &biased);
    print_table(
        ["Band's top over bottom", "Earlier campaign over cahr", "In band", "Maker over cahr", "In band"],
        &others,
    );
    Ok(())
}
