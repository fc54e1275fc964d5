from pincite.domain.answers import Request


def likeliest(pincite, question, scope=(), earlier=()):
    """The answer or, where no reading is sure enough, that of the first one offered, as a person would pick it."""
    answer = pincite.ask(Request(question, "fast", scope, earlier=earlier))
    if answer.outcome == "insufficient" and answer.choices:
        return pincite.ask(Request(question, "fast", scope, earlier=earlier, choice=answer.choices[0]))
    return answer
