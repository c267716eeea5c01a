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


def capture(path: Path, rows: int) -> Path:
    """A noisy square wave of ±20 V at 100 kHz, sampled every 10 ns."""
    noise = np.random.default_rng(0).normal(0, 0.05, 1000)
    volts = np.where(np.arange(1000) < 500, 20, -20) + noise
    # The period's number goes in front of each of its times, which is far quicker than formatting every row.
    period = "".join(f"@{sample:03}e-8,{value:.5f}\n" for sample, value in enumerate(volts))
    with path.open("w") as file:
        file.write("time,voltage\n")
        file.writelines(period.replace("@", str(number)) for number in range(rows // 1000))
    return path
