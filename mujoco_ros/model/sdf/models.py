"""Reads a <model>, with the models that it nests and includes."""

import collections
import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple
from xml.etree.ElementTree import Element

from mujoco_ros import limits
from mujoco_ros.errors import MujocoRosError
from mujoco_ros.model.sdf import poses
from mujoco_ros.model.sdf.files import File, Files
from mujoco_ros.model.sdf.frames import MODEL, SCOPE, WORLD, Frames
from mujoco_ros.model.sdf.joints import placement_of, read_joint
from mujoco_ros.model.sdf.links import LinkReader
from mujoco_ros.model.sdf.nesting import absorb, made_static
from mujoco_ros.model.sdf.parts import Model
from mujoco_ros.model.sdf.poses import Placed, read_pose
from mujoco_ros.model.sdf.values import flag, name_of, text, truth, within
from mujoco_ros.model.source import ModelSource


class Inner(NamedTuple):
    """A model within another, or within a world. Its frame there has its name."""

    name: str
    model: Model
    is_merged: bool


class Contents(NamedTuple):
    """The models of one scope, and the lights that it includes, each with its placement."""

    models: list[Inner]
    lights: list[tuple[Placed, Element]]


def add_frames(scope: Element, frames: Frames, root: str) -> None:
    """Its <frame> elements. Old files have some without a name."""
    for element in scope.findall("frame[@name]"):
        with within(element):
            placed, carrier = read_pose(element), element.get("attached_to", "").strip() or root
            relative_to = placed.relative_to or carrier
            if name := element.get("name", "").strip():
                frames.add(name, Placed(placed.pose, relative_to), carrier)


def placement(model: Model) -> Placed:
    """Where its own frame goes, if its pose is about another."""
    if not model.placement_frame:
        return model.placed
    offset = poses.inverse(model.frames.pose(model.placement_frame))
    return model.placed._replace(pose=model.placed.pose @ offset)


def _links(model: Element) -> list[Element]:
    """As in URDF, some files declare the world as a link without shapes."""
    return [
        link
        for link in model.findall("link")
        if link.get("name") != WORLD or link.find("*/geometry") is not None
    ]


def _check_distinct(names: list[str], kind: str) -> None:
    for name, count in collections.Counter(names).items():
        if count > 1:
            raise ValueError(f"{count} {kind}s are named '{name}'; give each its own name")


def _with_visuals(model: Model) -> None:
    """Lasers and cameras see visuals, so a model without any shows its collisions."""
    if not any(shape.role == "visual" for link in model.links for shape in link.shapes):
        for number, link in enumerate(model.links):
            shown = tuple(replace(shape, role="visual", density=0.0) for shape in link.shapes)
            model.links[number] = replace(link, shapes=link.shapes + shown)


def _lighten_frames(model: Model, element: Element) -> None:
    """A link with neither <inertial> nor shapes that is fixed to another is meant as a frame. With
    SDF's default of 1 kg m^2, it would keep a small robot rocking from wheel to wheel."""
    bare = {name_of(link) for link in element.findall("link") if link.find("inertial") is None}
    fixed = [joint for joint in model.joints if joint.kind == "fixed"]
    frames = bare & {end for joint in fixed for end in (joint.parent, joint.child)}
    model.links = [
        replace(link, inertial=None) if link.name in frames and not link.shapes else link
        for link in model.links
    ]


