"""One name for each legal system, so that a grid can be filtered by it."""

import re

_LAW_OF = re.compile(
    r"^(?:.*\blaws? (?:of|in) )?(?:the )?(?:(?:state|commonwealth|province) of )?(?P<place>.+?)(?: laws?)?$", re.I
)
_PLACES = {
    "australian": "Australia",
    "austrian": "Austria",
    "belgian": "Belgium",
    "brazilian": "Brazil",
    "canadian": "Canada",
    "chinese": "People's Republic of China",
    "danish": "Denmark",
    "dutch": "Netherlands",
    "english": "England and Wales",
    "finnish": "Finland",
    "french": "France",
    "german": "Germany",
    "indian": "India",
    "irish": "Ireland",
    "israeli": "Israel",
    "italian": "Italy",
    "japanese": "Japan",
    "norwegian": "Norway",
    "prc": "People's Republic of China",
    "scots": "Scotland",
    "scottish": "Scotland",
    "spanish": "Spain",
    "swedish": "Sweden",
    "swiss": "Switzerland",
}


def jurisdiction_in(span: str) -> str:
    found = _LAW_OF.match(span)
    place = found["place"] if found else span
    if place.islower():
        place = re.sub(r"\b(?!(?:and|of|the)\b)\w+", lambda word: word[0].capitalize(), place)
    return _PLACES.get(place.lower().replace(".", ""), place)
