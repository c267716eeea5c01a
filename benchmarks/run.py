#!/usr/bin/env python3
"""Times every part of cahr beside its peers, and prints the tables of docs/performance.md.

It needs Linux, cargo, a C compiler, 4 GB of temporary space, and `pip install maturin numpy onnx onnxruntime`.
For mag-net-hub, make an environment with `pip install mag-net-hub==0.0.11 torch==2.5.1 'pandas<3' 'numpy<2.3'`.
"""

import argparse
import json
import math
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import inputs
import onnxruntime
import paper
from programs import Programs, Run

Rows = Iterator[list[str]]

SINE = "--sine --frequency 100k --peak 100m --temperature 25"
FLYBACK = "--converter flyback --vout 20 --turns-ratio 5 --inductance 400uH --frequency 100k --temperature 100"
TRAINING_ROWS = 5000


def figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    return f"{float(f'{value:.3g}'):,.{max(0, 2 - math.floor(math.log10(abs(value))))}f}".replace(",", " ")


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{figure(seconds * scale)} {unit}"


def cost(run: Run) -> str:
    return f"{duration(run.seconds)}, {run.megabytes:.0f} MB"


def count(number: int) -> str:
    return f"{number:,}".replace(",", " ")


def table(header: list[str], rows: Iterable[list[str]]) -> None:
    print()
    for cells in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(cells)} |", flush=True)


def single_calls(programs: Programs, limit_per_s: float) -> Rows:
    peer_s, bench = paper.latency_s(), json.loads(programs.command("bench --json").stdout)
    c_full_s, c_fast_s, c_compact_s = map(float, programs.run(programs.work / "latency").stdout.split())
    for name, seconds, phases in [
        (f"ONNX Runtime {onnxruntime.__version__}, the paper's network alone", peer_s, 8),
        ("Rust, full path", bench["full_us"] * 1e-6, 8),
        ("Rust, fast path", bench["fast_us"] * 1e-6, 1),
        ("Rust, compact path from four segments", bench["compact_us"] * 1e-6, 0),
        ("C, full path", c_full_s, 8),
        ("C, fast path", c_fast_s, 1),
        ("C, compact path from four segments to watts", c_compact_s, 0),
        ("Python, full path with H", programs.package("call").seconds, 8),
    ]:
        share = paper.MULTIPLY_ADDS * phases / 8 / limit_per_s / seconds
        yield [name, duration(seconds), f"{peer_s / seconds:.1f}×", f"{100 * share:.0f} %" if phases else "–"]


def against_hub(programs: Programs, hub: str | None, rows: int) -> Rows:
    tasks = {"Import, after numpy": ["import"], "One call": ["call"], f"{count(rows)} rows": ["batch", str(rows)]}
    for name, task in tasks.items():
        ours, theirs = programs.package(*task), hub and programs.package(*task, hub=hub)
        yield [name, cost(ours), *([cost(theirs), f"{figure(theirs.seconds / ours.seconds)}×"] if theirs else ["", ""])]
    yield ["`solve` of a flyback", cost(programs.package("solve")), "", ""]


