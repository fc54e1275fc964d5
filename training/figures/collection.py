"""All the examples, each with the lines that the product would weigh for it."""

from collections import Counter, defaultdict
from pathlib import Path

from pincite.answering.evidence.pool import Pool
from pincite.answering.propose.formula_sources import likely_sources, shares_of
from pincite.answering.score.figure_lines import LineWeighing
from pincite.answering.score.figure_matching import Matching
from pincite.answering.score.figure_words import Lexicon, sought_terms
from pincite.domain.library import Document
from pincite.retrieval.glossary import Glossary
from training.figures.composed import bulletins, templated, variants
from training.figures.examples import FOLDS, Example
from training.figures.public import earlier_turns, public_examples, records, reports
from training.figures.shelf import Shelf
from training.figures.written import QUESTIONS, written_examples

_FOLDERS = ("finance/filings", "wording/ifrs", "accounts/practice")
_PUBLIC = ("tables", "programs", "threads")


def all_examples(data: Path, shelf: Shelf, glossary: Glossary) -> list[Example]:
    tables = reports(records(data, "table_questions"), shelf, by_company=False)
    programs = reports(records(data, "programs"), shelf, by_company=True)
    public = [*public_examples(tables, shelf), *public_examples(programs, shelf)]
    return with_our_own(public, {name: document for name, (document, _) in tables.items()}, data, shelf, glossary)


def with_our_own(
    public: list[Example], excerpts: dict[str, Document], data: Path, shelf: Shelf, glossary: Glossary
) -> list[Example]:
    pdfs = {path.stem: path for folder in _FOLDERS for path in (data / folder).glob("*.pdf")}
    files = [(path, path.name.split(".")[0]) for path in sorted(QUESTIONS.glob("*.figures.txt"))]
    documents = {name: shelf.add(name, shelf.read(pdfs[name])) for name in sorted({n for _, n in files} & pdfs.keys())}
    parties: dict[str, list[Document]] = defaultdict(list)
    for name, document in documents.items():
        parties[name.split("_")[0]].append(document)
    examples = []
    for path, name in files:
        group, document = name.split("_")[0], documents.get(name) or excerpts[name]
        examples += written_examples(path, document, parties.get(group, [document]), group, shelf)
    for path in sorted(QUESTIONS.glob("fictional/*.md")):
        paper, name = shelf.add(path.stem, shelf.read(path)), f"fictional {path.stem}"
        examples += written_examples(path.with_suffix(".figures.txt"), paper, [paper], name, shelf)
    examples += [*templated(parties, list(excerpts.values()), shelf, glossary), *bulletins(shelf)]
    # Half of the questions that prose answers are enough.
    examples += [example for at, example in enumerate(public) if at % 2 or example.form != "none"]
    # Dealt out by size, so that each fold has as many of the written questions.
    sizes = Counter(example.group for example in examples if example.source == "written")
    groups = sorted({example.group for example in examples}, key=lambda group: (-sizes[group], group))
    folds = {group: at % FOLDS for at, group in enumerate(groups)}
    for example in examples:
        example.fold = folds[example.group]
    return [
        *examples,
        *variants([e for at, e in enumerate(examples) if e.source not in _PUBLIC or at % 3 == 0], parties),
    ]


def weighing_of(example: Example, shelf: Shelf, lexicon: Lexicon, glossary: Glossary) -> LineWeighing | None:
    asked, earlier = example.asked, earlier_turns(example)
    cited = [operand.line.document.name for turn in earlier[:1] for operand in turn.operands]
    sources = {d: fit for party in example.parties for d, fit in likely_sources(asked, party, cited).items()}
    meaning = lexicon.meaning(asked)
    sought = sought_terms(asked, meaning, glossary)
    pool = Pool(asked, sources, sought, shelf.search(sought, shares_of(sources)), earlier, shelf.lines_of)
    pool.add_entries(glossary)
    for line in list(pool.lines) if example.without else ():
        if any(abs(float(operand.figure.number)) in example.without for operand in line.operands):
            del pool.lines[line]
    return LineWeighing(pool, Matching(pool, meaning, lexicon)) if pool.lines else None
