"""One table of requests gives the same answers and the same refusals from the command line and from Python."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import cahr

RECORD = f"--voltage {Path(__file__).parents[3] / 'docs/example/buck.txt'} --column v(sw)-v(x) --turns 8 --core pq2016"
SINE = "--sine --frequency 100k --peak 50m --temperature 60"
BUCK = "--converter buck --vin 48 --vout 12 --frequency 200k --turns 10 --temperature 60"
TANK = "--vin 400 --resonant-inductance 60uH --capacitance 27nF --magnetising-inductance 300uH --turns-ratio 16"

ANSWERED = [
    f"{SINE} --volume 1.76cm3 --fast",
    f"{SINE} --compact --measured-only",
    "--converter pfc-ccm --vin 115 --vout 400 --power 300 --inductance 600u --frequency 100k --turns 50 "
    "--core e42/21/20 --ambient 90",
    f"{SINE} --dc-current 1 --turns 10 --path-length 54mm --gap 0.2mm --permeability 2000",
    "--trapezoid 0.2,0.4 --frequency 130k --peak 70m --ambient 40 --core etd34 --stack 2",
    "--segments 4us:12V,6us:-8V --turns 8 --area 32.6mm2 --temperature 80 --bias 15",
    f"{RECORD} --cycles all --temperature 60",
    f"{RECORD} --cycles last --dc-current 2 --inductance 22uH --ambient 40 --thermal-resistance 30 --other-loss 0.1",
    f"{BUCK} --area 64mm2 --load 0.5 --inductance 22uH",
    f"{BUCK} --area 64mm2 --load 0.5 --inductance 22uH --synchronous",
    "--converter flyback --vin 48 --vout 12 --secondary-turns 2 --duty 0.3 --frequency 200k --turns 8 --core rm8/i "
    "--temperature 60",
    "--converter forward --vin 48 --duty 0.3 --reset-turns 8 --frequency 200k --turns 12 --core efd25 --temperature 60",
    "--converter dab --vin 400 --vout 300 --turns-ratio 1 --phase-shift -30 --frequency 100k --turns 40 "
    "--core e55/28/21 --temperature 80",
    f"--converter llc {TANK} --vout 14 --power 200 --turns 32 --core etd44 --temperature 80",
]
REFUSED = [
    (f"{SINE} --dc-current 1 --inductance 22uH --turns 8 --area 32.6", "looks like mm²"),
    (f"{SINE} --volume 1.76c", "write it in full"),
    (f"{SINE} --volume 0.5 --area 32.6mm2", "looks like cm³"),
    (f"{SINE} --volume 1760cm3 --area 32.6mm2", "for this area"),
    (f"{SINE} --dc-current 1 --turns 8 --path-length 54", "looks like mm"),
    (f"{RECORD.replace('--core pq2016', '--area 64')} --temperature 60", "looks like mm²"),
    (f"{BUCK} --area 64mm2 --bias 0 --reset-ratio 2", "has no effect"),
    (f"{BUCK} --core pq26 --bias 0", "PQ 26/20"),
    (f"{RECORD} --cycles whole --temperature 60", "auto, last or all"),
]


def both(command, options):
    """The finished command, and the same options as keywords."""
    pairs = [option.strip().partition(" ") for option in re.split(r"(?:^| )--", options)[1:]]
    words = [word for key, _, text in pairs for word in [f"--{key}", text] if word]
    program = os.environ.get("CAHR_BINARY", "cahr")
    done = subprocess.run([program, command, *words, "--json"], capture_output=True, encoding="utf-8")
    return done, {key.replace("-", "_"): text or True for key, _, text in pairs}


def assert_same(printed, found):
    shared = [key for key in printed if hasattr(found, key)]
    assert len(shared) >= 8
    for key in shared:
        expected = np.float32(printed[key]) if isinstance(printed[key], float) else printed[key]
        assert getattr(found, key) == expected, key


@pytest.mark.parametrize("options", ANSWERED)
def test_answers(options):
    done, keywords = both("predict", f"--material N27 {options}")
    assert done.returncode == 0, done.stderr
    assert_same(json.loads(done.stdout), cahr.LossModel(keywords.pop("material")).solve(**keywords))


@pytest.mark.parametrize(("options", "cause"), REFUSED)
def test_refusals(options, cause):
    for command, call in [("predict", cahr.sweep), ("sweep", cahr.sweep), ("rank", cahr.rank)]:
        done, keywords = both(command, f"--material N27 {options}")
        assert (done.returncode in (1, 2), done.stdout, cause in done.stderr) == (True, "", True), done.stderr
        with pytest.raises(ValueError, match=cause):
            call(**keywords)


def test_a_ranking():
    options = "--converter half-bridge --vin 400 --frequency 100k --core etd3* --ambient 40 --max-loss 0.8 --fast"
    done, keywords = both("rank", options)
    for printed, entry in zip(json.loads(done.stdout)["ranked"], cahr.rank(**keywords).entries, strict=True):
        assert all(printed[key] == getattr(entry, key) for key in ["place", "tied", "material", "core", "turns"])
        assert_same(printed, entry.prediction)
