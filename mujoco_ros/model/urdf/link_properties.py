"""What the <gazebo> blocks say of links, apart from their sensors."""

import itertools
import math
from xml.etree.ElementTree import Element

import mujoco

from mujoco_ros import limits
from mujoco_ros.config import values
from mujoco_ros.model.description import Description
from mujoco_ros.model.stock_colours import Colour, stock_colour
from mujoco_ros.model.urdf.left_out import FRICTION_TAGS
from mujoco_ros.model.urdf.pose_survey import Pair

# Each spelling, with the property that it sets.
_FLAGS = {
    "gravity": "gravity",
    "turnGravityOff": "gravity",
    "selfCollide": "self_collide",
    "self_collide": "self_collide",
}


def _text(element: Element | None) -> str:
    return "" if element is None else (element.text or element.get("value") or "").strip()


def _rgba(element: Element) -> Colour:
    try:
        numbers = [float(part) for part in _text(element).split()]
    except ValueError:
        numbers = []
    if len(numbers) not in (3, 4) or not all(map(math.isfinite, numbers)):
        shown = values.show(_text(element))
        raise ValueError(f"<{element.tag}> is {shown}; write 3 or 4 numbers from 0 to 1")
    return tuple(min(max(number, 0.0), 1.0) for number in [*numbers, 1.0][:4])


def _colour(material: Element) -> Colour | None:
    """A shape has one colour here, so the diffuse one wins over the ambient one."""
    for kind in ("diffuse", "ambient"):
        if (element := material.find(kind)) is not None and _text(element):
            return _rgba(element)
    if not (name := _text(material) or _text(material.find("script/name"))):
        return None
    if (colour := stock_colour(name)) is None:
        raise ValueError(f"the material {values.show(name)} is not known; give a <diffuse> colour")
    return colour


def _flag(element: Element) -> bool:
    try:
        return values.as_bool(_text(element))
    except ValueError:
        shown = values.show(_text(element))
        raise ValueError(f"<{element.tag}> is {shown}; write true or false") from None


def _check_friction(element: Element) -> None:
    """It is read with the link's shapes, where a decimal comma gets its warning."""
    for stated in element.iter():
        if stated.tag in FRICTION_TAGS and "," not in (text := _text(stated)):
            try:
                float(text)
            except ValueError:
                raise ValueError(f"<{stated.tag}> is {values.show(text)}; write a number") from None


class LinkProperties:
    """`read` has the elements that were looked at, so that the others can be listed as left out.
    A block without a link, whose name is empty here, is about the whole robot."""

    def __init__(self, robot: Element, description: Description) -> None:
        self._description = description
        self._links = [link.get("name", "") for link in robot.findall("link")]
        self._colours: dict[str, Colour] = {}
        self._flags: dict[str, dict[str, bool]] = {"gravity": {}, "self_collide": {}}
        self.read: set[Element] = set()
        known = {"", *self._links}
        for block in () if description.with_servos else robot.findall("gazebo"):
            link = block.get("reference", "")
            for child in block if link in known else ():
                try:
                    self._read(child, link)
                except ValueError as error:
                    place = f"<gazebo> of '{link}'" if link else "<gazebo>"
                    description.warnings.append(f"left out: {place}: {error}")

    def _read(self, element: Element, link: str) -> None:
        if element.tag in _FLAGS:
            self.read.add(element)
            is_inverse = element.tag == "turnGravityOff"
            self._flags[_FLAGS[element.tag]][link] = _flag(element) != is_inverse
        elif element.tag == "static" and not link:
            self.read.add(element)
            self._description.anchored |= _flag(element)
        elif element.tag in ("material", "visual") and link:
            for material in element.iter("material"):
                self.read.update(part for part in material.iter() if not len(part))
                self.read.difference_update(material.findall("pbr//*"))
                if colour := _colour(material):
                    self._colours[link] = colour
        elif element.tag in (*FRICTION_TAGS, "collision"):
            _check_friction(element)

    def _stated(self, flag: str, link: str) -> bool | None:
        return self._flags[flag].get(link, self._flags[flag].get(""))

    def apply(self) -> None:
        """Call it when the links have their geoms. A texture wins over a colour."""
        spec = self._description.spec
        for link, colour in self._colours.items():
            for geom in spec.body(link).geoms:
                if not geom.contype and not geom.material:
                    geom.rgba = colour
        for link in self._links:
            if link != "world" and self._stated("gravity", link) is False:
                spec.body(link).gravcomp = 1

    def pairs_apart(self, model: mujoco.MjModel) -> set[Pair]:
        """The bodies of which one is said not to collide with its robot, and neither to do so."""
        solid = sorted(set(model.geom_bodyid[model.geom_contype != 0].tolist()))
        stated = {body: self._stated("self_collide", model.body(body).name) for body in solid}
        apart = [body for body in solid if stated[body] is False]
        others = [body for body in solid if not stated[body]]
        if len(apart) * len(others) > limits.EXCLUDED_PAIRS:
            self._description.warnings.append(
                f"left out: <selfCollide>: it is about more than {limits.EXCLUDED_PAIRS} pairs"
            )
            return set()
        pairs = itertools.product(apart, others)
        weld = model.body_weldid
        return {(min(pair), max(pair)) for pair in pairs if weld[pair[0]] != weld[pair[1]]}
