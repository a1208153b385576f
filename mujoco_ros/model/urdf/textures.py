"""The images that a URDF's materials name. One that cannot be had costs a warning, not the load."""

from collections.abc import Iterable
from typing import NamedTuple

from mujoco_ros import limits
from mujoco_ros.model.containment import Containment, Job
from mujoco_ros.model.failures import MissingAssetError
from mujoco_ros.model.urdf.files import Files
from mujoco_ros.model.urdf.mesh_cache import File


class TextureUse(NamedTuple):
    """An image, and how it lies on a shape."""

    uri: str
    is_cube: bool  # It is projected from six sides, onto a shape without texture coordinates.


def read_textures(
    robot: str,
    uses: Iterable[TextureUse],
    files: Files,
    texturedir: str,
    warnings: list[str],
    containment: Containment,
) -> dict[TextureUse, File]:
    """`robot` is for messages."""
    found, problems = {}, []
    for use in dict.fromkeys(uses):
        containment.check()
        try:
            found[use] = files.find(use.uri, "left out: <texture>", texturedir)
        except MissingAssetError as error:
            problems.append(str(error))
    images: dict[TextureUse, File] = {}
    if found:
        wanted = [(str(path), use.is_cube) for use, path in found.items()]
        job = Job("texture_conversion", (wanted,), "reading its textures", limits.LOAD_MEMORY_BYTES)
        for use, (png, problem) in zip(found, containment.run(robot, job), strict=True):
            if problem:
                problems.append(f"left out: <texture>: {use.uri}: {problem}")
            else:
                images[use] = File(f"material_{len(images)}.png", png)
    warnings += dict.fromkeys(problems)
    return images
