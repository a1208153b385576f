"""Describes a world. Each model is a top-level body of its name, and its parts have a prefix."""

from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.model import library, placement
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.description import Description
from mujoco_ros.model.sdf import lights, poses
from mujoco_ros.model.sdf.poses import ORIGIN, Pose
from mujoco_ros.model.sdf.robots import Robot, complete_links, decompose_static
from mujoco_ros.model.sdf.trees import Tree, trees_of
from mujoco_ros.model.sdf.urdf_form import UrdfForm
from mujoco_ros.model.sdf.values import flag
from mujoco_ros.model.sdf.worlds import Occupant, World
from mujoco_ros.model.source import ModelSource
from mujoco_ros.model.urdf import inertia, motors
from mujoco_ros.model.urdf.document import about
from mujoco_ros.model.urdf.files import Files
from mujoco_ros.model.urdf.geometry import Geometry

_LEAST_EXTENT = 6.0  # In m.
_NEAREST, _FARTHEST = 0.02, 300.0  # What a camera sees, in m.


def _add_body(parent: mujoco.MjsBody, name: str, pose: Pose) -> mujoco.MjsBody:
    return parent.add_body(name=name, pos=poses.position_of(pose), quat=poses.quaternion_of(pose))


def _set_options(spec: mujoco.MjSpec, world: World) -> None:
    spec.modelname = world.name
    spec.compiler.degree = False
    spec.option.timestep = world.timestep
    spec.option.gravity = world.gravity
    spec.option.magnetic = world.magnetic_field
    motors.set_options(spec.option)


def _set_view(spec: mujoco.MjSpec, world: World) -> None:
    """Clipping and the reach of shadows go by the extent, which a wide ground must not decide."""
    places = [
        poses.position_of(occupant.pose @ link.pose @ shape.pose)
        for occupant in world.occupants
        for link in occupant.model.links
        for shape in link.shapes
    ]
    points = np.vstack([*places, np.zeros(3)])
    lowest, highest = points.min(axis=0), points.max(axis=0)
    extent = max(float(np.linalg.norm(highest - lowest)), _LEAST_EXTENT)
    spec.stat.center = (lowest + highest) / 2
    spec.stat.extent = extent
    spec.visual.map.znear = _NEAREST / extent
    spec.visual.map.zfar = max(_FARTHEST / extent, 4)
    spec.visual.map.shadowclip = 1.5
    spec.visual.quality.shadowsize = 2048
    spec.visual.global_.azimuth = 120
    spec.visual.global_.elevation = -35


def _scope_assets(spec: mujoco.MjSpec) -> None:
    """So that those of a robot, which is put in without a prefix, have other names."""
    prefix = "world/"
    for asset in (*spec.meshes, *spec.textures, *spec.materials, *spec.hfields):
        asset.name = prefix + asset.name
    for material in spec.materials:
        material.textures = [name and prefix + name for name in material.textures]
    for geom in spec.geoms:
        geom.meshname = geom.meshname and prefix + geom.meshname
        geom.material = geom.material and prefix + geom.material
        geom.hfieldname = geom.hfieldname and prefix + geom.hfieldname


class WorldBuilder:
    """Rigid things are made together, so that one child process converts all their meshes. A tree
    with joints is read as a robot, once for all its copies."""

    def __init__(
        self, source: ModelSource, settings: ModelSettings, containment: Containment
    ) -> None:
        self._source = source
        self._settings = ModelSettings(package_paths=settings.package_paths)
        self._containment = containment
        self._description = Description(mujoco.MjSpec(), is_sdf_world=True)
        self._rigid = UrdfForm(Element("robot"))
        self._tops: list[tuple[mujoco.MjsBody, str]] = []  # Each with the name that it will get.
        self._jointed: list[tuple[Occupant, Tree, mujoco.MjsBody]] = []

    def build(self, world: World) -> Description:
        spec = self._description.spec
        _set_options(spec, world)
        _set_view(spec, world)
        with self._source.blamed():
            lights.add_surroundings(spec, world.scene)
            for light in world.lights:
                added = lights.add_light(spec.worldbody, light, flag(world.scene, "shadows", True))
                if added.type == mujoco.mjtLightType.mjLIGHT_DIRECTIONAL:  # Shadows are near it.
                    added.pos = spec.stat.center - 2 * spec.stat.extent * added.dir
            for occupant in world.occupants:
                self._containment.check()
                for number, tree in enumerate(trees_of(occupant.model)):
                    self._add_tree(occupant, tree, is_first=number == 0)
            self._fill_rigid()
            _scope_assets(spec)
            self._attach_jointed()
            for body, name in self._tops:
                body.name = name
                if body.joints and (mend := inertia.ensure_mass(body)):
                    self._description.warnings.append(f"model '{name}': {mend}")
        return self._description

    def _add_tree(self, occupant: Occupant, tree: Tree, is_first: bool) -> None:
        """A further tree is free, so it is a top-level body too, named after its root link."""
        prefix, first = f"{occupant.name}/", tree.links[0]
        frame = ORIGIN if is_first or not tree.is_rigid else first.pose
        top = _add_body(self._description.spec.worldbody, "", occupant.pose @ frame)
        if tree.root is not None:
            top.add_freejoint()
        name = prefix + first.name + ("" if tree.is_rigid else "_base")
        self._tops.append((top, occupant.name if is_first else name))
        if not tree.is_rigid:
            self._jointed.append((occupant, tree, top))
            return
        for link in tree.links:
            self._rigid.add_link(link, prefix + link.name)
            if link is first and np.array_equal(link.pose, frame):
                top.name = prefix + link.name
            else:
                _add_body(top, prefix + link.name, poses.inverse(frame) @ link.pose)

    def _fill_rigid(self) -> None:
        description, robot = self._description, self._rigid.robot
        files = Files(self._source, self._settings)
        geometry = Geometry(description, robot, files, str(self._source))
        geometry.read_files(robot, self._containment)
        for link in robot:
            self._containment.check()
            with about(self._source, link):
                geometry.add(link)
                body = description.spec.body(link.attrib["name"])
                if mend := inertia.set_inertia(body, link.find("inertial")):
                    description.warnings.append(f"link '{body.name}': {mend}")
        complete_links(description.spec, self._rigid, geometry)
        decompose_static(self._source, description, self._rigid, self._containment)

    def _attach_jointed(self) -> None:
        whole = self._description
        whole.spec.copy_during_attach = True
        whole.spec.override_assets = True  # Files of one name have one content.
        read: dict[tuple[int, ...], Description] = {}
        for occupant, tree, top in self._jointed:
            prefix = f"{occupant.name}/"
            if (key := tuple(map(id, tree.links))) not in read:
                robot = Robot(self._source, occupant.model, [tree], is_scenery=True)
                read[key] = robot.describe(self._settings, self._containment)
                whole.warnings += [
                    f"model '{occupant.name}': {text}" for text in read[key].warnings
                ]
                placement.share_options(whole.spec.option, read[key].spec.option)
            part = read[key]
            library.quietly(
                whole.spec.attach, part.spec.copy(), prefix=prefix, frame=top.add_frame()
            )
            whole.rest_positions |= {prefix + name: at for name, at in part.rest_positions.items()}
            whole.surfaces |= part.surfaces
            whole.drives |= {prefix + name: drive for name, drive in part.drives.items()}
