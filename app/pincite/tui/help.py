"""Every key, on one page."""

from textual.content import Content

_KEYS = {
    "Anywhere": (
        ("F2 to F6", "Ask, Library, Audit, Review, Terms"),
        ("F9 F10 F12", "Books, Compare, Timeline"),
        ("Ctrl+P", "Find any command by name"),
        ("Ctrl+N", "Add a folder"),
        ("Ctrl+T", "Light or dark"),
        ("Tab", "The next control"),
        ("Ctrl+Q", "Quit"),
    ),
    "Ask": (
        ("Enter", "Ask. Follow up with “and in 2024?”"),
        ("Escape", "Stop the question"),
        ("Ctrl+O", "Open the first source"),
        ("↑", "Go to the sources; Enter or 1 to 9 opens one"),
        ("Ctrl+D", "Ask again in the deep lane, which investigates"),
        ("Ctrl+L", "A ledger query to edit, and its rows"),
        ("Ctrl+S", "Save as a memo or a workbook"),
        ("Ctrl+Y", "Copy the answer with its sources"),
        ("Ctrl+G", "Mark the answer wrong"),
        ("Ctrl+R", "Earlier answers"),
        ("PgUp PgDn", "Scroll the answers"),
    ),
    "Source": (
        ("1 to 9", "The answer's other sources and operands"),
        ("n p g", "Next page, previous page, go to a page or section"),
        ("o f", "Outline, find"),
        ("i", "The page as printed, with the highlight"),
        ("h", "The history of this page's amended clauses"),
        ("x", "Save the page's tables for Excel"),
        ("Escape", "Back"),
    ),
    "Library": (
        ("Enter q", "Read the document, ask within it"),
        ("a r", "Add a folder, re-scan"),
        ("f c", "Filter, correct the card"),
        ("l", "Link an amendment to its agreement"),
        ("m", "See, accept or correct its amendments"),
        ("x X", "Remove the document, its whole collection"),
    ),
    "Audit": (
        ("Enter", "The run's timeline"),
        ("f d m", "Filter, denials only, older runs"),
        ("r x", "Refresh and verify, export"),
    ),
    "Review": (
        ("k i l", "Choose the checklist, the documents; edit the columns"),
        ("r Escape", "Run or resume, stop"),
        ("Enter u", "The cell's source, the next unsure or flagged cell"),
        ("c e f", "Confirm, correct, flag"),
        ("x", "Export"),
    ),
    "Books": (
        ("r t", "Reconcile two lists, tie out a draft"),
        ("e d", "Examine a ledger or accounts, draw a sample"),
        ("Space m u", "Select rows, match or accept them, unmatch"),
        ("a c g", "Accept every suggestion, comment, sign off"),
        ("k b f", "Change the key, balances or methods, find rows"),
        ("Enter x", "Open a source, export"),
    ),
    "Terms": (
        ("Enter", "Count the terms; on a document, open a page with a hit"),
        ("f x", "Change the terms, export"),
    ),
    "Compare": (("c Enter x", "Choose two versions, open a change's source, save a redline"),),
    "Timeline": (("f Enter x", "Narrow it, open an entry's source, export"), ("k", "The contracts' key dates")),
}


def help_text() -> Content:
    sections = [
        Content("\n").join(
            [
                Content.styled(title, "bold $text-primary"),
                *(Content.assemble((f"  {key:<11}", "bold $text-accent"), meaning) for key, meaning in keys),
            ]
        )
        for title, keys in _KEYS.items()
    ]
    return Content("\n\n").join(sections)
