"""A second matter, in American drafting: a services agreement as amended, two drafts, a policy and a dispute.

    python benchmarks/other_matter.py FOLDER
    pincite add FOLDER/tamarack --text-only
    pincite eval FOLDER/cases.jsonl

Everything in it is fictional, and the questions are model-labelled.
"""

import json
import sys
import tomllib
from email.message import EmailMessage
from pathlib import Path

import docx

PAPERS = Path(__file__).with_name("other_matter.toml")


def write_matter(folder, matter):
    for name, text in matter["documents"].items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        document = docx.Document()
        for paragraph in text.strip().splitlines():
            document.add_paragraph(paragraph)
        document.save(path)
    (folder / "outage").mkdir(exist_ok=True)
    quoted = ""
    for number, (sender, recipient, sent, body) in enumerate(matter["messages"], 1):
        message, subject = EmailMessage(), "RE: " * (number > 1) + "Cooler failure at the Toledo warehouse"
        for header, value in {"From": sender, "To": recipient, "Date": sent, "Subject": subject}.items():
            message[header] = value
        message.set_content(body + quoted)
        (folder / f"outage/{number}.eml").write_bytes(bytes(message))
        header = f"From: {sender}\nSent: {sent}\nTo: {recipient}\nSubject: {subject}"
        quoted = f"\n\n-----Original Message-----\n{header}\n\n{body}"


def main(folder):
    matter = tomllib.loads(PAPERS.read_text(encoding="utf-8"))
    write_matter(folder / "tamarack", matter)
    with (folder / "cases.jsonl").open("w") as file:
        for number, (question, *wanted) in enumerate(matter["questions"]):
            expect = (
                {"outcome": "answered", "matches": wanted, "within": 4000} if wanted else {"outcome": "insufficient"}
            )
            print(json.dumps({"id": f"other-{number}", "question": question, "expect": expect}), file=file)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
