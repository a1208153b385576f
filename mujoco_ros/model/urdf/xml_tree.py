"""Parses a URDF's XML into elements, within the limits."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from mujoco_ros import limits
from mujoco_ros.errors import ModelError
from mujoco_ros.model.failures import SyntaxFaultError
from mujoco_ros.model.source import ModelSource
from mujoco_ros.model.urdf import xml_text


class _Builder:
    """Takes expat's events, and refuses at the first that is past a limit."""

    def __init__(self, source: ModelSource, references: int) -> None:
        self.tree = TreeBuilder()
        self._source = source
        self._references = references  # How often it may use an entity.
        self._elements = 0
        self._depth = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._elements += 1
        self._depth += 1
        if self._elements > limits.URDF_ELEMENTS:
            raise ModelError(f"{self._source}: more than {limits.URDF_ELEMENTS} XML elements")
        if self._depth > limits.URDF_DEPTH:
            raise ModelError(f"{self._source}: XML nested more than {limits.URDF_DEPTH} deep")
        self.tree.start(tag, attributes)

    def end(self, tag: str) -> None:
        self._depth -= 1
        self.tree.end(tag)

    def entity(self, name: str, _: bool, value: str | None, *others: str | None) -> None:
        text = value or ""
        if "&" in text or len(text) * self._references > limits.MODEL_FILE_BYTES:
            raise ModelError(
                f"{self._source}: the XML entity '{name}' holds other entities, or may expand past"
                f" {limits.MODEL_FILE_BYTES} bytes; write it out, or use a xacro property"
            )


def parse(source: ModelSource, content: bytes | str) -> Element:
    """Without namespaces: many URDFs use prefixes that they never declare."""
    tidied, skipped_lines = xml_text.tidy(content)
    references = tidied.count("&") if isinstance(tidied, str) else tidied.count(b"&")
    builder = _Builder(source, references)
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.specified_attributes = True  # A default from a DTD would be copied into each element.
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.tree.data
    parser.EntityDeclHandler = builder.entity
    try:
        parser.Parse(tidied, True)
    except ModelError:
        raise
    except expat.ExpatError as error:
        problem = xml_text.explain(error, tidied, skipped_lines)
        raise SyntaxFaultError(f"{source}: {problem}") from None
    except (ValueError, LookupError) as error:
        raise SyntaxFaultError(f"{source}: {error}; save it as UTF-8") from None
    return builder.tree.close()
