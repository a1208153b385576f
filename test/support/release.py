"""Describes what is public, so that later code can be compared with a release.

At a release, `./dev exec python -m support.release test/release/<version>` (with `test` on the
PYTHONPATH) writes that release's JSON files and saved states. They never change after that.
"""

import dataclasses
import enum
import importlib
import inspect
import json
import pkgutil
import sys
import tempfile
from pathlib import Path

import mujoco_ros
from mujoco_ros import JointTarget, MujocoEnv, Pose

# The server makes these, so their constructors are private.
HANDED_OUT = ("CameraHandle", "PluginContext", "Task", "context.ros", "context.gate")


def _parameters(function):
    return [
        {
            "name": name,
            "kind": parameter.kind.name,
            "default": None if parameter.default is parameter.empty else repr(parameter.default),
        }
        for name, parameter in inspect.signature(function).parameters.items()
    ]


def _describe_class(name, kind):
    own = [base for base in kind.__mro__ if base.__module__.startswith("mujoco_ros")]
    members = {}
    for base in reversed(own):
        for member in (*vars(base), *vars(base).get("__annotations__", ())):
            if not member.startswith("_") or member in ("__enter__", "__exit__"):
                value = getattr(kind, member, None)
                members[member] = _parameters(value) if inspect.isroutine(value) else None
    if issubclass(kind, enum.Enum):
        members = {member.name: int(member) if isinstance(member, int) else None for member in kind}
    has_constructor = any({"__init__", "__new__"} & vars(base).keys() for base in own)
    if has_constructor and name not in HANDED_OUT and not issubclass(kind, enum.Enum):
        members["constructor"] = _parameters(kind)
    bases = [base.__name__ for base in kind.__mro__[1:] if base.__module__ == "builtins"]
    bases += [base.__name__ for base in own[1:] if base.__name__ in mujoco_ros.__all__]
    return {"bases": bases, "members": members}


def _returned_classes(folder):
    """Those that programs meet without importing them."""
    contexts = []
    plugins = [{"type": "support.plugins:Calls", "load": lambda c, *_: contexts.append(c)}]
    with MujocoEnv(folder / "scene.xml", config={"MujocoPlugins": plugins}) as env:
        joined = '<mujoco><worldbody><body name="a"><freejoint/><geom size="1"/></body></worldbody><equality><weld name="w" body1="a"/></equality></mujoco>'
        found = {
            "context.ros": contexts[0].ros,
            "context.gate": contexts[0].gate,
            "context.sensor_noise": contexts[0].sensor_noise("accel"),
            "get_body_state": env.get_body_state("arm"),
            "get_geom_properties": env.get_geom_properties("floor"),
            "get_plugin_stats": env.get_plugin_stats()[0],
            "Observation.frames": env.step_and_observe(0, cameras=["eye"]).frames["eye"],
        }
        env.load_from_string(joined)
        found["get_eq_constraint_parameters"] = env.get_eq_constraint_parameters(["w"])[0]
    return {name: type(value) for name, value in found.items()}


def python_api(folder):
    """Classes by their public name, or by where they are met; and the functions of `messages`."""
    messages = importlib.import_module("mujoco_ros.messages")
    classes = {name: getattr(mujoco_ros, name) for name in mujoco_ros.__all__ if name != "messages"}
    described = {
        name: _describe_class(name, kind)
        for name, kind in (classes | _returned_classes(folder)).items()
    }
    functions = inspect.getmembers(messages, inspect.isfunction)
    members = {name: _parameters(value) for name, value in functions if not name.startswith("_")}
    return described | {"messages": {"bases": [], "members": members}}


def type_hashes():
    from mujoco_ros.config.paths import find_package

    files = sorted(find_package("mujoco_ros_msgs").glob("*/*.json"))
    entries = (entry for file in files for entry in json.loads(file.read_text())["type_hashes"])
    return {
        entry["type_name"]: entry["hash_string"]
        for entry in entries
        if entry["type_name"].startswith("mujoco_ros_msgs/")
    }


