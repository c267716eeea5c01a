//! The options that describe a material from its datasheet.

use cahr_design::Unit;
use cahr_train::{Properties, Steinmetz};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(next_help_heading = "Datasheet")]
pub struct DatasheetArguments {
    /// The rows are points read off a maker's curves, not measurements
    #[arg(long, conflicts_with_all = ["from", "curves"])]
    datasheet: bool,
    /// An equation k·f^alpha·B^beta·(ct0 − ct1·T + ct2·T²) in Hz, T and °C, with its ranges; may be repeated. Such as
    /// k=3.2,alpha=1.4,beta=2.6,frequency=25k:200k,peak=50m:250m,temperature=100 with optionally unit=kW/m3, ct0, ct1, ct2
    #[arg(long, value_name = "KEY=VALUE,...", value_parser = steinmetz, conflicts_with_all = ["from", "curves"])]
    pub steinmetz: Vec<Steinmetz>,
    /// A table of the maker's curves, whose trends carry your measurements further
    #[arg(long, value_name = "TABLE")]
    pub curves: Option<PathBuf>,
    /// Saturation flux density, such as 490mT@25,390mT@100 [default: the catalogue's for --name, or a usual ferrite's]
    #[arg(long, value_name = "TESLA[@CELSIUS],...", value_parser = figure(Unit::Tesla), value_delimiter = ',')]
    saturation: Vec<(f32, f32)>,
    /// Relative initial permeability, such as 2200 or 2200@25,4000@100 [default: likewise]
    #[arg(long, value_name = "MU_R[@CELSIUS],...", value_parser = figure(Unit::Plain), value_delimiter = ',')]
    permeability: Vec<(f32, f32)>,
    /// Curie point [default: likewise]
    #[arg(long, value_name = "CELSIUS", value_parser = |text: &str| parse(Unit::Celsius, text))]
    curie: Option<f64>,
}

impl DatasheetArguments {
    pub fn is_datasheet(&self) -> bool {
        self.datasheet || !self.steinmetz.is_empty()
    }

    pub fn properties(&self) -> Properties {
        let (saturation_t, permeability) = (self.saturation.clone(), self.permeability.clone());
        Properties { saturation_t, permeability, curie_c: self.curie.map(|celsius| celsius as f32) }
    }
}

fn parse(unit: Unit, text: &str) -> Result<f64, String> {
    unit.parse(text)
}

/// Reads `VALUE@CELSIUS` as (°C, value). A datasheet's figures are for 25 °C unless it says otherwise.
fn figure(unit: Unit) -> impl Fn(&str) -> Result<(f32, f32), String> + Clone {
    move |text| {
        let (value, celsius) = text.split_once('@').unwrap_or((text, "25"));
        Ok((parse(Unit::Celsius, celsius)? as f32, parse(unit, value)? as f32))
    }
}

fn steinmetz(text: &str) -> Result<Steinmetz, String> {
    const KEYS: [&str; 10] = ["k", "alpha", "beta", "frequency", "peak", "temperature", "unit", "ct0", "ct1", "ct2"];
    let mut values = [None; KEYS.len()];
    for pair in text.split(',') {
        let known = pair.split_once('=').and_then(|(key, value)| {
            Some((KEYS.iter().position(|known| known.eq_ignore_ascii_case(key.trim()))?, value))
        });
        let (index, value) =
            known.ok_or_else(|| format!("{pair:?} is not KEY=VALUE with one of {}", KEYS.join(", ")))?;
        if values[index].replace(value.trim()).is_some() {
            return Err(format!("{} is given twice", KEYS[index]));
        }
    }
    let needed = |index: usize| values[index].ok_or_else(|| format!("{}=… is needed", KEYS[index]));
    let span = |index, unit| {
        let text = needed(index)?;
        let (from, to) = text.split_once(':').unwrap_or((text, text));
        Ok::<_, String>([parse(unit, from)?, parse(unit, to)?])
    };
    let per_unit = match values[6].unwrap_or("W/m3").replace('³', "3").as_str() {
        "W/m3" => 1.0,
        "kW/m3" | "mW/cm3" => 1e3,
        "W/cm3" => 1e6,
        other => return Err(format!("the unit is {other:?}, not W/m3, kW/m3, mW/cm3 or W/cm3")),
    };
    let term = |index: usize, usual| {
        if values[7..].iter().any(Option::is_some) { parse(Unit::Plain, needed(index)?) } else { Ok(usual) }
    };
    Ok(Steinmetz {
        k: parse(Unit::Plain, needed(0)?)? * per_unit,
        alpha: parse(Unit::Plain, needed(1)?)?,
        beta: parse(Unit::Plain, needed(2)?)?,
        temperature_terms: [term(7, 1.0)?, term(8, 0.0)?, term(9, 0.0)?],
        frequency_hz: span(3, Unit::Hertz)?,
        peak_flux_t: span(4, Unit::Tesla)?,
        temperature_c: span(5, Unit::Celsius)?,
    })
}
