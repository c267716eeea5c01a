//! The time from raw B to the loss on one thread: `cargo bench -p cahr-tests`.

use cahr_core::{Backend, Corners, Options, Path, SAMPLES, Shape, Waveform, Workspace, materials};
use cahr_model::latency::{self, PAPER_US};
use cahr_tests::synthetic;
use criterion::Criterion;
use fastrand::Rng;
use std::hint::black_box;
use std::time::Duration;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let second = Duration::from_secs(1);
    let mut criterion = Criterion::default().warm_up_time(second / 4).measurement_time(second).configure_from_args();
    let model = materials::N87.load()?;
    let (flux_t, point) = latency::input(&model)?;

    // Criterion times batches of calls, which hides the tail, so single calls are timed too.
    let mut table = format!("single calls, µs   median      p99\npaper, network   {PAPER_US:8.1}\n");
    for backend in Backend::available() {
        let mut workspace = Workspace::with_backend(backend);
        for path in [Path::Full, Path::Fast, Path::Compact] {
            let (name, options) =
                (format!("{path:?}/{backend:?}").to_lowercase(), Options { path, ..Options::default() });
            criterion.bench_function(&name, |bencher| {
                bencher.iter(|| model.predict(&mut workspace, black_box(&flux_t), black_box(point), options));
            });
            let single = latency::measure(&model, &mut workspace, path)?;
            table += &format!("{name:16} {:8.1} {:8.1}\n", single.median_us, single.p99_us);
        }
    }

    // From segments the compact model needs no samples, and no workspace.
    let compact = model.compact().ok_or(cahr_core::Error::NeedsRetraining)?;
    let ringing = synthetic::ringing(&mut Rng::with_seed(4), 0.06);
    let segments = Shape::Trapezoid { peak_t: 0.1, rise: 0.2, fall: 0.4 };
    for (name, waveform, point) in [
        ("four segments", &segments as &dyn Waveform, point),
        ("four segments, bias", &segments, point.with_bias(20.0)),
        ("ringing", &Corners(&ringing), point),
    ] {
        compact.predict(waveform, point, Options::COMPACT)?;
        criterion.bench_function(&format!("compact/{name}"), |bencher| {
            bencher.iter(|| compact.predict(black_box(waveform), black_box(point), Options::COMPACT));
        });
    }

    let mut render = |name: &str, waveform: &dyn Fn(&mut [f32; SAMPLES]) -> Result<(), cahr_core::Error>| {
        let mut flux_t = [0.0; SAMPLES];
        criterion
            .bench_function(&format!("render/{name}"), |bencher| bencher.iter(|| waveform(black_box(&mut flux_t))));
    };
    render("sine", &|to| black_box(Shape::Sine { peak_t: 0.1 }).render(to));
    render("triangle", &|to| black_box(Shape::Triangle { peak_t: 0.1, duty: 0.3 }).render(to));
    for length in [128, 1000, 100_000] {
        let samples = vec![0.1; length];
        render(&format!("{length} samples"), &|to| black_box(&samples).render(to));
    }
    criterion.final_summary();
    print!("{table}");
    Ok(())
}
