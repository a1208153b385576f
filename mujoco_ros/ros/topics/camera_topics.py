"""Which topics and frames a camera's settings call for."""

from typing import Any, NamedTuple

import numpy as np
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2

from mujoco_ros.cameras import geometry, optical_link
from mujoco_ros.cameras.frames import DEPTH, RGB, planes_in
from mujoco_ros.config.settings import CameraSettings
from mujoco_ros.plugin.endpoints import Transform
from mujoco_ros.plugin.topic_names import in_scope, topic_part
from mujoco_ros.ros.endpoints.tf_tree import Claim
from mujoco_ros.sim.edits.poses import compose
from mujoco_ros.world.world import World


class CameraTopic(NamedTuple):
    """One topic: the plane that it shows, its message class, and its name."""

    plane: int
    kind: Any
    name: str


def topics_of(world: World, camera: str, settings: CameraSettings) -> list[CameraTopic]:
    scope, own = world.scope_of("camera", camera), world.served_name("camera", camera)
    return [topic._replace(name=in_scope(scope, topic.name)) for topic in _topics(own, settings)]


def _topics(camera: str, settings: CameraSettings) -> list[CameraTopic]:
    base = settings.topic or f"cameras/{topic_part(camera)}"
    base = (base if base.startswith(("/", "~")) else f"~/{base}").rstrip("/")
    parts = (settings.name_rgb, settings.name_depth, settings.name_segment)
    whole_names = {
        RGB: (settings.info_topic, settings.image_topic),
        DEPTH: (settings.depth_info_topic, settings.depth_topic),
    }
    topics = []
    for plane in planes_in(settings.stream_type):
        folder = f"{base}/{parts[plane]}" if parts[plane] else base
        info, image = whole_names.get(plane, ("", ""))
        image = image or f"{folder}/image_raw"
        if not info or CameraTopic(RGB, CameraInfo, info) not in topics:
            topics.append(CameraTopic(plane, CameraInfo, info or f"{folder}/camera_info"))
        topics.append(CameraTopic(plane, Image, image))
        if plane == RGB:
            topics.append(CameraTopic(plane, CompressedImage, f"{image}/compressed"))
        if plane == DEPTH:
            points = settings.points_topic or f"{folder}/points"
            topics.append(CameraTopic(plane, PointCloud2, points))
    return topics


def transforms_of(world: World, camera: str, settings: CameraSettings) -> list[Transform]:
    """From the camera's body to its optical frame. Only the first can move.

    A frame that is a link of the robot has its parent from robot_state_publisher. It is sent only
    if that would say the same."""
    index = world.names.find("camera", camera)
    scope = world.scope_of("camera", camera)
    link = scope.frame(f"{world.served_name('camera', camera)}_link")
    body = scope.frame(world.names_in(scope).label("body", world.model.cam_bodyid[index]))
    pose = geometry.link_pose(world.model, world.data, index)
    optical = (np.zeros(3), geometry.FRAME_IN_LINK[settings.forward_axis])
    if (own_link := optical_link.find(world, camera, settings.frame_id)) is not None:
        same_parent = world.model.body_parentid[own_link] == world.model.cam_bodyid[index]
        if not same_parent or optical_link.disagreement(world, camera, settings):
            return []
        return [Transform(body, settings.frame_id, *compose(pose, optical))]
    if optical_link.find(world, camera, link) or link == settings.frame_id:  # That name is taken.
        return [Transform(body, settings.frame_id, *compose(pose, optical))]
    return [Transform(body, link, *pose), Transform(link, settings.frame_id, *optical)]


def owner_name(camera: str) -> str:
    return f"camera '{camera}'"


def claims_of(world: World, camera: str, settings: CameraSettings) -> list[Claim]:
    if not settings.publish_tf:
        return []
    owner = owner_name(camera)
    claims = [Claim.fixed(owner, transform) for transform in transforms_of(world, camera, settings)]
    if claims and not geometry.is_fixed(world.model, world.names.find("camera", camera)):
        claims[0] = Claim(claims[0].owner, claims[0].parent, claims[0].child)
    return claims
