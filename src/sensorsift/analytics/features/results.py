"""What a feature is called and how its values are read."""

from dataclasses import dataclass
from enum import Enum, auto


class Scale(Enum):
    """What a feature's value is measured in, which tells a page how to show it."""

    LEVEL = auto()  # the sensor's unit, counted from its zero
    CHANGE = auto()  # the sensor's unit, as a difference
    SQUARED = auto()  # the sensor's unit squared
    STEPS = auto()  # a duration
    POSITION = auto()  # a time: where a change between two windows starts, as feasts counts it
    NUMBER = auto()


@dataclass(frozen=True)
class Feature:
    name: str
    title: str
    meaning: str
    scale: Scale
