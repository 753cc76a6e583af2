"""Time zones by the names people use: a city or country in either language, a zone, or an offset."""

import tomllib
import unicodedata
from collections import defaultdict
from functools import cache
from importlib.resources import files

from understanding.text import fold, pattern

_OFFSET = pattern(r"(?:utc|gmt)? ?(?P<sign>[+-]) ?(?P<hours>1[0-4]|0?\d)(?::?00)?")
_AROUND_A_CITY = pattern(
    r"^(?:(?:i'?m|i am|i live|we'?re|based|living) )*in |^我?(?:现在)?(?:住在?|人在|在)|^中国(?=..)|[.。!呢啊]+$"
)
_SUFFIX = pattern(r"(?: time| city|时间|时区|市)$")


def _key(name: str) -> str:
    letters = unicodedata.normalize("NFKD", fold(name).replace("_", " "))
    return " ".join("".join(letter for letter in letters if not unicodedata.combining(letter)).split())


@cache
def _countries() -> dict[str, str]:
    rows = (line.split("\t") for line in files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8").splitlines())
    return {row[2]: row[0] for row in rows if not row[0].startswith("#")}


@cache
def _listed(table: str) -> dict[str, str]:
    listed = tomllib.loads(files(__package__).joinpath("cities.toml").read_text("utf-8"))[table]
    return {_key(name): zone for zone, names in listed.items() for name in names.split(",")}


@cache
def cldr_names(language: str, table: str) -> dict[str, str]:
    """Of `cities` by zone, or of `countries` by code."""
    listed = tomllib.loads(files(__package__).joinpath("cldr.toml").read_text("utf-8"))[language][table]
    return dict(pair.split("=") for pair in listed.split("|") if pair)


@cache
def _places() -> dict[str, str]:
    names = {zone: zone for zone in files("tzdata").joinpath("zones").read_text("utf-8").split() if "/" in zone}
    zones_of = defaultdict(list)
    for zone, country in _countries().items():
        zones_of[country].append(zone)
        names[zone.rsplit("/", 1)[1]] = zone
    for language in ("en", "zh"):
        names |= {city: zone for zone, city in cldr_names(language, "cities").items()}
        countries = cldr_names(language, "countries")
        names |= {
            countries[code]: zones[0] for code, zones in zones_of.items() if len(zones) == 1 and code in countries
        }
    return {_key(name): zone for name, zone in names.items() if zone != "Etc/Unknown"} | _listed("places")


def zone_of_place(name: str) -> str | None:
    return _places().get(_SUFFIX.sub("", _key(name))) or _places().get(_key(name))


def zone_label(zone: str) -> str:
    return f"UTC{-int(zone[7:]):+d}" if zone.startswith("Etc/GMT") and zone[7:] else zone


def city_of(zone: str, language: str) -> str:
    """What to call a zone in a message."""
    if zone == "Asia/Shanghai" and language == "zh":
        return "北京"
    english = zone_label(zone).rsplit("/", 1)[-1].replace("_", " ")
    return cldr_names(language, "cities").get(zone, english) if language == "zh" else english


def zone_named(name: str) -> str | None:
    key = _key(name).strip(" .。!")
    if offset := _OFFSET.fullmatch(key):
        hours = int(offset["sign"] + offset["hours"])
        return None if hours < -12 else f"Etc/GMT{-hours:+d}"  # these zones are named with the sign reversed
    return _listed("clocks").get(_SUFFIX.sub("", key)) or zone_of_place(key)


def zone_in_answer(text: str) -> str | None:
    """From an answer to "which city are you in?"."""
    name = _AROUND_A_CITY.sub("", _key(text))
    return next(filter(None, map(zone_named, [text, name, name.partition(",")[0]])), None)


def zone_at(lat: float, lon: float) -> str:
    from tzfpy import get_tz

    zone = get_tz(lon, lat)
    return "Asia/Shanghai" if zone == "Asia/Urumqi" else zone  # clocks and timetables there run on Beijing time


def country_of(zone: str) -> str | None:
    return _countries().get(zone)
