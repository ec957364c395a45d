"""A user's rule in the condition tree. It is data: a name, a parent and comparisons with numbers."""

import operator
import re
from dataclasses import dataclass
from typing import NamedTuple, Self

from sensorsift.errors import BadInput, unknown

ROOT = "all"
BUILT_IN = (ROOT, "C1", "C2", "C3", "C4")
MOST_RULES = 30
OPERATORS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
MEASURES = {
    "load": "the driver's mean, in % of rated",
    "load_min": "its lowest, in % of rated",
    "load_max": "its highest, in % of rated",
    "load_drop": "its largest fall from one reading to the next, in % of rated",
    "mean": "the signal's mean",
    "spread": "the signal's highest less its lowest",
    "r": "the correlation of signal and driver",
    "influence": "1 for a level signal, less for a moving one",
}
EXAMPLES = (
    "No-load: C1 and load >= 0.5",
    "Load rejection: all and load_drop >= 40 and load_min <= 3",
    "Rough zone: all and load >= 40 and load <= 55",
)


class Comparison(NamedTuple):
    measure: str
    sign: str
    number: float


@dataclass(frozen=True)
class Rule:
    name: str
    parent: str
    comparisons: tuple[Comparison, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        name, _, rest = text.partition(":")
        parent, *parts = re.split(" and ", " ".join(rest.split()))
        if not (name.strip() and parts and len(text) < 500 and name.isprintable()):
            raise BadInput(f'"{text[:80]}" is not a rule. Write it as "{EXAMPLES[-1]}".')
        comparisons = []
        for part in parts:
            match = re.fullmatch(r"(\w+) ?([<>]=?) ?(-?\d+(?:\.\d+)?(?:e[+-]\d\d)?)", part)
            if not match:
                raise BadInput(f'In the rule "{name}", "{part}" is not a comparison such as load >= 40.')
            if match[1] not in MEASURES:
                raise unknown("measure", match[1], MEASURES)
            comparisons.append(Comparison(match[1], match[2], float(match[3])))
        return cls(name.strip(), parent, tuple(comparisons))

    @property
    def test(self) -> str:
        return " and ".join(f"{measure} {sign} {number:.12g}" for measure, sign, number in self.comparisons)

    def __str__(self) -> str:
        return f"{self.name}: {self.parent} and {self.test}"


def parse_rules(texts: tuple[str, ...]) -> tuple[Rule, ...]:
    """A parent stands before its children, so there can be no cycle."""
    if len(texts) > MOST_RULES:
        raise BadInput(f"A tree has at most {MOST_RULES} rules of your own. Remove some.")
    rules, names = tuple(map(Rule.parse, texts)), list(BUILT_IN)
    for rule in rules:
        if rule.parent not in names:
            raise unknown(f'condition above "{rule.name}" named', rule.parent, names)
        if rule.name in names:
            raise BadInput(f'There already is a condition "{rule.name}". Choose another name.')
        names.append(rule.name)
    return rules
