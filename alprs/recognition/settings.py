"""What a Recognizer is built from, as a value that can travel to a worker."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from alprs.core.results import Box

if TYPE_CHECKING:
    from alprs.layouts import Region
    from alprs.methods.paper import PaperSettings
    from alprs.recognition.recognizer import Recognizer


@dataclass(frozen=True)
class ReaderSettings:
    method: str | None = None
    region: str | tuple[str, ...] | Region | None = None
    model: Path | None = None
    min_confidence: float | None = None
    roi: Box | None = None
    paper: PaperSettings | None = None

    def build(self) -> Recognizer:
        from alprs.recognition.recognizer import Recognizer

        return Recognizer(
            self.method,
            self.region,
            self.model,
            min_confidence=self.min_confidence,
            roi=self.roi,
            settings=self.paper,
        )
