"""A fictional matter: a licence with two amendments and a side letter, two drafts, and a thread of emails."""

LICENCE, FIRST, SECOND, LETTER = (f"case/deal/{name}.md" for name in ("licence", "first", "second", "letter"))
OLD, NEW = "case/drafts/Haulage v1.md", "case/drafts/Haulage v2.md"
_PARTIES = 'between Orla Foods Limited (the "Licensor") and Tern Air Limited (the "Licensee")'

_DRAFT = """# Haulage Agreement

This Agreement is between Skua Lines Limited (the "Carrier") and Tern Air Limited (the "Shipper").

{}
"""
_OLD = """1.1 The Carrier shall collect the goods within two days of each order.

1.2 The Shipper may inspect the depot twice a year.

1.3 The Carrier's liability is limited to £90,000 in any year.

1.4 Clause 1.3 does not apply to fraud."""
_NEW = """1.1 The Carrier shall collect the goods within two days of each order.

1.2 The Carrier's liability is limited to £20,000 in any year.

1.3 Clause 1.2 does not apply to fraud.

1.4 The Shipper shall pack everything on pallets."""


def _email(sender, to, day, subject, body):
    people = {"Ann": "Ann Lee <ann@tern.example>", "Bo": "Bo Finch <bo@skua.example>"}
    return f"From: {people[sender]}\nTo: {people[to]}\nSubject: {subject}\nDate: {day} 09:00:00 +0000\n\n{body}\n"


_OFFER = "Ann,\n\nWe offer £4,000 for the lost pallets.\n\nRegards,\nBo"
FILES = {
    LICENCE: f"""# Software Licence Agreement

This Agreement is made on 3 May 2016 {_PARTIES}.

## 1. Definitions

"Exit Date" means 31 August 2090.

"Term" means five years from and including 1 June 2016.

## 2. Fees

2.1 The Licensee shall pay a fee of £10,000 a year (the "Fee") in advance.

2.2 The Licensor shall provide support on working days.

## 3. Exit

3.1 The Licensee may end this Agreement on the Exit Date by giving three months' written notice.

3.2 A notice has no effect unless:

(a) the Licensee has returned the manuals; and

(b) the Licensee has paid an exit charge of £700.

## 4. Liability

4.1 The Licensor's liability is limited to £50,000.

4.2 Clause 4.1 does not apply to fraud.

4.3 The Licensor shall keep insurance for six years.
""",
    FIRST: f"""# First Amendment to Software Licence Agreement

This Amendment is made on 9 January 2018 {_PARTIES}.

1.1 With effect from 1 March 2018, the Fee is increased to £12,500 a year.

1.2 In clause 3.1, "three months'" is replaced by "six months'".
""",
    SECOND: f"""# Second Amendment to Software Licence Agreement

This Amendment is made on 4 April 2020 {_PARTIES}.

1.1 Clause 3.2(b) is deleted.

1.2 The last paragraph of clause 4.3 is amended to match the broker's advice.

1.3 With effect from 1 January 2089, the Fee is increased to £99,000 a year.
""",
    LETTER: """Orla Foods Limited

To: Tern Air Limited

4 April 2020

Side letter: Software Licence

1.1 Despite clause 2.2, we will also provide support on Saturdays.
""",
    OLD: _DRAFT.format(_OLD),
    NEW: _DRAFT.format(_NEW),
    "case/mail/1.eml": _email("Bo", "Ann", "Mon, 02 Mar 2020", "Pallets", _OFFER),
    "case/mail/2.eml": _email(
        "Ann",
        "Bo",
        "Tue, 03 Mar 2020",
        "RE: Pallets",
        "Bo,\n\nWe reject that offer. Please reply within 10 business days.\n\nAnn\n\n"
        "On 2 March 2020, Bo Finch <bo@skua.example> wrote:\n" + "\n".join(f"> {s}" for s in _OFFER.splitlines()),
    ),
    "case/mail/3.eml": _email(
        "Bo",
        "Ann",
        "Fri, 06 Mar 2020",
        "RE: Pallets",
        "We could stretch to £6,500.\n\n-----Original Message-----\nFrom: Cy Moor <cy@skua.example>\n"
        "Sent: Thursday, March 5, 2020 4:10 PM\nTo: Bo Finch\nSubject: Depot\n\nThe depot gate was left unlocked.",
    ),
}
