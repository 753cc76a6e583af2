import pytest
from babel import Locale

from understanding.when.zones import cldr_names


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_names_that_ship_are_those_of_cldr(language):
    locale = Locale(language)
    cities = {zone: about["city"] for zone, about in locale.time_zones.items() if "city" in about}
    assert cldr_names(language, "cities") == cities
    countries = cldr_names(language, "countries")
    assert len(countries) > 240 and countries.items() <= locale.territories.items()
