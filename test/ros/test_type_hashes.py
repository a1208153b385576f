import importlib
import json
from pathlib import Path

import pytest
from support.models import ROOT

from mujoco_ros.config.paths import find_package
from mujoco_ros.ros.transport import is_embedded


@pytest.mark.skipif(not is_embedded(), reason="only the embedded runtime has stand-ins")
def test_the_stand_ins_have_the_type_hashes_of_the_real_packages():
    pinned = json.loads((Path(__file__).parent / "type_hashes.json").read_text())
    for name, expected in pinned.items():
        package, _, rest = name.partition("/")
        assert importlib.import_module(package)
        described = json.loads((find_package(package) / f"{rest}.json").read_text())
        assert {at["type_name"]: at["hash_string"] for at in described["type_hashes"]}[
            name
        ] == expected
    declared = (ROOT / "runtime/interfaces").glob("*/*/*.*")
    assert {
        str(path.relative_to(ROOT / "runtime/interfaces").with_suffix("")) for path in declared
    } == set(pinned)
