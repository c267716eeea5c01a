//! Scores, and the Markdown tables that show them.

use cahr_core::{Options, Path, Prediction};
use cahr_model::batch::predict_row;
use cahr_model::statistics::{mean, quantile};
use cahr_model::{Dataset, OwnedModel};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Prints a row. A figure that does not apply is NaN.
pub fn print_row(label: &str, figures: impl IntoIterator<Item = f64>) {
    let cell = |figure: f64| if figure.is_nan() { " – |".to_owned() } else { format!(" {figure:.2} |") };
    println!("| {label} |{}", figures.into_iter().map(cell).collect::<String>());
}

/// The mean of each column, over the figures that apply.
pub fn means<const N: usize>(rows: &[(&str, [f64; N])]) -> [f64; N] {
    std::array::from_fn(|index| mean(rows.iter().map(|(_, figures)| figures[index]).filter(|figure| !figure.is_nan())))
}

/// Prints a table with a row for each material, and the columns' means.
pub fn print_table<const N: usize>(headings: [&str; N], rows: &[(&str, [f64; N])]) {
    println!("\n| Material | {} |\n|---|{}", headings.join(" | "), "---|".repeat(N));
    rows.iter().for_each(|(name, figures)| print_row(name, *figures));
    print_row("Mean", means(rows));
}

/// The answers that a model gives by default, each with its row's loss.
pub struct Answers {
    found: Vec<(Prediction, f64)>,
    rows: usize,
}

impl Answers {
    pub fn new(model: &OwnedModel, dataset: &Dataset, path: Path) -> Self {
        let answer = |row: &cahr_model::dataset::Row| {
            predict_row(model, &row.flux, row.point, Options { path, ..Options::default() }, &mut [])
        };
        let found = dataset.rows.iter().filter_map(|row| Some((answer(row).ok()?, row.loss_w_per_m3.into())));
        Self { found: found.collect(), rows: dataset.rows.len() }
    }

    /// The answers of several materials together, with as many rows of each so that they count alike.
    pub fn pooled<'a>(each: impl Iterator<Item = &'a Self>) -> Self {
        const ROWS_EACH: usize = 2000;
        let evenly = |one: &'a Self| (0..ROWS_EACH).filter_map(|at| one.found.get(at * one.found.len() / ROWS_EACH));
        let found: Vec<_> = each.flat_map(evenly).copied().collect();
        Self { rows: found.len(), found }
    }

    pub fn answered_percent(&self) -> f64 {
        100.0 * self.found.len() as f64 / self.rows as f64
    }

    pub fn error_percent(&self, share: f64) -> f64 {
        quantile(
            self.found.iter().map(|(found, loss)| 100.0 * (f64::from(found.loss_w_per_m3) / loss - 1.0).abs()),
            share,
        )
    }

    /// A quantile of the rows' losses over the model's.
    pub fn ratio(&self, share: f64) -> f64 {
        quantile(self.found.iter().map(|(found, loss)| loss / f64::from(found.loss_w_per_m3)), share)
    }

    /// The per cent of answers whose band holds the row's loss, and the median of its top over its bottom.
    pub fn band(&self) -> [f64; 2] {
        self.covered(1)
    }

    /// The same for the fit band.
    pub fn fit_band(&self) -> [f64; 2] {
        self.covered(3)
    }

    fn covered(&self, low: usize) -> [f64; 2] {
        let ends = || {
            self.found
                .iter()
                .map(move |(found, loss)| (f64::from(found.losses()[low]), f64::from(found.losses()[low + 1]), *loss))
        };
        [
            mean(ends().map(|(low, high, loss)| 100.0 * f64::from((low..=high).contains(&loss)))),
            quantile(ends().map(|(low, high, _)| high / low), 0.5),
        ]
    }
}
