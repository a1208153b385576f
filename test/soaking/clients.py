"""Real ROS clients at a server in a process of its own. Some of them stall, or are killed."""

import contextlib
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
from mujoco_ros_msgs import msg, srv
from rclpy.parameter import parameter_value_to_python
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, JointState
from simulation_interfaces import srv as standard
from std_srvs.srv import Empty
from support.models import ROOT, ZOO
from support.ros import Client, Process, own_domain, server_command

from mujoco_ros.messages import nanoseconds
from soaking.payloads import consistent_patch
from soaking.replays import check_replays
from soaking.usage import Usage, check_flat

CLIENTS = 3
CAMERA = "/mujoco_server/cameras/eye/rgb/image_raw"
# It subscribes and never reads, and waits for steps that take some seconds.
STALLED_CLIENT = f"""
import rclpy, time
from mujoco_ros_msgs.srv import StepAndObserve
from sensor_msgs.msg import Image
rclpy.init()
node = rclpy.create_node("stalled")
node.create_subscription(Image, "{CAMERA}", print, 1)
client = node.create_client(StepAndObserve, "/mujoco_server/step_and_observe")
client.wait_for_service(30)
client.call_async(StepAndObserve.Request(num_steps=5000))
time.sleep(60)
"""


class Visitor:
    """One client. Any request may be refused, but none may hang or leave a rule broken."""

    def __init__(self, domain, seed, folder):
        self.client, self.random, self.folder = Client(domain), random.Random(seed), folder
        self.client.wait_for_model()
        self.clock = self.client.subscribe(Clock, "/clock", 100)
        self.time_ns = self.epoch = 0
        self.subscriptions, self.stalled, self.state = [], None, b""

    def close(self):
        if self.stalled:
            self.stall_or_kill()
        self.client.close()

    def patch(self):
        patch = consistent_patch(self.random)
        assert not (self.client.set(patch).successful and "cone" in patch)

    def pause(self):
        self.client.call(srv.SetPause, "set_pause", paused=self.random.random() < 0.6)

    def step(self):
        joints = msg.JointCommand(name=["elbow"], position=[self.random.uniform(-1, 1)])
        cameras = ["eye"] * (self.random.random() < 0.3)
        self.client.call(
            srv.StepAndObserve,
            "step_and_observe",
            num_steps=self.random.randint(1, 30),
            joints=joints,
            cameras=cameras,
        )

    def step_goal(self):
        self.client.step_action(self.random.randint(1, 100))

    def reset(self):
        self.client.call(Empty, "reset")

    def reload(self):
        self.client.call(
            srv.Reload, "reload", model=self.random.choice(["", "", "<mujoco><broken/>"])
        )

    def spawn(self):
        name = f"thing{self.random.randint(0, 2)}"
        if self.random.random() < 0.5:
            self.client.call(standard.DeleteEntity, "delete_entity", entity=name)
        else:
            self.client.call(
                standard.SpawnEntity,
                "spawn_entity",
                name=name,
                uri=str(ROOT / "assets/objects/box.xml"),
            )

    def save_or_restore(self):
        if self.random.random() < 0.5:
            self.state = self.client.call(srv.SaveState, "save_state").state
        else:
            self.client.call(srv.RestoreState, "restore_state", state=self.state)

    def change_camera(self):
        choices = {
            "cam_config.eye.width": [32, 64, 160],
            "cam_config.eye.stream_type": [1, 3, 7],
            "cam_config.eye.frequency": [5.0, 30.0, 200.0],
            "render_backpressure_policy": ["drop", "wait_for_slot"],
        }
        name = self.random.choice(list(choices))
        self.client.set({name: self.random.choice(choices[name])})

    def come_or_go(self):
        if len(self.subscriptions) > self.random.randint(0, 2):
            self.client.node.destroy_subscription(self.subscriptions.pop(0))
        else:
            kind, topic = self.random.choice([(Image, CAMERA), (JointState, "/joint_states")])
            self.subscriptions.append(
                self.client.node.create_subscription(kind, topic, lambda _: None, 1)
            )

    def stall_or_kill(self):
        if self.stalled is None:
            log = self.folder / f"stalled_{threading.get_ident()}.log"
            self.stalled = Process(
                [sys.executable, "-c", STALLED_CLIENT], self.client.domain, log, 3600
            )
            self.stalled.victim = self.stalled.process
        else:
            with contextlib.suppress(psutil.NoSuchProcess):  # It leaves by itself after a minute.
                self.stalled.victim.kill()
            self.stalled.wait()
            self.stalled = None

    def check(self):
        reply = self.client.call(srv.GetRuntimeOptions, "get_runtime_options")
        if reply.success:
            now = {one.name: parameter_value_to_python(one.value) for one in reply.options}
            assert now["iterations"] - now["ls_iterations"] == 50 and now["cone"] == 0, (
                "a torn patch"
            )
            assert now["ccd_iterations"] == now["iterations"] or now["iterations"] == 100, (
                "a torn patch"
            )
            assert reply.epoch >= self.epoch, "the epoch went back"
            self.epoch = reply.epoch
        else:
            assert "Loading Window" in reply.status_message, reply.status_message
        for message in self.clock:
            assert nanoseconds(message.clock) >= self.time_ns, "time went back"
            self.time_ns = nanoseconds(message.clock)
        self.clock.clear()

    def visit(self, count):
        weights = {
            self.patch: 40,
            self.pause: 20,
            self.step: 50,
            self.step_goal: 10,
            self.reset: 15,
            self.reload: 6,
        }
        weights |= {
            self.spawn: 12,
            self.save_or_restore: 10,
            self.change_camera: 25,
            self.come_or_go: 15,
            self.stall_or_kill: 1,
        }
        for operation in self.random.choices(list(weights), list(weights.values()), k=count):
            operation()
            self.check()


def soak(operations, seed, folder, report):
    (folder / "zoo.xml").write_text(ZOO)
    with contextlib.ExitStack() as stack:
        domain = stack.enter_context(own_domain())
        command = server_command(f"modelfile:={folder}/zoo.xml", f"record:={folder}/run.mcap")
        server = Process(command, domain, folder / "server.log", 3600)
        stack.callback(server.stop)
        visitors = [
            stack.enter_context(contextlib.closing(Visitor(domain, f"{seed}/{n}", folder)))
            for n in range(CLIENTS)
        ]
        pool, usage = stack.enter_context(ThreadPoolExecutor(CLIENTS)), []
        visitors[0].client.step(0, cameras=["eye"])
        share = -(-operations // 10 // CLIENTS)
        for tenth in range(1, 11):
            list(pool.map(Visitor.visit, visitors, [share] * CLIENTS))
            usage.append(Usage.of(server.process))
            report(f"over ROS: {tenth * operations // 10:6} operations, {usage[-1]}")
        assert server.stop() == 0
    assert "Traceback" not in server.output, server.output[-3000:]
    assert "[ERROR]" not in server.output, server.output[-3000:]
    report(check_replays(folder))
    check_flat(usage)
    return usage
