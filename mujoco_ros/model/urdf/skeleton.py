"""The tree of links and joints alone, checked, as MuJoCo's parser wants it.

That parser's own messages name neither the joint nor a line of the user's file.
"""

import collections
import copy
from collections.abc import Container
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from mujoco_ros import limits
from mujoco_ros.errors import ModelError
from mujoco_ros.model.source import ModelSource
from mujoco_ros.model.urdf.document import about, numbers

_TYPES = ("revolute", "continuous", "prismatic", "fixed", "floating", "planar", "spherical")
# The parts of a joint that count, with how many numbers their attributes have.
_PARTS = {
    "origin": {"xyz": 3, "rpy": 3},
    "axis": {"xyz": 3},
    "limit": {"lower": 1, "upper": 1, "effort": 1},
    "dynamics": {"damping": 1, "friction": 1},
}


def _names(source: ModelSource, robot: Element, tag: str) -> list[str]:
    names = [element.get("name", "") for element in robot.findall(tag)]
    if "" in names:
        raise ModelError(f"{source}: <{tag}> number {names.index('') + 1} has no name")
    for name, count in collections.Counter(names).items():
        if count > 1:
            raise ModelError(f"{source}: {count} {tag}s are named '{name}'")
    return names


def _end(joint: Element, end: str, links: Container[str]) -> str:
    link = next((element.get("link", "") for element in joint.findall(end)), "")
    if link not in links:
        raise ValueError(f"its {end} link '{link}' does not exist")
    return link


def _root(link: str, above: dict[str, str]) -> str:
    """`above` has some ancestor of each link. The way is halved, so that long chains stay cheap."""
    while link in above:
        above[link] = above.get(above[link], above[link])
        link = above[link]
    return link


def _parents(source: ModelSource, robot: Element, links: Container[str]) -> dict[str, str]:
    """Of each link that has one."""
    parents: dict[str, str] = {}
    above: dict[str, str] = {}
    for joint in robot.findall("joint"):
        with about(source, joint):
            parent = _end(joint, "parent", links)
            if (child := _end(joint, "child", links)) in parents:
                raise ValueError(f"its child link '{child}' has another parent, '{parents[child]}'")
            if (root := _root(parent, above)) == child:
                raise ValueError("it closes a loop of links")
            parents[child] = parent
            above[child] = root
    return parents


def _check_chains(source: ModelSource, links: list[str], parents: dict[str, str]) -> None:
    children = collections.defaultdict(list)
    for child, parent in parents.items():
        children[parent].append(child)
    level = [link for link in links if link not in parents]
    unreached = set(links)
    for _ in range(limits.URDF_CHAIN + 1):
        unreached.difference_update(level)
        level = [child for link in level for child in children[link]]
    if unreached:
        raise ModelError(
            f"{source}: link '{min(unreached)}' is nested too deep:"
            f" more than {limits.URDF_CHAIN} joints lie between it and the root"
        )


def _mend_limit(joint: Element, warnings: list[str]) -> None:
    for limit in joint.findall("limit"):
        if joint.get("type") == "continuous":  # Whatever bounds its <limit> has.
            joint.remove(limit)
        elif joint.get("type") in ("revolute", "prismatic"):
            lower, upper = (numbers(limit, bound, 0)[0] for bound in ("lower", "upper"))
            limit.attrib = {"lower": str(lower), "upper": str(upper)} if lower < upper else {}
            if lower >= upper:
                warnings.append(
                    f"joint '{joint.get('name')}': its range of {lower:g} to {upper:g} is empty,"
                    " so it has no limits; put `lower` below `upper`"
                )


def _joint(joint: Element, links: Container[str], parents: dict[str, str]) -> Element:
    if (kind := joint.get("type", "")) not in _TYPES:
        raise ValueError(f"its type '{kind}' is none of {', '.join(_TYPES)}")
    own, child = (
        Element("joint", name=joint.get("name", ""), type=kind),
        _end(joint, "child", links),
    )
    if kind == "floating" and parents[child] in parents:
        raise ValueError("a floating joint must have the root link as its parent")
    # A free body must be a child of the world, and the root link lies where that does.
    own.append(Element("parent", link="world" if kind == "floating" else parents[child]))
    own.append(Element("child", link=child))
    for tag, sizes in _PARTS.items():
        if kind == "fixed" and tag != "origin":  # Exporters write anything into the others.
            continue
        for part in joint.findall(tag)[:1]:
            for attribute, size in sizes.items():
                numbers(part, attribute, *[0] * size)
            own.append(Element(tag, part.attrib))
    return own


def with_token_masses(skeleton: Element) -> Element:
    """A copy that compiles as it is, for a trial."""
    robot = copy.deepcopy(skeleton)
    for link in robot.findall("link"):
        inertial = ElementTree.SubElement(link, "inertial")
        ElementTree.SubElement(inertial, "mass", value="1")
        ElementTree.SubElement(
            inertial, "inertia", ixx="1", iyy="1", izz="1", ixy="0", ixz="0", iyz="0"
        )
    return robot


def read_skeleton(
    source: ModelSource, robot: Element, settings: Element
) -> tuple[Element, list[str]]:
    """The skeleton, and warnings. `settings` is the <mujoco> block that it gets."""
    if not (links := _names(source, robot, "link")):
        raise ModelError(f"{source}: it has no <link>; is it a file of macros?")
    _names(source, robot, "joint")
    known = set(links)
    parents = _parents(source, robot, known)
    _check_chains(source, links, parents)
    warnings = []
    if len(roots := [link for link in links if link not in parents]) > 1:
        warnings.append(f"no joint joins the links {', '.join(roots)}; each is fixed at the origin")
    skeleton = Element("robot", name=robot.get("name", "robot"))
    skeleton.append(settings)
    floats = robot.find("joint[@type='floating']") is not None and "world" not in links
    names = ["world", *links] if floats else links
    skeleton.extend([Element("link", name=name) for name in names])
    for joint in robot.findall("joint"):
        with about(source, joint):
            skeleton.append(_joint(joint, known, parents))
            _mend_limit(skeleton[-1], warnings)
    return skeleton, warnings
