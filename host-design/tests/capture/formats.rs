use cahr_design::capture::Setup;

use crate::{FLUX, SWING_V_S, VOLTS, assert_near, assert_refused, assert_steady, read};

/// 3.4 periods of `pwm(1.0)`, a sample every 50 ns.
fn samples() -> impl Iterator<Item = (usize, f64, f64)> {
    (0..680).map(|n| (n, n as f64 * 50e-9, if (n + 30) % 200 < 80 { 60.0 } else { -40.0 }))
}

pub fn text(header: &str, row: impl Fn(usize, f64, f64) -> String) -> String {
    samples().fold(header.to_owned(), |text, (n, t, v)| text + &row(n, t, v) + "\n")
}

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
    assert_refused(read(file.repeat(2), Some("sw-x"), &VOLTS), "more than one transient");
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
        assert_eq!(read(text, None, &at_100_khz).unwrap().cycles()[0].flux_t, flux_t);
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
        (with_row("Step Information: R=2"), Some("a"), "line 302: a second .step run"),
    ] {
        assert_refused(read(text, column, &VOLTS), cause);
    }
    assert_refused(read(good.replace("a,b", "a [V],b [V]"), Some("a"), &FLUX), "is a voltage, not a flux density");
}
