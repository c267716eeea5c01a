use std::f64::consts::TAU;

use cahr_design::capture::Setup;

use crate::{FLUX, SWING_V_S, VOLTS, assert_near, assert_refused, assert_steady, read};

/// 3.4 periods of `pwm(1.0)`, a sample every 50 ns.
fn samples() -> impl Iterator<Item = (usize, f64, f64)> {
    (0..680).map(|n| (n, n as f64 * 50e-9, if (n + 30) % 200 < 80 { 60.0 } else { -40.0 }))
}

pub fn text(header: &str, row: impl Fn(usize, f64, f64) -> String) -> String {
    samples().fold(header.to_owned(), |text, (n, t, v)| text + &row(n, t, v) + "\n")
}

const YOKOGAWA: &str = "\"Header Size\",7,\n\"TraceName\",\"CH1\",\"CH3\",\n\"BlockSize\",680,680,\n\"VUnit\",\"A\",\"V\",\n\
                        \"HResolution\",5.0E-08,5.0E-08,\n\"HUnit\",\"s\",\"s\",\n\"Time\",\"10:31:02.5\",\"10:31:02.5\",\n\n";

/// Each layout with the column to ask for.
pub fn exports() -> Vec<(&'static str, String, Option<&'static str>)> {
    let side =
        ["Record Length,6.8e2", "Sample Interval,5e-8", "Trigger Point,0", ",", ",", "Source,CH1", "Vertical Units,V"];
    let page = "Index   time   v(l)\n--------------------\n";
    vec![
        ("LTspice text", text("time\tV(a,b)\tI(L1)\r\n", |_, t, v| format!("{t:e}\t{v:e}\t1.5\r")), None),
        ("LTspice CSV", text("time,V(N9,d),V(x)\n", |_, t, v| format!("{t:e},{v:e},3")), Some("v(n9, d)")),
        (
            "LTspice step",
            text("time\tV(a)\nStep Information: R=1  (Step: 1/1)\n", |_, t, v| format!("{t:e}\t{v}")),
            None,
        ),
        (
            "two nodes",
            text("time,V(sw),V(out-1)\n", |_, t, v| format!("{t:e},{},40", v + 40.0)),
            Some("V(sw)-V(out-1)"),
        ),
        ("ngspice wrdata", text("", |_, t, v| format!(" {t:e}  0.5  {t:e}  {v:e} ")), Some("4")),
        (
            "ngspice print",
            text(&format!("  Transient Analysis\n{page}"), |n, t, v| {
                format!("{}{n}\t{t:e}\t{v:e}\t", if n % 55 == 54 { format!("\x0c\n{page}") } else { String::new() })
            }),
            None,
        ),
        ("PLECS", text("\"Time / s\",\"Am1\",\"Vm1:Measured voltage\"\n", |_, t, v| format!("{t:e},1,{v}")), Some("3")),
        (
            "SIMBA",
            text("Time [s],L1 - Current [A],Time [s],L1 - Voltage [V]\n", |n, t, v| {
                if n < 600 { format!("{:e},-0,{t:e},{v}", 2.0 * t) } else { format!(",,{t:e},{v}") }
            }),
            None,
        ),
        ("PSIM", text("     Time      VL      Vo\n", |_, t, v| format!("  {t:E}  {v:E}  1.2E+001")), Some("vl")),
        ("numpy", text("# time [us] voltage [mV]\n", |_, t, v| format!("{} {}", t * 1e6, v * 1e3)), None),
        ("pandas", text(",time_ns,v_s\n", |n, t, v| format!("{n},{},{v}", t * 1e9)), None),
        (
            "spreadsheet",
            text("Messung 3\n\nZeit (µs);U (kV)\n", |_, t, v| format!("{};{}", t * 1e6, v / 1e3).replace('.', ",")),
            None,
        ),
        (
            "Tektronix MSO",
            text("Model,MSO54\nSample Interval,5e-08\nRecord Length,680\n,\nTIME,CH1,CH2\n", |_, t, v| {
                format!("{t:e},0.5,{v}")
            }),
            Some("CH2"),
        ),
        ("Tektronix TDS", text("", |n, t, v| format!("{},,{t:.12},  {v:.5},", side.get(n).unwrap_or(&","))), None),
        (
            "Keysight InfiniiVision",
            text("x-axis,1,2\nsecond,Volt,Volt\n", |n, t, v| {
                if (2..678).contains(&n) { format!("{:+E},+1.0E-01,{v:+E}", t - 1e-5) } else { format!("{t:+E},,") }
            }),
            Some("2"),
        ),
        (
            "Keysight Infiniium",
            text("Revision:,0\nPoints:,680\nXInc:,5E-08\nXOrg:,0\nData:,\n", |_, _, v| format!("{v:E}")),
            None,
        ),
        (
            "Rigol DS",
            text("X,CH1,Start,Increment,\nSequence,Volt,-1e-5,5e-08,\n", |n, _, v| format!("{n},{v:e},")),
            Some("CH1"),
        ),
        ("Rigol DHO", text("CH1V,CH2V,t0 =-2e-05, tInc = 5.0e-08,\n", |_, _, v| format!("0.5,{v:e},,")), Some("CH2V")),
        (
            "Rigol DHO with a current",
            text("CH1A,CH2V,t0 =-2e-05, tInc = 5.0e-08,\n", |_, _, v| format!("{v:e},{v:e},,")),
            None,
        ),
        (
            "Rigol DHO with a channel that only rises",
            text("CH1U,CH2V,t0 =-2e-05, tInc = 5.0e-08,\n", |n, _, v| format!("{},{v:e},,", n / 40)),
            Some("Channel 2"),
        ),
        (
            "Tektronix with units",
            text("Horizontal Units,ms,\nVertical Units,A,mV\nLabel,,Vsec\nTIME,CH1,CH2\n", |_, t, v| {
                format!("{},{v},{}", t * 1e3, v * 1e3)
            }),
            None,
        ),
        ("Tektronix label", text("Label,gate,Vsec\nTIME,CH1,CH2\n", |_, t, v| format!("{t:e},1,{v}")), Some("vsec")),
        (
            "Tektronix TDS by its source",
            text("", |n, t, v| format!("{},,{t:.12},  {v:.5},", side.get(n).unwrap_or(&","))),
            Some("ch 1"),
        ),
        ("Rohde & Schwarz", text("in s,C1 in A,C2 in mV\n", |_, t, v| format!("{t:E},{v},{}", v * 1e3)), Some("CH2")),
        ("Rohde & Schwarz, reordered", text("Bench,2\nC1 in V,in s\n", |_, t, v| format!("{v},{t:E}")), Some("C1")),
        ("Rohde & Schwarz RTM", text("[s],CH1[V]\n", |_, t, v| format!("{t:E},{v}")), Some("C1")),
        ("Yokogawa", text(YOKOGAWA, |_, _, v| format!(",1.0,{v:E},")), Some("CH3")),
        ("Yokogawa with times", text(YOKOGAWA, |_, t, v| format!("{t:E},1.0,{v:E},")), None),
        (
            "Siglent",
            text("Sample Interval,CH2:5e-8\nVertical Units,CH2:V\nSource,CH2\nSecond,Value\n", |_, t, v| {
                format!("{t:e},{v}")
            }),
            Some("CH2"),
        ),
        (
            "Xyce",
            text("Index  TIME  V(A)\n", |n, t, v| format!("{n}   {t:e}   {v:e}")) + "End of Xyce(TM) Simulation\n",
            None,
        ),
        ("rounded times", text("Time(s),CH1(V)\n", |_, t, v| format!("{:.4E},{v}", t - 0.025)), Some("1")),
        ("single-precision times", text("t,v\n", |_, t, v| format!("{},{v}", f64::from((t + 1.5) as f32))), None),
        ("units row", text("Time,Channel A\n(ms),(mV)\n\n", |_, t, v| format!("{},{}", t * 1e3, v * 1e3)), None),
    ]
}

