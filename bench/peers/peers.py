"""Time covlab's main jobs as a skilled NumPy, SciPy, JAX or scikit-learn user would write them.

    python peers.py [JOB ...]

Prints "job seconds result" for each. Imports, compilation and data loading are not timed.
The regression job reads rows.csv and points.csv from the current folder, and the tables job the five tables of duvenaud-2013.
"""

import os
import sys
import time
from collections.abc import Callable
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import scipy.linalg as sl
from scipy.linalg import lapack

import wind
from wind import Array

Timing = tuple[float, float]  # seconds, and a result to compare

VALUES, POSITIONS = wind.load()
WINDOW, NUGGET, RATE, LIMIT, HIDDEN, COUNT = 30, 1e-4, 0.1, 0.01, 20, 10_000
POINTS = wind.grid(POSITIONS, WINDOW)
FITTED = np.array([10.5, 6.5, 1.4])


def draw(rng: np.random.Generator, *sizes: int) -> tuple[Array, ...]:
    start = rng.integers(6000)
    return VALUES[start : start + WINDOW].ravel(), *(rng.choice(len(POINTS), n, replace=False) for n in sizes)


def batches(seed: int) -> list[tuple[Array, ...]]:
    rng = np.random.default_rng(seed)
    return [draw(rng, *rng.integers(2, 52, size=2)) for _ in range(COUNT)]


def split(theta: Array) -> tuple[Array, Array, Array, Array]:
    h = HIDDEN
    return theta[: 3 * h].reshape(h, 3), theta[3 * h : 4 * h], theta[4 * h : 5 * h], theta[-1]


def exponential(a: Array, b: Array, scale: Array) -> Array:
    return np.exp(-np.linalg.norm((a[:, None] - b[None]) / scale, axis=2))


def train_numpy() -> Timing:
    """10,000 SGD steps of the neural kernel, with the gradient derived by hand."""
    work, theta, losses = batches(0), np.random.default_rng(1).normal(0, 0.5, 5 * HIDDEN + 1), []
    began = time.perf_counter()
    for y, seen, asked in work:
        w, b, out, bias = split(theta)
        n, x = len(seen), POINTS[np.concatenate([seen, asked])]
        lag = (x[None, :n] - x[:, None]).reshape(-1, 3)
        h = np.tanh(lag @ w.T + b)
        k = np.exp(-(h @ (out / HIDDEN) + bias)).reshape(-1, n)
        lu, pivots, alpha, _ = lapack.dgesv(k[:n] + NUGGET * np.eye(n), y[seen])
        error = k[n:] @ alpha - y[asked]
        losses.append(error @ error / len(error))
        error *= 2 / len(error)
        beta, _ = lapack.dgetrs(lu, pivots, error @ k[n:], trans=1)
        g = (np.outer(np.concatenate([beta, -error]), alpha) * k).ravel()
        inner = (np.column_stack([lag * g[:, None], g]).T @ (1 - h * h)) * (out / HIDDEN)
        gradient = np.concatenate([inner[:3].T.ravel(), inner[3], g @ h / HIDDEN, [g.sum()]])
        theta -= np.clip(RATE * gradient, -LIMIT, LIMIT)
    return time.perf_counter() - began, float(np.mean(losses[-1000:]))