def at_size(programs: Programs, scale: float) -> Iterator[tuple[str, str]]:
    """Each job at `scale` times the large size."""
    work, repeats = programs.work, 5 if scale < 0.1 else 3 if scale <= 1 else 1
    rows, points, samples = round(12_000 * scale), round(100_000 * scale), round(1_000_000 * scale)

    def timed(line: str) -> str:
        return cost(programs.command(f"{line} --material N87", repeats=repeats))

    folder = inputs.folder(work / "folder", rows)
    megabytes = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
    yield "**MagNet folder**", f"{count(rows)} rows, {figure(megabytes)} MB"
    yield "Loading", f"{figure(megabytes / programs.package('read', folder).seconds)} MB/s"
    yield "`predict --data`", timed("predict --data folder --out loss")
    yield "`predict --data --field-out`", timed("predict --data folder --out loss --field-out field")
    (work / "field").unlink()
    yield "`evaluate`", timed("evaluate folder")
    shutil.rmtree(folder)

    inputs.points(work / "points.csv", points)
    side = math.isqrt(points)
    sweep = f"sweep --sine --frequency 60k:300k:{side} --peak 30m:100m:{points // side} --temperature 60 --out grid"
    repeats = repeats if scale < 1 else 1
    yield "**Operating points**", count(points)
    yield "`predict --points`", timed("predict --points points.csv --out loss")
    yield "`sweep`", timed(sweep)
    yield "`sweep --fast`", timed(f"{sweep} --fast")
    yield "`sweep --compact`", timed(f"{sweep} --compact")
    yield "`sweep --fast --plot map.png`", timed(f"{sweep} --fast --plot map.png")
    flyback = f"sweep {FLYBACK} --vin 100:375:{side} --power 6:60:{points // side} --core etd29 --turns 50 --out grid"
    yield "`sweep --compact` of a flyback", timed(f"{flyback} --compact")

    inputs.mesh(work / "mesh.csv", points // 10)
    yield "**Mesh**, vectors of 64 samples", f"{count(points // 10)} elements"
    yield "`elements --compact`", timed("elements mesh.csv --frequency 100k --components 3 --compact --out loss")

    inputs.capture(work / "capture.csv", samples)
    yield "**Captured voltage**", f"{count(samples)} rows"
    yield "`predict --voltage`", timed("predict --voltage capture.csv --turns 10 --area 50mm2 --temperature 60")
    inputs.capture(work / "capture.csv", samples, has_current=True)
    windings = "--voltage-column voltage --current-column current --turns 10 --area 50mm2 --path-length 54mm"
    yield "`measure`", cost(programs.command(f"measure capture.csv {windings} --temperature 25 --out bench{rows}"))

    yield "**Python batch**", f"{count(points // 10)} rows"
    yield "`model(b, f, t)`, float64", cost(programs.package("batch", points // 10))


def by_size(programs: Programs, scales: list[float]) -> Rows:
    for cells in zip(*[list(at_size(programs, scale)) for scale in scales], strict=True):
        yield [cells[0][0], *(text for _, text in cells)]


def whole_processes(programs: Programs) -> Rows:
    yield ["`cahr predict`", cost(programs.command(f"predict --material N87 {SINE}", repeats=101))]
    for kind in ["svg", "png"]:
        run = programs.command(f"predict --material N87 {SINE} --plot loop.{kind}", repeats=5)
        yield [f"`cahr predict --plot loop.{kind}`", cost(run)]
    yield ["`cahr rank`", cost(programs.command(f"rank {SINE}", repeats=21))]
    line = f"rank {FLYBACK} --vin 375 --power 60 --core e --max-loss 1W --compact"
    yield ["`cahr rank --compact`, the fewest turns on every E core", cost(programs.command(line, repeats=3))]
    for kind in ["c99", "spice", "onnx", "steinmetz"]:
        run = programs.command(f"export --material N87 --format {kind} --out exported", repeats=5)
        yield [f"`cahr export --format {kind}`", cost(run)]
    for line in ["materials", "cores"]:
        yield [f"`cahr {line}`", cost(programs.command(line, repeats=5))]


def scaling(programs: Programs, rows: int) -> Rows:
    inputs.points(programs.work / "points.csv", rows)
    line = "predict --material N87 --points points.csv --out loss"
    one_s, all_s = (programs.command(line, threads, repeats=3).seconds for threads in [1, 0])
    yield [f"`predict --points`, {count(rows)} rows, all cores against one", f"{one_s / all_s:.2f}×"]


def training(programs: Programs, is_smoke: bool) -> Rows:
    inputs.folder(programs.work / "training", TRAINING_ROWS)
    line = "train training --out trained.cahr" + (" --epochs 2" if is_smoke else "")
    yield [f"`cahr train`, {TRAINING_ROWS} rows", cost(programs.command(line))]
    inputs.folder(programs.work / "few", 100)
    yield ["`cahr calibrate`, 100 rows", cost(programs.command("calibrate --material N87 few --out calibrated.cahr"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--hub", metavar="PYTHON", type=os.path.abspath, help="an interpreter with mag-net-hub")
    parser.add_argument("--smoke", action="store_true", help="only check this script, on dev builds and small inputs")
    options = parser.parse_args()
    scales = {"Small": 0.01} if options.smoke else {"Small": 0.01, "Large": 1, "10 × large": 10}
    rows = 100 if options.smoke else 10_000

    with tempfile.TemporaryDirectory() as work:
        programs = Programs(Path(work), "dev" if options.smoke else "release")
        limit_per_s = float(programs.run(programs.work / "multiply_add").stdout)
        processor = [*re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()), os.uname().machine][0]
        print(f"{processor}, {len(os.sched_getaffinity(0))} cores.")
        print(f"The limit of one core is {figure(limit_per_s / 1e9)} G fused multiply-adds per second.")
        print(
            f"Computed directly, the full path has {figure(paper.MULTIPLY_ADDS / 1e6)} M, and the fast path an eighth."
        )
        print("Fast filter forms need fewer, so a share of the limit can pass 100 %.")
        print("Memory is the peak of the whole process.")
        header = ["One call, one thread", "Median", "Against ONNX Runtime", "Share of the limit"]
        table(header, single_calls(programs, limit_per_s))
        table(["Python", "cahr", "mag-net-hub", "Ratio"], against_hub(programs, options.hub, rows))
        table(["All cores", *scales], by_size(programs, [*scales.values()]))
        trained = training(programs, options.smoke)
        table(["Whole processes", "Result"], [*whole_processes(programs), *scaling(programs, 5 * rows), *trained])


if __name__ == "__main__":
    main()
