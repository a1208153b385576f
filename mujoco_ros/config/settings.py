"""The server's settings, apart from Runtime Options, plugins and the admin hash."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from mujoco_ros import limits
from mujoco_ros.config import values
from mujoco_ros.config.schema import Section

PLANES = ("rgb", "depth", "segment")
_PLANE_BITS = {"rgb": 1, "depth": 2, "segment": 4, "segmentation": 4, "segmented": 4}


def _stream_mask(value: Any) -> int:
    mask = 0
    for item in values.as_list(value, r"[,|\s]+"):
        try:
            mask |= _PLANE_BITS.get(str(item).lower()) or values.as_int(item)
        except ValueError:
            mask = -1
    if not 0 <= mask <= 7:
        raise ValueError("must be a sum of 1, 2 and 4, or a list of rgb, depth and segmentation")
    return mask


def check_realtime(factor: float) -> float:
    if factor != -1 and not 0 < factor < math.inf:
        raise ValueError("must be above 0, or -1 for unbounded")
    return factor


def _clock_rate(rate: float) -> float:
    if rate < 0 and rate != -1:
        raise ValueError("must be above 0, 0 for every step, or -1 for off")
    return rate


def _quaternion(roll: float, pitch: float, yaw: float) -> tuple[float, ...]:
    """As in URDF: about the fixed axes x, y and z, in that order."""
    cr, cp, cy = (math.cos(angle / 2) for angle in (roll, pitch, yaw))
    sr, sp, sy = (math.sin(angle / 2) for angle in (roll, pitch, yaw))
    return (
        cr * cp * cy + sr * sp * sy,
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
    )


def _pose(pose: tuple[float, ...]) -> tuple[float, ...]:
    if len(pose) not in (3, 6, 7):
        raise ValueError("must be `x y z`, `x y z roll pitch yaw` or `x y z qw qx qy qz`")
    if len(pose) == 6:
        return (*pose[:3], *_quaternion(*pose[3:]))
    if len(pose) == 7 and math.hypot(*pose[3:]) < 1e-10:
        raise ValueError("has a zero quaternion")
    return pose if len(pose) == 7 else (*pose, 1.0, 0.0, 0.0, 0.0)


def _distortion(coefficients: tuple[float, ...]) -> tuple[float, ...]:
    """As in OpenCV, k3 may be left out."""
    if len(coefficients) not in (4, 5) or max(map(abs, coefficients)) > 1e4:
        raise ValueError("must be `k1 k2 p1 p2 k3` of a plumb_bob model, each within 10000 of 0")
    return (*coefficients, 0.0)[:5]


def _depth_noise(terms: tuple[float, ...]) -> tuple[float, ...]:
    if len(terms) not in (1, 2) or not all(0 <= term <= 100 for term in terms):
        raise ValueError("must be `a b`, each from 0 to 100, for a deviation of a + b z^2 metres")
    return (*terms, 0.0)[:2]


def _look_at(value: Any, info: ValidationInfo) -> str | tuple[float, ...] | None:
    """A point, or the name of a body."""
    if value is None:
        return None
    pose = info.data.get("pose", IDENTITY)
    if pose[3:] != IDENTITY[3:]:
        raise ValueError("stands in place of an orientation; give the `pose` as `x y z` alone")
    thing = "sensor" if "type" in info.data else "camera"
    try:
        point = tuple(map(values.as_float, values.as_list(value, values.BETWEEN_NUMBERS)))
    except ValueError:
        point = ()
    if len(point) < 2 and isinstance(value, str | int) and value != "":
        if value == info.data.get("body") and not any(pose[:3]):
            raise ValueError(f"is where the {thing} stands; move the {thing} with `pose`")
        return values.as_text(value)
    if len(point) != 3 or not all(map(math.isfinite, point)):
        raise ValueError("must be a point `x y z`, or the name of a body")
    if point == pose[:3]:
        raise ValueError(f"is where the {thing} stands; move the {thing} with `pose`")
    return point


Pose = Annotated[tuple[float, ...], AfterValidator(_pose)]
Side = Annotated[int, Field(ge=1, le=limits.IMAGE_SIDE)]
Positive = Annotated[float, Field(gt=0)]
NotNegative = Annotated[float, Field(ge=0)]
Lag = Annotated[float, Field(ge=0, le=limits.COMMAND_LAG_SECONDS)]
IDENTITY = (0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0)


def _setting(default: Any, description: str, **rules: Any) -> Any:
    return Field(default, description=description, **rules)


class CameraSettings(Section):
    """What one camera draws, and how it appears on ROS."""

    stream_type: Annotated[Any, BeforeValidator(_stream_mask)] = _setting(
        1, "Planes: RGB 1 + depth 2 + segmentation 4, or a list of those names."
    )
    frequency: Positive = _setting(15.0, "Hz of simulated time.")
    width: Side | None = _setting(None, "Pixels; the model's `resolution`, else 720.")
    height: Side | None = _setting(None, "Pixels; the model's `resolution`, else 480.")
    use_segid: bool = _setting(True, "Label with geom id + 1; false gives colours for the eye.")
    topic: str = _setting("", "`cameras/<camera>` unless given. A relative name is under `~`.")
    name_rgb: str = _setting("rgb", "The RGB plane's part of the topic name.")
    name_depth: str = _setting("depth", "The depth plane's part of the topic name.")
    name_segment: str = _setting("segmented", "The segmentation plane's part of the topic name.")
    image_topic: str = _setting("", "The RGB image's whole topic; a relative one is not under `~`.")
    info_topic: str = _setting("", "Likewise, its CameraInfo's.")
    depth_topic: str = _setting("", "Likewise, the depth image's.")
    depth_info_topic: str = _setting("", "Likewise, its CameraInfo's. It may be `info_topic`.")
    points_topic: str = _setting("", "Likewise, the point cloud's.")
    min_depth: Positive | None = _setting(None, "m. On ROS, a nearer depth reads -inf.")
    max_depth: Positive | None = _setting(None, "m. On ROS, a farther depth reads +inf.")
    near: Positive | None = _setting(None, "Near clipping, m; the model's, but at most 0.01.")
    far: Positive | None = _setting(None, "Far clipping, m; the model's.")
    quality: Literal["model", "fast"] = _setting(
        "model", "`fast` drops shadows, reflections and multisampling."
    )
    fog: bool = _setting(False, "Draw the model's fog in the RGB plane.")
    distortion: Annotated[tuple[float, ...], AfterValidator(_distortion)] = _setting(
        (0.0,) * 5, "`k1 k2 p1 p2 k3` (plumb_bob), drawn in every plane and stated in CameraInfo."
    )
    noise: float = _setting(0.0, "Deviation of a colour value, on a scale of 0 to 1.", ge=0, le=1)
    depth_noise: Annotated[tuple[float, ...], AfterValidator(_depth_noise)] = _setting(
        (0.0, 0.0), "`a b`: at a depth of z, a deviation of `a + b z^2` metres."
    )
    depth_encoding: Literal["32FC1", "16UC1"] = _setting(
        "32FC1", "`32FC1` in metres, or `16UC1` in millimetres with 0 for no hit."
    )
    frame_id: str = _setting("", "`<camera>_optical_frame` unless given.")
    forward_axis: Literal["z", "x"] = _setting(
        "z", "The axis of `frame_id` that it looks along: `z` as in an optical frame, or `x`."
    )
    publish_tf: bool = _setting(True, "Send parent body -> `<camera>_link` -> optical frame.")
    qos: Literal["reliable", "sensor_data"] = _setting("reliable", "`reliable` or `sensor_data`.")


class AddedCamera(Section):
    """A camera that the model file does not have."""

    body: str = _setting("world", "The body that carries the camera.")
    pose: Pose = _setting(IDENTITY, "In that body. As in MJCF, it looks along -z with y up.")
    look_at: Annotated[Any, AfterValidator(_look_at)] = _setting(
        None, "In place of an orientation: a point `x y z` in that body, or a body to keep facing."
    )
    fovy: float = _setting(45.0, "Vertical field of view, degrees.", gt=0, lt=180)


class AddedSensor(Section):
    """A sensor that the model file does not have."""

    type: Literal["imu", "force_torque", "contact", "magnetometer"] = _setting(
        ..., "`imu`, `force_torque`, `contact` or `magnetometer`."
    )
    body: str = _setting(..., "The body that carries the sensor.")
    pose: Pose = _setting(IDENTITY, "Of the sensor's frame, in that body.")
    look_at: Annotated[Any, AfterValidator(_look_at)] = _setting(
        None, "In place of an orientation: a point `x y z` in that body, or a body, for x to face."
    )
    noise: tuple[NotNegative, ...] = _setting(
        (0.0,),
        "A standard deviation, or two: of acceleration and turn rate, or of force and torque.",
        min_length=1,
        max_length=2,
    )


class JointSettings(Section):
    """What overrides the file for some hinge or slide joints. Units are those of the joint."""

    effort: Positive | None = _setting(None, "Most force, N m or N.")
    velocity: Positive | None = _setting(None, "Most speed, rad/s or m/s.")
    damping: NotNegative | None = _setting(None, "N m s/rad or N s/m.")
    friction: NotNegative | None = _setting(None, "Dry friction, N m or N.")
    armature: NotNegative | None = _setting(None, "Inertia of the rotor, kg m^2 or kg.")
    passive: bool | None = _setting(None, "True takes its drive away; false gives it a motor.")
    delay: Lag | None = _setting(None, "Seconds before a command acts.")
    interpolate: Lag | None = _setting(None, "Seconds over which a new target is approached.")


class ModelSettings(Section):
    """How a model file is read, and where its robot goes."""

    topic: str = _setting("", "Take the URDF from this latched topic.")
    world: Path | None = _setting(None, "An MJCF or SDF world to put the robot in.")
    base: Literal["model", "fixed", "floating"] = _setting(
        "model", "`fixed`, `floating`, or `model`: as written; a URDF floats if a plugin drives it."
    )
    pose: Pose = _setting(
        IDENTITY, "Where it goes: `x y z`, then `roll pitch yaw` or `qw qx qy qz`."
    )
    drives: Literal["motor", "servo"] = _setting(
        "motor", "For URDF. `motor`: limited in force and speed. `servo`: a stiff spring."
    )
    joints: dict[str, JointSettings] = _setting({}, "By a joint's name, or a glob.")
    scale: Positive = _setting(1.0, "Uniform scale, at constant density.")
    skip_planes: bool = _setting(False, "Leave out the robot's plane geoms.")
    self_collision: bool = _setting(True, "False turns off contacts within the robot.")
    decompose: tuple[str, ...] = _setting(
        (), "Links or meshes, as globs, that collide as convex parts and not as one hull."
    )
    gain_scale: Positive = _setting(1.0, "Multiplies actuator gains and force ranges.")
    package_paths: tuple[Path, ...] = _setting((), "More folders to find `package://` in.")
    xacro_args: dict[str, str] = _setting({}, "Arguments for xacro.")
    gazebo: bool | None = _setting(
        None, "Honour the file's sensors and plugins. If unset: unless the config lists plugins."
    )
    cameras: dict[str, AddedCamera] = _setting({}, "Cameras to add.")
    sensors: dict[str, AddedSensor] = _setting({}, "Sensors to add.")


class RenderBudget(Section):
    """The most that all frames together may hold."""

    slots: int = _setting(384, "Most frames alive at once.", ge=1, lt=2**31)
    bytes: int = _setting(512 << 20, "Most bytes in those frames.", ge=1, lt=2**62)


class JointMap(Section):
    """Values by joint name."""

    joint_map: dict[str, tuple[float, ...]] = _setting({}, "The values of that joint.")


class Settings(Section):
    """All settings of a server."""

    modelfile: Path | None = _setting(None, "MJCF, MJB, URDF, SDF, xacro or USD.")
    model: ModelSettings = Field(default_factory=ModelSettings)
    keyframe: str = _setting("", "Applied at load and reset, before the initial joint states.")
    unpause: bool = _setting(True, "Start running.")
    running: bool | None = _setting(None, "Whether it runs now; setting it pauses or resumes.")
    realtime: Annotated[float, AfterValidator(check_realtime)] = _setting(
        1.0, "Target real-time factor; -1 is unbounded."
    )
    num_steps: int = _setting(-1, "Exit after this many steps; -1 never.", ge=-1, lt=2**63)
    clock_rate: Annotated[float, AfterValidator(_clock_rate)] = _setting(
        200.0, "`/clock` in Hz of simulated time; 0 is every step, -1 is off."
    )
    seed: int = _setting(
        0, "Seed of the noise. In evaluation mode, a secret one unless given.", ge=0, lt=2**63
    )
    load_timeout: Positive = _setting(300.0, "Seconds after which a load is ended.")
    viewer: Literal["auto", "none", "window", "web"] = _setting(
        "auto", "`none`, `window` or `web`; `auto` is a window if there is a display."
    )
    viewer_port: int = _setting(8080, "Loopback port of the web viewer.", ge=1, le=65535)
    headless: bool = _setting(False, "True means `viewer: none`.")
    render_offscreen: bool = _setting(True, "False starts no render thread.")
    render_backend: Literal["any", "fastest", "cpu", "egl", "osmesa"] = _setting(
        "any", "What draws cameras: `any` OpenGL, the `fastest`, or `cpu`, `egl` or `osmesa` alone."
    )
    render_backpressure_policy: Literal["drop", "wait_for_slot"] = _setting(
        "drop", "`drop`, or `wait_for_slot` to slow physics down rather than lose a frame."
    )
    render_budget: RenderBudget = Field(default_factory=RenderBudget)
    cam_config: dict[str, CameraSettings] = _setting({}, "Settings by camera name.")
    initial_joint_positions: JointMap = Field(default_factory=JointMap)
    initial_joint_velocities: JointMap = Field(default_factory=JointMap)
    record: Path | None = _setting(None, "An MCAP file to record the run to, from the first load.")
    record_topics: tuple[str, ...] = _setting((), "Topics to record as well, as globs.")
    record_overwrite: bool = _setting(False, "Whether `record` may replace an existing file.")
    eval_mode: bool = _setting(False, "Close what changes the world or reads ground truth.")
    admin_hash_file: Path | None = _setting(None, "A file with one admin hash on each line.")
    eval_allow_step: bool = _setting(False, "Let the policy under evaluation step.")
    eval_mocap_bodies: tuple[str, ...] = _setting((), "Mocap bodies that count as robot commands.")


# What a parameter change can reach while the server runs.
LIVE = ("running", "realtime", "render_backpressure_policy", "load_timeout", "cam_config")
NEXT_USE = ("initial_joint_positions", "initial_joint_velocities", "MujocoPlugins")
NEXT_RELOAD = ("modelfile", "model", "entities", "keyframe", "seed", "clock_rate")
# What a reload does not read again.
READ_ONCE = (
    *("unpause", "num_steps", "viewer", "viewer_port", "headless"),
    *("render_offscreen", "render_backend", "render_budget"),
    *("record", "record_topics", "record_overwrite"),
    *("eval_mode", "admin_hash_file", "eval_allow_step", "eval_mocap_bodies"),
)
