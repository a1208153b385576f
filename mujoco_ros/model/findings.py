"""What a check has found."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Finding:
    """One problem of a model or a config, with its place and the way to mend it."""

    severity: Severity
    rule: str
    place: str
    message: str
    mend: str = ""

    def __str__(self) -> str:
        mend = f"; {self.mend}" if self.mend else ""
        return f"{self.severity}: {self.place}: {self.message}{mend} [{self.rule}]"
