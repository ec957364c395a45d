"""Units of measure: their usual spellings, and temperatures in kelvin."""

import re
from functools import lru_cache

# kelvin = scale * value + offset
KELVIN = {"°C": (1.0, 273.15), "°F": (5 / 9, 459.67 * 5 / 9), "K": (1.0, 0.0)}

_TEMPERATURES = {
    "°C": r"(?:°|º|deg(?:rees?)?|grad)?[ _.]?c(?:elsius)?|℃",
    "°F": r"(?:°|º|deg(?:rees?)?)?[ _.]?f(?:ahrenheit)?|℉",
    "K": r"(?:°|deg)?[ _.]?k(?:elvin)?",
}
_SIMPLE = (
    r"[µumckMGh]?(?:m|g|s|l|pa|bar[ag]?|w|wh|va|var|varh|v|a|ah|hz|n|nm|j|ohm|Ω|t)[23²³]?"
    r"|%(?: ?rh)?|°|deg(?:rees?)?|rad|rpm|psi[ag]?|pp[mb]|ph|db|1|u|h|hr|hours?|min|sec|d|in|ft|mph|gpm|cfm"
    r"|inhg|mmhg|volts?|amps?|miles|meters|knots|mils?"
)


@lru_cache(maxsize=1024)
def standard_unit(unit: str) -> str:
    """One spelling for each temperature scale; any other unit as it is."""
    return next((name for name, form in _TEMPERATURES.items() if re.fullmatch(form, unit, re.I)), unit)


def is_temperature(unit: str) -> bool:
    return standard_unit(unit) in KELVIN


def looks_like_unit(text: str) -> bool:
    parts = text.strip("[]() ").split("/")
    return text != "1" and all(is_temperature(part) or re.fullmatch(_SIMPLE, part, re.I) for part in parts)
