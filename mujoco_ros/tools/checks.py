"""Finds the problems of a model, and of a config against it."""

import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import mujoco

from mujoco_ros.cameras import optical_link
from mujoco_ros.config.config import Config
from mujoco_ros.config.layers import (
    ENTITIES,
    PLUGIN_NAMES,
    PLUGINS,
    YAML_SUFFIXES,
    Entry,
    Layer,
)
from mujoco_ros.config.settings import Settings
from mujoco_ros.config.values import as_list
from mujoco_ros.core.live_config import head
from mujoco_ros.core.scene import Scene
from mujoco_ros.errors import ConfigError, ModelError, MujocoRosError, StateError
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.description import Role
from mujoco_ros.model.failures import (
    FormatError,
    MissingAssetError,
    MissingFileError,
    SyntaxFaultError,
)
from mujoco_ros.model.findings import Finding, Severity
from mujoco_ros.model.gazebo.tags import Note
from mujoco_ros.model.usd import loader, rules
from mujoco_ros.plugin.topic_names import check_distinct, topic_part
from mujoco_ros.sim.schedule import Stage
from mujoco_ros.tools.offline import loaded, sources_of

UNREADABLE = (MissingFileError, FormatError, SyntaxFaultError)
_TRIAL_STEPS = 200
_DEEP_METRES = 0.01


@dataclass
class Report:
    """What a check has found, what moves each joint of a URDF, and what its tags have become."""

    findings: list[Finding] = field(default_factory=list)
    joints: dict[str, Role] = field(default_factory=dict)
    became: list[Note] = field(default_factory=list)
    left_out: list[Note] = field(default_factory=list)

    def take_notes(self, scene: Scene) -> None:
        if (assembly := scene.parts.assembly) is None or scene.parts.description is None:
            return
        self.joints |= scene.parts.description.roles
        owners = {f"entity '{entity.name}': ": entity.description for entity in assembly.spawned}
        for owner, description in ({"": assembly.base} | owners).items():
            tags = description.tags
            self.became += [Note(owner + tag, text) for tag, text in tags.became]
            self.left_out += [Note(owner + tag, text) for tag, text in tags.left_out]


def _split(severity: Severity, rule: str, text: str, place: str) -> Finding:
    """The server's messages have the form `place: problem; mend`."""
    problem = text.removeprefix(f"{place}: ")
    problem, mend = (
        problem.rsplit("; ", 1) if "; " in problem and rule != "model" else (problem, "")
    )
    return Finding(severity, rule, place, problem, mend)


def _blame(layer: Layer, text: str) -> tuple[str, Layer] | None:
    """The place that a message is about, and the layer without what stands there."""
    sections = {
        key[:end]: entry
        for key, entry in layer.items()
        for end in range(1, len(key) + 1)
        if key[end : end + 1] in ("", ".")
    }
    listed = layer.get(PLUGIN_NAMES, Entry("", "", Path()))
    names = as_list(listed.value or "")
    sections |= {f"{PLUGINS}.{name}": listed for name in names}
    named = [
        key
        for key, entry in sections.items()
        if text.startswith((f"{entry.place(key)}:", f"{entry.place(key)}."))
    ]
    if not named or (key := max(named, key=len)) == "modelfile":
        return None
    rest = {
        other: entry
        for other, entry in layer.items()
        if other != key and not other.startswith(f"{key}.")
    }
    if key.removeprefix(f"{PLUGINS}.") in names:
        kept = [name for name in names if f"{PLUGINS}.{name}" != key]
        rest[PLUGIN_NAMES] = Entry(kept, listed.origin, listed.folder)
    place = sections[key].place(key)
    return place + text[len(place) :].partition(":")[0], rest


