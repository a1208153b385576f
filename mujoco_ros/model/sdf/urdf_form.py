"""Writes a model's trees as URDF. Each link keeps its frame, so a joint lies at its child's origin
there, until `Robot` moves it in the spec."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement

from mujoco_ros.model.sdf import poses
from mujoco_ros.model.sdf.frames import WORLD
from mujoco_ros.model.sdf.parts import Axis, Joint, Link, Model, Shape
from mujoco_ros.model.sdf.poses import ORIGIN, Pose
from mujoco_ros.model.sdf.trees import Branch, Tree, is_fixed
from mujoco_ros.model.sdf.values import flag, spelled, text
from mujoco_ros.model.urdf.roles import IDLE_ATTRIBUTE

_FAR = 1e6  # Stands for the limit that a joint lacks at one end, in rad or m.
_CROSS_MASS = 1e-3  # Of the piece between a joint's two axes, in kg.
_SLIDING = ("prismatic", "screw")


@dataclass
class UrdfForm:
    """A URDF, and what each of its elements stands for."""

    robot: Element
    shapes: dict[Element, Shape] = field(default_factory=dict)
    links: dict[str, Link] = field(default_factory=dict)
    # Each moving joint's place in its link, and its axis unless it is a ball.
    pivots: dict[str, tuple[Pose, Axis | None]] = field(default_factory=dict)

    def add_link(self, link: Link, name: str) -> None:
        self.links[name] = link
        element = SubElement(self.robot, "link", name=name)
        if link.inertial is not None and not link.is_static:
            element.append(link.inertial)
        for shape in link.shapes:
            self.shapes[written := _shape(shape)] = shape
            element.append(written)


def _geometry(shape: Shape) -> Element:
    """A box stands in for what URDF lacks."""
    radius, length = repr(float(shape.size[0]) / 2), repr(float(shape.size[2]))
    if shape.kind == "mesh":
        mesh = Element("mesh", filename=str(shape.file), scale=spelled(shape.size))
        if submesh := text(shape.geometry, "submesh/name"):
            mesh.set("submesh", submesh)
            mesh.set("centred", str(flag(shape.geometry, "submesh/center")))
        return mesh
    if shape.kind in ("sphere", "cylinder", "capsule"):
        return Element(shape.kind, radius=radius, length=length)
    return Element("box", size=spelled(shape.size))


def _shape(shape: Shape) -> Element:
    element = Element(str(shape.role))
    element.append(poses.origin_element(shape.pose))
    SubElement(element, "geometry").append(_geometry(shape))
    if shape.look.texture is not None:
        SubElement(SubElement(element, "material"), "texture", filename=str(shape.look.texture))
    return element


def _named_by(plugins: Iterable[Element]) -> set[str]:
    """All that may be the name of a joint which one of them drives."""
    names = set()
    for plugin in plugins:
        label = f"{plugin.get('filename')} {plugin.get('name')}".lower()
        if "publisher" not in label:
            for element in plugin.iter():
                names |= {(element.text or "").strip(), *element.attrib.values()}
    return names


class _Writer:
    """Writes the joints of one model."""

    def __init__(self, model: Model, is_scenery: bool) -> None:
        self.form = UrdfForm(Element("robot", name=model.name))
        self._is_scenery = is_scenery
        self._poses = {WORLD: ORIGIN} | {link.name: link.pose for link in model.links}
        self._names = {joint.name for joint in model.joints} | set(self._poses)
        self._driven = _named_by(model.plugins) & {joint.name for joint in model.joints}

    def add_branch(self, branch: Branch, has_loops: bool) -> None:
        link, above, joint = branch
        self.form.add_link(link, link.name)
        if joint is None or is_fixed(joint):
            self.join(joint.name if joint else "", "fixed", above, link.name)
            return
        pivot = poses.inverse(link.pose) @ joint.pose
        if not joint.axes:
            self.join(joint.name, "spherical", above, link.name)
            self.form.pivots[joint.name] = (pivot, None)
            return
        is_reversed = joint.child != link.name
        names = [joint.name, *(self._fresh(f"{joint.name}_axis2") for _ in joint.axes[1:])]
        steps = list(zip(names, joint.axes, strict=True))[:: -1 if is_reversed else 1]
        belows = [*(self._add_cross(joint, link) for _ in steps[1:]), link.name]
        for (name, axis), below in zip(steps, belows, strict=True):
            element = self.join(name, _kind(joint, axis), above, below)
            direction = pivot[:3, :3] @ axis.direction * (-1 if is_reversed else 1)
            SubElement(element, "axis", xyz=spelled(direction))
            element.extend(_properties(element.get("type") == "continuous", axis))
            if reason := self._why_idle(joint, axis, has_loops):
                element.set(IDLE_ATTRIBUTE, reason)
            self.form.pivots[name] = (pivot, axis)
            above = below

    def join(self, name: str, kind: str, parent: str, child: str) -> Element:
        name = name or self._fresh(f"{child}_{kind}")
        element = SubElement(self.form.robot, "joint", name=name, type=kind)
        SubElement(element, "parent", link=parent)
        SubElement(element, "child", link=child)
        above = ORIGIN if kind == "floating" else self._poses[parent]
        element.append(poses.origin_element(poses.inverse(above) @ self._poses[child]))
        return element

    def _fresh(self, wanted: str) -> str:
        numbered = (f"{wanted}_{number}" for number in itertools.count(2))
        names = itertools.chain([wanted], numbered)
        self._names.add(name := next(each for each in names if each not in self._names))
        return name

    def _add_cross(self, joint: Joint, child: Link) -> str:
        name = self._fresh(f"{joint.name}_cross")
        self._poses[name] = child.pose
        inertial = SubElement(SubElement(self.form.robot, "link", name=name), "inertial")
        inertial.append(poses.origin_element(poses.inverse(child.pose) @ joint.pose))
        SubElement(inertial, "mass", value=repr(_CROSS_MASS))
        SubElement(inertial, "inertia", dict.fromkeys(("ixx", "iyy", "izz"), "1e-7"))
        return name

    def _why_idle(self, joint: Joint, axis: Axis, has_loops: bool) -> str:
        """In Gazebo, a joint is limp unless something drives it. An effort limit hints at that."""
        if joint.name in self._driven:
            return ""
        if self._is_scenery:
            return "it is scenery"
        if axis.stiffness:
            return "no plugin names it, and it has a spring"
        if has_loops:
            return "no plugin names it, and its model has a loop"
        if axis.effort in (0, math.inf):
            return "no plugin names it, and it has no effort limit"
        if self._driven and _kind(joint, axis) == "continuous":
            return "it is continuous, and the plugins drive other joints"
        return ""


def _kind(joint: Joint, axis: Axis) -> str:
    if joint.kind in _SLIDING:
        return "prismatic"
    return "continuous" if math.isinf(axis.lower) and math.isinf(axis.upper) else "revolute"


def _properties(is_endless: bool, axis: Axis) -> Iterator[Element]:
    bounds = {"effort": axis.effort, "velocity": axis.velocity}
    if not is_endless:
        bounds |= {"lower": max(axis.lower, -_FAR), "upper": min(axis.upper, _FAR)}
    yield Element("limit", {key: repr(value) for key, value in bounds.items() if value < math.inf})
    yield Element("dynamics", damping=repr(axis.damping), friction=repr(axis.friction))
    if axis.leader:
        factors = {"multiplier": repr(axis.multiplier), "offset": repr(axis.offset)}
        yield Element("mimic", factors, joint=axis.leader)


def _gazebo_blocks(model: Model, trees: list[Tree]) -> Iterator[Element]:
    """The links of an SDF model pass through each other, unless it says otherwise."""
    whole = Element("gazebo")
    SubElement(whole, "self_collide").text = "false"
    whole.extend(model.plugins)
    yield whole
    for link in (link for tree in trees for link in tree.links):
        block = Element("gazebo", reference=link.name)
        if link.self_collides:
            SubElement(block, "self_collide").text = "true"
        block.extend(link.sensors)
        if len(block):
            yield block
    for joint in model.joints:
        if joint.sensors:
            block = Element("gazebo", reference=joint.name)
            block.extend(joint.sensors)
            yield block


def to_urdf(model: Model, trees: list[Tree], is_scenery: bool = False) -> UrdfForm:
    """All joints of scenery are passive."""
    writer = _Writer(model, is_scenery)
    base = WORLD if trees[0].root is None else trees[0].root.name
    if base == WORLD:
        SubElement(writer.form.robot, "link", name=WORLD)
    for tree in trees:
        if tree.root is not None:
            writer.form.add_link(tree.root, tree.root.name)
            if tree.root.name != base:
                writer.join("", "floating", base, tree.root.name)
        for branch in tree.branches:
            writer.add_branch(branch, bool(tree.loops))
    writer.form.robot.extend([*model.controls, *_gazebo_blocks(model, trees)])
    return writer.form
