"""Write and read settings as the part of a URL after the #: a preset, and then whatever differs from it."""

from __future__ import annotations

from dataclasses import fields, replace
from functools import lru_cache
from urllib.parse import parse_qsl, quote

from nn.playground.settings.presets import FIRST_PRESET, PRESETS
from nn.playground.settings.schema import FILE_SETTINGS, MAX_LINK, Settings, as_text

# A link that has the first of these and lacks the second was cut short. One that is typed by hand needs neither.
START, END = "v=2", "end"


@lru_cache(maxsize=32)
def preset(name: str, user_settings: Settings | None = None) -> Settings:
    """The settings of a preset. An unknown name gives the default settings."""
    if name == "own" and user_settings:
        return user_settings
    if name not in PRESETS:
        return Settings()
    return replace(Settings().with_changes(_texts(PRESETS[name].link)), preset=name)


def write(settings: Settings, user_settings: Settings | None = None) -> str:
    """The link for these settings. A CSV file's columns are left out, since they mean nothing without the file."""
    base = replace(preset(settings.preset, user_settings), preset="")
    settings = settings.taking([*FILE_SETTINGS, *settings.for_other_data], base)
    changed = [f.name for f in fields(settings) if getattr(settings, f.name) != getattr(base, f.name)]
    parts = [f"{name}={quote(as_text(getattr(settings, name)), safe=',:*')}" for name in changed]
    return "&".join([START, *(parts or ["data=moons"]), END])


@lru_cache(maxsize=32)
def compared(name: str) -> Settings:
    """The settings that a preset asks the user to compare it with."""
    return preset(name).with_changes(_texts(PRESETS[name].change))


def read(link: str, user_settings: Settings | None = None, has_file: bool = False) -> tuple[Settings, list[str]]:
    """The settings in a link that are valid, and an error message for each of the others."""
    if len(link) > MAX_LINK:
        return preset(FIRST_PRESET), [f"it is longer than {MAX_LINK:,} characters"]
    texts, errors = _texts(link), []
    if "v" in texts and END not in texts:
        texts.popitem()  # even if it can be read, as when rate=0.03 has become rate=0.0
        errors.append("it was cut short, so its last settings are missing. Ask for the whole link")
    texts = {name: text for name, text in texts.items() if name not in ("v", END)}
    texts = texts or {"preset": "own" if user_settings else FIRST_PRESET}
    name = texts.pop("preset", "")
    settings = preset(name, user_settings)
    if settings.preset != name:
        errors.append(f"there is no preset {name[:20]!r}: choose from {', '.join(PRESETS)}")
    for name, text in texts.items():
        try:
            settings = settings.with_changes({name: text})
        except ValueError as error:
            errors.append(str(error))
    if (settings.data == "csv" and not has_file) or (settings.data == "own" and not user_settings):
        errors.append("a link does not hold the data file or the model that it was made with, so this is Moons")
        settings = settings.taking(["data", "scaling", "features", "loss", "output"], Settings())
    return settings, errors


def _texts(link: str) -> dict[str, str]:
    return dict(parse_qsl(link.rpartition("#")[2], keep_blank_values=True))
