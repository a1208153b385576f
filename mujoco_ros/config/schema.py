"""Fills a pydantic model from a layer, reading each value by what its field needs."""

import types
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from mujoco_ros.config import resources, values
from mujoco_ros.config.layers import Entry, Layer
from mujoco_ros.errors import ConfigError, nearest

Model = TypeVar("Model", bound=BaseModel)
_SCALARS: dict[Any, Callable[[object], object]] = {
    bool: values.as_bool,
    int: values.as_int,
    float: values.as_float,
    str: values.as_text,
}
_NOWHERE = Entry(None, "", Path())
_SEPARATORS: dict[type, str] = {
    str: values.BETWEEN_NAMES,
    Path: values.BETWEEN_NAMES,
    int: values.BETWEEN_NUMBERS,
}


class Section(BaseModel):
    """A frozen group of settings whose numbers are finite."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        protected_namespaces=(),
        defer_build=True,
    )


def _bare(annotation: Any) -> Any:
    """Without Annotated and Optional."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        return _bare(arguments[0])
    if origin in (typing.Union, types.UnionType):
        members = [member for member in arguments if member is not type(None)]
        return _bare(members[0]) if len(members) == 1 else Any
    return annotation


def _is_model(annotation: Any) -> bool:
    plain = isinstance(annotation, type) and typing.get_origin(annotation) is None
    return plain and issubclass(annotation, BaseModel)


def _fields(model: type[BaseModel]) -> dict[str, Any]:
    return {field.alias or name: field.annotation for name, field in model.model_fields.items()}


def _coerce(value: Any, annotation: Any, folder: Path) -> Any:
    annotation = _bare(annotation)
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation in _SCALARS:
        return _SCALARS[annotation](value)
    if annotation is Path:
        return resources.resolve(str(value), folder) if str(value) else None
    if origin is Literal and all(isinstance(choice, str) for choice in arguments):
        return str(value)
    if origin in (list, tuple, set, frozenset, Sequence) and arguments:
        item = _bare(arguments[0]) if len(set(arguments) - {...}) == 1 else Any
        if item is float:
            has_free_length = origin is not tuple or ... in arguments
            values.refuse_decimal_commas(value, may_be_one_number=has_free_length)
        items = values.as_list(value, _SEPARATORS.get(item) if isinstance(item, type) else None)
        return [_coerce(each, item, folder) for each in items]
    if _is_model(annotation) and isinstance(value, Mapping):
        fields = _fields(annotation)
        return {key: _coerce(each, fields.get(key, Any), folder) for key, each in value.items()}
    return values.guess(value)


def _split_name(key: str, item: Any) -> tuple[str, str]:
    """Splits `<name>.<setting>`, where the name comes from a model and may hold dots itself."""
    if not _is_model(item):
        return key, ""
    parts = key.split(".")
    known = [index for index in range(1, len(parts)) if parts[index] in _fields(item)]
    split = known[-1] if known else max(len(parts) - 1, 1)
    return ".".join(parts[:split]), ".".join(parts[split:])


def _locate(key: str, annotation: Any, also: Iterable[str] = ()) -> tuple[list[str], Any]:
    """The path of a dotted key through a type, and the type at its end."""
    annotation = _bare(annotation)
    if not key:
        return [], annotation
    if _is_model(annotation):
        head, _, rest = key.partition(".")
        fields = _fields(annotation)
        if head not in fields and annotation.model_config.get("extra") != "allow":
            raise ValueError(
                f"no such setting; the nearest are {nearest(head, [*fields, *also], 5)}"
            )
        inner = fields.get(head, Any)
    elif typing.get_origin(annotation) in (dict, Mapping):
        inner = _bare(typing.get_args(annotation)[1])
        head, rest = _split_name(key, inner)
    elif annotation in (Any, dict):
        (head, _, rest), inner = key.partition("."), Any
    else:
        raise ValueError("no such setting; the key above it takes a value, not more keys")
    path, leaf = _locate(rest, inner)
    return [head, *path], leaf


def _insert(tree: dict[str, Any], path: list[str], leaf: Any, entry: Entry) -> None:
    section = _is_model(leaf) or typing.get_origin(leaf) in (dict, Mapping)
    if section and entry.value is not None:
        raise ValueError("is a section; give the keys below it")
    for part in path if section else path[:-1]:
        tree = tree.setdefault(part, {})
        if not isinstance(tree, dict):
            raise ValueError("the key above it has a value already")
    if entry.value is not None and (value := _coerce(entry.value, leaf, entry.folder)) is not None:
        tree[path[-1]] = value


def _explain(error: ValidationError, layer: Layer, prefix: str, blame: Entry) -> str:
    first = error.errors()[0]
    key = ".".join(part for part in first["loc"] if isinstance(part, str))
    message = first["msg"].removeprefix("Value error, ").replace("Input should", "must")
    if first["type"] == "missing":
        message = "needs more values" if key in layer else "is required"
    related = [entry for name, entry in layer.items() if name.startswith(key)]
    related = related or list(layer.values())
    entry = layer.get(key) or (related[-1] if related else blame)
    got = f" (got {values.show(entry.value)})" if key in layer else ""
    return f"{entry.place((prefix + key).rstrip('.'))}: {message}{got}"


def build(
    model: type[Model],
    layer: Layer,
    prefix: str = "",
    also: Iterable[str] = (),
    blame: Entry = _NOWHERE,
) -> Model:
    """`prefix` goes before keys in messages; `also` are further names to suggest; `blame` gives
    the place of a missing key."""
    tree: dict[str, Any] = {}
    for key, entry in layer.items():
        try:
            _insert(tree, *_locate(key or ".", model, also), entry)
        except ValueError as error:
            raise ConfigError(f"{entry.place(prefix + key)}: {error}") from None
    try:
        return model.model_validate(tree)
    except ValidationError as error:
        raise ConfigError(_explain(error, layer, prefix, blame)) from None
