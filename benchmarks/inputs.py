"""Made-up input files, all inside the valid range of N87."""

from pathlib import Path

import numpy as np

DISTINCT_ROWS = 200
"""Larger inputs repeat these. Nothing that is timed keeps a cache."""


def folder(path: Path, rows: int) -> Path:
    """A MagNet folder of triangles, with Steinmetz-like losses and no H."""
    draws = np.random.default_rng(0).uniform([0.03, 0.25, 60e3, 25], [0.1, 0.75, 300e3, 90], (DISTINCT_ROWS, 4))
    peak, duty, frequency, temperature = draws.T
    flux = [np.interp(np.arange(1024) / 1024, [0, top, 1], [-1, 1, -1]) for top in duty] * peak[:, None]
    loss = 3 * frequency**1.45 * peak**2.6 * (duty * (1 - duty) * 4) ** -0.4 * (1.3 - temperature / 200)
    path.mkdir()
    files = {"B_Field": flux, "Frequency": frequency, "Temperature": temperature, "Volumetric_Loss": loss}
    for name, values in files.items():
        lines = [",".join(f"{value:.8g}" for value in row) + "\n" for row in values.reshape(DISTINCT_ROWS, -1)]
        with (path / f"{name}.csv").open("w") as file:
            file.writelines(lines[row % DISTINCT_ROWS] for row in range(rows))
    return path


def points(path: Path, rows: int) -> Path:
    """A table of trapezoids."""
    low, high = [60e3, 0.03, 25, 0.25, 0.25], [300e3, 0.1, 90, 0.5, 0.5]
    draws = np.random.default_rng(0).uniform(low, high, (DISTINCT_ROWS, 5))
    lines = [",".join(f"{value:.6g}" for value in row) + "\n" for row in draws]
    header = "frequency_hz,peak_flux_t,temperature_c,rise,fall\n"
    path.write_text(header + "".join(lines[row % DISTINCT_ROWS] for row in range(rows)))
    return path


def mesh(path: Path, rows: int) -> Path:
    """Elements whose flux runs around ellipses, in three components."""
    random, angle = np.random.default_rng(0), np.linspace(0, 2 * np.pi, 64, endpoint=False)
    flux = np.stack([np.sin(angle), np.cos(angle)], axis=-1) @ random.uniform(-0.05, 0.05, (DISTINCT_ROWS, 2, 3))
    lines = ["1e-9,80," + ",".join(f"{value:.6g}" for value in row.flat) + "\n" for row in flux]
    path.write_text("".join(lines[row % DISTINCT_ROWS] for row in range(rows)))
    return path


def capture(path: Path, rows: int, has_current: bool = False) -> Path:
    """A noisy square wave of ±20 V at 100 kHz, sampled every 10 ns."""
    noise = np.random.default_rng(0).normal(0, 0.05, 1000)
    volts = np.where(np.arange(1000) < 500, 20, -20) + noise
    amperes = (np.cumsum(volts - volts.mean()) - 5000) * 4e-5 + volts * 1e-3
    cells = [f"{v:.5f},{i:.5f}" if has_current else f"{v:.5f}" for v, i in zip(volts, amperes, strict=True)]
    # The period's number goes in front of each of its times, which is far quicker than formatting every row.
    period = "".join(f"@{sample:03}e-8,{values}\n" for sample, values in enumerate(cells))
    with path.open("w") as file:
        file.write("time,voltage,current\n" if has_current else "time,voltage\n")
        file.writelines(period.replace("@", str(number)) for number in range(rows // 1000))
    return path
