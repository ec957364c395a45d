"""What is asked of a generation, and what comes of it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from sensorsift.errors import BadInput
from sensorsift.plant.arrays import FloatArray

if TYPE_CHECKING:
    import pandas as pd

Progress = Callable[[str, float | None], None]

SYNTHETIC = "synthetic"
MOST_ROWS = 20_000
MOST_COLUMNS = 100
MOST_CLASSES = 50
LONGEST_EPISODE = 100
TRAINING_STEPS = 1500
MOST_TRAINING_STEPS = 50_000


class Method(StrEnum):
    GPNN = "gpnn"
    SMOTE = "smote"
    MTD = "mtd"
    TTD = "ttd"
    CVT = "cvt"


class Mix(StrEnum):
    """How the new samples are shared among the classes."""

    EVEN = "even"
    RAREST = "rarest"
    ORIGINAL = "original"


@dataclass(frozen=True)
class Options:
    count: int
    method: Method = Method.GPNN
    seed: int = 0
    label: str = ""
    target: str = ""
    mix: Mix = Mix.EVEN
    training_steps: int = TRAINING_STEPS

    def __post_init__(self) -> None:
        for name, value, low, high in (
            ("count", self.count, 1, MOST_ROWS),
            ("seed", self.seed, 0, 2**31 - 1),
            ("number of training steps", self.training_steps, 1, MOST_TRAINING_STEPS),
        ):
            if not isinstance(value, int) or not low <= value <= high:
                raise BadInput(f'The {name} is "{value}". Give a whole number from {low} to {high:,}.')
        if self.label and self.label == self.target:
            raise BadInput(f'"{self.label}" is both the label and the target. Choose one.')


@dataclass(frozen=True)
class Episode:
    kind: str
    seconds: float
    values: FloatArray
    """A row per step and a column per channel. A gap is NaN."""


@dataclass(frozen=True)
class Trial:
    """A classifier on real samples that neither it nor the generator has seen, without and with new ones."""

    held_out: int
    accuracy_without: float
    accuracy_with: float
    f1_without: float
    f1_with: float


@dataclass(frozen=True)
class Quality:
    """Distances are in units of each column's range. docs/generation.md has the definitions."""

    emd: float
    discrepancy: float
    discrepancy_before: float
    correlation_change: float
    nearest_original: float
    original_spacing: float
    completeness: float
    coverage: float
    overlap: float
    recognition: float


@dataclass(frozen=True)
class Evidence:
    """What the report's pictures show."""

    columns: list[str]
    original: FloatArray
    new: FloatArray
    correlation_changes: FloatArray
    nearest_original: FloatArray
    original_spacing: FloatArray
    episode_length: int = 0
    """If the rows are episodes, one after another: the rows of each."""


@dataclass(frozen=True)
class Generated:
    rows: "pd.DataFrame"
    quality: Quality
    evidence: Evidence
    trial: Trial | None
    notes: list[str]
    target_r2: float | None = None
    """Of the model that gives the target, on held-out real samples."""
    curve_r2: float | None = None
    """Of the episodes' growth curves."""

    def figures(self) -> dict[str, str]:
        """The report in words, for a terminal and a page alike."""
        own, trial = self.quality, self.trial
        lines = {
            "Earth mover's distance (EMD)": f"{own.emd:.4f}",
            "Discrepancy": f"{own.discrepancy:.3g}, from {own.discrepancy_before:.3g}",
            "Largest change in correlation": f"{own.correlation_change:.3f}",
            "Distance to the nearest original": f"{own.nearest_original:.3g}; "
            f"originals lie {own.original_spacing:.3g} apart",
            "Completeness": f"{own.completeness:.2f}",
            "Coverage": f"{own.coverage:.2f}",
            "Overlap": f"{own.overlap:.2f}",
            "Recognition": f"{own.recognition:.2f}",
        }
        if trial:
            lines["Held-out accuracy"] = (
                f"{trial.accuracy_with:.3f} with, {trial.accuracy_without:.3f} without"
            )
            lines["Held-out macro-F1"] = f"{trial.f1_with:.3f} with, {trial.f1_without:.3f} without"
        fits = {"Target's R², held out": self.target_r2, "Growth curves' R²": self.curve_r2}
        return lines | {name: f"{r2:.3f}" for name, r2 in fits.items() if r2 is not None}
