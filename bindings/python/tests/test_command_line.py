"""Python and the command line give the same bits. CAHR_BINARY names the program; the default is the one on PATH."""

import json
import os
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cahr


def run(*arguments):
    command = [os.environ.get("CAHR_BINARY", "cahr"), *map(str, arguments), "--material", "N87"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture
def folder(rows, tmp_path):
    names = ["B_Field", "Frequency", "Temperature", "Volumetric_Loss"]
    for name, values in zip(names, [*rows, np.linspace(1e4, 1e5, 24)], strict=True):
        np.savetxt(tmp_path / f"{name}.csv", values, "%.9g", ",")
    return tmp_path


@pytest.mark.parametrize(
    ("flags", "shape"),
    [
        (["--sine"], cahr.sine(0.07)),
        (["--triangle", "0.3"], cahr.triangle(0.07, 0.3)),
        (["--trapezoid", "0.2,0.4"], cahr.trapezoid(0.07, 0.2, 0.4)),
        (["--sine", "--fast"], cahr.sine(0.07)),
    ],
)
def test_shapes(model, flags, shape):
    printed = json.loads(run("predict", *flags, "--frequency", "130k", "--peak", "70m", "--temperature", 45, "--json"))
    found = model.predict(shape, 130e3, 45, fast="--fast" in flags)
    for key in ["loss_w_per_m3", "loss_low_w_per_m3", "loss_high_w_per_m3"]:
        assert np.float32(printed[key]) == getattr(found, key)


def test_a_folder(model, rows, folder):
    run("predict", "--data", folder, "--out", folder / "p.txt", "--field-out", folder / "h.txt")
    p, h = model(*rows)
    assert_array_equal(np.loadtxt(folder / "p.txt", "f4"), p)
    assert_array_equal(np.loadtxt(folder / "h.txt", "f4", delimiter=","), h)


def test_a_period_in_a_file(model, rows, tmp_path):
    np.savetxt(tmp_path / "b.txt", rows[0][9], "%.9g")
    printed = json.loads(
        run("predict", "--flux", tmp_path / "b.txt", "--frequency", 13e4, "--temperature", 45, "--json")
    )
    assert np.float32(printed["loss_w_per_m3"]) == model(rows[0][9], 13e4, 45)[0]


def test_evaluation(model, folder):
    printed, found = json.loads(run("evaluate", folder, "--json")), model.evaluate(cahr.Dataset.read(folder))
    del found["errors_percent"]
    assert {key: printed[key] for key in found} == found


def test_onnx_export(model, tmp_path):
    run("export", "--format", "onnx", "--out", tmp_path / "printed.onnx")
    model.save_onnx(tmp_path / "saved.onnx")
    assert (tmp_path / "printed.onnx").read_bytes() == (tmp_path / "saved.onnx").read_bytes()
