"""Finds the convex parts of meshes."""

import time

import numpy as np

from mujoco_ros.errors import ModelError
from mujoco_ros.model.containment import PROGRESS
from mujoco_ros.model.urdf import mesh_store

_REPORT_SECONDS = 2.0


class _Progress:
    """Prints a line for the parent's log, at once and then now and again."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._subject = ""
        self._due = 0.0

    def begin(self, number: int, name: str) -> None:
        self._subject = f"mesh {number} of {self._count}, '{name}'"
        self.report(0)

    def report(self, share: float) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _REPORT_SECONDS
            print(f"{PROGRESS}finding the convex parts of {self._subject}: {share:.0%}", flush=True)


def run(meshes: dict[str, tuple[str, bytes]]) -> dict[str, mesh_store.Entry]:
    """Takes each mesh's name and triangles by its key, and returns their entries."""
    try:
        from mujoco_ros.model.concave.parts import decompose
    except ImportError as error:
        raise ModelError(
            f"concave meshes need the `concave` extra: pip install coacd scipy ({error})"
        ) from None
    progress = _Progress(len(meshes))
    entries = {}
    for number, (key, (name, content)) in enumerate(meshes.items(), 1):
        progress.begin(number, name)
        triangles = np.frombuffer(content).reshape(-1, 3, 3)
        entries[key] = decompose(triangles, progress.report).entry(key)
        mesh_store.store(entries[key])  # At once, in case the load runs out of time.
    return entries
