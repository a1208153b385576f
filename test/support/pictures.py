import os
from typing import NamedTuple

import numpy as np

MAY_HAVE_GPU = any(map(os.path.exists, ("/dev/dri", "/dev/nvidiactl", "/dev/dxg")))


def labels(segment):
    return np.asarray(segment).astype(int) @ [1, 256, 65536]


def centroid(mask):
    rows, columns = np.nonzero(mask)
    return np.array([columns.mean(), rows.mean()])


def planes_of(camera):
    return camera.copy_rgb(), camera.copy_depth(), camera.copy_segment()


class Agreement(NamedTuple):
    color: float  # The mean difference, of 255.
    visibly_off: float  # The share of colour values that differ by more than 8.
    labels: float  # The share that are equal.
    depths: float  # The share within 3 mm.


def agreement(first, second):
    """Of two sets of all three planes."""
    error = np.abs(first[0].astype(int) - second[0])
    return Agreement(
        color=error.mean(),
        visibly_off=(error > 8).mean(),
        labels=(labels(first[2]) == labels(second[2])).mean(),
        depths=np.isclose(first[1], second[1], rtol=0, atol=0.003).mean(),
    )
