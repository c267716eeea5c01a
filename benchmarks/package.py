"""Times cahr or mag-net-hub in a process of its own, and prints the seconds.

package.py {cahr,magnethub} {import | call | solve | batch ROWS | read FOLDER}
"""

import importlib
import statistics
import sys
import time
import timeit

import numpy as np


def seconds(name: str, task: str, argument: str = "") -> float:
    start = time.perf_counter()
    package = importlib.import_module(name)
    if task == "import":
        return time.perf_counter() - start
    if task == "read":
        return timeit.timeit(lambda: package.Dataset.read(argument), number=1)

    model = package.loss.LossModel(material="N87")
    if task == "solve":
        flyback = {"converter": "flyback", "vin": 375, "vout": 20, "power": 60, "turns_ratio": 5, "inductance": 4e-4}
        design = flyback | {"frequency": 100e3, "core": "etd29", "turns": 50, "temperature": 100}
        return statistics.median(timeit.repeat(lambda: model.solve(**design), number=1, repeat=1000))

    sine = np.sin(np.linspace(0, 2 * np.pi, 1024, endpoint=False))
    period = 0.1 * sine
    quick = min(timeit.repeat(lambda: model(period, 100e3, 25), number=1, repeat=5)) < 1e-3
    if task == "call":
        return statistics.median(
            timeit.repeat(lambda: model(period, 100e3, 25), number=1, repeat=5000 if quick else 100)
        )

    peak, frequency, temperature = (
        np.random.default_rng(0).uniform([0.03, 60e3, 25], [0.1, 300e3, 90], (int(argument), 3)).T
    )
    flux = peak[:, None] * sine
    repeats = 5 if quick and len(flux) <= 10_000 else 1
    return statistics.median(timeit.repeat(lambda: model(flux, frequency, temperature), number=1, repeat=repeats))


if __name__ == "__main__":
    print(seconds(*sys.argv[1:]))
