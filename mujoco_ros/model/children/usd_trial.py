"""Opens a USD stage, to see whether the process survives that. Ordinary errors pass."""

import contextlib
from pathlib import Path

from mujoco_ros.errors import ModelError
from mujoco_ros.model.usd import rules


def run(path: str, decode: bool) -> None:
    """With `decode`, MuJoCo reads and compiles the stage too."""
    with contextlib.suppress(ModelError, ValueError):
        stage = rules.open_tried_stage(Path(path))
        rules.prims_of(stage)
        if decode:
            from mujoco_ros.model.source import ModelSource  # These import MuJoCo, which is slow.
            from mujoco_ros.model.usd.loader import decode_stage

            decode_stage(ModelSource(Path(path)), stage).compile()
