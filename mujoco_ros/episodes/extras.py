"""Says which extra is missing, before its modules are imported."""

import importlib.util

_MODULES = {
    "gym": ("gymnasium", "mink"),
    "eval": ("gymnasium", "mink", "rich", "mcap", "av"),
    "ray": ("ray",),
    "lerobot": ("pyarrow", "rich", "mcap", "av"),
}


def require_extra(extra: str, purpose: str) -> None:
    if missing := [name for name in _MODULES[extra] if importlib.util.find_spec(name) is None]:
        raise ImportError(f"{purpose} needs the `{extra}` extra: pip install {' '.join(missing)}")
