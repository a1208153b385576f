"""Answers the shell's Tab key through argcomplete, from the commands' own parsers."""

import argparse
import os
from collections.abc import Sequence
from importlib import import_module
from unittest import mock

import argcomplete

from mujoco_ros.argument_names import ALL_NAMES, GENERAL


def _arguments_of_run() -> dict[str, str]:
    """Each with its meaning, which zsh shows. A pattern ends where the user's name begins."""
    starts = {name: f"{name}:=".partition("<")[0] for name in ALL_NAMES}
    return {start: GENERAL.get(name, "") for name, start in starts.items()}


class _Finder(argcomplete.CompletionFinder):
    def quote_completions(
        self, completions: list[str], cword_prequote: str, last_wordbreak_pos: int | None
    ) -> list[str]:
        """No space follows a dot, since the name goes on."""
        self.append_space = not any(word.endswith(".") for word in completions)
        return super().quote_completions(completions, cword_prequote, last_wordbreak_pos)


def _answer(parser: argparse.ArgumentParser, *_: object) -> None:
    """Gives the shell its completions, and ends the process."""
    _Finder()(parser)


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
        settings = parser.add_argument("settings", nargs="*")
        settings.completer = lambda **_: _arguments_of_run()  # type: ignore[attr-defined]
        _answer(parser)
    elif command in commands:
        # Each command builds its parser in `main`, and is stopped where it would use it.
        with mock.patch.object(argparse.ArgumentParser, "parse_args", _answer):
            import_module(f"mujoco_ros.cli.{command}").main(["--help"])
