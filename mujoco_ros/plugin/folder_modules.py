"""Imports the modules that lie beside a config file, without putting its folder on `sys.path`."""

import builtins
import hashlib
import importlib
import importlib.util
import os
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any


def is_importable(module: str) -> bool:
    """Whether a plain `import` finds this top-level module."""
    return module in sys.modules or importlib.util.find_spec(module) is not None


class FolderModules:
    """An import finder that makes one folder a package, whose name is derived from its path.

    So two folders may each have a `my_plugin`. In the folder's modules, `import sibling` falls back
    on that package. No other code sees them by their short names.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = str(folder.resolve())
        digest = hashlib.sha256(os.fsencode(self._folder)).hexdigest()
        self.package = f"_plugin_folder_{digest[:12]}"

    @classmethod
    def of(cls, folder: Path) -> "FolderModules":
        """The finder of a folder. Like the modules that it finds, it lasts as the process does."""
        importlib.invalidate_caches()  # The file may have been written since the last attempt.
        new = cls(folder)
        for finder in sys.meta_path:
            if isinstance(finder, cls) and finder.package == new.package:
                return finder
        sys.meta_path.insert(0, new)
        return new

    def holds(self, module: str) -> bool:
        """Whether the folder has a module or a package of this name."""
        return PathFinder.find_spec(module, [self._folder]) is not None

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Python calls this for every module that it has not imported yet."""
        if name == self.package:
            package = ModuleSpec(name, None, is_package=True)
            package.submodule_search_locations = [self._folder]
            return package
        if not name.startswith(f"{self.package}."):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is not None and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, self)
        return spec

    def import_statement(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        """`__import__` for the folder's modules."""
        top = name.partition(".")[0]
        if level > 0 or is_importable(top) or not self.holds(top):
            return builtins.__import__(name, globals, locals, fromlist or (), level)
        module = builtins.__import__(f"{self.package}.{name}", fromlist=fromlist or ())
        return module if fromlist else sys.modules[f"{self.package}.{top}"]


class _Loader(SourceFileLoader):
    """Runs a module with its folder's `__import__`, which so also serves imports in its hooks."""

    def __init__(self, name: str, path: str, folder: FolderModules) -> None:
        super().__init__(name, path)
        self._folder = folder

    def exec_module(self, module: ModuleType) -> None:
        own_builtins = vars(builtins) | {"__import__": self._folder.import_statement}
        vars(module)["__builtins__"] = own_builtins
        super().exec_module(module)
