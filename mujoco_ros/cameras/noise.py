"""Gaussian noise for whole images."""

from functools import cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

_LEVELS = 1 << 16


@cache
def _quantiles() -> NDArray[np.float32]:
    """Of the normal distribution. Picking from these is several times faster than drawing."""
    shares = (np.arange(_LEVELS) + 0.5) / _LEVELS
    return np.fromiter(map(NormalDist().inv_cdf, shares.tolist()), np.float32)


def _picks(key: tuple[int, ...], shape: tuple[int, ...]) -> NDArray[np.uint16]:
    """From raw bits, which NumPy keeps the same from release to release."""
    count = int(np.prod(shape))
    return np.random.PCG64(key).random_raw(count // 4 + 1).view(np.uint16)[:count].reshape(shape)


def noisy_colours(
    colours: NDArray[np.uint8], deviation: float, key: tuple[int, ...]
) -> NDArray[np.uint8]:
    errors = np.rint(_quantiles() * (255 * deviation)).astype(np.int16)
    noisy: NDArray[np.int16] = errors.take(_picks(key, colours.shape))
    noisy += colours
    return noisy.clip(0, 255, out=noisy).astype(np.uint8)


def noisy_depths(
    depths: NDArray[np.float32], terms: tuple[float, ...], near: float, key: tuple[int, ...]
) -> NDArray[np.float32]:
    """`terms` are a and b of a deviation of a + b z². Misses stay, and no hit is below `near`."""
    constant, quadratic = map(np.float32, terms)
    hits = np.where(np.isfinite(depths), depths, np.float32(0))
    errors = _quantiles().take(_picks(key, depths.shape)) * (constant + quadratic * hits * hits)
    noisy: NDArray[np.float32] = np.maximum(depths + errors, np.float32(near))
    return noisy
