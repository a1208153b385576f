"""Where the door sends the inputs that are not operations."""

import copy
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from mujoco_ros.access import Access
from mujoco_ros.core import camera_calls
from mujoco_ros.core.editing import Maker
from mujoco_ros.core.inputs import Kind, Ticket
from mujoco_ros.core.live_config import LiveConfig
from mujoco_ros.core.loader import Loader
from mujoco_ros.core.scene import Scene
from mujoco_ros.errors import StateError
from mujoco_ros.plugin.receivers import Receiver
from mujoco_ros.sim.schedule import Stage


class CameraRoutes:
    """A ticket's caller is a weak reference to the cameras that its handle was made for."""

    def __init__(self, loader: Loader, config: LiveConfig) -> None:
        self._loader = loader
        self._config = config

    def names(self) -> Collection[str]:
        return camera_calls.ACCESS

    def access(self, name: str) -> Access:
        return camera_calls.ACCESS[name]

    def apply(self, ticket: Ticket) -> Any:
        _, call, (camera, *arguments) = ticket.input
        calls = camera_calls.CameraCalls(
            self._loader, self._config, self._loader.scene, ticket.caller(), camera, ticket
        )
        return getattr(calls, call)(*arguments)


class Loan(NamedTuple):
    """Code that asks for the world: that of any scene, or of the one that `is_for` accepts."""

    borrow: Callable[[Scene], Any]
    is_for: Callable[[Scene], bool] | None = None


class LoanRoutes:
    """A ticket's caller is a Loan. Code in the server's process is trusted, so they are open."""

    def __init__(self, loader: Loader) -> None:
        self._loader = loader

    def names(self) -> Collection[str]:
        return ("locked", "submit")

    def access(self, name: str) -> Access:
        return Access.OPEN

    def apply(self, ticket: Ticket) -> Any:
        loan: Loan = ticket.caller
        scene = self._loader.editable()
        if loan.is_for is not None and not loan.is_for(scene):
            raise StateError("the plugin's model is not the active one")
        scene.sim.refresh(Stage.FORCES)
        with scene.editor.changing(Maker.LOAN) as change:
            ticket.amend(change.difference)  # Filled in when the change ends.
            return loan.borrow(scene)


class PluginRoutes:
    """For one kind of input to plugins. A ticket's caller is the response to fill, or the goal."""

    def __init__(self, loader: Loader, kind: Kind) -> None:
        self._loader = loader
        self._kind = kind

    def names(self) -> Collection[str]:
        scene = self._loader.scene
        return list(scene.host.receivers.of(self._kind.value)) if scene else []

    def _receivers(self, name: str) -> tuple[Receiver, ...]:
        loader = self._loader
        scene = loader.editable() if self._kind is Kind.REQUEST else loader.current()
        if not (found := scene.host.receivers.of(self._kind.value).get(name)):
            raise StateError("its plugin is not running")
        return found

    def access(self, name: str) -> Access | None:
        return self._receivers(name)[0].access

    def apply(self, ticket: Ticket) -> None:
        _, name, payload = ticket.input
        if self._kind is Kind.REQUEST:
            payload = (_with_hash(payload[0], ticket.admin_hash), ticket.caller)
        elif self._kind is not Kind.MESSAGE:
            payload = (ticket.caller,)
        for receiver in self._receivers(name):
            receiver.callback(*payload)


def _with_hash(request: Any, admin_hash: str) -> Any:
    """The request as it was sent: a plugin may make checks of its own with `context.gate`."""
    if admin_hash:
        request = copy.copy(request)
        request.admin_hash = admin_hash
    return request
