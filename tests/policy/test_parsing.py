import pytest

from pincite.domain.errors import PolicyError

CLEAN = "g, zoë, legal\np, legal, contracts/**, *, allow\np, legal, contracts/a.pdf#4-6, read, deny\n"
LINES = CLEAN.splitlines()
SAVED_AS = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "semicolons": "sep=;\n" + CLEAN.replace(", ", ";"),
    "tabs": CLEAN.replace(", ", "\t"),
    "aligned with tabs": CLEAN.replace(", ", ",\t"),
    "capitals": CLEAN.upper(),
    "decomposed accent": CLEAN.replace("ë", "e\u0308"),
    "quoted fields": "\n".join('"' + line.replace(", ", '" , "') + '"' for line in LINES),
    "quoted lines": "\n".join(f'"{line}"' for line in LINES),
    "lines in the first cell": "\n".join(f"{line};;" for line in LINES),
    "padded rows": '"# a note, with a comma",,,,\n,,,,\n' + CLEAN.replace("legal\n", "legal,,\n"),
    "trailing comments": CLEAN.replace("\n", ' # why, and "who"\n'),
    "comment column": CLEAN.replace("\n", ", # why\n"),
    "header": "ptype,v0,v1,v2,v3\n" + CLEAN,
    "no-break spaces": CLEAN.replace(" ", "\u00a0"),
    "en dash": CLEAN.replace("4-6", "4–6"),
    "ANSI comment": "# café\n".encode("cp1252") + CLEAN.encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_saved_file_means_the_same_as_a_clean_one(policy_of, form):
    clean, saved = ([each.meaning for each in policy_of(text).current().statements] for text in (CLEAN, SAVED_AS[form]))
    assert saved == clean
    assert len(clean) == 3


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("p, a, hr/**, read", "found 4 fields"),
        ("p, a, hr/x, y.pdf, read, deny", "double quotes"),
        ("p, a, hr/**, read, denied", "allow or deny"),
        ("p, a, hr/**, raed, deny", "not an action"),
        ("p, a, hr/**, see:emial, deny", "not a class"),
        ("p, , hr/**, read, deny", "not the name"),
        ("p a hr/** read deny", "must start with"),
        ("g, a, b, c", "found 4 fields"),
        ("g, a, b;c", "not the name"),
        ('p, a, "hr/**, read, deny', "quotation marks"),
        ("p, a, “hr/**”, read, deny", "quotation marks"),
        ("p, a, hr\\**, read, deny", "backslash"),
        ("p, a, /hr/**, read, deny", "leading /"),
        ("p, a, pub/../hr/**, read, deny", "not a document name"),
        ("p, a, *.pdf, read, deny", "names no collection"),
        ("p, a, hr/[ab, read, deny", "unclosed bracket"),
        ('p, a, "hr/{a,b}/**", read, deny', "braces"),
        ("p, a, hr/a.pdf#6-4, read, deny", "range of pages"),
        ("p, a, hr/a.pdf#0, read, deny", "range of pages"),
        ("p, a, hr/a.pdf#p4, read, deny", "range of pages"),
        ("p, a, hr/a.pdf#4, remove, allow", "whole documents"),
        ("p, a, hr\u200b/**, read, deny", "U\\+200B"),
        ("# note\u2028p, a, hr/**, read, deny", "U\\+2028"),
        ("p, zoë, hr/**, read, deny".encode("cp1252"), "UTF-8"),
    ],
)
def test_an_unclear_line_closes_the_gate_and_is_named(policy_of, line, cause):
    data = b"# fine\np, a, **, *, allow\n" + (line if isinstance(line, bytes) else line.encode())
    with pytest.raises(PolicyError, match=f"line 3: .*{cause}"):
        policy_of(data, site_classes=()).current()
