import multiprocessing
import pickle
import sys
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cahr


def test_a_pickle_keeps_the_weights_and_the_defaults(biased_model):
    copy = pickle.loads(pickle.dumps(biased_model))
    assert copy(cahr.sine(0.08), 1e5, 50, bias=20)[0] == biased_model(cahr.sine(0.08), 1e5, 50, bias=20)[0]
    copy = pickle.loads(pickle.dumps(cahr.LossModel("3C95", fast=True, out_of_range="nan")))
    assert repr(copy) == "LossModel('3C95', fast=True, out_of_range='nan')"


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_workers_run_batches_after_the_parent_has(model, rows, method):
    expected = model(*rows)[0]
    with multiprocessing.get_context(method).Pool(2) as pool:
        results = pool.starmap_async(model, [rows] * 4).get(timeout=120)
    assert_array_equal([p for p, _ in results], [expected] * 4)


def test_a_batch_releases_the_gil(model):
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and ran.append(True))
    shape, frequency, interval = cahr.sine(0.1), np.full(5000, 1e5, "f4"), sys.getswitchinterval()
    other.start()
    # With no forced switches, the other thread runs only if the call lets it.
    sys.setswitchinterval(1000)
    try:
        go.set()
        model.predict(shape, frequency, 25)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()