#[test]
fn each_export_gives_the_waveform() {
    for (name, text, column) in exports() {
        let capture = read(text, column, &VOLTS).unwrap_or_else(|error| panic!("{name}: {error}"));
        println!("{name}");
        assert_steady(capture.report(), 1e5, SWING_V_S);
    }
}

/// A raw file with `v(sw) - v(x)` as the winding, in the style that `flags` and `kind` name.
pub fn raw(ltspice: bool, flags: &str, kind: &str) -> Vec<u8> {
    let encode = |text: String| -> Vec<u8> {
        if ltspice { text.encode_utf16().flat_map(u16::to_le_bytes).collect() } else { text.into_bytes() }
    };
    let mut file = encode(format!(
        "Title: buck\nPlotname: Transient Analysis\nFlags: {flags}\nNo. Variables: 4\nNo. Points:   680\nVariables:\n\
         \t0\ttime\ttime\n\t1\tv(sw)\tvoltage\n\t2\ti(l1)\tcurrent\n\t3\tv(x)\tvoltage\n{kind}:\n"
    ));
    if kind == "Values" {
        file.extend(encode(text("", |n, t, v| format!("{n}\t{t:e}\n\t{:e}\n\t1.0\n\t40.0\n", v + 40.0))));
        return file;
    }
    let mut cells: Vec<(usize, f64)> = (samples())
        .flat_map(|(n, t, v)| [if ltspice && n % 3 == 0 { -t } else { t }, v + 40.0, 1.0, 40.0].into_iter().enumerate())
        .collect();
    if flags.contains("fastaccess") {
        cells.sort_by_key(|cell| cell.0);
    }
    for (variable, value) in cells {
        if ltspice && variable > 0 && !flags.contains("double") {
            file.extend((value as f32).to_le_bytes());
        } else {
            file.extend(value.to_le_bytes());
        }
    }
    file
}

