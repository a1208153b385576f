"""Random arguments for any operation and any ROS message, made from their declared types.

So a new input joins the soak unasked. Where a random value would always be refused, the name of its
parameter or field picks one that fits the zoo model.
"""

import collections.abc
import dataclasses
import enum
import importlib
import inspect
import math
import types
import typing

from support.models import ROOT, ZOO, mjcf

from mujoco_ros import JointTarget, Pose
from mujoco_ros.core.operations.lockstep import Commands
from mujoco_ros.core.operations.spawning import SpawnRequest
from mujoco_ros.model.source import ModelSource
from mujoco_ros.sim.edits.equalities import EqualityConstraint

BODIES = ["box", "box", "cart", "target", "bob", "thing", "thing_1", "tip", "nobody", ""]
JOINTS = ["shoulder", "elbow", "rail"]
THING = ModelSource.of_path(str(ROOT / "assets/objects/box.xml"))
WORLDS = [None, None, ModelSource.of_text(ZOO), ModelSource.of_text("<mujoco><broken/>")]
THINGS = [THING, THING, None, ModelSource.of_text(mjcf('<body><geom size="-1"/></body>'))]
SETTINGS = {
    "cam_config.eye.width": [32, 64, 160, 0],
    "cam_config.eye.stream_type": [1, 3, 7],
    "cam_config.eye.frequency": [5.0, 30.0, 200.0],
    "render_backpressure_policy": ["drop", "wait_for_slot"],
    "MujocoPlugins.joint_states.joints": [["rail"], ["elbow", "rail"], ["typo"]],
    "initial_joint_positions.joint_map.elbow": [0.0, 0.5],
    "keyframe": ["", "bent"],
    "seed": [1, 2],
    "running": [False],
}


def consistent_patch(random):
    """Its three fields agree, unless a patch is torn. Now and then one more is bad."""
    n = random.randint(1, 40)
    patch = {"iterations": 100 + n, "ls_iterations": 50 + n, "ccd_iterations": 100 + n}
    return patch | ({"cone": "round"} if random.random() < 0.3 else {})


class Payloads:
    def __init__(self, random, folder):
        self.random = random
        self.folder = folder
        self.saved_state = b""

    def number(self):
        odd = self.random.random() < 0.01
        return self.random.choice([math.nan, -1e300, 0.0]) if odd else self.random.uniform(0.02, 1)

    def numbers(self, count):
        return [self.number() for _ in range(count)]

    def arguments(self, function):
        hints = typing.get_type_hints(function)
        _, *names = inspect.signature(function).parameters
        return [self.value(hints[name], name) for name in names]

    def value(self, kind, name):
        random = self.random
        origin, inner = typing.get_origin(kind), typing.get_args(kind)
        if kind != ModelSource | None and origin in (types.UnionType, typing.Union):
            kind = random.choice(inner)
            return None if kind is type(None) else self.value(kind, name)
        if fitting := getattr(self, f"_{name}", None) or getattr(self, f"_{kind.__name__}", None):
            return fitting()
        if origin is collections.abc.Sequence:
            return [self.value(inner[0], name) for _ in range(3 if inner[0] is float else 1)]
        if dataclasses.is_dataclass(kind):
            hints = typing.get_type_hints(kind)
            return kind(**{field: self.value(hints[field], field) for field in hints})
        if isinstance(kind, enum.EnumMeta):
            return random.choice(list(kind.__members__.values()))
        raise NotImplementedError(f"teach the soak to make a {kind} for `{name}`")

    def message(self, kind):
        """A ROS message. Its lists have one element or none, so parallel ones mostly agree."""
        message = kind()
        for field, declared in kind.get_fields_and_field_types().items():
            default = getattr(message, field)
            if hasattr(default, "get_fields_and_field_types"):
                if field != "header":
                    setattr(message, field, self.message(type(default)))
            elif declared.startswith("sequence<"):
                setattr(message, field, self._ros_list(kind, field, declared[9:-1]))
            elif declared in ("double", "float"):
                setattr(message, field, self.number() if declared == "double" else 0.5)
            elif field == "nanosec":
                message.nanosec = self.random.randint(1, 50_000_000)
            elif field == "sensor_name":
                message.sensor_name = "accel"
            elif field == "set_flag":
                message.set_flag = self.random.choice([1, 2, 4, 7])
        return message

    def _ros_list(self, owner, field, item):
        if item == "string":
            names = {
                "ActuatorCommand": "push",
                "MocapState": "target",
                "JointTrajectory": "shoulder",
            }
            return [names.get(owner.__name__) or self.random.choice(JOINTS)]
        if item == "double":
            return self.numbers(1)
        if "/" not in item or "tolerance" in field or owner.__name__.startswith("MultiDOF"):
            return []
        package, _, name = item.partition("/")
        return [self.message(getattr(importlib.import_module(f"{package}.msg"), name))]

    # By type.

    def _bool(self):
        return self.random.random() < 0.6

    def _int(self):
        return self.random.randint(0, 30)

    def _float(self):
        return self.number()

    def _str(self):
        return self.random.choice(BODIES)

    def _Pose(self):  # noqa: N802
        return Pose(self.numbers(3), self.numbers(4), self.random.choice(["world"] * 9 + BODIES))

    def _Commands(self):  # noqa: N802
        joints = {self.random.choice(JOINTS): JointTarget(self.number())}
        return Commands(joints, ["push"], self.numbers(1), {"target": self._Pose()})

    def _SpawnRequest(self):  # noqa: N802
        return SpawnRequest(self.random.choice(THINGS), "thing", self._Pose(), self._bool())

    def _EqualityConstraint(self):  # noqa: N802
        solimp, solref = [0.9, 0.95, 0.001, 0.5, 2], [0.02 + self.number() / 10, 1]
        return EqualityConstraint("pin", 0, self._bool(), solimp, solref, anchor=self.numbers(3))

    # By name.

    def _source(self):
        return self.random.choice(WORLDS)

    def _patch(self):
        return consistent_patch(self.random)

    def _given(self):
        chosen = self.random.sample(list(SETTINGS), 2)
        return {name: self.random.choice(SETTINGS[name]) for name in chosen} | self._patch()

    def _state(self):
        return self.saved_state

    def _path(self):
        return str(self.folder / f"{self.random.getrandbits(64)}.mcap")

    def _topics(self):
        return self.random.choice([[], ["/joint_states", "/tf*"]])

    def _target(self):
        return self.random.choice([0, 1, 2, 2, 2, 9])  # Any run state but QUITTING.

    def _expected_epoch(self):
        return self.random.choice([0, 0, 0, 1])

    def _factor(self):
        return self.random.choice([-1, 1, 5, 0])

    def _keyframe(self):
        return self.random.choice(["", "bent", "none"])

    def _cameras(self):
        return ["eye"] if self.random.random() < 0.1 else []

    def _names(self):
        return self.random.sample(["grip", "pin", "gear", "none"], 2)

    def _twist(self):
        return self.numbers(6)

    _wrench = _twist

    def _type(self):
        return self.random.randint(2, 7)

    def _corners(self):
        return [self.numbers(3), self.numbers(3)]

    def _namespace(self):
        return ""

    def _default(self):
        return str(ROOT / "assets/worlds")