def _inspect(scene: Scene) -> Iterator[Finding]:
    sim, file = scene.sim, str(scene.origin.source)
    model, data, names = sim.world.model, sim.world.data, sim.world.names
    for warning in scene.parts.description.warnings if scene.parts.description else ():
        if not warning.endswith(f"[{rules.RULE}]"):
            yield _split("warning", "import", warning, file)
    for kind, count in (("joint", model.njnt), ("sensor", model.nsensor), ("camera", model.ncam)):
        free = (
            (model.jnt_type == int(mujoco.mjtJoint.mjJNT_FREE))
            if kind == "joint"
            else [False] * count
        )
        if unnamed := [
            index for index in range(count) if not names.name(kind, index) and not free[index]
        ]:
            yield Finding(
                "warning",
                "unnamed",
                f"{file}: {kind} {', '.join(map(str, unnamed))}",
                "without a name, it is not published",
                "name it",
            )
    for kind in ("sensor", "camera"):
        try:
            check_distinct((topic_part(name), f"{kind} '{name}'") for name in names.ids(kind))
        except ConfigError as error:
            yield _split("warning", "topic", str(error), file)
    sim.refresh(Stage.MOTION)
    for name, settings in scene.cameras.settings.items():
        if problem := optical_link.disagreement(sim.world, name, settings):
            yield _split("warning", "camera", problem, file)
    for pair in sorted(
        {tuple(geoms) for geoms in data.contact.geom[data.contact.dist < -_DEEP_METRES].tolist()}
    ):
        geoms = " and ".join(names.label("geom", geom) for geom in pair if geom >= 0)
        yield Finding(
            "warning",
            "overlap",
            f"{file}: {geoms}",
            "they start over 1 cm inside each other",
            "move them apart, or exclude their contact",
        )
    while sim.clock.steps < _TRIAL_STEPS and sim.fault is None:
        sim.advance(_TRIAL_STEPS - sim.clock.steps)
    if sim.fault is not None:
        yield _split("error", "run", str(sim.fault).splitlines()[0], file)


def _load_past_mistakes(
    layer: Layer, file: Path, model_loads: bool, report: Report
) -> Iterator[Finding]:
    """Each wrong setting is reported and left out, so that one run finds them all. `report`
    takes its notes if the model loads."""
    while True:
        try:
            if not model_loads:
                Config.of(layer)
                return
            skipped: list[str] = []
            with loaded(layer, skipped) as scene:
                report.take_notes(scene)
                for problem in skipped:
                    text = problem.removeprefix(f"{file}: ")
                    report.left_out.append(Note(*text.partition(": ")[::2]))
                    yield _split("warning", "import", f"left out: {text}", str(file))
                yield from _inspect(scene)
            return
        except UNREADABLE:
            raise
        except MujocoRosError as error:
            if isinstance(error, MissingAssetError):
                problem = str(error).removeprefix(f"{file}: ")
                yield Finding("error", "model", str(file), problem, "add it, or correct its path")
                return
            if isinstance(error, ModelError) or not (blamed := _blame(layer, str(error))):
                yield _split(
                    "error",
                    "model" if isinstance(error, ModelError) else "config",
                    str(error),
                    str(file),
                )
                return
            place, layer = blamed
            yield _split("error", "config", str(error), place)


def _check_stage(file: Path) -> list[Finding]:
    containment, seconds = Containment(), Settings().load_timeout
    timer = threading.Timer(seconds, containment.abandon)
    timer.start()
    try:
        return rules.check_stage(rules.open_stage(file, containment))
    except StateError:
        raise ModelError(f"{file}: reading it was ended after {seconds:g} s") from None
    finally:
        timer.cancel()


def _model_of(layer: Layer, config: Path) -> Path:
    naming = {key: entry for key, entry in layer.items() if head(key) in ("modelfile", ENTITIES)}
    if (model := Config.of(naming).settings.modelfile) is None:
        raise ConfigError(f"{config}: it has neither a `modelfile` nor `entities`")
    return model


def check(file: Path, config: str | None, arguments: Mapping[str, str]) -> Report:
    """Raises if the model or the config cannot be read at all."""
    layer = sources_of(file, config, arguments).merged()
    if file.suffix.lower() in YAML_SUFFIXES:
        file = _model_of(layer, file)
    is_usd = file.suffix.lower() in loader.USD_SUFFIXES
    findings = _check_stage(file) if is_usd else []
    # A stage gets the same verdict with and without the decoder, unless a config needs its model.
    model_loads = not is_usd or (config is not None and loader.has_decoder())
    report = Report(findings)
    report.findings += _load_past_mistakes(layer, file.absolute(), model_loads, report)
    return report
