"""How a step is declared. Its validation, its form and its row in the manual all come from its signature.

A step is a function that takes the training rows and its settings, and returns what to do with any rows.
"""

import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import pydantic
from pydantic import AfterValidator, BeforeValidator, StrictBool, StrictInt

from sensorsift.analytics.conditions.results import Segments
from sensorsift.analytics.preparation.results import Field, Table
from sensorsift.errors import BadInput
from sensorsift.plant.time import parse_duration

Apply = Callable[[Table], Table]
Fit = TypeVar("Fit", bound=Callable[..., Apply])


class Stage(StrEnum):
    CLEANSE = "cleanse"
    FILL = "fill"
    OUTLIERS = "outliers"
    TRANSFORM = "transform"
    SELECT = "select"
    DERIVE = "derive"
    AUGMENT = "augment"
    REDUCE = "reduce"


def about(meaning: str, **bounds: Any) -> Any:
    return pydantic.Field(description=meaning, **bounds)


def _check_span(span: Any) -> Any:
    if isinstance(span, str):
        parse_duration(span)
    elif type(span) is not int or not 1 <= span <= 1_000_000:
        raise BadInput('Give a number of rows from 1 to 1,000,000, or a duration such as "15min".')
    return span


def _several(kind: Any) -> Any:
    as_list = BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given])
    return Annotated[tuple[kind, ...], as_list, pydantic.Field(min_length=1)]


# A recipe spells these as `_WRITTEN` says. The runner turns them into what the step receives.
Rows = Annotated[int, "rows"]
RowList = Annotated[tuple[int, ...], "row list"]
Duration = Annotated[int, "duration"]
Column = Annotated[Table, "column"]
Columns = Annotated[Table, "columns"]
ConditionsOf = Annotated[Segments, "sensor"]

_Span = Annotated[Any, AfterValidator(_check_span)]
_WRITTEN = {
    "rows": _Span,
    "row list": _several(_Span),
    "duration": Annotated[str, AfterValidator(_check_span)],
    "column": str,
    "columns": _several(str),
    "sensor": str,
    "patterns": _several(str),
    "flag": StrictBool,
    "whole": StrictInt,
    "number": Annotated[float, pydantic.Strict(), pydantic.AllowInfNan(False)],
}
_SENSORS = inspect.Parameter(
    "sensors",
    inspect.Parameter.KEYWORD_ONLY,
    default=None,
    annotation=Annotated[str, "patterns", about("Only these columns, by name or glob.")],
)


@dataclass(frozen=True)
class Method:
    name: str
    stage: Stage
    causal: bool
    """Once it is fitted, no row depends on a later one."""
    fit: Callable[..., Apply]
    takes_all: bool
    """It cannot be confined to some columns."""

    @property
    def meaning(self) -> str:
        return " ".join(str(self.fit.__doc__).split())

    @cached_property
    def _settings(self) -> list[tuple[Field, Any]]:
        own = list(inspect.signature(self.fit).parameters.values())[1:]
        return [_read(parameter) for parameter in own + [_SENSORS] * (not self.takes_all)]

    @property
    def fields(self) -> list[Field]:
        return [field for field, _ in self._settings]

    def is_causal(self, settings: Mapping[str, Any]) -> bool:
        return self.causal and not settings.get("centred")

    def describe_fields(self) -> str:
        """With their defaults or choices, the default first. `sensors` is left out."""
        parts = []
        for field in self.fields[: None if self.takes_all else -1]:
            default = json.dumps(field.default) if not field.required else "…"
            others = [choice for choice in field.choices if f'"{choice}"' not in default]
            parts.append(
                f"{field.name} = {default}" + (f" (or {', '.join(others)})" if others else "")
                if default != "null"
                else field.name
            )
        return "; ".join(parts)

    def read(self, field: Field, given: Any) -> Any:
        """Raises pydantic's ValidationError, or BadInput."""
        return pydantic.TypeAdapter(dict(self._settings)[field]).validate_python(given)


def _read(parameter: inspect.Parameter) -> tuple[Field, Any]:
    base, *tags, info = get_args(parameter.annotation)
    choices: tuple[str, ...] = ()
    if tags:
        kind, written = tags[0], _WRITTEN[tags[0]]
    elif get_origin(base) is Literal:
        kind, written, choices = "choice", base, get_args(base)
    elif get_origin(base) is tuple:
        kind, written, choices = "choices", _several(get_args(base)[0]), get_args(get_args(base)[0])
    else:
        kind = {bool: "flag", int: "whole"}.get(base, "number")
        written = _WRITTEN[kind]
    required = parameter.default is parameter.empty
    default = None if required else parameter.default
    return Field(parameter.name, kind, info.description, default, required, choices), Annotated[written, info]


DECLARED: dict[str, Method] = {}


def step(stage: Stage, *, causal: bool, takes_all: bool = False) -> Callable[[Fit], Fit]:
    def register(fit: Fit) -> Fit:
        name = fit.__name__.rstrip("_")
        DECLARED[name] = Method(name, stage, causal, fit, takes_all)
        return fit

    return register
