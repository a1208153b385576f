import numpy as np


def labels(segment):
    return np.asarray(segment).astype(int) @ [1, 256, 65536]


def centroid(mask):
    rows, columns = np.nonzero(mask)
    return np.array([columns.mean(), rows.mean()])
