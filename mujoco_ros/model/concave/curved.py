"""Has CoACD find the parts of a rounded solid, which has no planes to cut along.

CoACD needs a closed surface, and takes minutes over thin shells, so it gets neither.
"""

import ctypes
import multiprocessing
import resource
import signal
from multiprocessing.connection import Connection

import coacd
import numpy as np

from mujoco_ros.model.concave.gauge import GRAIN, Gauge, areas_of_planes
from mujoco_ros.model.concave.hull import Hull
from mujoco_ros.model.concave.triangles import (
    Floats,
    edge_uses,
    enclosed_volume,
    faces_of,
    normals_and_areas,
)

_TRIANGLES = 5000  # The most of one solid.
_SIZE = 250  # The most, in tolerances.
_DEPTH = 5  # The least mean thickness, in tolerances.
_PLANE_SHARE = 0.02  # The most of its area that lies in one plane.
_SLACK = 2  # In tolerances: CoACD's threshold. Its parts stand out by about half of that.
_CPU_SECONDS = 30
_PR_SET_PDEATHSIG = 1  # So that the fork ends with an abandoned load.


def is_rounded_solid(triangles: Floats, tolerance: float) -> bool:
    size = np.linalg.norm(np.ptp(triangles, axis=(0, 1)))
    if len(triangles) > _TRIANGLES or size > _SIZE * tolerance:
        return False
    area = normals_and_areas(triangles)[1].sum()
    return bool(
        (edge_uses(faces_of(triangles, GRAIN * tolerance)) == 2).all()
        and 2 * enclosed_volume(triangles, GRAIN * tolerance) / area > _DEPTH * tolerance
        and areas_of_planes(triangles, tolerance).max() < _PLANE_SHARE * area
    )


def _send_parts(triangles: Floats, tolerance: float, answers: Connection) -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    resource.setrlimit(resource.RLIMIT_CPU, (_CPU_SECONDS, _CPU_SECONDS))
    faces = faces_of(triangles, GRAIN * tolerance)
    vertices = np.empty((faces.max() + 1, 3))
    vertices[faces] = triangles
    coacd.set_log_level("off")
    parts = coacd.run_coacd(
        coacd.Mesh(vertices, faces),
        threshold=_SLACK * tolerance,
        real_metric=True,
        preprocess_mode="off",  # Its voxels would thicken the solid.
        resolution=1000,
        mcts_nodes=5,
        mcts_iterations=30,
        mcts_max_depth=2,
        merge=False,  # `cutting.join` is much faster.
        seed=0,
    )
    answers.send([corners[facets] for corners, facets in parts])


def coacd_hulls(triangles: Floats, tolerance: float) -> list[Hull] | None:
    """None if CoACD crashes, runs out of time or strays. It runs in a fork of this process."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_send_parts, args=(triangles, tolerance, sender))
    with sender:
        process.start()
    try:
        parts = receiver.recv()
    except EOFError:
        return None
    finally:
        receiver.close()
        process.join()
    gauge = Gauge(triangles, _SLACK * tolerance)
    hulls = [gauge.hull(part) for part in parts]
    return hulls if hulls and all(map(gauge.fits, hulls)) else None
