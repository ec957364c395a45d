"""Units of measure: their usual spellings, and temperatures in kelvin."""

import math
import re
from functools import lru_cache

# kelvin = scale * value + offset
KELVIN = {"°C": (1.0, 273.15), "°F": (5 / 9, 459.67 * 5 / 9), "K": (1.0, 0.0)}

_SPELLINGS = {
    "°C": r"(?:°|º|deg(?:rees?)?|grad)?[ _.]?c(?:elsius)?|℃",
    "°F": r"(?:°|º|deg(?:rees?)?)?[ _.]?f(?:ahrenheit)?|℉",
    "K": r"(?:°|deg)?[ _.]?k(?:elvin)?",
    "°": r"deg(?:rees?)?",
    "V": r"v(?:olts?)?",
    "A": r"a(?:mps?|mperes?)?",
    "m³/h": r"m[3³]/hr?",
}
_SIMPLE = (
    r"[µumckMGh]?(?:m|g|s|l|pa|bar[ag]?|w|wh|va|var|varh|v|a|ah|hz|n|nm|j|ohm|Ω|t)[23²³]?"
    r"|%(?: ?rh)?|°|deg(?:rees?)?|rad|rpm|psi[ag]?|pp[mb]|ph|db|1|u|h|hr|hours?|min|sec|d|in|ft|mph|gpm|cfm"
    r"|inhg|mmhg|volts?|amps?|miles|meters|knots|mils?"
)


@lru_cache(maxsize=1024)
def standard_unit(unit: str) -> str:
    """One spelling for the units that are often spelled several ways; any other as it is."""
    return next((name for name, form in _SPELLINGS.items() if re.fullmatch(form, unit, re.I)), unit)


def is_temperature(unit: str) -> bool:
    return standard_unit(unit) in KELVIN


def looks_like_unit(text: str) -> bool:
    parts = text.strip("[]() ").split("/")
    return text != "1" and all(is_temperature(part) or re.fullmatch(_SIMPLE, part, re.I) for part in parts)


def show_value(value: float, unit: str = "", digits: int = 3) -> str:
    """To so many significant digits, but with all the whole ones of an everyday number."""
    size = abs(value)
    if size == 0 or 1e-4 <= size < 1e9:
        decimals = max(digits - 1 - math.floor(math.log10(size or 1)), 0)
        text = f"{value:,.{decimals}f}"
        text = text.rstrip("0").removesuffix(".") if decimals else text
    else:
        text = f"{value:.{digits - 1}e}"
    return f"{text} {unit}".strip()
