"""What surrounds a URDF that is given no world: a floor, a sky, light, and a view of the robot."""

from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros.model import placement
from mujoco_ros.model.description import Description

_PLANE = mujoco.mjtGeom.mjGEOM_PLANE
_DIRECTIONAL = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL
_HORIZON = (0.90, 0.93, 0.97)
# The way that it falls. Slanted along both x and y, it speckles a corner of the shadow's area.
_SUNLIGHT = np.array([0.0, 0.55, -1.0])
_SIGHT = 50.0  # The least distance to the far clipping plane, in m.
_SMALLEST_EXTENT = 0.1  # In m.


class Carrier(NamedTuple):
    """The body with which the sun travels, and its pose in the world: a point and a matrix."""

    body: mujoco.MjsBody
    position: NDArray[np.float64]
    turn: NDArray[np.float64]


def add_floor(spec: mujoco.MjSpec) -> mujoco.MjsGeom:
    return spec.worldbody.add_geom(name="floor", type=_PLANE, size=[0, 0, 1])


def _tile(spec: mujoco.MjSpec, floor: mujoco.MjsGeom, side: float) -> None:
    texture = spec.add_texture(
        name="scenery_floor",
        type=mujoco.mjtTexture.mjTEXTURE_2D,
        builtin=mujoco.mjtBuiltin.mjBUILTIN_CHECKER,
        mark=mujoco.mjtMark.mjMARK_EDGE,
        rgb1=(0.74, 0.78, 0.84),
        rgb2=(0.65, 0.70, 0.78),
        markrgb=(0.86, 0.89, 0.93),
        width=256,
        height=256,
    )
    material = spec.add_material(
        name=texture.name, texuniform=True, texrepeat=(1 / side, 1 / side), specular=0
    )
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = texture.name
    floor.material = material.name


def add_sky(spec: mujoco.MjSpec) -> None:
    spec.add_texture(
        name="scenery_sky",
        type=mujoco.mjtTexture.mjTEXTURE_SKYBOX,
        builtin=mujoco.mjtBuiltin.mjBUILTIN_GRADIENT,
        rgb1=(0.42, 0.62, 0.90),
        rgb2=(1.0, 1.0, 1.0),
        width=128,
        height=768,
    )
    spec.visual.rgba.haze = (*_HORIZON, 1)


def _add_soft_light(spec: mujoco.MjSpec) -> None:
    """Most light casts no shadow, which keeps the sun's faint."""
    headlight = spec.visual.headlight
    headlight.ambient = [0.38] * 3
    headlight.diffuse = [0.3] * 3
    headlight.specular = [0.05] * 3
    spec.worldbody.add_light(
        type=_DIRECTIONAL,
        dir=(-0.7, -0.3, -1),
        diffuse=[0.25] * 3,
        specular=[0] * 3,
        castshadow=False,
    )


def _add_sun(
    spec: mujoco.MjSpec, carrier: Carrier, centre: NDArray[np.float64], extent: float
) -> None:
    """Shadows fall only within two extents of its axis, so it travels with a robot that can."""
    carrier.body.add_light(
        type=_DIRECTIONAL,
        mode=mujoco.mjtCamLight.mjCAMLIGHT_TRACK,
        pos=(centre - 3 * extent * _SUNLIGHT - carrier.position) @ carrier.turn,
        dir=_SUNLIGHT @ carrier.turn,
        diffuse=(0.30, 0.29, 0.27),
        specular=[0.15] * 3,
    )
    spec.visual.map.shadowclip = 2
    spec.visual.quality.shadowsize = 2048


def _frame(spec: mujoco.MjSpec, centre: NDArray[np.float64], extent: float) -> None:
    """The free camera stands 1.5 extents from the centre. Clipping goes by the extent too."""
    spec.stat.center = centre
    spec.stat.extent = extent
    spec.visual.global_.azimuth = 140
    spec.visual.global_.elevation = -18
    spec.visual.map.zfar = max(spec.visual.map.zfar, _SIGHT / extent)


def add_scenery(
    spec: mujoco.MjSpec,
    floor: mujoco.MjsGeom,
    carrier: Carrier,
    lowest: NDArray[np.float64],
    highest: NDArray[np.float64],
) -> None:
    """`lowest` and `highest` are the corners of a box around the robot."""
    centre = (lowest + highest) / 2
    extent = max(1.1 * float(np.linalg.norm(highest - lowest)), _SMALLEST_EXTENT)
    _tile(spec, floor, 0.1 if extent < 0.7 else 0.5)
    add_sky(spec)
    _add_soft_light(spec)
    _add_sun(spec, carrier, centre, extent)
    _frame(spec, centre, extent)


def add_plain_scenery(description: Description, may_lift: bool) -> None:
    """That of `drives: servo`, whose model never changes. It goes by bounding boxes."""
    spec, (model, data) = description.spec, description.probe()
    up = data.geom_xmat[:, 6:]
    bottoms = data.geom_xpos[:, 2] + (
        up * model.geom_aabb[:, :3] - np.abs(up) * model.geom_aabb[:, 3:]
    ).sum(axis=1)
    moving = (model.geom_contype != 0) & (model.body_weldid[model.geom_bodyid] != 0)
    lowest = float(bottoms[moving].min(initial=0.0))
    if may_lift and lowest < 0:
        placement.move(spec, (0, 0, -lowest, 1, 0, 0, 0))
    floor = add_floor(spec)
    floor.pos[2] = 0.0 if may_lift or lowest == 0 else lowest - 0.01
    floor.rgba = (0.55, 0.58, 0.62, 1)
    light = spec.worldbody.add_light(pos=[0, 0, 4], dir=[-0.3, 0.3, -1], diffuse=[0.5] * 3)
    light.castshadow = False
    light.type = _DIRECTIONAL
    spec.visual.headlight.ambient = [0.3] * 3
