"""Fictional contracts that no model was trained on, with what each shipped column should say of them."""

SERVICES = [
    'This Services Agreement is entered into as of March 4, 2021 (the "Effective Date") between Harrowgate Analytics '
    'Inc. (the "Supplier") and Pell Foods LLC (the "Customer").',
    "Services. The Supplier shall provide the reporting services described in each order with skill and care.",
    "Term. This Agreement commences on the Effective Date and continues for an initial term of five (5) years. It then "
    "renews automatically for successive terms of two (2) years unless either party gives notice of non-renewal at "
    "least ninety (90) days before the end of the then-current term.",
    "Payment. The Customer shall pay each invoice within fifteen (15) days of the date of the invoice. Late sums bear "
    "interest at one percent a month.",
    "Termination. Either party may terminate this Agreement if the other commits a material breach and fails to cure "
    "it within thirty (30) days after written notice.",
    "Assignment. Neither party may assign or transfer this Agreement without the prior written consent of the other.",
    "Limitation of Liability. In no event shall either party be liable for indirect or consequential damages, and the "
    "Supplier's total liability shall not exceed the fees paid in the preceding twelve months.",
    "Indemnity. The Supplier shall indemnify and hold harmless the Customer from all claims that the services infringe "
    "the rights of a third party.",
    "Governing Law. This Agreement shall be governed by and construed under the laws of the State of Ohio.",
]
DISTRIBUTION = [
    'This Distribution Agreement is made on 9 June 2019 between Tolle Pumps GmbH ("Tolle") and Averley Trading Limited '
    '(the "Distributor").',
    "Appointment. Tolle appoints the Distributor as its sole and exclusive distributor of the Products in the "
    "Territory, and shall not appoint any other distributor or sell the Products to any third party in the Territory.",
    "Term. The initial term of this Agreement is three (3) years.",
    "Prices. Invoices are due and payable within sixty (60) days after receipt of the invoice.",
    "Records. The Distributor shall keep accurate books and records, and Tolle may audit and inspect them during "
    "normal business hours upon reasonable notice.",
    "Insurance. The Distributor shall maintain product liability insurance of at least EUR 2,000,000 in force.",
    "Termination. Either party may terminate this Agreement at any time, with or without cause, upon six months' prior "
    "written notice to the other party.",
    "Change of Control. Tolle may terminate this Agreement immediately upon a change of control of the Distributor, "
    "including a merger or a sale of substantially all of its assets.",
    "Law. This Agreement is governed by Swiss law.",
]
MUTUAL_NDA = [
    "This Mutual Non-Disclosure Agreement is effective as of January 15, 2022 between Ostrava Optics Ltd and Wren Labs "
    "Inc. Each party may disclose Confidential Information to the other party in order to evaluate a joint product.",
    "The Receiving Party shall use the Confidential Information solely for the Purpose and for no other purpose.",
    "The Receiving Party may disclose Confidential Information to its employees, consultants and professional advisers "
    "who need to know it for the Purpose and are bound by obligations of confidentiality.",
    "If the Receiving Party is required by law or court order to disclose Confidential Information, it shall give the "
    "Disclosing Party prompt written notice so that it may seek a protective order.",
    "Upon termination of this Agreement or on request, the Receiving Party shall promptly return or destroy all "
    "Confidential Information and all copies.",
    "This Agreement shall remain in effect for a period of two (2) years from the Effective Date. The obligations of "
    "confidentiality shall survive for five (5) years after termination of this Agreement.",
    "A breach may cause irreparable harm, and the Disclosing Party shall be entitled to seek injunctive relief.",
    "This Agreement is governed by the laws of England and Wales.",
]
ONE_WAY_NDA = [
    'This Confidentiality Agreement is dated and effective 2 May 2018, and is given by Marlin Capital LP ("Recipient") '
    'to Dunmore Mills Inc. (the "Company").',
    "The Recipient shall hold the Company's Confidential Information in strict confidence and shall not disclose it to "
    "any person.",
    "For a period of eighteen (18) months from the date hereof, the Recipient shall not, directly or indirectly, "
    "solicit for employment or hire any employee of the Company.",
    "The Company makes no warranty as to the accuracy of the Confidential Information.",
    "This Agreement shall be governed by the laws of the State of Delaware.",
]
ANSWERS = {
    "commercial": {
        "services": "2021-03-04|2021-03-04|5 years|2 years|15 days|Ohio|No|Yes|No|No|Yes|Yes|No|No",
        "distribution": "2019-06-09||3 years||60 days|Switzerland|Yes|No|Yes|Yes|No|No|Yes|Yes",
    },
    "nda": {
        "mutual": "2022-01-15|Yes|2 years|5 years|Yes|Yes|Yes|Yes|No|Yes|England and Wales",
        "one_way": "2018-05-02|No|||No|No|No|No|Yes|No|Delaware",
    },
}
PAPERS = {"services": SERVICES, "distribution": DISTRIBUTION, "mutual": MUTUAL_NDA, "one_way": ONE_WAY_NDA}
