"""Lists what an SDF file has and the simulation lacks, in one line for each kind."""

import collections
from xml.etree.ElementTree import Element

from mujoco_ros import limits
from mujoco_ros.errors import some_of

# The children that are read, or that change nothing in a simulation, by their parent. The elements
# that are missing here as parents are read as a whole.
_KNOWN = {
    "sdf": "world model light",
    "world": "model include light frame plugin physics gravity magnetic_field scene state gui",
    "physics": "max_step_size real_time_factor real_time_update_rate gravity magnetic_field",
    "scene": "ambient background sky shadows grid origin_visual",
    "model": "pose link joint frame model include plugin static self_collide ros2_control"
    " allow_auto_disable",
    "include": "uri name pose static plugin placement_frame",
    "link": "pose inertial collision visual sensor light gravity self_collide kinematic"
    " must_be_base_link",
    "inertial": "pose mass inertia density",
    "collision": "pose geometry surface density max_contacts",
    "surface": "friction contact",
    "friction": "ode bullet",
    "friction/ode": "mu mu2",
    "contact": "collide_bitmask collide_without_contact collide_without_contact_bitmask",
    "visual": "pose geometry material transparency cast_shadows meta",
    "material": "script ambient diffuse specular emissive pbr lighting shader double_sided",
    "metal": "albedo_map",
    "pbr": "metal specular",
    "pbr/specular": "albedo_map",
    "joint": "pose parent child axis axis2 sensor",
    "axis": "xyz limit dynamics mimic use_parent_model_frame",
    "axis2": "xyz limit dynamics mimic use_parent_model_frame",
    "limit": "lower upper effort velocity",
}
_CHILDREN = {parent: frozenset(children.split()) for parent, children in _KNOWN.items()}
_ENGINES = ("ode", "bullet", "dart", "simbody", "physics", "max_contacts")
_NOTHING = frozenset(("0", "0.0", "false", "__default__"))


def _says_nothing(element: Element) -> bool:
    """Gazebo saves many elements that are empty, or turn a thing off."""
    words = " ".join(element.itertext()).lower().split()
    return not element.get("name") and _NOTHING.issuperset(words)


class LeftOut:
    """What one load does not read: for each kind, the names of its places."""

    def __init__(self) -> None:
        self._kinds: dict[str, list[str]] = collections.defaultdict(list)

    def note(self, kind: str, place: str) -> None:
        self._kinds[kind].append(place)

    def survey(self, element: Element, owner: str = "", above: str = "") -> None:
        """`owner` names the model that it is part of, and `above` is its parent's tag."""
        known = _CHILDREN.get(f"{above}/{element.tag}") or _CHILDREN.get(element.tag)
        if known is None or above == "state":
            return
        if element.tag == "model":
            owner = element.get("name", "")
        for child in element:
            if child.tag in known:
                self.survey(child, owner, element.tag)
            elif _says_nothing(child):
                continue
            elif child.tag in _ENGINES:
                self.note("the tuning of Gazebo's physics engines", f"<{element.tag}>")
            else:
                self.note(f"<{child.tag[:80]}> in <{element.tag}>", child.get("name") or owner)

    def warnings(self) -> list[str]:
        lines = []
        for kind, places in self._kinds.items():
            where = f" ({some_of(filter(None, places))})" if any(places) else ""
            lines.append(f"left out: {kind}{where}")
        if rest := list(self._kinds)[limits.LEFT_OUT_KINDS :]:
            lines[limits.LEFT_OUT_KINDS :] = [f"left out: {some_of(rest)}"]
        return lines
