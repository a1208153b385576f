"""Lists what a URDF has and the simulation lacks, in one line for each kind."""

import collections
from collections.abc import Container
from xml.etree.ElementTree import Element

from mujoco_ros import limits
from mujoco_ros.errors import some_of

_SHOWN = 5  # Names in one line.
_SHAPES = ("box", "cylinder", "sphere", "capsule", "mesh")
# The children that are read, by their parent.
_CHILDREN = {
    "robot": ("link", "joint", "material", "transmission", "ros2_control", "gazebo", "mujoco"),
    "link": ("inertial", "visual", "collision"),
    "inertial": ("origin", "mass", "inertia"),
    "visual": ("origin", "geometry", "material"),
    "collision": ("origin", "geometry", "material"),
    "geometry": _SHAPES,
    "material": ("color", "texture"),
    "joint": ("parent", "child", "origin", "axis", "limit", "dynamics", "mimic"),
}
_REPEATABLE = ("visual", "collision")  # As are all children of <robot>.
_ATTRIBUTES = {
    "origin": ("xyz", "rpy"),
    "axis": ("xyz",),
    "limit": ("lower", "upper", "effort", "velocity"),
    "dynamics": ("damping", "friction"),
    "mimic": ("joint", "multiplier", "offset"),
    "mass": ("value",),
    "inertia": ("ixx", "ixy", "ixz", "iyy", "iyz", "izz"),
    "mesh": ("filename", "scale", "submesh", "centred"),  # The last two come from SDF.
    "color": ("rgba",),
}
FRICTION_TAGS = ("mu", "mu1", "mu2")
# These tell Gazebo to do what is done here anyway.
_GAZEBO_NEEDLESS = (
    *("provideFeedback", "implicitSpringDamper", "preserveFixedJoint", "disableFixedJointLumping"),
)
_CONSEQUENCES = {
    "<safety_controller> in <joint>": "only <limit> bounds these joints",
    "<calibration> in <joint>": "positions count from the joints' origins",
    "<origin quat_xyzw>": "it is read if there is no `rpy`, and `model.drives` is not `servo`",
}


class _Survey:
    """What is not read: for each kind, the names of its places."""

    def __init__(self) -> None:
        self.kinds: dict[str, list[str]] = collections.defaultdict(list)

    def visit(self, element: Element, owner: str) -> None:
        """`owner` names the link, joint or material that it is part of."""
        if (known := _ATTRIBUTES.get(element.tag)) is not None:
            if unknown := [name for name in element.attrib if name not in known]:
                self.kinds[f"<{element.tag} {' '.join(unknown[:_SHOWN])}>"].append(owner)
            return
        if element.tag not in _CHILDREN:
            return
        if element.tag in _REPEATABLE and element.find("geometry/*") is None:
            self.kinds[f"<{element.tag}> without a shape"].append(owner)
        seen = set()
        for child in element:
            slot = "shape" if child.tag in _SHAPES else f"<{child.tag}>"
            if child.tag not in _CHILDREN[element.tag]:
                self.kinds[f"<{child.tag}> in <{element.tag}>"].append(owner)
            elif slot in seen and child.tag not in _REPEATABLE:
                self.kinds[f"a second {slot} in <{element.tag}>"].append(owner)
            else:
                self.visit(child, owner)
            seen.add(slot)

    def visit_gazebo(self, block: Element, parts: Container[str], read: Container[Element]) -> None:
        """`parts` are the names that it may refer to."""
        reference = block.get("reference", "")
        for child in block:
            is_tag = child.tag.partition(":")[0] in ("sensor", "plugin", "controller")
            if is_tag or child.tag in _GAZEBO_NEEDLESS:
                continue
            if reference not in parts:
                self.kinds["<gazebo> of no link or joint"].append(reference)
                continue
            for leaf in child.iter():
                if not (len(leaf) or leaf in read or (reference and leaf.tag in FRICTION_TAGS)):
                    self.kinds["<gazebo> settings"].append(f"<{leaf.tag}>")


def left_out(robot: Element, read: Container[Element] = ()) -> list[str]:
    """Warnings. Those for <mujoco>, textures, sensors and plugins come from where they are read.
    `read` has the values in <gazebo> blocks that count, besides friction."""
    parts = {"", *(part.get("name", "") for part in robot if part.tag in ("link", "joint"))}
    survey = _Survey()
    for element in robot:
        name = element.get("name", "")
        if element.tag == "gazebo":
            survey.visit_gazebo(element, parts, read)
        elif element.tag == "ros2_control":
            for sensor in element.findall("sensor"):
                survey.kinds["<ros2_control> sensors"].append(sensor.get("name", ""))
        elif element.tag in _CHILDREN["robot"]:
            survey.visit(element, name)
        else:
            survey.kinds[f"<{element.tag}> in <robot>"].append(name)
    lines = []
    for kind, places in survey.kinds.items():
        where = f" ({some_of(filter(None, places))})" if any(places) else ""
        consequence = f"; {_CONSEQUENCES[kind]}" if kind in _CONSEQUENCES else ""
        lines.append(f"left out: {kind}{where}{consequence}")
    if len(lines) > limits.LEFT_OUT_KINDS:
        rest = list(survey.kinds)[limits.LEFT_OUT_KINDS :]
        lines[limits.LEFT_OUT_KINDS :] = [f"left out: {some_of(rest)}"]
    return lines
