"""Calculated sensors: arithmetic on other sensors, evaluated by simpleeval with all else switched off."""

import ast
import re
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import simpleeval

from sensorsift.analytics.spacing import LEAD_IN, held_at, hold_time
from sensorsift.errors import BadInput
from sensorsift.plant.arrays import FloatArray
from sensorsift.plant.readings import Readings, merge
from sensorsift.plant.sensors import Sensor

LONGEST = 10_000
MOST_INPUTS = 200
REFERENCE = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*\])+)\]")


def _across(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda first, *others: function(np.broadcast_arrays(first, *others), axis=0)


def _of_one(function: Callable[..., Any]) -> Callable[..., Any]:
    """NumPy would take a second argument as the place for the result."""
    return lambda value: function(value)


FUNCTIONS = {
    **{name: _of_one(getattr(np, name)) for name in ("abs", "sqrt", "exp", "log", "log10")},
    **{name: _across(getattr(np, name)) for name in ("min", "max", "mean", "median", "sum")},
    "spread": _across(np.ptp),
}
_OPERATORS = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_ALLOWED = (ast.Expression, ast.BinOp, ast.UnaryOp, ast.Call, ast.Name, ast.Load, ast.Constant, *_OPERATORS)


class Formula:
    def __init__(self, text: str) -> None:
        self.text = text
        self.inputs = tuple(dict.fromkeys(name.strip() for name in REFERENCE.findall(text[:LONGEST])))
        if len(text) > LONGEST or len(self.inputs) > MOST_INPUTS:
            raise BadInput(f"A formula has at most {LONGEST:,} characters and {MOST_INPUTS} sensors.")
        # Each name becomes a variable of the same length, so that a place in the one is a place in the other.
        self._variables: dict[str, int] = {}
        plain = re.sub(
            r"[^ -~]|#", "?", re.sub(r"\s", " ", REFERENCE.sub(self._variable, text).replace("−", "-"))
        )
        try:
            self._tree = ast.parse(plain.strip(), mode="eval")
            for node in ast.walk(self._tree):
                self._check(node)
            self._evaluate([np.ones(1)] * len(self.inputs))
        except SyntaxError as error:
            raise self._refusal((error.offset or len(text)) - 1, "is not arithmetic") from None
        except TypeError:
            raise BadInput(
                "A function has the wrong number of arguments. abs, sqrt, exp, log and log10 take one."
            ) from None
        except (RecursionError, MemoryError, OverflowError):
            raise BadInput("The formula is nested too deeply, or a number in it is too large.") from None
        if not self.inputs:
            raise BadInput("A formula needs a sensor, in square brackets: [Pad 1] - [Cooling water].")

    def _variable(self, reference: re.Match[str]) -> str:
        index = self.inputs.index(reference[1].strip())
        variable = f"_{index:x}".ljust(len(reference[0]), "_")
        self._variables[variable] = index
        return variable

    def _refusal(self, place: int, cause: str) -> BadInput:
        rest = self.text.strip()[place : place + 25]
        return BadInput(
            f'At character {place + 1}, "{rest}" {cause}. '
            f"Use [sensor names], numbers, + - * / ** and {', '.join(FUNCTIONS)}."
        )

    def _check(self, node: ast.AST) -> None:
        place = getattr(node, "col_offset", 0)
        if not isinstance(node, _ALLOWED) or type(getattr(node, "op", ast.Add())) not in _OPERATORS:
            raise self._refusal(place, "is not arithmetic")
        if isinstance(node, ast.Constant):
            if type(node.value) not in (int, float):
                raise self._refusal(place, "is not a number")
            node.value = float(node.value)  # type: ignore[arg-type]
        if isinstance(node, ast.Call) and getattr(node.func, "id", "").lower() not in FUNCTIONS:
            raise self._refusal(place, "is not a known function")
        if isinstance(node, ast.Name):
            node.id = node.id.lower()
            is_called = self.text.strip()[node.end_col_offset :].lstrip().startswith("(")
            if node.id not in (FUNCTIONS if is_called else self._variables):
                raise self._refusal(place, "is not a known name")

    def _evaluate(self, values: Sequence[FloatArray]) -> FloatArray:
        names = {variable: values[index] for variable, index in self._variables.items()}
        with np.errstate(all="ignore"):
            return simpleeval.SimpleEval(_OPERATORS, FUNCTIONS, names).eval(self.text, self._tree.body)

    def readings(self, own: Sensor, inputs: Sequence[tuple[Sensor, Readings]]) -> Readings:
        """At every time that an input has, with the others held. A bad or missing input leaves no reading."""
        times = reduce(
            lambda a, b: a if np.array_equal(a, b) else np.union1d(a, b), (r.times for _, r in inputs)
        )
        values = [held_at(sensor, readings, times) for sensor, readings in inputs]
        result = self._evaluate(values)
        known = reduce(np.logical_and, map(np.isfinite, values), np.isfinite(result))
        quality = reduce(
            np.maximum, (r.quality[r.times.searchsorted(times[known], "right") - 1] for _, r in inputs)
        )
        found = Readings(times[known], result[known], quality)
        if len(found) < LEAD_IN or known.all():
            return found
        # Where the result would be held across the missing stretch, a bad reading at its start says not to.
        starts = times[np.flatnonzero(known[:-1] & ~known[1:]) + 1]
        after = found.times.searchsorted(starts)
        starts, after = starts[after < len(found)], after[after < len(found)]
        bridged = starts[found.times[after] - found.times[after - 1] <= hold_time(own, found.times)]
        return merge([found, Readings.bad_where_nan(bridged, np.full(len(bridged), np.nan))])


parse_formula = lru_cache(4096)(Formula)


def renamed(text: str, old: str, new: str) -> str:
    return REFERENCE.sub(lambda name: f"[{new}]" if name[1].strip() == old else name[0], text)
