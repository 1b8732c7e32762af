"""The palette. Components run from 0 to 127, as the pads take them."""

from __future__ import annotations

from typing import Any

Color = tuple[int, int, int]

PALETTE: dict[str, Color] = {
    "off": (0, 0, 0),
    "white": (60, 60, 60),
    "green": (0, 127, 0),
    "teal": (0, 100, 80),
    "yellow": (127, 127, 0),
    "orange": (127, 60, 0),
    "red": (127, 0, 0),
    "blue": (10, 30, 110),
    "cyan": (0, 80, 127),
    "gold": (127, 100, 0),
    "amber": (127, 80, 0),
    "purple": (80, 0, 127),
    "magenta": (127, 0, 80),
}


def scaled(color: Color, level: float) -> Color:
    red, green, blue = color
    return round(red * level), round(green * level), round(blue * level)


def paler(color: Color, by: float) -> Color:
    red, green, blue = (round(part + (127 - part) * by) for part in color)
    return red, green, blue


def _in_range(part: Any) -> bool:
    return type(part) in (int, float) and 0 <= part <= 127


def color_of(value: Any) -> Color:
    """Read `{"r", "g", "b"}`, three numbers, or a name with an optional `dim` or `bright`."""
    if isinstance(value, str):
        name, _, shade = value.strip().lower().partition(" ")
        if name in PALETTE and shade in ("", "dim", "bright"):
            color = PALETTE[name]
            return {"": color, "dim": scaled(color, 0.4), "bright": paler(color, 0.2)}[shade]
    elif isinstance(value, dict) and value.keys() == {"r", "g", "b"}:
        return color_of([value["r"], value["g"], value["b"]])
    elif isinstance(value, list | tuple) and len(value) == 3 and all(map(_in_range, value)):
        return scaled((value[0], value[1], value[2]), 1)
    raise ValueError(
        'a colour is {"r", "g", "b"}, each from 0 to 127, or one of '
        f'{", ".join(PALETTE)}, with "dim" or "bright" after it if you like'
    )
