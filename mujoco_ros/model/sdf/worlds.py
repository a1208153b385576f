"""Reads a <world>: its models in their places, its lights and its physics."""

import re
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree.ElementTree import Element

from mujoco_ros.model.sdf.files import File, Files
from mujoco_ros.model.sdf.frames import WORLD, Frames
from mujoco_ros.model.sdf.models import ModelReader, add_frames
from mujoco_ros.model.sdf.parts import Light, Model
from mujoco_ros.model.sdf.poses import Pose, read_pose
from mujoco_ros.model.sdf.saved_state import SavedState
from mujoco_ros.model.sdf.values import Floats, number, numbers, text, truth, within

# The systems of Gazebo whose work the server does anyway.
_PROVIDED = re.compile(
    r"(lib)?(gz-sim|ign(ition)?-gazebo)\d*-(physics|user-commands|scene-broadcaster|sensors|imu"
    r"|contact|forcetorque|magnetometer)-system(\.so)?"
    r"|libgazebo_ros_(init|factory|state|properties|force_system)\.so"
)


class Occupant(NamedTuple):
    """A model, with its name and its pose in a world."""

    name: str
    model: Model
    pose: Pose


@dataclass(frozen=True)
class World:
    """`gravity` is in m/s^2, `magnetic_field` in T, and `timestep` in s."""

    name: str
    occupants: list[Occupant]
    lights: list[Light]
    scene: Element
    gravity: Floats
    magnetic_field: Floats
    timestep: float


def _physics(world: Element) -> Element:
    """The one that is marked as the default, or else the first."""
    listed = world.findall("physics")
    marked = [each for each in listed if truth(each.get("default"), "`default` of <physics>")]
    return [*marked, *listed, Element("physics")][0]


def _field(world: Element, tag: str, *default: float) -> Floats:
    """Before version 1.6, it stood in <physics>."""
    return numbers(world if text(world, tag) else _physics(world), tag, *default)


def read_world(element: Element, file: File, files: Files) -> World:
    frames, state = Frames(WORLD), SavedState(element)
    models, placed_lights = ModelReader(files).contents(element, frames, file)
    add_frames(element, frames, WORLD)
    for light in element.findall("light"):
        with within(light):
            placed_lights.append((read_pose(light), light))
    lights = [
        Light(state.pose("light", light.get("name", ""), frames.resolve(placed)), light)
        for placed, light in placed_lights
    ]
    occupants = [
        Occupant(name, state.resized(name, model), state.pose("model", name, frames.pose(name)))
        for name, model, _ in models
        if model.links
    ]
    for plugin in element.findall("plugin"):
        if not _PROVIDED.fullmatch(filename := plugin.get("filename", "").strip()):
            files.left_out.note("the world's plugins", filename)
    physics = _physics(element)
    if (timestep := number(physics, "max_step_size", 0.001)) <= 0:
        raise ValueError(f"<max_step_size> is {timestep:g}; write a time above 0, such as 0.001")
    if number(physics, "real_time_factor", 1) != 1:
        files.left_out.note("<real_time_factor>", "the server's own setting counts")
    return World(
        element.get("name", "world"),
        occupants,
        lights,
        scene=next(iter(element.findall("scene")), Element("scene")),
        gravity=_field(element, "gravity", 0, 0, -9.8),
        magnetic_field=_field(element, "magnetic_field", 5.5645e-6, 22.8758e-6, -42.3884e-6),
        timestep=timestep,
    )
