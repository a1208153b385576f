"""Answers the shell's Tab key through argcomplete, from the commands' own parsers."""

import argparse
import os
import re
from collections.abc import Sequence
from importlib import import_module
from unittest import mock

import argcomplete

from mujoco_ros.argument_names import GENERAL, PATTERNS, RUNTIME_OPTIONS

_SETTINGS = "name:=value"  # The metavar by which a parser shows that it takes those of `run`.


def _arguments_of_run(prefix: str, **_: object) -> dict[str, str]:
    """Each with its meaning, which zsh shows. argcomplete keeps those that begin with `prefix`."""
    offers = {f"{name}:=": GENERAL.get(name, "") for name in (*GENERAL, *RUNTIME_OPTIONS)}
    for pattern in PATTERNS:
        section, setting = re.split(r"<\w+>", pattern, maxsplit=1)
        name = prefix.removeprefix(section).rpartition(".")[0]
        if prefix.startswith(section) and name and setting and "<" not in setting:
            offers[f"{section}{name}{setting}:="] = ""
        else:  # With two offers, the shell stops behind the dot and adds no space.
            offers |= {section: "", f"{section}NAME": ""}
    return offers


def _answer(parser: argparse.ArgumentParser, *_: object) -> None:
    """Gives the shell its completions, and ends the process."""
    for action in parser._actions:
        if action.metavar == _SETTINGS:
            action.completer = _arguments_of_run  # type: ignore[attr-defined]
    argcomplete.autocomplete(parser)


def complete(commands: Sequence[str]) -> None:
    """For a process that the shell has started with argcomplete's variables."""
    line, cursor = os.environ["COMP_LINE"], int(os.environ["COMP_POINT"])
    skipped = int(os.environ["_ARGCOMPLETE"])  # The words that start the program.
    finished_words = argcomplete.split_line(line, cursor)[3][skipped:]
    parser = argparse.ArgumentParser()
    if not finished_words:
        parser.add_argument("--version", action="store_true")
        parser.add_argument("command", choices=commands)
        _answer(parser)
        return
    os.environ["_ARGCOMPLETE"] = str(skipped + 1)
    if (command := finished_words[0]) == "run":
        parser.add_argument("--ros-args", nargs=argparse.REMAINDER)
        parser.add_argument("settings", nargs="*", metavar=_SETTINGS)
        _answer(parser)
    elif command in commands:
        # Each command builds its parser in `main`, and is stopped where it would use it.
        with mock.patch.multiple(
            argparse.ArgumentParser, parse_args=_answer, parse_intermixed_args=_answer
        ):
            import_module(f"mujoco_ros.cli.{command}").main(["--help"])
