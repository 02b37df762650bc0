"""A Matern process of scikit-learn, as a covlab model."""

import json
import sys
from pathlib import Path

import pandas as pd
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

folder = Path(sys.argv[-1])
task = json.loads((folder / "task.json").read_text(encoding="utf-8"))
options, inputs = task["options"], task["inputs"]
train = pd.read_csv(folder / "train.csv")
targets = pd.read_csv(folder / "targets.csv")

kernel = ConstantKernel(1) * Matern(options["length_scale"], nu=1.5) + WhiteKernel(options["nugget"])
optimizer = "fmin_l_bfgs_b" if options["fit"] else None
model = GaussianProcessRegressor(kernel, alpha=0, optimizer=optimizer, normalize_y=True)
model.fit(train[inputs], train[task["value"]])

mean, sd = model.predict(targets[inputs], return_std=True)
pd.DataFrame({"id": targets["id"], "mean": mean, "sd": sd}).to_csv(folder / "predictions.csv", index=False)
