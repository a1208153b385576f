"""Which colour and texture a <visual> has."""

from xml.etree.ElementTree import Element

from mujoco_ros.errors import some_of
from mujoco_ros.model.urdf.document import numbers


def _defines(material: Element) -> bool:
    return material.find("color") is not None or bool(texture_of(material))


def _look(material: Element) -> tuple[list[float], str]:
    """For comparing. A faulty colour is reported where it is used."""
    try:
        rgba = numbers(material.find("color"), "rgba", 1, 1, 1, 1).round(2).tolist()
    except ValueError:
        rgba = []
    return rgba, texture_of(material)


def texture_of(material: Element) -> str:
    """The name of its image file, if it has one."""
    texture = material.find("texture")
    return "" if texture is None else texture.get("filename", "")


class Materials:
    """As in urdfdom, a name's first definition wins, and those in <robot> come first."""

    def __init__(self, robot: Element, warnings: list[str]) -> None:
        self._by_name: dict[str, Element] = {}
        overruled = []
        for material in (*robot.findall("material"), *robot.findall("link/visual/material")):
            name = material.get("name", "")
            if name and _defines(material):
                first = self._by_name.setdefault(name, material)
                if _look(first) != _look(material):
                    overruled.append(f"'{name}'")
        if overruled:
            warnings.append(
                f"left out: later definitions of the materials {some_of(overruled)};"
                " the first counts, so give each look a name of its own"
            )

    def colour(self, element: Element) -> Element | None:
        """The <color> of a <visual> or <collision>."""
        return self._definition(element).find("color")

    def texture(self, element: Element) -> str:
        return texture_of(self._definition(element))

    def _definition(self, element: Element) -> Element:
        own = element.find("material")
        return Element("material") if own is None else self._by_name.get(own.get("name", ""), own)


class ServoMaterials:
    """Under `drives: servo`: an element's own colour, or else its name's last, and no textures."""

    def __init__(self, robot: Element, warnings: list[str]) -> None:
        self._colours = {
            material.get("name"): material.find("color")
            for material in robot.iter("material")
            if material.find("color") is not None
        }
        if textures := some_of(filter(None, map(texture_of, robot.iter("material")))):
            warnings.append(f"left out: <texture> ({textures}); `model.drives: motor` reads it")

    def colour(self, element: Element) -> Element | None:
        if (material := element.find("material")) is None:
            return None
        own = material.find("color")
        return self._colours.get(material.get("name")) if own is None else own

    def texture(self, element: Element) -> str:
        return ""
