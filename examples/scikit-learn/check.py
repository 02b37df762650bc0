"""Fails unless the held scikit-learn model in a results.csv has the scores of covlab's kernel."""

import sys

import numpy as np
import pandas as pd

METRICS = ["rmse", "crps", "log_score", "cv_rmse", "cv_log_score"]

runs = pd.read_csv(sys.argv[1])
held = runs[runs["options.fit"].eq(False)]
own = runs[runs["model"] == "covlab"]
assert len(held) == len(own) == 1
np.testing.assert_allclose(held[METRICS], own[METRICS], rtol=1e-8, equal_nan=False)
