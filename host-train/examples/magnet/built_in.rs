//! Making the base and the built-in models.

use crate::data::{
    self, BASE_FILE, CURVES, Data, EARLIER, FROM_DATASHEETS, OTHERS, SINE_BIAS, fit, for_each, model_file, source,
    split,
};
use crate::report::{Answers, Result};
use cahr_core::{OperatingPoint, Options, Path, Shape};
use cahr_model::batch::predict_row;
use cahr_model::{OwnedModel, store};
use cahr_train::{Base, Settings};
use sha2::{Digest, Sha256};

const MANIFEST_FILE: &str = "core/models/manifest.txt";

/// How far other cores lie below and above MagNet's, in ln P at 95 %. Other benches read lower more often than higher:
/// their medians are 0.78 to 1.08 of MagNet's, and their rows spread about 30 % around that.
const MAGNET_SPREAD: [f32; 2] = [0.43, 0.245];

/// The band of a material reaches at least these quantiles of its earlier campaign.
const EARLIER_QUANTILES: [f64; 2] = [0.03, 0.97];

pub fn base(data: &Data) -> Result<()> {
    let datasets = for_each(&OTHERS, |material| Ok((material, data.for_built_in(material)?)))?;
    cahr_io::atomic::write(source(BASE_FILE), Base::train(datasets.as_slice().try_into()?)?.to_bytes())?;
    eprintln!("trained the base");
    Ok(())
}

/// The same model, with a band that reaches the earlier campaign's rows, but for those that are kept for scoring.
fn with_other_cores(data: &Data, material: &str, model: OwnedModel) -> Result<OwnedModel> {
    let Some([_, earlier]) = data.rows_of(material, EARLIER)?.map(split) else { return Ok(model) };
    let [low, high] =
        EARLIER_QUANTILES.map(|share| Answers::new(&model, &earlier, Path::Compact).ratio(share).ln() as f32);
    let mut table = *model.compact().ok_or("a new model has a compact one")?.table();
    table.doubt.spread = [MAGNET_SPREAD[0].max(-low), MAGNET_SPREAD[1].max(high)].map(Into::into);
    Ok(store::assemble(model.info(), &table, &model.weights())?)
}

pub fn measured(data: &Data, materials: &[&'static str]) -> Result<()> {
    for_each(materials, |material| {
        let settings =
            Settings { curves: data.rows_of(material, CURVES)?, spread: Some(MAGNET_SPREAD), ..Settings::default() };
        let model = with_other_cores(data, material, fit(material, &data.for_built_in(material)?, settings)?)?;
        Ok(store::save(&model, source(&model_file(material)))?)
    })?;
    Ok(())
}

pub fn from_datasheets(data: &Data, materials: &[&'static str]) -> Result<()> {
    for_each(materials, |material| {
        let curves = data.rows_of(material, CURVES)?.ok_or(format!("{CURVES} has no rows of {material}"))?;
        let model = fit(material, &curves, Settings { is_datasheet: true, ..Settings::default() })?;
        Ok(store::save(&model, source(&model_file(material)))?)
    })?;
    Ok(())
}

/// The SHA-256 of a file, or of a folder's files one after the other in the order of their names.
fn hash(path: &std::path::Path) -> Result<String> {
    let mut files: Vec<_> = match path.read_dir() {
        Ok(entries) => entries.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?,
        Err(_) => vec![path.to_owned()],
    };
    files.sort();
    let mut hasher = Sha256::new();
    for file in files {
        std::io::copy(&mut std::fs::File::open(file)?, &mut hasher)?;
    }
    Ok(format!("{:x}", hasher.finalize()))
}

/// Records what the base and the models were made from, and what they are.
pub fn write_manifest(data: &Data) -> Result<()> {
    let parts = |material| ["train", "check", "bias-train.csv"].map(|part| format!("{material}/{part}"));
    let inputs = data::measured().into_iter().flat_map(parts).chain([CURVES, SINE_BIAS, EARLIER].map(String::from));
    let models = data::measured().into_iter().chain(FROM_DATASHEETS).map(model_file);
    let mut text = String::from(
        "# SHA-256 of the inputs under DATA, and of the outputs. A folder's files are joined in order of name.\n",
    );
    for input in inputs.filter(|input| data.0.join(input).exists()) {
        text += &format!("{}  DATA/{input}\n", hash(&data.0.join(&input))?);
    }
    for output in [BASE_FILE.to_owned()].into_iter().chain(models) {
        text += &format!("{}  {output}\n", hash(&source(&output))?);
    }
    text += "# Each model's loss on the default path, for a triangle of duty 0.3 and 50 mT at 200 kHz and 80 °C.\n";
    for material in data::measured().into_iter().chain(FROM_DATASHEETS) {
        let (shape, point) = (Shape::Triangle { peak_t: 0.05, duty: 0.3 }, OperatingPoint::new(200e3, 80.0));
        let found = predict_row(&data::built_in(material)?, &shape, point, Options::default(), &mut [])?;
        text += &format!("{} W/m3 in {material}\n", found.loss_w_per_m3);
    }
    Ok(cahr_io::atomic::write(source(MANIFEST_FILE), text)?)
}