class ModelReader:
    """Reads each included file once."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._included: dict[ModelSource, Model | Element] = {}
        self._open: list[ModelSource] = []  # The chain of includes that is being read.
        self._depth = 0

    def read(self, element: Element, file: File) -> Model:
        with within(element), self._deeper():
            model = Model(name_of(element), read_pose(element), Frames(MODEL))
            model.placement_frame = element.get("placement_frame", "").strip()
            inner = self._read_frames(element, model.frames, file)
            reader = LinkReader(model.frames, file, self._files)
            self_collides = flag(element, "self_collide")
            for link in _links(element):
                with within(link):
                    model.links.append(reader.read(link, self_collides))
            _with_visuals(model)
            for joint in element.findall("joint"):
                with within(joint):
                    model.joints.append(read_joint(joint, model.frames, file))
            _lighten_frames(model, element)
            model.plugins = element.findall("plugin")
            model.controls = element.findall("ros2_control")
            for name, nested, is_merged in inner:
                absorb(model, nested, "" if is_merged else name + SCOPE, model.frames.pose(name))
            _check_distinct([link.name for link in model.links], "link")
            _check_distinct([joint.name for joint in model.joints], "joint")
            return made_static(model) if flag(element, "static") else model

    def contents(self, scope: Element, frames: Frames, file: File) -> Contents:
        """Adds each model's frames to `frames`. One whose name is taken gets a number."""
        found, taken = Contents([], []), {WORLD}
        numbers = itertools.count(1)
        elements = [child for child in scope if child.tag in ("model", "include")]
        is_wrapper = scope.tag == "model" and len(elements) == 1 and scope.find("link") is None
        for element in elements:
            model = self.read(element, file) if element.tag == "model" else None
            with within(element):
                included = model or self._include(element, file)
                if not isinstance(included, Model):
                    found.lights.extend([included] if included else [])
                    continue
                self._files.count(included.size)
                name = included.name
                while name in taken:
                    name = f"{included.name}_{next(numbers)}"
                if name != included.name:
                    self._files.warnings.append(
                        f"the name '{included.name}' is taken, so that model is called '{name}'"
                    )
                taken.add(name)
                is_merged = is_wrapper or truth(element.get("merge"), "`merge`")
                frame = f"merged {name}" if is_merged and frames.has(name) else name
                frames.nest(frame, placement(included), included.frames, is_merged)
                found.models.append(Inner(frame, included, is_merged))
        return found

    def _read_frames(self, element: Element, frames: Frames, file: File) -> list[Inner]:
        links = []
        for link in _links(element):
            with within(link):
                links.append(name := name_of(link))
                if name in (WORLD, MODEL):
                    raise ValueError("that name is reserved; choose another")
                frames.add(name, read_pose(link), name)
        inner, lights = self.contents(element, frames, file)
        for _, light in lights:
            self._files.left_out.note("lights that a model includes", light.get("name", ""))
        add_frames(element, frames, MODEL)
        for joint in element.findall("joint"):
            with within(joint):
                frames.add(name_of(joint), placement_of(joint), text(joint, "child"))
        if not frames.has(own_name := name_of(element)):  # Gazebo lets sensors refer to it.
            frames.add(own_name, Placed(), MODEL)
        firsts = [*links, *(each.name for each in inner), ""]
        frames.canonical = element.get("canonical_link", "").strip() or firsts[0]
        return inner

    def _include(self, element: Element, file: File) -> Model | tuple[Placed, Element] | None:
        """A model, or a light with its placement. None if it is missing."""
        if not (uri := text(element, "uri")):
            raise ValueError("it has no <uri>; name a model, as in model://table")
        if (source := self._files.model(uri, file)) is None:
            return None
        if source not in self._included:
            self._included[source] = self._read_file(source)
        included, has_pose = self._included[source], element.find("pose") is not None
        if not isinstance(included, Model):
            return read_pose(element if has_pose else included), included
        model = replace(
            included,
            name=text(element, "name") or included.name,
            placed=read_pose(element) if has_pose else included.placed,
            placement_frame=text(element, "placement_frame") or included.placement_frame,
            plugins=included.plugins + element.findall("plugin"),
        )
        if not text(element, "static"):
            return model
        is_static = flag(element, "static")
        return replace(model, links=[replace(link, is_static=is_static) for link in model.links])

    def _read_file(self, source: ModelSource) -> Model | Element:
        if source in self._open:
            raise ValueError(f"{source} includes itself; break the cycle")
        self._open.append(source)
        file = self._files.open(source)
        try:
            if (model := file.root.find("model")) is not None:
                return self.read(model, file)
            if (light := file.root.find("light")) is not None:
                return light
            self._files.left_out.note("includes without a model or a light", str(source))
            return Model("", Placed(), Frames(MODEL))
        except MujocoRosError:
            raise
        except ValueError as error:
            raise ValueError(f"in {source}: {error}") from None
        finally:
            self._open.pop()

    @contextlib.contextmanager
    def _deeper(self) -> Iterator[None]:
        if self._depth >= limits.SDF_DEPTH:
            raise ValueError(f"models are nested more than {limits.SDF_DEPTH} deep")
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