def train_jax() -> Timing:
    """The same steps as one compiled scan, padded to the next of four sizes."""
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    sizes = (13, 26, 39, 51)

    def loss(n: int, m: int) -> Callable[..., Any]:
        def at(theta: Any, x: Any, y: Any, live: Any) -> Any:
            w, b, out, bias = split(theta)
            x, y, live = (jnp.concatenate([a[0, :n], a[1, :m]]) for a in (x, y, live))
            u = x @ w.T
            k = jnp.exp(-(jnp.tanh(u[None, :n] - u[:, None] + b) @ out / HIDDEN + bias)) * jnp.outer(live, live[:n])
            alpha = jnp.linalg.solve(k[:n] + jnp.diag(NUGGET + 1 - live[:n]), y[:n])
            return jnp.sum((k[n:] @ alpha - y[n:]) ** 2) / live[n:].sum()

        return jax.value_and_grad(at)

    branches = [loss(n, m) for n in sizes for m in sizes]

    def step(theta: Any, batch: Any) -> tuple[Any, Any]:
        value, gradient = jax.lax.switch(batch[0], branches, theta, *batch[1:])
        return theta - jnp.clip(RATE * gradient, -LIMIT, LIMIT), value

    which, x, y, live = np.zeros(COUNT, int), np.zeros((COUNT, 2, 51, 3)), np.zeros((COUNT, 2, 51)), np.zeros((COUNT, 2, 51))
    for i, (values, *sets) in enumerate(batches(0)):
        which[i] = np.searchsorted(sizes, [len(s) for s in sets]) @ [len(sizes), 1]
        for j, s in enumerate(sets):
            x[i, j, : len(s)], y[i, j, : len(s)], live[i, j, : len(s)] = POINTS[s], values[s], 1
    inputs = jnp.asarray(np.random.default_rng(1).normal(0, 0.5, 5 * HIDDEN + 1)), tuple(map(jnp.asarray, (which, x, y, live)))
    run = jax.jit(lambda theta, work: jax.lax.scan(step, theta, work)).lower(*inputs).compile()
    began = time.perf_counter()
    losses = np.asarray(run(*inputs)[1])
    return time.perf_counter() - began, losses[-1000:].mean()


def mse_numpy() -> Timing:
    """Squared error of a fixed kernel on 10,000 subsamples, gathered from one table."""
    work, losses = batches(2), []
    began = time.perf_counter()
    table = exponential(POINTS, POINTS, FITTED)
    noisy = table + NUGGET * np.eye(len(POINTS))
    for y, seen, asked in work:
        alpha = lapack.dposv(noisy.take(seen, 0).take(seen, 1), y[seen])[1]
        error = table.take(asked, 0).take(seen, 1) @ alpha - y[asked]
        losses.append(error @ error / len(error))
    return time.perf_counter() - began, float(np.mean(losses))


def loglik(table: Array) -> Timing:
    rng, total, eye = np.random.default_rng(3), 0.0, np.eye(100)
    work = [draw(rng, 100) for _ in range(COUNT)]
    began = time.perf_counter()
    table = (table + table.T) / 2 + NUGGET * np.eye(len(POINTS))
    for y, chosen in work:
        k = table.take(chosen, 0).take(chosen, 1)
        factor, failed = lapack.dpotrf(k, lower=1)
        if failed:
            least = sl.eigh(k, eigvals_only=True, subset_by_index=[0, 0], check_finite=False)[0]
            factor, _ = lapack.dpotrf(k + (NUGGET - least) * eye, lower=1)
        z, _ = lapack.dtrtrs(factor, y[chosen], lower=1)
        total -= np.log(factor.diagonal()).sum() + z @ z / 2 + 50 * np.log(2 * np.pi)
    return time.perf_counter() - began, total / COUNT


def loglik_definite() -> Timing:
    """10,000 likelihoods of 100 points that need no shift."""
    return loglik(exponential(POINTS, POINTS, FITTED))


def loglik_shifted() -> Timing:
    """10,000 likelihoods of 100 points that all need the eigenvalue shift."""
    w, b, out, bias = split(np.random.default_rng(1).normal(0, 0.5, 5 * HIDDEN + 1))
    return loglik(np.exp(-(np.tanh((POINTS[None] - POINTS[:, None]) @ w.T + b) @ out / HIDDEN + bias)))


def banded_loglik(blocks: list[Array], values: Array) -> float:
    """Log density of values whose covariance is blocks[u] at a lag of u days and zero past the last."""
    p, y = values.shape[1], values.ravel()
    column = np.concatenate([b.T for b in blocks] + [np.zeros((p, p))])
    band = np.column_stack([column[j : j + p * len(blocks), j] for j in range(p)])
    factor = sl.cholesky_banded(np.tile(band, len(values)), lower=True, overwrite_ab=True, check_finite=False)
    return -np.log(factor[0]).sum() - y @ sl.cho_solve_banded((factor, True), y) / 2 - len(y) / 2 * np.log(2 * np.pi)


