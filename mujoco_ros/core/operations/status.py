"""How the server is doing."""

from dataclasses import dataclass

from mujoco_ros.access import Access
from mujoco_ros.core.operations.running import SimInfo, get_sim_info
from mujoco_ros.core.server import Server, operation
from mujoco_ros.plugin.hosted import PluginStats


@dataclass(frozen=True)
class Status:
    """All that the diagnostics report."""

    info: SimInfo
    options_epoch: int
    divergence: str
    warnings: list[str]
    plugins: list[PluginStats]
    backend: str
    gl_renderer: str
    render_failure: str
    planes_drawn: list[int]
    drops: dict[str, int]


@operation(Access.OPEN)
def get_plugin_stats(server: Server) -> list[PluginStats]:
    plugins = server.loader.scene.host.plugins if server.loader.scene else []
    return [hosted.stats for hosted in plugins]


@operation(Access.OPEN)
def get_status(server: Server) -> Status:
    server.loop.report_warnings()
    scene, core, backend = server.loader.scene, server.renderer.core, server.renderer.backend
    idle = "not started" if server.renderer.enabled else "disabled"
    return Status(
        info=get_sim_info.function(server),
        options_epoch=server.config.options_epoch,
        divergence=str(scene.sim.diverged or "") if scene else "",
        warnings=list(server.loop.warnings),
        plugins=get_plugin_stats.function(server),
        backend=backend.name if backend else idle,
        gl_renderer=backend.gl_renderer if backend else "",
        render_failure=core.status().message if core else "",
        planes_drawn=core.planes_drawn() if core else [0, 0, 0],
        drops={name: camera.drops for name, camera in scene.cameras.by_name.items()}
        if scene
        else {},
    )
