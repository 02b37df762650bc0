"""The Irish wind data, prepared as the horrell-2017 study prepares them."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
DATA = Path(__file__).resolve().parents[2] / "data" / "table" / "builtin"


def load(exclude: tuple[str, ...] = ("ROS",)) -> tuple[Array, Array]:
    """Return values (days x stations) and positions (stations x [east, north], degrees)."""
    table = np.genfromtxt(DATA / "irish-wind.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
    listed = np.genfromtxt(DATA / "irish-wind-stations.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
    sites = [s for s in listed if s["station"] not in exclude]
    dates = table["date"].astype("datetime64[D]")
    day = (dates - dates.astype("datetime64[Y]")).astype(float) + 1
    root = np.sqrt(np.column_stack([table[s["station"]] for s in sites]))
    season = np.polynomial.Polynomial.fit(day, root.mean(axis=1), 4)
    rest = root - season(day)[:, None]
    return (rest - rest.mean(axis=0)) / rest.std(axis=0), np.array([[s["lon"], s["lat"]] for s in sites])


def grid(positions: Array, days: int) -> Array:
    """Return the (east, north, day) of every point of a window, day by day."""
    return np.column_stack([np.tile(positions, (days, 1)), np.repeat(np.arange(days), len(positions))])