def levinson_loglik(blocks: list[Array], values: Array) -> float:
    """The same density by Whittle's recursion, with a block for every lag."""
    days, p = values.shape
    stacked = np.concatenate([b.T for b in blocks])
    forward, backward = np.zeros((p, days * p)), np.zeros((p, days * p))
    v, u, y, total = blocks[0].copy(), blocks[0].copy(), values.ravel(), 0.0
    for t in range(days):
        past = slice((days - t) * p, None)
        error = values[t] - forward[:, past] @ y[: t * p]
        total -= (np.linalg.slogdet(v)[1] + error @ np.linalg.solve(v, error) + p * np.log(2 * np.pi)) / 2
        if t + 1 == days:
            break
        delta = blocks[t + 1].T - forward[:, past] @ stacked[p : (t + 1) * p]
        a, b = np.linalg.solve(u, delta.T).T, np.linalg.solve(v, delta).T
        step = a @ backward[:, : t * p]
        backward[:, : t * p] -= b @ forward[:, past]
        forward[:, past] -= step
        forward[:, (days - t - 1) * p : (days - t) * p], backward[:, t * p : (t + 1) * p] = a, b
        v, u = v - a @ delta.T, u - b @ delta
    return total


def blocks_of(kernel: Callable[[Array, Array, int], Array], positions: Array, days: int) -> list[Array]:
    """Return K(day 0, day u) for u below days; kernel takes (east, north, day) lags, column minus row."""
    space = positions[None] - positions[:, None]
    blocks = [kernel(space[..., 0], space[..., 1], u) for u in range(days)]
    blocks[0] = blocks[0] + NUGGET * np.eye(len(positions))
    return blocks


def exact_short() -> Timing:
    """All 72,314 points under the fitted exponential, which is below 1e-16 after 52 days."""
    began = time.perf_counter()

    def kernel(e: Array, n: Array, u: int) -> Array:
        return np.exp(-np.sqrt((e / FITTED[0]) ** 2 + (n / FITTED[1]) ** 2 + (u / FITTED[2]) ** 2))

    value = banded_loglik(blocks_of(kernel, POSITIONS, 53), VALUES)
    return time.perf_counter() - began, value


def exact_long() -> Timing:
    """All 72,314 points under a kernel with long memory: rational quadratic, alpha 0.5."""
    began = time.perf_counter()

    def kernel(e: Array, n: Array, u: int) -> Array:
        return (1 + (e / 1.5) ** 2 + (n / 1.0) ** 2 + (u / 0.5) ** 2) ** -0.5

    value = levinson_loglik(blocks_of(kernel, POSITIONS, len(VALUES)), VALUES)
    return time.perf_counter() - began, value


def regression() -> Timing:
    """Fit a Matern 5/2 kernel and its nugget by the exact likelihood, and predict mean and sd."""
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

    rows, points = (np.loadtxt(name, delimiter=",", skiprows=1) for name in ("rows.csv", "points.csv"))
    began = time.perf_counter()
    kernel = ConstantKernel() * Matern(np.ones(points.shape[1]), nu=2.5) + WhiteKernel(0.05)
    _, sd = GaussianProcessRegressor(kernel, normalize_y=True).fit(rows[:, :-1], rows[:, -1]).predict(points, return_std=True)
    return time.perf_counter() - began, sd.mean()


def tables() -> Timing:
    """On the first fold of each table, fit a squared exponential with five restarts, and predict mean and sd."""
    import warnings

    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

    warnings.simplefilter("ignore")  # of lengths that end at a bound
    names, errors = ("bach", "concrete", "puma", "servo", "housing"), []
    loaded = [np.loadtxt(f"{name}.csv", delimiter=",", skiprows=1) for name in names]
    began = time.perf_counter()
    for rows in loaded:
        train, test = rows[rows[:, -1] != 1], rows[rows[:, -1] == 1]
        kernel = ConstantKernel() * RBF(np.ones(rows.shape[1] - 2)) + WhiteKernel(0.05)
        model = GaussianProcessRegressor(kernel, normalize_y=True, n_restarts_optimizer=5, random_state=1)
        mean, _ = model.fit(train[:, :-2], train[:, -2]).predict(test[:, :-2], return_std=True)
        errors.append(np.mean((mean - test[:, -2]) ** 2))
    return time.perf_counter() - began, float(np.mean(errors))


JOBS = {
    f.__name__: f
    for f in (train_numpy, train_jax, mse_numpy, loglik_definite, loglik_shifted, exact_short, exact_long, regression, tables)
}

if __name__ == "__main__":
    for name in sys.argv[1:] or JOBS:
        seconds, result = JOBS[name]()
        print(f"{name} {seconds:.4f} {result:.6f}", flush=True)