#[test]
fn each_raw_style_gives_the_waveform() {
    let operating_point = b"Title: x\nPlotname: Operating Point\nFlags: real\nNo. Variables: 1\nNo. Points: 1\n\
                            Variables:\n\t0\tv(x)\tvoltage\nBinary:\n12345678";
    for file in [
        raw(false, "real", "Binary"),
        raw(false, "real", "Values"),
        raw(true, "real forward", "Binary"),
        raw(true, "real forward", "Values"),
        raw(true, "real forward double", "Binary"),
        raw(true, "real forward fastaccess", "Binary"),
        [&operating_point[..], &raw(false, "real", "Binary")].concat(),
    ] {
        assert_steady(read(file, Some("V(sw,x)"), &VOLTS).unwrap().report(), 1e5, SWING_V_S);
    }
    let file = raw(false, "real", "Binary");
    assert_refused(read(&file[..file.len() - 9], Some("sw-x"), &VOLTS), "ends before");
    assert_refused(read(file.repeat(2), Some("sw-x"), &VOLTS), "holds 2 runs");
    assert_refused(read(&operating_point[..], None, &VOLTS), "no transient");
    assert_refused(read(file.clone(), Some("i(l1)"), &VOLTS), "is a current");
    assert_refused(read(file, Some("v(sw)"), &VOLTS), "difference of the winding's two ends");
}

#[test]
fn a_bare_period_is_kept_sample_for_sample() {
    let at_100_khz = Setup { frequency_hz: Some(1e5), ..FLUX };
    let flux_t: Vec<f32> = (0..64).map(|n| 0.01 + 0.1 * (n as f32 / 64.0 * std::f32::consts::TAU).sin()).collect();
    let cells: Vec<String> = flux_t.iter().map(f32::to_string).collect();
    let column = cells.join("\n");
    for text in [column.clone(), cells.join(","), format!("B\n{column}\n{}", cells[0]), column.replace('.', ",")] {
        assert_eq!(read(text, None, &at_100_khz).unwrap().representative().flux_t(), flux_t);
    }
    assert_near(read(format!("B [mT]\n{column}"), None, &at_100_khz).unwrap().report().peak_flux_t, 1e-4, 1e-6);
    assert_refused(read(column, None, &FLUX), "give the frequency");
    assert_refused(read(cells[..48].join("\n"), None, &at_100_khz), "not one whole period");

    let volts = "61\n".repeat(40) + &"-39\n".repeat(60);
    let capture = read(volts, None, &Setup { frequency_hz: Some(1e5), ..VOLTS }).unwrap();
    assert_near(capture.report().swing_v_s.unwrap(), SWING_V_S, 1e-6);
    assert_near(capture.report().offset_v.unwrap(), 1.0, 1e-6);
}

