"""Imports the C++ modules, or says how to rebuild them. MuJoCo's structs differ between releases,
so a module that met another release than its own would crash."""

import mujoco

_MEND = (
    "Rebuild it: `./dev exec true` in a checkout, `colcon build` in a workspace, or"
    " `pip install --force-reinstall` of the source."
)

try:
    from mujoco_ros import _render as render
    from mujoco_ros import _stepper as stepper
except ImportError as error:
    raise ImportError(
        f"mujoco_ros is not built, or not for MuJoCo {mujoco.__version__} ({error}). {_MEND}"
    ) from None

if {render.MUJOCO_VERSION, stepper.MUJOCO_VERSION} != {mujoco.mj_version()}:
    raise ImportError(f"mujoco_ros was not built for MuJoCo {mujoco.__version__}. {_MEND}")

__all__ = ["render", "stepper"]
