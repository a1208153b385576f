"""Runs a command of an interface package's build: `run_generator.py CACHE_FOLDER COMMAND ...`.

Each of rosidl's ten generators parses every IDL file anew, and scans its templates again for each
type. That is nine tenths of their time. Here both happen once; the generated code is the same.
"""

import functools
import hashlib
import os
import pickle
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any


def _parse_once(cache: Path, parse: Callable[[str], Any], idl: str, **_: object) -> Any:
    path = cache / hashlib.sha256(idl.encode()).hexdigest()
    if not path.exists():
        draft = path.with_suffix(f".{os.getpid()}")  # Another generator may be reading.
        draft.write_bytes(pickle.dumps(parse(idl)))
        draft.replace(path)
    return pickle.loads(path.read_bytes())


@functools.cache
def _tokens(scanner_class: Any, prefix: str, template: str) -> list[Any]:
    return list(iter(scanner_class(prefix, template).one, None))


class _ScannedOnce:
    """Stands in for EmPy's scanner."""

    def __init__(self, scanner_class: Any, prefix: str, template: str) -> None:
        self._remaining = iter(_tokens(scanner_class, prefix, template))

    def one(self) -> Any:
        return next(self._remaining, None)


def main(cache: Path, command: list[str]) -> None:
    if "--generator-arguments-file" not in command:
        os.execvp(command[0], command)
    import em
    from rosidl_parser import parser

    cache.mkdir(exist_ok=True)
    parser.parse_idl_string = functools.partial(_parse_once, cache, parser.parse_idl_string)
    if em.__version__.startswith("3."):
        em.Scanner = functools.partial(_ScannedOnce, em.Scanner)
    sys.argv = command[1:]  # The first word is Python itself.
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
