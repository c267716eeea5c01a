//! A material's saturation, permeability and Curie point: as given, from the catalogue, or those of a usual ferrite.

use cahr_core::compact::table::{COLDEST_C, STEP_K, TEMPERATURES};
use cahr_model::{Error, Result};

/// The material whose figures stand in for an unknown one's. They are near the median of the catalogue's power ferrites.
const USUAL: &str = "N87";

/// With one figure, saturation is taken to fall as this power of the distance to the Curie point. It is the median of
/// the catalogue.
const USUAL_EXPONENT: f32 = 0.45;

/// What is known of a material besides its losses. Anything left out comes from the catalogue, if the material's name is
/// in it, and otherwise from a usual power ferrite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties {
    /// The saturation flux density, as (°C, T).
    pub saturation_t: Vec<(f32, f32)>,
    /// The relative initial permeability, as (°C, value).
    pub permeability: Vec<(f32, f32)>,
    /// The Curie point.
    pub curie_c: Option<f32>,
}

/// The same at the temperatures of a model's tables.
#[derive(Clone, Copy)]
pub(crate) struct Tabulated {
    pub saturation_t: [f32; TEMPERATURES],
    pub permeability: [f32; TEMPERATURES],
    pub curie_c: f32,
}

/// The temperatures of a model's tables.
pub(crate) fn temperatures_c() -> [f32; TEMPERATURES] {
    std::array::from_fn(|index| COLDEST_C + STEP_K * index as f32)
}

/// The last `N` cells of the catalogue's lines for a material. A figure without a temperature is for 25 °C.
fn listed<const N: usize>(file: &str, name: &str) -> Vec<[f32; N]> {
    let lines = file.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let own = lines.filter(|cells| cells[0].eq_ignore_ascii_case(name));
    own.filter_map(|cells| Some(cells.last_chunk()?.map(|cell: &str| cell.parse().unwrap_or(25.0)))).collect()
}

/// The straight line through the two of the sorted `points` that are nearest around `x`. There must be two.
fn along(points: &[(f32, f32)], x: f32) -> f32 {
    let after = points.partition_point(|point| point.0 < x).clamp(1, points.len() - 1);
    let ((x0, y0), (x1, y1)) = (points[after - 1], points[after]);
    y0 + (y1 - y0) * (x - x0) / (x1 - x0)
}

fn sorted(points: impl IntoIterator<Item = (f32, f32)>) -> Vec<(f32, f32)> {
    let mut points: Vec<_> = points.into_iter().collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points.dedup_by_key(|point| point.0);
    points
}

impl Properties {
    /// The catalogue's figures for a name in any letter case. They are empty if it is not listed.
    pub fn from_catalogue(name: &str) -> Self {
        let saturation = listed::<3>(include_str!("../catalogue/saturation.csv"), name);
        let permeability = listed::<2>(include_str!("../catalogue/initial-permeability.csv"), name);
        Self {
            saturation_t: saturation.iter().map(|&[celsius, tesla, _]| (celsius, tesla)).collect(),
            permeability: permeability.into_iter().map(Into::into).collect(),
            curie_c: saturation.first().map(|&[.., curie_c]| curie_c),
        }
    }

    /// These, with whatever is left out taken from `other`.
    pub(crate) fn or(self, other: Self) -> Self {
        let or = |own: Vec<_>, other| if own.is_empty() { other } else { own };
        Self {
            saturation_t: or(self.saturation_t, other.saturation_t),
            permeability: or(self.permeability, other.permeability),
            curie_c: self.curie_c.or(other.curie_c),
        }
    }

    pub(crate) fn tabulate(self) -> Result<Tabulated> {
        let usual = Self::from_catalogue(USUAL);
        let Self { saturation_t, permeability, curie_c } = self.or(usual.clone());
        let curie_c = within("Curie point", curie_c.unwrap_or_default(), 60.0, 1000.0, " °C")?;
        for &(celsius, tesla) in &saturation_t {
            within("temperature of a saturation flux density", celsius, -200.0, curie_c - 1.0, " °C")?;
            within("saturation flux density", tesla, 0.05, 2.5, " T")?;
        }
        for &(celsius, relative) in &permeability {
            within("temperature of a permeability", celsius, -200.0, 1000.0, " °C")?;
            within("relative permeability", relative, 1.0, 1e6, "")?;
        }

        // Saturation follows a power of the distance to the Curie point, which is a straight line in logarithms.
        let below_curie = |celsius: f32| (curie_c - celsius).max(0.01).ln();
        let mut saturation = sorted(saturation_t.iter().map(|&(celsius, tesla)| (below_curie(celsius), tesla.ln())));
        if let [(x, y)] = saturation[..] {
            saturation.push((x + 1.0, y + USUAL_EXPONENT));
        }
        // Past the last figure the permeability changes as a usual ferrite's does, if that is a power grade, or else stays.
        let (own, usual) = (sorted(permeability), sorted(usual.permeability));
        let permeability_at = |celsius: f32| match own[..] {
            [(at_c, value)] if (1500.0..3000.0).contains(&value) => {
                value * along(&usual, celsius) / along(&usual, at_c)
            }
            [(_, value)] => value,
            [(coldest, _), .., (hottest, _)] => along(&own, celsius.clamp(coldest, hottest)),
            [] => unreachable!("the usual ferrite is in the catalogue"),
        };
        Ok(Tabulated {
            saturation_t: temperatures_c().map(|celsius| along(&saturation, below_curie(celsius)).exp()),
            permeability: temperatures_c().map(permeability_at),
            curie_c,
        })
    }
}

fn within(name: &str, value: f32, min: f32, max: f32, unit: &str) -> Result<f32> {
    let refusal = || format!("the {name} is {value}{unit}, outside the valid range {min} to {max}{unit}");
    (min..=max).contains(&value).then_some(value).ok_or_else(|| Error::Unusable(refusal()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_pass_through_the_catalogue_and_fall_towards_the_curie_point() {
        let n87 = Properties::from_catalogue("n87").tabulate().unwrap();
        assert!((n87.saturation_t[7] - 0.3898).abs() < 1e-4 && (n87.permeability[7] - 3983.0).abs() < 1.0);
        for material in cahr_core::materials::ALL {
            let listed = Properties::from_catalogue(material.name);
            assert!(listed.curie_c.is_some() && !listed.permeability.is_empty(), "{}", material.name);
            let saturation_t = listed.tabulate().unwrap().saturation_t;
            assert!(saturation_t.is_sorted_by(|a, b| a > b) && saturation_t[0] < 0.7, "{}", material.name);
        }
        let in_millitesla = Properties { saturation_t: vec![(25.0, 490.0)], ..Properties::default() };
        assert!(in_millitesla.tabulate().is_err_and(|error| error.to_string().contains("490 T")));
    }
}