#[test]
fn faults_are_named_with_their_line() {
    let with_row = |row: &str| text("time,a,b\n", |n, t, v| if n == 300 { row.into() } else { format!("{t:e},{v},1") });
    let good = with_row("1.5e-5,-40,1");
    for (text, column, cause) in [
        (good.clone(), None, "the choices are `a`, `b`"),
        (good.clone(), Some("c"), "`c` does not name exactly one column"),
        (good.clone(), Some("b"), "stays at 1"),
        (good.replace("a,b", "a,a"), Some("a"), "`a` (number 2), `a` (number 3)"),
        (good.replace("time", "time (min)"), Some("a"), "line 1: `min` is not a unit of time"),
        (with_row("1.5e-5,,1"), Some("a"), "line 302: the cell of a is empty"),
        (with_row("1.5e-5,inf,1"), Some("a"), "line 302: `inf` in column 2 is not a finite number"),
        (with_row("1.5e-5,1"), Some("a"), "line 302: the row has 2 cells"),
        (with_row("1.5e-5,-40,5,1"), Some("a"), "line 302: the row has 4 cells"),
        (with_row("0,-40,1"), Some("a"), "line 302: time goes back"),
        (with_row("1e-5,-40,1"), Some("a"), "line 302: time goes back from"),
        (good.replace("a,b", "CH1,CH2"), Some("2"), "`2` does not name exactly one column"),
        (format!("Horizontal Units,Hz\n{good}"), Some("a"), "spaced in `Hz`, not in time"),
    ] {
        assert_refused(read(text, column, &VOLTS), cause);
    }
    assert_refused(read(good.replace("a,b", "a [V],b [V]"), Some("a"), &FLUX), "is a voltage, not a flux density");
}

#[test]
fn only_a_voltage_is_taken_as_volts() {
    let with_heading =
        |heading: &str| read(text(&format!("time,{heading}\n"), |_, t, v| format!("{t:e},{v}")), None, &VOLTS);
    for (kind, headings) in [
        (
            "current",
            &["I_L", "IL", "i", "Ipri", "I1", "i(t)", "-I(L1)", "l1#branch", "Am1", "CH2A", "C2 in A", "ch2_mA"][..],
        ),
        ("current", &["Strom", "Voltage source current", "x [Ampere]"]),
        ("magnetic field", &["H (A/m)", "H", "H_core", "x / A/m", "CH1 [Oe]"]),
        ("power", &["P (W)", "P", "Pout", "V(a)*I(L1)", "MATH1 (mW)", "Power"]),
        ("flux density", &["B", "B (mT)", "flux", "B_field"]),
    ] {
        headings
            .iter()
            .for_each(|heading| assert_refused(with_heading(heading), &format!("is a {kind}, not a voltage")));
    }
    for heading in [
        "in",
        "input",
        "IN1",
        "pri",
        "pin",
        "HV",
        "P1",
        "b",
        "hs",
        "phase_a",
        "tx_sec",
        "v_s",
        "I_sense (V)",
        "Power stage voltage",
    ] {
        assert_steady(with_heading(heading).unwrap_or_else(|error| panic!("{error}")).report(), 1e5, SWING_V_S);
    }
}

