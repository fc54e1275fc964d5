"""The public holidays of the country that the settings name."""

from collections.abc import Mapping
from datetime import date
from functools import cache


@cache
def public_holidays(country: str) -> Mapping[date, str]:
    """Of an ISO 3166 code such as "FR" or "US-NY". Raises `ValueError` for one that is not known."""
    if not country:
        return {}
    import holidays

    code, _, region = country.upper().partition("-")
    if code in ("GB", "UK") and not region:
        raise ValueError("`country` must say which part of the United Kingdom: GB-ENG, GB-WLS, GB-SCT or GB-NIR")
    try:
        return holidays.country_holidays(code, region or None, language="en_US")
    except NotImplementedError:
        raise ValueError(f'`country` must be a code such as "FR", "US-NY" or "GB-ENG", not {country!r}') from None
