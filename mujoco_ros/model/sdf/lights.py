"""Lights, and the sky and ambient light of a world's <scene>."""

import math
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from mujoco_ros.config.values import show
from mujoco_ros.model import scenery
from mujoco_ros.model.sdf import poses
from mujoco_ros.model.sdf.parts import Light
from mujoco_ros.model.sdf.values import colour, flag, number, numbers, within

_TYPES = ("point", "spot", "directional")
_ALL_ROUND = 180.0  # The cutoff that makes a point of a spot, in degrees.
_HEADLIGHT = 0.15  # So that the sides of a thing differ where no light falls.
_DAYLIGHT = 0.75  # Gazebo's sun and ambient light would add up to more than white.


def _attenuation(element: Element) -> list[float]:
    stated = element.find("attenuation") is not None
    defaults = {"constant": 1, "linear": 1 if stated else 0, "quadratic": 0}
    terms = [max(number(element, f"attenuation/{key}", each), 0) for key, each in defaults.items()]
    return terms if any(terms) else [1, 0, 0]


def add_light(body: mujoco.MjsBody, light: Light, with_shadows: bool = True) -> mujoco.MjsLight:
    element = light.element
    with within(element):
        if (kind := element.get("type", "point").strip()) not in _TYPES:
            raise ValueError(f"its type {show(kind)} is none of {', '.join(_TYPES)}")
        direction = numbers(element, "direction", 0, 0, -1)
        if np.linalg.norm(direction) < 1e-6:
            direction = np.array([0.0, 0.0, -1.0])
        strength = max(number(element, "intensity", 1), 0) * _DAYLIGHT
        added = body.add_light(
            pos=poses.position_of(light.pose),
            dir=light.pose[:3, :3] @ direction / np.linalg.norm(direction),
            diffuse=colour(element, "diffuse", 1, 1, 1)[:3] * strength,
            specular=colour(element, "specular", 0.1, 0.1, 0.1)[:3] * strength,
            active=flag(element, "light_on", True),
            castshadow=with_shadows and kind != "point" and flag(element, "cast_shadows"),
        )
        if kind == "directional":
            added.type = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL
            return added
        added.attenuation = _attenuation(element)
        half_angle = math.degrees(number(element, "spot/outer_angle", 0)) / 2
        added.cutoff = _ALL_ROUND if kind == "point" else min(max(half_angle, 0), 89)
        added.exponent = (
            0 if kind == "point" else min(max(number(element, "spot/falloff", 0), 0), 99)
        )
        return added


def add_surroundings(spec: mujoco.MjSpec, scene: Element) -> None:
    with within(scene):
        headlight = spec.visual.headlight
        headlight.ambient = colour(scene, "ambient", 0.4, 0.4, 0.4)[:3] * _DAYLIGHT
        headlight.diffuse = [_HEADLIGHT] * 3
        headlight.specular = [0] * 3
        if scene.find("sky") is not None:
            scenery.add_sky(spec)
            return
        background = colour(scene, "background", 0.7, 0.7, 0.7)
        spec.add_texture(
            name="background",
            type=mujoco.mjtTexture.mjTEXTURE_SKYBOX,
            builtin=mujoco.mjtBuiltin.mjBUILTIN_FLAT,
            rgb1=background[:3],
            rgb2=background[:3],
            width=8,
            height=48,
        )
        spec.visual.rgba.haze = background
