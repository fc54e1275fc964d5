"""The parties to a contract: a logistic regression picks them from the names in its opening."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import msgspec

from pincite.domain.documents import Page
from pincite.domain.errors import DamagedWeightsError
from pincite.readers.cards.party_candidates import Candidate, Opening, signature_blocks, size_of
from pincite.retrieval.names import party_key

WEIGHTS = Path(__file__).with_name("party_weights.json")
_MOST_PARTIES = 4
_LONGEST_DESCRIPTION = 500
_LEAST_ODDS = -4
_SURE_ODDS = 0.8
_TELLING = {"is a company", "after and", "after between", "signs True", "signs False"}
_COINS = re.compile(r"[\"“‘'*]([A-Z][\w&. -]{0,30}?)[,.]?[\"”’']|\((?:the )?([A-Z][\w-]+)\)")
_NEXT_SENTENCE = re.compile(r"\.\n|\n\d|(?:\)|[a-z]{4})\. (?=[A-Z])")
_ROLES = re.compile(
    r"(?:company|agreement|party|parties|customer|client|supplier|vendor|buyer|seller|distributor|licens(?:ee|or)"
    r"|consultant|contractor|agent|bank|fund|trust|landlord|tenant|lender|borrower|provider|owner|sponsor|.* date"
    r"|.*amendment|.* agreement)",
    re.I,
)


class Regression(msgspec.Struct, frozen=True):
    bias: float
    weights: dict[str, float]

    def odds(self, features: Iterable[str]) -> float:
        """Their logarithm."""
        return self.bias + sum(self.weights.get(feature, 0.0) for feature in features)


class Model(msgspec.Struct, frozen=True):
    recipe: str
    data: tuple[str, ...]
    scores: dict[str, int]
    alone: Regression
    """Weighs each mention of a name by the words round it."""
    together: Regression
    """Weighs the likelier names again, by where the others stand."""
    sha256: str
    """What `checksum` gave for the two when they were trained."""


def checksum(alone: Regression, together: Regression) -> str:
    """Of the weights and not of their file, whose line ends a checkout may change."""
    return hashlib.sha256(msgspec.json.encode((alone, together))).hexdigest()


def front_matter(pages: Sequence[Page]) -> str:
    """A long table of contents may stand before the preamble."""
    blocks = (block for page in pages[:8] for block in page.blocks if block.kind != "margin")
    return "\n".join(block.text for block in blocks)[:20_000]


def signatures_in(pages: Sequence[Page]) -> str:
    return signature_blocks("\n".join(page.text for page in pages))


def contract_parties(opening: str, signatures: str = "") -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The parties, and the short forms that the preamble gives them."""
    model = party_model()
    weighed = [(model.alone.odds(one.features), one) for one in Opening(opening, signatures).candidates()]
    parties = chosen(shortlist(weighed), model.together)
    ends = [*(party.start for party in parties[1:]), len(opening)]
    described = (opening[party.end : end][:_LONGEST_DESCRIPTION] for party, end in zip(parties, ends, strict=False))
    coined = (_COINS.search(_NEXT_SENTENCE.split(words)[0]) for words in described)
    short = (found[1] for found in coined if found and found[1] and not _ROLES.fullmatch(found[1]))
    return tuple(party.name for party in parties), tuple(dict.fromkeys(short))


def shortlist(weighed: Iterable[tuple[float, Candidate]]) -> list[Candidate]:
    """The likeliest mention of each name, with features that tell how it stands among the others."""
    kept: list[tuple[float, Candidate]] = []
    for odds, one in sorted(weighed, key=lambda pair: -pair[0]):
        if odds < _LEAST_ODDS or len(kept) == 2 * _MOST_PARTIES:
            break
        if not (_ROLES.fullmatch(one.name) or any(_are_one(one, other) for _, other in kept)):
            kept.append((odds, one))
    listed = []
    for rank, (odds, one) in enumerate(kept):
        likely = [other for own, other in kept if own > 0 and other is not one]
        gap = min((abs(other.start - one.start) for other in likely), default=None)
        features = {
            *(f"odds over {step / 2}" for step in range(2 * _LEAST_ODDS, min(round(2 * odds), 10))),
            *(f"behind by {step}" for step in range(1, min(round(kept[0][0] - odds), 8))),
            *(f"rank over {step}" for step in range(min(rank, 4))),
            *(f"apart by {step}" for step in range(size_of((gap or 0) // 250))),
            *(f"{min(len(likely), 3)} others, {sign}" for sign in ("any", *(one.features & _TELLING))),
        }
        listed.append(one._replace(features=features))
    return listed


def chosen(listed: Iterable[Candidate], together: Regression) -> list[Candidate]:
    likely = [one for one in listed if together.odds(one.features) > _SURE_ODDS]
    return sorted(likely[:_MOST_PARTIES], key=lambda one: one.start)


def _are_one(one: Candidate, other: Candidate) -> bool:
    shorter, longer = sorted((one, other), key=lambda own: len(own.name))
    is_short_form = "is a company" not in shorter.features and party_key(shorter.name) in party_key(longer.name)
    overlap = one.start < other.end and other.start < one.end
    return overlap or is_short_form or party_key(one.name) == party_key(other.name)


@cache
def party_model() -> Model:
    try:
        model = msgspec.json.decode(WEIGHTS.read_bytes(), type=Model)
    except (OSError, msgspec.DecodeError) as error:
        raise DamagedWeightsError.of("parties", str(error)) from error
    if checksum(model.alone, model.together) != model.sha256:
        raise DamagedWeightsError.of("parties")
    return model
