"""Link a question's companies, periods and units, once."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from pincite.domain.library import Document
from pincite.domain.text import listed
from pincite.retrieval.names import Directory
from pincite.retrieval.question import Question, parse_question

_WE = re.compile(r"\b(?:[Ww]e|[Oo]ur|us)\b")


def link(text: str, documents: Sequence[Document], firm: str = "", parties: Sequence[str] = ()) -> Question:
    """A question that names nobody is about `parties`, those of the turn before."""
    directory = Directory(documents)
    if firm and (directory.mentions(text) or directory.mentions(firm)):
        text = _WE.sub(lambda word: f"{firm}'s" if word[0].lower() == "our" else firm, text)
    question = parse_question(text, directory)
    if question.mentions or not parties:
        return question
    inherited = (mention._replace(start=0, end=0) for mention in directory.mentions(listed(list(parties))))
    return replace(question, mentions=tuple(inherited))
