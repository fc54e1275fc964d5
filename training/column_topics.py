"""The trained columns: what each is called, where its labels and wordings are filed, and what its Yes means."""

from typing import NamedTuple

from pincite.review.trained import Topic


class Taught(NamedTuple):
    key: str
    """In the public labels and the files of wordings."""
    name: str
    sense: str
    """A Yes means that there is a ban, a leave, or some other term. For a value, this is its form."""

    @property
    def topic(self) -> Topic:
        return Topic(self.name, "yes_no" if self.sense in ("ban", "leave", "term") else self.sense)


TAUGHT = [
    Taught("nda0", "Reverse engineering is forbidden", "ban"),
    Taught("nda1", "Information must be returned or destroyed on termination", "term"),
    Taught("nda2", "No rights in the information are granted", "ban"),
    Taught("nda3", "The agreement or the talks must be kept secret", "ban"),
    Taught("nda4", "Only technical information is protected", "term"),
    Taught("nda5", "Information must be identified as confidential", "term"),
    Taught("nda6", "Obligations survive termination", "term"),
    Taught("nda7", "Independent development is allowed", "leave"),
    Taught("nda8", "Some information may be kept after its return", "leave"),
    Taught("nda9", "Oral information is protected", "term"),
    Taught("nda10", "Soliciting staff is forbidden", "ban"),
    Taught("nda11", "Information may be shared with advisers or other third parties", "leave"),
    Taught("nda12", "Copies may be made", "leave"),
    Taught("nda13", "A compelled disclosure must be notified", "term"),
    Taught("nda14", "Similar information may be had from a third party", "leave"),
    Taught("nda15", "Information may be shared with employees", "leave"),
    Taught("nda16", "Use is limited to the purpose", "ban"),
    Taught("Representatives", "Information may be shared with employees or advisers", "leave"),
    Taught("Return", "Information must be returned or destroyed", "term"),
    Taught("Compelled", "Information may be disclosed when the law requires", "leave"),
    Taught("Injunction", "An injunction may be sought", "leave"),
    Taught("Mutual", "Confidentiality is mutual", "term"),
    Taught("Indemnity", "A party gives an indemnity", "term"),
    Taught("Insurance", "A party must be insured", "term"),
    Taught("Affiliate License-Licensee", "The licence extends to the licensee's affiliates", "leave"),
    Taught("Affiliate License-Licensor", "The licence includes rights of the licensor's affiliates", "term"),
    Taught("Anti-Assignment", "Assignment needs consent or notice", "ban"),
    Taught("Audit Rights", "A party may audit the other", "leave"),
    Taught("Cap On Liability", "Liability is capped or limited", "term"),
    Taught("Change Of Control", "A change of control needs consent or notice, or allows termination", "term"),
    Taught("Competitive Restriction Exception", "A restraint on competing has exceptions", "term"),
    Taught("Covenant Not To Sue", "A party may not sue or challenge rights", "ban"),
    Taught("Exclusivity", "Dealing is exclusive", "ban"),
    Taught("Ip Ownership Assignment", "Intellectual property passes to the other party", "term"),
    Taught("Irrevocable Or Perpetual License", "A licence is perpetual or irrevocable", "term"),
    Taught("Joint Ip Ownership", "Intellectual property is owned jointly", "term"),
    Taught("Liquidated Damages", "There are liquidated damages or a termination fee", "term"),
    Taught("Most Favored Nation", "A party has most-favoured terms", "term"),
    Taught("No-Solicit Of Customers", "Soliciting customers is forbidden", "ban"),
    Taught("Non-Compete", "Competing is restricted", "ban"),
    Taught("Non-Disparagement", "Disparagement is forbidden", "ban"),
    Taught("Non-Transferable License", "A licence may not be transferred", "ban"),
    Taught("Post-Termination Services", "Services or duties follow termination", "term"),
    Taught("Revenue/Profit Sharing", "Revenue or profit is shared", "term"),
    Taught("Rofr/Rofo/Rofn", "There is a right of first refusal, offer or negotiation", "term"),
    Taught("Source Code Escrow", "Source code is held in escrow", "term"),
    Taught("Termination For Convenience", "A party may terminate without cause", "leave"),
    Taught("Third Party Beneficiary", "A third party may enforce the contract", "leave"),
    Taught("Uncapped Liability", "Some liability is uncapped", "term"),
    Taught("Volume Restriction", "Use above a threshold costs more or needs consent", "term"),
    Taught("Agreement Date", "Agreement date", "date"),
    Taught("Effective Date", "Effective date", "date"),
    Taught("Expiration Date", "Expiry date", "date"),
    Taught("Initial term", "Initial term", "duration"),
    Taught("Renewal Term", "Renewal term", "duration"),
    Taught("Notice Period To Terminate Renewal", "Notice to stop a renewal", "duration"),
    Taught("Warranty Duration", "Warranty period", "duration"),
    Taught("Payment period", "Payment period", "duration"),
    Taught("Confidentiality period", "Confidentiality period", "duration"),
    Taught("Governing Law", "Governing law", "place"),
]