def endpoints(client):
    """Each of the node's publishers, subscriptions and services, with its type and its QoS."""
    node, where = client.node, ("mujoco_server", "/")
    client.topics()
    found = [
        f"service {name} {kinds[0]}"
        for name, kinds in node.get_service_names_and_types_by_node(*where)
    ]
    for role, names, details in (
        (
            "publisher",
            node.get_publisher_names_and_types_by_node,
            node.get_publishers_info_by_topic,
        ),
        (
            "subscription",
            node.get_subscriber_names_and_types_by_node,
            node.get_subscriptions_info_by_topic,
        ),
    ):
        for name, _ in names(*where):
            found += [
                f"{role} {name} {end.topic_type} {end.qos_profile.reliability.name}"
                f" {end.qos_profile.durability.name}"
                for end in details(name)
                if end.node_name == "mujoco_server"
            ]
    return sorted(set(found))


def parameters(client, folder):
    """With `folder` as `.`, so that they are the same wherever the checkout is."""
    return json.loads(json.dumps(client.get_all(), default=list).replace(str(folder), "."))


def scene_with_a_spawn(folder):
    env = MujocoEnv(folder / "scene.xml", config={"seed": 5, "render_offscreen": False})
    env.spawn(folder / "parcel.xml", "parcel", pose=Pose((1, 1, 0.3)))
    return env


def urdf_robot(folder):
    return MujocoEnv(folder / "robot.urdf")


def observe(env, steps):
    seen = dataclasses.asdict(env.step_and_observe(steps))
    with env.locked() as (_, data):
        found = {"qpos": data.qpos.tolist(), "qvel": data.qvel.tolist()}
    return found | {name: values.tolist() for name, values in seen["sensors"].items()}


def _write_states(folder):
    continued = {}
    with scene_with_a_spawn(folder) as env:
        env.apply_runtime_options({"timestep": 0.001})
        env.set_geom_properties("parcel/shell", size=(0.05, 0.07, 0.09), body_mass=0.6)
        env.apply_wrench("parcel", force=(1, 0, 0), duration=0.25)
        env.step_and_observe(200, joints={"shoulder": 0.4, "left": JointTarget(velocity=2)})
        (folder / "scene.state").write_bytes(env.save_state())
        continued["scene"] = {"at_once": observe(env, 0), "after_100": observe(env, 100)}
    with urdf_robot(folder) as env:
        commands = {
            "shoulder": 0.5,
            "elbow": JointTarget(-0.7, kp=80, kd=4),
            "finger": JointTarget(0.03, max_effort=20),
            "wheel": JointTarget(velocity=2),
        }
        env.step_and_observe(300, joints=commands)
        (folder / "robot.state").write_bytes(env.save_state())
        continued["robot"] = {"at_once": observe(env, 0), "after_100": observe(env, 100)}
    return continued


def _ros_interface(folder):
    from support.ros import Client, Process, own_domain, server_command

    with own_domain() as domain, tempfile.TemporaryDirectory() as scratch:
        command = server_command(f"config:={folder}/every_setting.yaml")
        server, client = Process(command, domain, Path(scratch, "log")), Client(domain)
        try:
            client.wait_for_model()
            client.diagnostics("physics")  # By its first report, discovery is complete.
            return {"endpoints": endpoints(client), "parameters": parameters(client, folder)}
        finally:
            client.close()
            server.stop()


def pin(folder):
    arguments = pkgutil.resolve_name("mujoco_ros.arguments:ARGUMENTS")
    contents = {
        "python.json": python_api(folder),
        "ros.json": _ros_interface(folder)
        | {"type_hashes": type_hashes(), "arguments": sorted(arguments)},
        "states.json": _write_states(folder),
    }
    for name, content in contents.items():
        (folder / name).write_text(json.dumps(content, indent=1, sort_keys=True) + "\n")


if __name__ == "__main__":
    pin(Path(sys.argv[1]).resolve())
