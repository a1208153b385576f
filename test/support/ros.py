"""The installed server in a process of its own, and a real rclpy client for it."""

import os
import signal
import subprocess
from pathlib import Path
from unittest import mock

import numpy as np
import psutil
from diagnostic_msgs.msg import DiagnosticArray
from mujoco_ros_msgs import action, srv
from rcl_interfaces import srv as parameter_services
from rclpy.action import ActionClient
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import DurabilityPolicy, QoSProfile

from mujoco_ros.config.paths import find_package
from mujoco_ros.domains import own_domain as own_domain
from mujoco_ros.messages import nanoseconds
from support.waiting import wait_until

LATCHED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
CLIENT_PROFILE = dict.fromkeys(
    ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"),
    str(Path(__file__).with_name("client_profile.xml")),
)
TIME_LIMIT = ["timeout", "--foreground", "--kill-after=5"]


def stamp(message):
    return nanoseconds(message.header.stamp)


def pixels(image):
    shape = (image.height, image.width)
    if depth_type := {"32FC1": np.float32, "16UC1": np.uint16}.get(image.encoding):
        return np.frombuffer(image.data, depth_type).reshape(shape)
    return np.frombuffer(image.data, np.uint8).reshape(*shape, 3)


def parameters(values):
    return [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]


class Process:
    def __init__(self, command, domain, log, seconds=170, **variables):
        self.log = log
        tests = str(Path(__file__).parents[1])
        environment = {name: value for name, value in os.environ.items() if name != "MUJOCO_GL"}
        environment |= {"ROS_DOMAIN_ID": str(domain), "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
        environment |= {"ROS_LOG_DIR": str(log.parent), **variables}
        environment["PYTHONPATH"] = os.pathsep.join([tests, environment.get("PYTHONPATH", "")])
        with log.open("w") as output:
            command = [*TIME_LIMIT, str(seconds), *map(str, command)]
            self.popen = subprocess.Popen(
                command, env=environment, stdout=output, stderr=output, cwd=log.parent
            )

    @property
    def output(self):
        return self.log.read_text()

    @property
    def process(self):
        return wait_until(psutil.Process(self.popen.pid).children)[0]

    def wait(self, seconds=60):
        return self.popen.wait(seconds)

    def stop(self):
        if self.popen.poll() is None:
            self.popen.send_signal(signal.SIGINT)
        return self.wait(15)


def server_command(*arguments):
    return [find_package("mujoco_ros").parents[1] / "lib/mujoco_ros/mujoco_node", *arguments]


class Client:
    """It spins only while it waits, so tests see no message arrive behind their back."""

    def __init__(self, domain, server="/mujoco_server"):
        self.domain, self.server = domain, server
        self._context = Context()
        self._context.init([], domain_id=domain)
        with mock.patch.dict(os.environ, CLIENT_PROFILE):  # Not for the servers that start later.
            self.node = Node(
                "client", context=self._context, start_parameter_services=False, enable_rosout=False
            )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._clients, self._actions = {}, {}

    def close(self):
        for client in self._actions.values():
            client.destroy()
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()
        self._context.destroy()

    def name(self, name):
        return name if name.startswith("/") else f"{self.server}/{name}"

    def until(self, condition, seconds=30.0):
        return wait_until(condition, seconds, lambda: self._executor.spin_once(0.01))

    def result(self, future):
        self.until(future.done, 60)
        return future.result()

    def send(self, kind, name, /, **fields):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, self.name(name))
            self.until(self._clients[name].service_is_ready)
        return self._clients[name].call_async(kind.Request(**fields))

    def call(self, kind, name, /, **fields):
        return self.result(self.send(kind, name, **fields))

    def ok(self, kind, name, /, **fields):
        response = self.call(kind, name, **fields)
        assert response.success, response
        return response

    def info(self):
        return self.call(srv.GetSimInfo, "get_sim_info").state

    def wait_for_model(self):
        self.until(lambda: self.info().model_valid, 120)

    def action(self, kind, name):
        if name not in self._actions:
            self._actions[name] = ActionClient(self.node, kind, self.name(name))
        return self._actions[name]

    def goal(self, kind, name, feedback=None, **fields):
        self.until(self.action(kind, name).server_is_ready)
        report = None if feedback is None else lambda message: feedback.append(message.feedback)
        return self.result(self._actions[name].send_goal_async(kind.Goal(**fields), report))

    def outcome(self, goal):
        return self.result(goal.get_result_async())

    def step_action(self, steps):
        return self.outcome(self.goal(action.Step, "step", num_steps=steps)).result.success

    def step(self, steps, **fields):
        return self.ok(srv.StepAndObserve, "step_and_observe", num_steps=steps, **fields)

    def now(self):
        return nanoseconds(self.step(0).stamp)

    def subscribe(self, kind, topic, qos=2000, first=True):
        """The messages, as a list that grows. A paused server sends a first one at once."""
        received = Inbox()
        received.subscription = self.node.create_subscription(
            kind, self.name(topic), received.append, qos
        )
        self.until(lambda: received if first else received.subscription.get_publisher_count())
        return received

    def at(self, received, time_ns):
        """The message with that stamp."""
        return self.until(lambda: [message for message in received if stamp(message) == time_ns])[
            -1
        ]

    def publisher(self, kind, topic):
        publisher = self.node.create_publisher(kind, self.name(topic), 100)
        self.until(publisher.get_subscription_count)
        # Endpoints are announced in order: a server that answers a new client knows the publisher.
        self.node.destroy_client(self._clients.pop("get_sim_info", None))
        self.info()
        return publisher

    def deliver(self, publisher, message):
        """Returns once the server has acted on it: it takes messages before requests."""
        publisher.publish(message)
        for _ in range(2):
            self.call(srv.StepAndObserve, "step_and_observe")

    def get(self, *names):
        response = self.call(parameter_services.GetParameters, "get_parameters", names=names)
        values = [parameter_value_to_python(value) for value in response.values]
        return values if len(values) > 1 else values[0]

    def get_all(self):
        names = self.call(parameter_services.ListParameters, "list_parameters").result.names
        return dict(zip(names, self.get(*names), strict=True))

    def set(self, values):
        kind = parameter_services.SetParametersAtomically
        return self.call(kind, "set_parameters_atomically", parameters=parameters(values)).result

    def set_each(self, values):
        return self.call(
            parameter_services.SetParameters, "set_parameters", parameters=parameters(values)
        ).results

    def topics(self):
        namespace, _, name = self.server.rpartition("/")
        self.until(lambda: name in self.node.get_node_names())
        return {
            topic
            for topic, _ in self.node.get_publisher_names_and_types_by_node(name, namespace or "/")
        }

    def diagnostics(self, part):
        """From a report that is made after this call."""
        received = self.subscribe(DiagnosticArray, "/diagnostics")
        self.node.destroy_subscription(received.subscription)
        (status,) = [status for status in received[0].status if status.name.endswith(part)]
        return {"message": status.message, **{item.key: item.value for item in status.values}}


class Inbox(list):
    subscription = None
