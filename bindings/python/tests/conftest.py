import numpy as np
import pytest

import cahr


@pytest.fixture(scope="session")
def model():
    return cahr.LossModel(material="N87")


@pytest.fixture(scope="session")
def biased_model(model):
    """N87 with a bias section fitted to made-up losses, which rise with the square of the bias."""
    random = np.random.default_rng(0)
    shape = cahr.sine(random.uniform(0.04, 0.12, 200))
    frequency, temperature, bias = random.uniform([80e3, 25, 1], [200e3, 90, 40], (200, 3)).T
    loss = model.predict(shape, frequency, temperature).loss_w_per_m3 * (1 + (bias / 40) ** 2)
    return cahr.train(cahr.Dataset(shape, frequency, temperature, loss, bias=bias), start=model, epochs=300)


@pytest.fixture(scope="session")
def rows():
    """Noisy shapes at any phase, with a frequency and a temperature each."""
    random = np.random.default_rng(1)
    peak, duty = random.uniform([0.04, 0.2], [0.1, 0.45], (8, 2)).T
    b = np.concatenate([cahr.sine(peak), cahr.triangle(peak, duty), cahr.trapezoid(peak, duty, 0.3)])
    b = np.array([np.roll(row, random.integers(1024)) for row in b]) + random.normal(0, 1e-4, b.shape)
    return b.astype("f4"), random.uniform(80e3, 200e3, 24).astype("f4"), random.uniform(25, 90, 24).astype("f4")
