"""A recipe as TOML text and as checked settings. It is data: nothing in it is ever run or imported."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from difflib import get_close_matches
from typing import Any

import pydantic
import tomli_w

from sensorsift.analytics.preparation.declaring import Method
from sensorsift.analytics.preparation.steps import METHODS
from sensorsift.errors import BadInput
from sensorsift.plant.selection import Query

DATA_KEYS = ("sensors", "group", "asset", "from", "to", "last", "step", "train_from", "train_to")
_LISTS = ("sensors", "asset")
MOST_STEPS = 100
MOST_BYTES = 10**6


@dataclass(frozen=True)
class Step:
    number: int
    method: Method
    settings: Mapping[str, Any]
    """Every field, as a recipe spells it."""

    @property
    def causal(self) -> bool:
        return self.method.is_causal(self.settings)


@dataclass(frozen=True)
class Recipe:
    steps: list[dict[str, Any]]
    """Each has a `name` and its settings, not yet checked."""
    data: Query = field(default_factory=dict)
    """Which readings, and which of them train."""
    title: str = ""

    def on(self, asked: Query) -> "Recipe":
        """With these in place of its own choice of readings."""
        overruled = {"from", "to"} if "last" in asked else {"last"} if "from" in asked else set()
        return replace(
            self, data={key: own for key, own in self.data.items() if key not in overruled} | dict(asked)
        )

    def checked_steps(self) -> list[Step]:
        return [check_step(number, written) for number, written in enumerate(self.steps, 1)]


@contextmanager
def blamed_on(place: str) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{place}: {error}") from error


def _choose(what: str, name: Any, known: Any) -> None:
    if not (isinstance(name, str) and name in known):
        close = get_close_matches(str(name), known, 2)
        remedy = (
            f"Did you mean {' or '.join(close)}?" if close else f"Choose from: {', '.join(known) or 'none'}."
        )
        raise BadInput(f'There is no {what} "{name}". {remedy}')


def check_step(number: int, written: Mapping[str, Any]) -> Step:
    if number > MOST_STEPS:
        raise BadInput(f"A recipe has at most {MOST_STEPS} steps.")
    given = dict(written)
    with blamed_on(f"Step {number}, field `name`"):
        if "name" not in given:
            raise BadInput('It is missing. Add a line such as name = "z_score".')
        _choose("step", name := given.pop("name"), METHODS)
    method, settings = METHODS[name], {}
    with blamed_on(f"Step {number} ({name})"):
        for key in given:
            _choose("field", key, [own.name for own in method.fields])
    for own in method.fields:
        with blamed_on(f"Step {number} ({name}), field `{own.name}`"):
            if own.required and own.name not in given:
                raise BadInput(f"It is missing. {own.meaning}")
            try:
                settings[own.name] = method.read(own, given[own.name]) if own.name in given else own.default
            except pydantic.ValidationError as error:
                raise BadInput(f"{error.errors()[0]['msg']}, not {str(given[own.name])[:80]!r}.") from None
    return Step(number, method, settings)


def parse_recipe(content: bytes) -> Recipe:
    if len(content) > MOST_BYTES:
        raise BadInput(f"A recipe is at most {MOST_BYTES // 10**6} MB.")
    try:
        document = tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"This is not TOML in UTF-8: {error}.") from None
    if not document:
        raise BadInput("It is empty. Start each step with a line [[steps]].")
    for key in document:
        _choose("part", key, ("title", "data", "steps"))
    steps, data = document.get("steps", []), document.get("data", {})
    if not (
        isinstance(steps, list) and all(isinstance(step, dict) for step in steps) and isinstance(data, dict)
    ):
        raise BadInput("Start each step with a line [[steps]], and the choice of readings with [data].")
    recipe = Recipe(
        steps, {key: _as_texts(key, value) for key, value in data.items()}, str(document.get("title", ""))
    )
    recipe.checked_steps()
    return recipe


def _as_texts(key: str, value: Any) -> list[str]:
    with blamed_on(f"[data], field `{key}`"):
        _choose("field", key, DATA_KEYS)
        values = value if isinstance(value, list) and key in _LISTS else [value]
        if not all(isinstance(own, str | date) for own in values):
            raise BadInput("Write it as text in quotes.")
    return [own.isoformat() if isinstance(own, date) else own for own in values]


def recipe_text(recipe: Recipe) -> str:
    """With every default written out, so that it means the same under a later release."""
    data = {
        key: list(values) if key in _LISTS else values[0] for key, values in recipe.data.items() if values
    }
    parts = [tomli_w.dumps({"title": recipe.title} | {"data": data})]
    for step in recipe.checked_steps():
        settings = {name: value for name, value in step.settings.items() if value is not None}
        parts.append("[[steps]]\n" + tomli_w.dumps({"name": step.method.name, **settings}))
    return "\n".join(parts)
