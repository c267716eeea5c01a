import re
from pathlib import Path

import numpy as np


def test_the_examples_run_in_order(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[3] / "docs" / "python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), names)
    assert names["grid"].loss_w_per_m3.shape == (12, 3)
    np.testing.assert_allclose(names["p"], names["loss"], rtol=1e-4)
