"""A visual's colour and texture: from its own values, its PBR maps, or a material script."""

import contextlib
import os
import re
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from mujoco_ros import limits
from mujoco_ros.config import paths
from mujoco_ros.model.sdf.files import File, Files
from mujoco_ros.model.sdf.parts import Look
from mujoco_ros.model.sdf.values import Floats, colour, number, text
from mujoco_ros.model.stock_colours import stock_colour

_NUMBER = r"[ \t]+(\d*\.?\d+)"
_TEXTURE = re.compile(r"^[ \t{]*texture[ \t]+([^\s}]+)", re.MULTILINE)


def _script_places(script: Element, file: File, files: Files) -> list[Path]:
    """Its scripts, and the folders with its scripts and its textures."""
    places = []
    for uri in script.findall("uri"):
        if name := (uri.text or "").strip():
            candidates = files.resources.candidates(name, file.source.folder)
            places.append(next(filter(os.path.exists, candidates), None))
    return [place for place in places if place is not None]


def _definition(name: str, places: list[Path], files: Files) -> str | None:
    """The text of an OGRE material, up to the next one."""
    for place in places:
        for path in sorted(place.glob("*.material")) if os.path.isdir(place) else [place]:
            if path not in files.scripts:
                files.scripts[path] = ""
                with contextlib.suppress(OSError):
                    content = paths.read_bytes(path, limits.MANIFEST_BYTES)
                    files.scripts[path] = re.sub("//.*", "", content.decode(errors="replace"))
            for block in re.split(r"(?m)^[ \t]*material[ \t]+", files.scripts[path])[1:]:
                if re.split(r"[\s{]", block, maxsplit=1)[0] == name:
                    return str(block)
    return None


def _scripted(script: Element, file: File, files: Files) -> Look:
    name = text(script, "name")
    if stock := stock_colour(name):
        return Look(np.array(stock))
    places = _script_places(script, file, files)
    if (definition := _definition(name, places, files)) is None:
        files.left_out.note("materials whose script was not found", name)
        return Look()
    found = re.search("diffuse" + 3 * _NUMBER, definition)
    found = found or re.search("ambient" + 3 * _NUMBER, definition)
    rgba = np.array([*map(float, found.groups()), 1.0]).clip(0, 1) if found else None
    if not (image := _TEXTURE.search(definition)):
        return Look(rgba)
    folders = [place if os.path.isdir(place) else place.parent for place in places]
    folders += [folder.parent / "textures" for folder in folders]
    texture = next(filter(os.path.isfile, (folder / image[1] for folder in folders)), None)
    if texture is None:
        files.left_out.note("textures that were not found", image[1])
    return Look(rgba, texture)


def _own_colour(material: Element) -> Floats | None:
    """A shape has one colour here: the first of these that is not black."""
    kinds = [kind for kind in ("diffuse", "ambient", "emissive") if text(material, kind)]
    colours = [colour(material, kind) for kind in kinds]
    lit = [rgba for rgba in colours if rgba[:3].any()]
    return next(iter(lit or colours), None)


def read_look(visual: Element, file: File, files: Files) -> Look:
    opacity = 1 - min(max(number(visual, "transparency", 0), 0), 1)
    if (material := visual.find("material")) is None:
        return Look(opacity=opacity)
    scripted = Look()
    if text(material, "script/name") not in ("", "__default__"):
        scripted = _scripted(material.findall("script")[0], file, files)
    rgba, texture = _own_colour(material), scripted.texture
    if rgba is None or (scripted.rgba is not None and not rgba[:3].any()):
        rgba = scripted.rgba
    if (uri := text(material, "pbr/*/albedo_map")) and not (texture := files.find(uri, file)):
        files.left_out.note("textures that were not found", uri)
    return Look(rgba, texture, opacity)
