"""The manual's examples run, and its tables and links are true."""

import inspect
import json
import re
import runpy
import subprocess
import sys

import jsonschema
import pytest
import yaml
from support.models import ROOT

import mujoco_ros

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
SCHEMA = json.loads((ROOT / "config/schema.json").read_text())


def examples(language):
    found = (
        (page, re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL))
        for page in PAGES
    )
    return [
        pytest.param(text, id=f"{page.stem}-{n}")
        for page, texts in found
        for n, text in enumerate(texts)
    ]


@pytest.mark.parametrize("text", examples("yaml"))
def test_each_yaml_example_loads_and_fits_the_schema(write, text):
    jsonschema.validate(yaml.safe_load(text), SCHEMA)
    with mujoco_ros.MujocoEnv(config=write("example.yaml", text)) as env:
        assert env.runtime_options.timestep > 0


@pytest.mark.parametrize("text", examples("python"))
def test_each_python_example_runs(write, text):
    assert subprocess.run([sys.executable, write("example.py", text)], timeout=100).returncode == 0


def test_the_schema_takes_the_shipped_configs_and_finds_typos():
    for path in (ROOT / "config").glob("*.yaml"):
        jsonschema.validate(yaml.safe_load(path.read_text()), SCHEMA)
    for wrong in (
        {"timstep": 1},
        {"viewer": "tv"},
        {"MujocoPlugins": [{"type": "laser", "sight": 1}]},
    ):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(wrong, SCHEMA)


def test_generated_tables_are_current():
    generated = runpy.run_path(str(ROOT / "docs/generate.py"))["generated"]()
    assert [path.name for path, text in generated.items() if path.read_text() != text] == []


@pytest.mark.parametrize(
    ("page", "documented"),
    [
        ("python", mujoco_ros.MujocoEnv),
        ("python", mujoco_ros.CameraHandle),
        ("writing-a-plugin", mujoco_ros.Plugin),
        ("writing-a-plugin", mujoco_ros.PluginContext),
    ],
)
def test_every_public_member_is_in_the_manual(page, documented):
    text = (ROOT / f"docs/{page}.md").read_text()
    assert [
        name
        for name, _ in inspect.getmembers(documented)
        if name[0].islower() and f"`{name}" not in text
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
        assert (page.parent / file).exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / file).read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings], anchor


def test_every_public_name_has_a_docstring_for_the_reference():
    assert runpy.run_path(str(ROOT / "docs/python_reference.py"))["undocumented"]() == []


def test_troubleshooting_quotes_the_messages_own_words():
    page = (ROOT / "docs/troubleshooting.md").read_text().partition("## Without a message")[0]
    cells = re.findall(r"^\| (`.*?) \|", page, re.MULTILINE)
    quotes = [quote for cell in cells for _, quote in re.findall(r"(`+)(.+?)\1", cell)]
    folders = [ROOT / name for name in ("mujoco_ros", "plugins", "render_core")]
    files = [path for top in folders for kind in ("*.py", "*.cc") for path in top.rglob(kind)]
    source = re.sub(r'"\s+f?"', "", "".join(path.read_text() for path in files))
    assert len(quotes) > 25
    assert [quote for quote in quotes if quote not in source] == []
