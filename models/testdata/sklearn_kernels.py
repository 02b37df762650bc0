"""Writes sklearn.csv: covariances from scikit-learn's kernels. Run it in this folder."""

import csv
import math

from sklearn.gaussian_process.kernels import RBF, Matern, RationalQuadratic

# Each model is covlab's settings, and the same model in scikit-learn's terms.
MODELS = {
    'kernel = "squared-exponential", length_scale = 50': RBF(50 / math.sqrt(2)),
    'kernel = "rational-quadratic", alpha = 2, length_scale = 50': RationalQuadratic(25, 2),
} | {
    f'kernel = "matern", smoothness = {nu}, length_scale = [50, 20]': Matern([50, 20], nu=nu)
    for nu in (0.02, 0.3, 0.999, 1, 1.5, 2, 4.7, 25)
}
LAGS = [(1e-8, 0), (0.001, 0.002), (3, 4), (-12, 5), (20, 21), (80, 0), (300, -200)]

with open("sklearn.csv", "w", newline="") as file:
    rows = csv.writer(file, lineterminator="\n")
    rows.writerow(["settings", "east", "north", "covariance"])
    for settings, kernel in MODELS.items():
        for lag in LAGS:
            rows.writerow([settings, *lag, 2 * kernel([(0, 0)], [lag])[0, 0]])