#[test]
fn a_step_chooses_one_run() {
    let run = |size: f64, header: &str| text(header, |_, t, v| format!("{t:e}\t{}", size * v));
    let texts = run(1.0, "time\tV(sw,x)\nStep Information: a=1\n") + &run(2.0, "Step Information: a=2\n");
    let points = |size: f64| samples().map(move |(_, t, v)| (t, size * v));
    let stepped = ltspice("stepped", &points(1.0).chain(points(2.0)).collect::<Vec<_>>());
    let plots = [1.0, 2.0].map(|size| ltspice("", &points(size).collect::<Vec<_>>())).concat();
    for file in [texts.into_bytes(), stepped, plots] {
        let step = |step| read(file.clone(), None, &Setup { step, ..VOLTS });
        assert_steady(step(Some(1)).unwrap().report(), 1e5, SWING_V_S);
        assert_steady(step(Some(2)).unwrap().report(), 1e5, 2.0 * SWING_V_S);
        assert_refused(step(None), "choose one with --step, from 1 to 2");
        assert_refused(step(Some(3)), "there is no step 3");
        assert_refused(step(Some(0)), "there is no step 0");
    }
}

/// A raw file of one node, with the header of LTspice IV.
fn ltspice(flags: &str, points: &[(f64, f64)]) -> Vec<u8> {
    let header = format!(
        "Title: a\nFlags: real {flags}\nNo. Variables: 2\nNo. Points: {}\nCommand: LTspice\nVariables:\n\
         0 time time\n1 V(a) voltage\nBinary:\n",
        points.len()
    );
    let point = |&(t, v): &(f64, f64)| t.to_le_bytes().into_iter().chain((v as f32).to_le_bytes());
    header.bytes().chain(points.iter().flat_map(point)).collect()
}

#[test]
fn a_compressed_sine_keeps_its_crests() {
    let point = |n: i32| {
        let periods = f64::from(n) / 11.0 + if n % 2 == 1 { 0.015 } else { 0.0 };
        (periods * if n % 2 == 1 { -1e-5 } else { 1e-5 }, 10.0 * (TAU * periods + 1.0).sin())
    };
    let capture = read(ltspice("", &(0..47).map(point).collect::<Vec<_>>()), None, &VOLTS).unwrap();
    assert_near(capture.report().swing_v_s.unwrap(), 20.0 / (TAU * 1e5), 0.004);
}

#[test]
fn other_simulators_raw_files_are_understood() {
    let bare_names =
        String::from_utf8(raw(false, "real", "Values")).unwrap().replace("v(sw)", "SW").replace("v(x)", "X");
    assert_steady(read(bare_names, Some("V(sw,x)"), &VOLTS).unwrap().report(), 1e5, SWING_V_S);
    // QSPICE writes the frequency as a real number, so its points are shorter than ngspice's.
    let header = "Title: a\nPlotname: AC Analysis\nFlags: complex\nNo. Variables: 2\nNo. Points: 2\nVariables:\n\
                  0 Frequency frequency\n1 V(a) voltage\nBinary:\n";
    assert_refused(
        read([header.as_bytes(), &[1; 48]].concat(), None, &VOLTS),
        "no transient analysis, only `AC Analysis`",
    );
}

#[test]
fn an_empty_line_in_one_column_is_an_empty_cell() {
    let at_100_khz = Setup { frequency_hz: Some(1e5), ..FLUX };
    let column = |empty: usize, end: &str| {
        let cell =
            |n: usize| if n == empty { String::new() } else { (0.1 * (n as f64 / 64.0 * TAU).sin()).to_string() };
        read((0..64).fold(format!("B{end}"), |text, n| text + &cell(n) + end), None, &at_100_khz)
    };
    assert_refused(column(0, "\n"), "line 2: the cell of B is empty");
    assert_refused(column(20, "\n"), "line 22: the cell of B is empty");
    assert_refused(column(20, "\n\n"), "line 43: the cell of B is empty");
    assert_refused(read("B\nabout 0.0\n0.1\n0.2\n", None, &at_100_khz), "line 2: `about 0.0` is not a number");
    assert_eq!(column(64, "\n\n").unwrap(), column(64, "\n").unwrap());
}

#[test]
fn corners_on_a_grid_are_not_taken_for_rounded_times() {
    let corners: String =
        (0..100).map(|n| format!("{}e-6,{}\n", (n + 1) / 2, if n % 4 < 2 { 10 } else { -10 })).collect();
    assert_near(read(format!("t,v\n{corners}"), None, &VOLTS).unwrap().report().swing_v_s.unwrap(), 1e-5, 1e-3);
}
