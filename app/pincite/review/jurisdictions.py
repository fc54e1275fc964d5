"""Legal systems that a clause names, each under one name, so that a grid can be filtered by it."""

import re

from pincite.matter.values import Value

_PLACES = """Alabama, Alaska, Arizona, Arkansas, California, Colorado, Connecticut, Delaware, District of Columbia,
    Florida, Georgia, Hawaii, Idaho, Illinois, Indiana, Iowa, Kansas, Kentucky, Louisiana, Maine, Maryland,
    Massachusetts, Michigan, Minnesota, Mississippi, Missouri, Montana, Nebraska, Nevada, New Hampshire, New Jersey,
    New Mexico, New York, North Carolina, North Dakota, Ohio, Oklahoma, Oregon, Pennsylvania, Puerto Rico,
    Rhode Island, South Carolina, South Dakota, Tennessee, Texas, Utah, Vermont, Virginia, Washington, West Virginia,
    Wisconsin, Wyoming, Alberta, British Columbia, Manitoba, New Brunswick, Nova Scotia, Ontario, Quebec, Saskatchewan,
    New South Wales, Queensland, South Australia, Victoria, Western Australia, Northern Ireland, Bermuda,
    British Virgin Islands, Cayman Islands, Guernsey, Jersey, Hong Kong, Luxembourg, New Zealand, Singapore,
    South Africa, Taiwan, United Arab Emirates, United Kingdom, United States"""
_OTHER_NAMES = {
    "Australia": "Australian",
    "Austria": "Austrian",
    "Belgium": "Belgian",
    "Brazil": "Brazilian",
    "Canada": "Canadian",
    "Denmark": "Danish",
    "England and Wales": "English, England, England & Wales",
    "Finland": "Finnish",
    "France": "French",
    "Germany": "German",
    "India": "Indian",
    "Ireland": "Irish",
    "Israel": "Israeli",
    "Italy": "Italian",
    "Japan": "Japanese",
    "Netherlands": "Dutch",
    "Norway": "Norwegian",
    "People's Republic of China": "Chinese, China, PRC",
    "Scotland": "Scots, Scottish",
    "Spain": "Spanish",
    "Sweden": "Swedish",
    "Switzerland": "Swiss",
}
_NAMES = {place.lower(): place for place in (*re.split(r",\s+", _PLACES), *_OTHER_NAMES)} | {
    name.lower(): place for place, names in _OTHER_NAMES.items() for name in names.split(", ")
}
_KNOWN = "|".join(sorted(_NAMES, key=len, reverse=True))
_POLITY = r"(?:the )?(?:(?:state|commonwealth|province|kingdom|(?:federal |people.s )?republic) of )?(?:the )?"
_PLACE = re.compile(
    rf"\b(?i:(?P<known>{_KNOWN}))\b"
    rf"|\b(?i:laws? of (?>{_POLITY})(?!{_KNOWN}))(?P<other>[A-Z][a-z]+(?: [A-Z][a-z]+){{0,2}})"
)
_ON_LAW = re.compile(r"\b(?:laws?|govern\w*|construed)\b", re.I)


def jurisdictions_in(text: str) -> list[Value]:
    if not _ON_LAW.search(text):
        return []
    found = ((one.span(one.lastgroup or 0), one[one.lastgroup or 0]) for one in _PLACE.finditer(text))
    return [Value(*span, _NAMES.get(name.lower(), name)) for span, name in found]
