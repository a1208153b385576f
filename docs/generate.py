"""Fills the manual's reference tables, and writes the JSON Schema, from the code.

    ./dev exec python docs/generate.py

A table stands between `<!-- table: NAME -->` and `<!-- end -->`. A test fails if one is stale.
"""

import importlib.metadata
import json
import re
import runpy
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from mujoco_ros import limits
from mujoco_ros.config.conditions import HOLD, KINDS
from mujoco_ros.config.entities import OF_A_ROBOT, EntitySettings
from mujoco_ros.config.options import OPTIONS, SHORT_NAMES
from mujoco_ros.config.randomize import PROPERTIES
from mujoco_ros.config.reference import fields_of
from mujoco_ros.config.scenario import ENDINGS, ScenarioSettings
from mujoco_ros.config.settings import (
    LIVE,
    NEXT_USE,
    READ_ONCE,
    CameraSettings,
    ModelSettings,
    Settings,
)
from mujoco_ros_plugins.mobile_base import MobileBaseSettings

DOCS = Path(__file__).resolve().parent
POINTS = importlib.metadata.entry_points(group="mujoco_ros.plugins")
PLUGINS = {at.name: at.load().Config for at in POINTS if at.value.startswith("mujoco_ros_plugins")}
OF_EVERY_PLUGIN = ("namespace", "gains.<name>.p", "gains.<name>.d")


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [list(header), ["---"] * len(list(header)), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def default(field: Any) -> str:
    if field.is_required():
        return "required"
    value = round(field.default, 4) if isinstance(field.default, float) else field.default
    return "" if value in (None, "", (), {}) else f"`{json.dumps(value).strip(chr(34))}`"


def settings_table(model: type[BaseModel], prefix: str = "", without: tuple[str, ...] = ()) -> str:
    fields = (pair for pair in fields_of(model, prefix) if pair[0] not in without)
    return table(
        ["setting", "default", "meaning"],
        ((f"`{key}`", default(at), at.description or "") for key, at in fields),
    )


def server_table() -> str:
    def when(key: str) -> str:
        groups = (("live", LIVE), ("next use", NEXT_USE), ("start", READ_ONCE))
        return next((label for label, keys in groups if key.partition(".")[0] in keys), "reload")

    fields = (
        pair for pair in fields_of(Settings) if not pair[0].startswith(("model.", "cam_config."))
    )
    return table(
        ["setting", "default", "read at", "meaning"],
        ((f"`{key}`", default(at), when(key), at.description or "") for key, at in fields),
    )


def options_table() -> str:
    short = {full: f", `{name}`" for name, full in SHORT_NAMES.items()}
    # The integrators depend on the MuJoCo release.
    valid = {name: at.valid.removesuffix(", discrete (4)") for name, at in OPTIONS.items()}
    return table(
        ["option", "valid", "meaning"],
        (
            (f"`{name}`{short.get(name, '')}", valid[name], at.meaning)
            for name, at in OPTIONS.items()
        ),
    )


def limits_table() -> str:
    found = re.findall(r"^([A-Z_]+) = .*  # (.*)$", Path(limits.__file__).read_text(), re.MULTILINE)
    return table(
        ["limit", "on"], ((f"{getattr(limits, name):,}", meaning) for name, meaning in found)
    )


def render(name: str) -> str:
    if name in PLUGINS:
        is_base = issubclass(PLUGINS[name], MobileBaseSettings)
        shared = [key for key, _ in fields_of(MobileBaseSettings)] if is_base else []
        return settings_table(PLUGINS[name], without=(*OF_EVERY_PLUGIN, *shared))
    others = {
        "mobile_base": lambda: settings_table(MobileBaseSettings, without=OF_EVERY_PLUGIN),
        "settings": server_table,
        "options": options_table,
        "limits": limits_table,
        "python": runpy.run_path(str(DOCS / "python_reference.py"))["text"],
        "entity": lambda: settings_table(EntitySettings),
        "scenario": lambda: settings_table(ScenarioSettings, "scenario."),
        "cameras": lambda: settings_table(CameraSettings),
        "model": lambda: settings_table(ModelSettings, "model."),
    }
    return others[name]()


def _schema_of(model: type[BaseModel]) -> dict[str, Any]:
    """Names, meanings and choices. Types stay open, since a value may be spelled in many ways."""
    root: dict[str, Any] = {"properties": {}, "additionalProperties": False}
    for key, field in fields_of(model):
        node = root
        for part in key.split("."):
            if part == "<name>":
                node["additionalProperties"] = node.get("additionalProperties") or {}
                node = node["additionalProperties"]
            else:
                node = node.setdefault("properties", {}).setdefault(part, {})
        node["description"] = field.description or ""
        if choices := [
            at for at in getattr(field.annotation, "__args__", ()) if isinstance(at, str)
        ]:
            node["enum"] = choices
    root["patternProperties"] = {r"\.": {}}  # Dotted keys.
    return root


def _keys(names: Iterable[str]) -> dict[str, Any]:
    return {"properties": {name: {} for name in names}, "additionalProperties": False}


def _task_schemas() -> dict[str, Any]:
    scenario = _schema_of(ScenarioSettings)
    scenario["properties"] |= dict.fromkeys(ENDINGS, _keys((*KINDS, HOLD)))
    terms = [_keys((kind, *names)) for kind, names in PROPERTIES.items()]
    return {"randomize": {"items": {"anyOf": terms}}, "scenario": scenario}


def schema() -> str:
    root = _schema_of(Settings)
    root["patternProperties"]["^/|^mujoco_server$"] = {
        "properties": {"ros__parameters": {"$ref": "#"}}
    }
    for name in (*OPTIONS, *SHORT_NAMES):
        root["properties"][name] = {"description": OPTIONS[SHORT_NAMES.get(name, name)].meaning}
    root["properties"] |= {
        name: {} for name in ("config", "admin_hash", "options_epoch", "use_sim_time")
    }
    cases = []
    for name, model in sorted(PLUGINS.items()):
        own = _schema_of(model)
        own["properties"] |= {"type": {}, "name": {}}
        cases.append({"if": {"properties": {"type": {"const": name}}}, "then": own})
    item = {"properties": {"type": {"examples": sorted(PLUGINS)}}, "allOf": cases}
    root["properties"]["MujocoPlugins"] = {"items": item}
    root["properties"] |= _task_schemas()
    entity = _schema_of(EntitySettings)
    entity["properties"] |= {name: {"$ref": f"#/properties/{name}"} for name in OF_A_ROBOT}
    root["properties"]["entities"] = {"additionalProperties": entity}
    return (
        json.dumps({"$schema": "http://json-schema.org/draft-07/schema#", **root}, indent=1) + "\n"
    )


def generated() -> dict[Path, str]:
    marked = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    pages = {
        page: marked.sub(lambda at: f"{at[1]}{render(at[2])}\n{at[3]}", page.read_text())
        for page in DOCS.glob("*.md")
    }
    return pages | {DOCS.parent / "config/schema.json": schema()}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text)
