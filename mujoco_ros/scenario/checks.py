"""The tests that conditions are made of, with their names looked up in one world."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import mujoco
import numpy as np

from mujoco_ros.config.conditions import Condition
from mujoco_ros.errors import ConfigError, UnknownNameError, nearest
from mujoco_ros.plugin.registry import import_named
from mujoco_ros.scenario import shapes
from mujoco_ros.world.world import Floats, World

Check = Callable[[], bool]
RESTING_SPEED = 0.01  # m/s
RESTING_TURN_RATE = 0.1  # rad/s


class Thing(NamedTuple):
    """A body, or a site with the body that carries it. `position` is a view into the data."""

    body: int
    site: int | None
    position: Floats


def find_thing(world: World, name: str, place: str) -> Thing:
    """Where a body and a site have one name, it is the body."""
    bodies, sites = world.names.ids("body"), world.names.ids("site")
    if name in bodies:
        return Thing(bodies[name], None, world.data.xpos[bodies[name]])
    if name in sites:
        site = sites[name]
        return Thing(int(world.model.site_bodyid[site]), site, world.data.site_xpos[site])
    valid = nearest(name, {**bodies, **sites})
    raise UnknownNameError(f"{place}: no such body or site '{name[:200]}'; the model has {valid}")


def _near(world: World, place: str, first: str, second: str, metres: float) -> Check:
    one, other = find_thing(world, first, place), find_thing(world, second, place)
    return lambda: bool(np.linalg.norm(one.position - other.position) <= metres)


def _inside(world: World, place: str, first: str, second: str) -> Check:
    inner, outer = find_thing(world, first, place), find_thing(world, second, place)
    if outer.site is not None:
        return partial(shapes.in_site, world.model, world.data, outer.site, inner.position)
    geoms = shapes.rigid_geoms(world.model, outer.body)
    if not len(geoms):
        raise ConfigError(f"{place}: body '{second}' has no geoms, so nothing can be inside it")
    return partial(shapes.in_box_of, world.model, world.data, outer.body, geoms, inner.position)


def _are_in_contact(data: mujoco.MjData, ones: shapes.Mask, others: shapes.Mask) -> bool:
    contacts = data.contact
    pairs = contacts.geom[(contacts.dist <= contacts.includemargin) & (contacts.geom >= 0).all(1)]
    return bool((ones[pairs] & others[pairs[:, ::-1]]).any())


def _touching(world: World, place: str, first: str, second: str) -> Check:
    model = world.model
    upper, lower = sorted(find_thing(world, name, place).body for name in (first, second))
    if upper == lower:
        raise ConfigError(f"{place}: '{first}' and '{second}' are one body")
    below = shapes.subtree(model, lower)
    above = shapes.subtree(model, upper) & ~below
    return partial(_are_in_contact, world.data, above[model.geom_bodyid], below[model.geom_bodyid])


def _above(world: World, place: str, name: str, height: float) -> Check:
    position = find_thing(world, name, place).position
    return lambda: bool(position[2] > height)


def _below(world: World, place: str, name: str, height: float) -> Check:
    position = find_thing(world, name, place).position
    return lambda: bool(position[2] < height)


def _is_at_rest(world: World, thing: Thing) -> bool:
    kind = mujoco.mjtObj.mjOBJ_XBODY if thing.site is None else mujoco.mjtObj.mjOBJ_SITE
    index = thing.body if thing.site is None else thing.site
    twist = np.empty((2, 3))
    mujoco.mj_objectVelocity(world.model, world.data, kind, index, twist.ravel(), 0)
    turn_rate, speed = np.linalg.norm(twist, axis=1)
    return bool(speed < RESTING_SPEED and turn_rate < RESTING_TURN_RATE)


def _at_rest(world: World, place: str, name: str) -> Check:
    return partial(_is_at_rest, world, find_thing(world, name, place))


def _joint(world: World, place: str, name: str, low: float, high: float) -> Check:
    address = world.model.jnt_qposadr[world.names.find_scalar_joint(name, place)]
    positions = world.data.qpos
    return lambda: bool(low <= positions[address] <= high)


_MAKERS: dict[str, Callable[..., Check]] = {
    "near": _near,
    "inside": _inside,
    "touching": _touching,
    "above": _above,
    "below": _below,
    "at_rest": _at_rest,
    "joint": _joint,
}


def _python(world: World, condition: Condition) -> Check:
    (target,) = condition.arguments
    if ":" not in target:
        raise ConfigError(f"{condition.place}: needs module:function, not '{target}'")
    function = import_named(target, condition.place, condition.folder)
    if not callable(function):
        raise ConfigError(f"{condition.place}: {target} is not a function of (model, data)")
    return lambda: bool(function(world.model, world.data))


def make_check(world: World, condition: Condition) -> Check:
    """For a condition without parts. The check needs Stage.MOTION, and `python` Stage.FORCES."""
    if condition.kind == "python":
        return _python(world, condition)
    return _MAKERS[condition.kind](world, condition.place, *condition.arguments)
