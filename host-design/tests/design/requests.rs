use crate::{assert_close, request};
use cahr_design::sweep::TableFormat;
use cahr_design::{Field, Record, Request, Sweep, Value, cores, predict, predict_smoothly, rank, read_record};

const SINE: &str = "--material N27 --sine --frequency 100k --peak 50m --temperature 60";
const BRIDGE: &str = "--converter half-bridge --vin 400 --frequency 100k --fast";

#[test]
fn a_request_survives_json() {
    let json =
        r#"{"material":"n87","segments":[[4e-6,12],[6e-6,-8]],"turns":[8,9],"area":"32.6mm2","fast":true,"gap":null}"#;
    let expected =
        r#"{"material":["n87"],"segments":[[4e-6,12.0],[6e-6,-8.0]],"turns":[8.0,9.0],"area":0.0000326,"fast":true}"#;
    let written = serde_json::to_value(Request::from_json(json).unwrap()).unwrap();
    assert_eq!(written, serde_json::from_str::<serde_json::Value>(expected).unwrap());
    assert_eq!(serde_json::to_value(serde_json::from_value::<Request>(written.clone()).unwrap()).unwrap(), written);
    for (json, field) in
        [(r#"{"peak":"80mV"}"#, Some(Field::Peak)), (r#"{"sine":3}"#, Some(Field::Sine)), (r#"{"peek":1}"#, None)]
    {
        assert_eq!(Request::default().explain(&Request::from_json(json).unwrap_err()).field, field);
    }
}

#[test]
fn a_refusal_names_its_field() {
    for (options, field) in [
        ("--temperature 298", Field::Temperature),
        ("--frequency 100", Field::Frequency),
        ("--peak 80", Field::Peak),
        ("--material N99", Field::Material),
        ("--core e42", Field::Core),
        ("--core etd34 --area 97mm2", Field::Area),
        ("--vin 12", Field::Vin),
        ("--dc-current 1 --inductance 10uH", Field::Turns),
        ("--dc-current 1 --inductance 10uH --turns 8 --area 32.6", Field::Area),
        ("--dc-current 1 --turns 8 --path-length 54mm --gap 0.5", Field::Gap),
        ("--dc-current 1 --turns 8 --area 32.6mm2 --path-length 4.5", Field::PathLength),
        ("--area 32.6mm2 --volume 0.5", Field::Volume),
        ("--area 32.6mm2 --volume 1760cm3", Field::Volume),
        ("--max-loss 1", Field::MaxLoss),
    ] {
        let request = request(&format!("{SINE} {options}"));
        assert_eq!(request.explain(&predict(&request).unwrap_err()).field, Some(field), "{options}");
    }
    let request = request(&format!("{BRIDGE} --material N87 --core etd34 --turns 3 --temperature 60"));
    assert_eq!(request.explain(&predict(&request).unwrap_err()).field, Some(Field::Turns));
}

#[test]
fn cores_are_found_as_people_type_them() {
    for (typed, name) in [
        ("etd34", "ETD 34/17/11"),
        ("ETD 34/17/11", "ETD 34/17/11"),
        ("EF-25", "E 25/13/7"),
        ("pq2620", "PQ 26/20"),
        ("rm8", "RM 8"),
        ("R25x15x10", "T 25/15/10"),
    ] {
        assert_eq!(cores::select(typed).unwrap().iter().map(|core| core.name).collect::<Vec<_>>(), [name]);
    }
    let choices = cores::select("pq26").unwrap_err().to_string();
    assert!(choices.contains("PQ 26/20") && choices.contains("PQ 26/25"), "{choices}");
    assert_eq!((cores::select("etd").unwrap().len(), cores::select("pq26*").unwrap().len()), (10, 2));
    assert!(["", "etd3", "nothing*"].iter().all(|typed| cores::select(typed).is_err()));
    for core in cores::all().iter().step_by(7) {
        assert_eq!(cores::select(core.name).unwrap(), [core]);
    }
}

#[test]
fn a_stack_is_a_wider_core() {
    let answer = |options: &str| {
        predict(&request(&format!("{BRIDGE} --material N87 --temperature 60 {options}"))).unwrap().answer
    };
    let (single, pair) = (answer("--core etd34 --turns 40"), answer("--core etd34 --stack 2 --turns 20"));
    assert_close(pair.watts().unwrap()[0], 2.0 * single.watts().unwrap()[0]);
}

#[test]
fn a_record_in_memory_is_read_once_for_any_turns() {
    let volts = |index: i32| if index % 100 < 50 { 20 } else { -20 };
    let text: String = (0..600).map(|index| format!("{},{}\n", f64::from(index) * 1e-7, volts(index))).collect();
    let with = |turns: u32, record: Record| {
        let mut request = request(&format!("--material N87 --temperature 60 --area 50mm2 --turns {turns}"));
        request.set(Field::Voltage, Value::Record(record)).unwrap();
        request
    };
    let file = Record::Bytes("scope.csv".into(), format!("time,v\n{text}").into_bytes().into());
    let read = Record::Read(read_record(&with(10, file.clone())).unwrap().unwrap());
    let loss = |request: Request| predict(&request).unwrap().answer.watts_per_m3()[0];
    assert_close(loss(with(15, read)), loss(with(15, file)));
}

#[test]
fn any_number_core_or_material_can_be_swept() {
    let options = "--material N87,3C95 --core etd34,etd39 --turns 30:50:5 --vin 380,400 --temperature 80";
    let (request, mut table) = (request(&format!("{BRIDGE} {options}")), Vec::new());
    let tally = Sweep::new(&request).unwrap().write_table(&mut table, TableFormat::Csv, |_| {}).unwrap();
    assert_eq!((tally.rows, tally.refused), (40, 0));
    let table = String::from_utf8(table).unwrap();
    assert!(
        table.starts_with(
            "material,core,vin_v,turns,frequency_hz,temperature_c,peak_flux_t,bias_a_per_m,loss_w_per_m3,"
        )
    );
    let point = crate::request(&format!("{BRIDGE} --material 3C95 --core etd34 --turns 35 --temperature 80"));
    let at = predict(&point).unwrap().answer.prediction;
    let row = format!("3C95,ETD 34/17/11,400,35,100000,80,{},0,{},", at.peak_flux_t, at.loss_w_per_m3);
    assert!(table.lines().nth(27).unwrap().starts_with(&row), "{row}\n{table}");
}

#[test]
fn a_ranking_finds_the_fewest_turns() {
    let buck = "--converter buck --vin 48 --vout 12 --load 3 --frequency 200k --fast --temperature 80 --max-loss 100mW";
    for (design, limit) in [
        (format!("{BRIDGE} --temperature 80 --max-loss 500mW"), 0.5),
        (format!("{BRIDGE} --ambient 40 --max-temperature 70 --max-loss 100"), 100.0),
        (format!("{buck} --inductance 22uH"), 0.1),
        (format!("{buck} --gap 0.5mm"), 0.1),
    ] {
        let ranking = rank(&request(&format!("{design} --material N27,N49 --core etd29,pq2620"))).unwrap();
        assert!(ranking.ranked.len() >= 3, "{design}: {ranking:?}");
        assert!(ranking.ranked.is_sorted_by_key(|entry| entry.answer.volume_m3));
        for entry in &ranking.ranked {
            let (core, turns) = (entry.choice.core.unwrap().replace(' ', ""), entry.choice.turns.unwrap());
            let pair = format!("{design} --material {} --core {core}", entry.choice.material);
            let every = rank(&request(&format!("{pair} --turns 1:{turns}:{turns}"))).unwrap();
            assert_eq!((&every.ranked[0].choice, every.ranked[0].answer), (&entry.choice, entry.answer));
            assert!(entry.answer.watts().unwrap()[0] <= limit);
        }
    }
    let crowded = rank(&request(&format!(
        "{BRIDGE} --temperature 80 --max-loss 1 --material N87 --core etd19,etd49 --wire-area 2mm2"
    )));
    assert_eq!(crowded.unwrap().refused[0].choice.core, Some("ETD 19/14/8"));
}

#[test]
fn a_smooth_answer_has_the_true_slope_at_tiny_steps() {
    let at = |turns: f64| request(&format!("{BRIDGE} --material N87 --core etd34 --ambient 40.3 --turns {turns}"));
    let (exact, smooth) = (
        |turns| predict(&at(turns)).unwrap().answer.watts_per_m3()[0],
        |turns| predict_smoothly(&at(turns)).unwrap().1[0].1,
    );
    for turns in [40.0, 43.21, 57.7] {
        assert_close(smooth(turns), exact(turns));
        let slopes = (smooth(turns + 1e-8) - smooth(turns)) / 1e-8 / (exact(turns + 0.5) - exact(turns - 0.5));
        assert!((slopes - 1.0).abs() < 0.02, "{slopes}");
    }
}
