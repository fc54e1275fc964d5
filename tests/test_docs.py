"""The manual is held against the program."""

import argparse
import inspect
import re
from pathlib import Path

import pytest

import pincite
from pincite.cli.main import build_parser
from tests.conftest import open_pincite

ROOT = Path(__file__).parent.parent
PAGES = sorted([ROOT / "README.md", ROOT / "policies/README.md", *ROOT.glob("docs/*.md")])
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")


def helps(parser, words=()):
    """The text of `--help` for each command."""
    yield words, parser.format_help()
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, command in action.choices.items():
                yield from helps(command, (*words, name))


HELP = dict(helps(build_parser()))
SCRIPTS = [ROOT / "packaging/installer/install.sh", *ROOT.glob("benchmarks/*.py")]
ALL_FLAGS = set(FLAG.findall("".join([*HELP.values(), *(script.read_text() for script in SCRIPTS)])))
GROUPS = {words[:-1] for words in HELP if words}


def uses(text):
    """Each command line in code, as its words: after `pincite`, or in a span that starts with a command."""
    spans = [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", re.sub(r"(?m)^```.*", "", text))]
    for code in [*re.findall(r"(?m)^ {4,}(\S.*)", text), *spans]:
        code = re.sub(r"\"[^\"]*\"|'[^']*'|\s#.*", " X", code)
        if found := re.match(r"(?:\w+=\S+ |sudo (?:-u \w+ )?)*(?:\S*bin/)?pincite( [^>&;]*)", code):
            yield re.sub(r"\s{3,}.*", "", found[1]).split()
        elif len(words := code.split()) > 1 and (words[0],) in HELP and (FLAG.match(words[1]) or (words[0],) in GROUPS):
            yield words


def command_of(words):
    command = ()
    while command in GROUPS and words[len(command) :] and re.fullmatch(r"[a-z]+", words[len(command)]):
        command = (*command, words[len(command)])
    return command


def faults_in(text):
    yield from set(re.findall(rf"`({FLAG.pattern})", text)) - ALL_FLAGS
    for words in uses(text):
        if words == ["policy", "edit"]:  # What the trace calls an edit by hand.
            continue
        if (command := command_of(words)) not in HELP:
            yield " ".join(command)
        else:
            # A synopsis may list a group's commands with bars between them.
            known = "".join(
                text for each, text in HELP.items() if each == command or ("|" in words and each[:1] == command[:1])
            )
            yield from (
                f"{' '.join(command)} {flag}"
                for flag in FLAG.findall(" ".join(words))
                if flag not in FLAG.findall(known)
            )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_command_and_flag_in_the_docs_exists(page):
    assert list(faults_in(page.read_text())) == []


def test_a_wrong_command_or_flag_would_be_noticed():
    text = (
        "Run `pincite policy mend`, `--slow` or `add --fast`.\n\n    pincite backup FILE [--recipient K] [--encrypt]\n"
    )
    assert sorted(faults_in(text)) == ["--slow", "add --fast", "backup --encrypt", "policy mend"]


def test_every_command_is_in_the_docs():
    text = "\n".join(page.read_text() for page in PAGES)
    named = {command_of(words) for words in uses(text)} | {
        tuple(span.split()) for span in re.findall(r"`([a-z ]+)`", text)
    }
    assert HELP.keys() - GROUPS - named == set()


def test_the_python_page_names_every_call_as_it_is_and_its_example_runs(demo_folder, tmp_path, monkeypatch, capsys):
    text = (ROOT / "docs/python.md").read_text()
    documented = dict(re.findall(r"`([a-z_]+)\(([^)]*)\)`", text))
    calls = {name: call for name, call in inspect.getmembers(pincite.Pincite, inspect.isfunction) if name[0] != "_"}
    assert documented.keys() == calls.keys()
    for name, parameters in documented.items():
        assert set(re.findall(r"\w+", parameters)) <= inspect.signature(calls[name]).parameters.keys(), name
    assert all(getattr(pincite, name).__name__ == name for name in pincite.__all__)

    (tmp_path / "library").symlink_to(demo_folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pincite, "Workspace", lambda home: open_pincite(home).workspace)
    exec(re.search(r"(?s)```python\n(.*?)```", text)[1], {})
    assert "answered 187" in capsys.readouterr().out
