"""The documents. Every company, person and figure in them is invented."""

from pathlib import Path

from demo.typesetting import Pdf


def write_library(folder: Path) -> None:
    write_annual_report(folder / "finance" / "annual-report-2025.pdf")
    _supply_agreement(folder / "contracts" / "supply-agreement.pdf")
    _amendment(folder / "contracts" / "supply-amendment-1.pdf")
    _bulletins(folder / "bulletins")
    (folder / "people").mkdir(exist_ok=True)
    (folder / "people" / "handbook.md").write_text(HANDBOOK, encoding="utf-8")


def _rows(text: str) -> list[list[str]]:
    return [line.split("|") for line in text.strip("\n").splitlines()]


def write_annual_report(path: Path, company: str = "Harbourlight Marine", ticker: str = "HBLM") -> None:
    pdf = Pdf(running_header="Table of Contents")
    pdf.heading("Annual Report 2025")
    pdf.paragraph(f"{company}, Inc. (NYSE: {ticker}) reports here on the year ended December 31, 2025.")
    pdf.heading("Business")
    pdf.paragraph(
        "We design and build navigation lights and harbour buoys. Our customers are port authorities and ferry"
        " operators. At the end of the year we had 3,140 employees."
    )
    pdf.heading("Results of Operations")
    pdf.paragraph(
        "Operating margin improved in 2025, primarily due to lower steel prices and the closure of the Eastgate"
        " foundry. The closure is described in Note 2."
    )
    pdf.new_page()
    pdf.heading("Consolidated Statements of Income")
    pdf.paragraph("(In millions, except per share amounts)")
    pdf.table(_rows(INCOME), over="Years ended December 31,")
    pdf.new_page()
    pdf.heading("Consolidated Balance Sheets")
    pdf.paragraph("(In millions)")
    pdf.table(_rows(BALANCE), over="December 31,")
    pdf.new_page()
    pdf.heading("Consolidated Statements of Cash Flows")
    pdf.paragraph("(In millions)")
    pdf.table(_rows(CASH_FLOW), over="Years ended December 31,")
    pdf.new_page()
    pdf.heading("Notes to the Consolidated Financial Statements")
    pdf.heading("Note 1. Segments")
    pdf.paragraph("Net sales by segment were as follows (in millions):")
    pdf.table(_rows(SEGMENTS))
    pdf.paragraph("(1) Services include the maintenance of lights made by others.")
    pdf.heading("Note 2. Restructuring")
    pdf.paragraph(
        "We closed the Eastgate foundry in March. Severance costs were $6.5 million in 2025 and $1.2 million in 2024."
    )
    pdf.save(path)


def _supply_agreement(path: Path) -> None:
    pdf = Pdf()
    pdf.heading("SUPPLY AGREEMENT")
    pdf.paragraph(
        'This Supply Agreement is made on March 3, 2024 between Harbourlight Marine, Inc. (the "Buyer") and'
        ' Tidewater Optics Ltd (the "Supplier").'
    )
    pdf.heading("1. Definitions")
    pdf.paragraph('1.1 "Warranty Period" means eighteen (18) months from delivery.')
    pdf.heading("2. Payment")
    pdf.paragraph("2.1 The Buyer shall pay each invoice within thirty (30) days of receiving it.")
    pdf.paragraph("2.2 Late payments bear interest at the rate set out in Schedule A.")
    pdf.heading("3. Warranty")
    pdf.paragraph("3.1 The Supplier warrants the lenses against defects for the Warranty Period.")
    pdf.new_page()
    pdf.heading("8. Termination")
    pdf.paragraph("8.1 Either party may terminate this Agreement at once if the other becomes insolvent.")
    pdf.paragraph("8.2 Termination for convenience.")
    pdf.paragraph("(a) The Buyer may terminate this Agreement for convenience on ninety (90) days' written notice.")
    pdf.paragraph("(b) The Supplier may not do so during the first two years.")
    pdf.heading("9. General")
    pdf.paragraph("9.1 Neither party may assign this Agreement without the other's written consent.")
    pdf.paragraph("9.2 This Agreement is governed by the laws of the State of Maine.")
    pdf.new_page()
    pdf.heading("Schedule A")
    pdf.paragraph("The rate is 1.5% a month, counted from the day on which the sum fell due.")
    pdf.save(path)


def _amendment(path: Path) -> None:
    pdf = Pdf()
    pdf.heading("AMENDMENT NO. 1 TO THE SUPPLY AGREEMENT")
    pdf.paragraph("This Amendment is made on June 9, 2025 between Harbourlight Marine, Inc. and Tidewater Optics Ltd.")
    pdf.paragraph(
        '1. Section 2.1 is replaced by: "The Buyer shall pay each invoice within forty-five (45) days of receiving it."'
    )
    pdf.paragraph("2. All other terms stay as they are.")
    pdf.save(path)


def _bulletins(folder: Path) -> None:
    """Neither holds the whole year."""
    folder.mkdir(parents=True, exist_ok=True)
    halves = {
        ("2025-07", "July 15, 2025"): "January 410|February 385|March 442|April 468|May 501|June 530",
        ("2026-02", "February 12, 2026"): "July 562|August 549|September 497|October 455|November 420|December 398",
    }
    for (name, day), months in halves.items():
        rows = "".join("<tr><td>{} 2025</td><td>${}</td></tr>".format(*month.split()) for month in months.split("|"))
        table = f"<table><tr><th>Month</th><th>Mooring fees</th></tr>{rows}</table>"
        page = f"<h1>Harbour Bulletin</h1><p>Issued {day}.</p><p>Receipts by month (in thousands)</p>{table}"
        (folder / f"bulletin-{name}.html").write_text(page, encoding="utf-8")


INCOME = """
|2025|2024|2023
Net sales|$2,480|$2,215|$2,090
Cost of sales|1,512|1,395|1,338
  Gross profit|968|820|752
Operating expenses:
  Selling, general and administrative|431|402|388
  Research and development|118|109|97
  Impairment of goodwill|-|24|-
Operating income|419|285|267
Interest expense|(38)|(41)|(44)
Income before income taxes|381|244|223
Provision for income taxes|84|56|49
Net income|$297|$188|$174
Earnings per share:
  Basic|$3.71|$2.35|$2.19
  Diluted|$3.66|$2.32|$2.16
"""
BALANCE = """
|2025|2024
Current assets:
  Cash and cash equivalents|$356|$241
  Accounts receivable, net|318|296
  Inventories|402|438
    Total current assets|1,076|975
Property, plant and equipment, net|1,204|1,122
Goodwill|310|310
Total assets|$2,590|$2,407
Current liabilities:
  Accounts payable|$214|$198
  Current portion of long-term debt|50|50
  Accrued liabilities|176|161
    Total current liabilities|440|409
Long-term debt|620|670
Total liabilities|1,060|1,079
Total shareholders' equity|1,530|1,328
"""
CASH_FLOW = """
|2025|2024|2023
Cash flows from operating activities:
  Net income|$297|$188|$174
  Depreciation and amortization|105|98|94
  Inventories|36|(22)|(15)
  Other, net|21|30|(3)
Net cash provided by operating activities|459|294|250
Cash flows from investing activities:
  Purchases of property, plant and
    equipment|(187)|(143)|(131)
Net cash used in investing activities|(187)|(143)|(131)
Cash flows from financing activities:
  Repayment of debt|(50)|(50)|(50)
  Dividends paid|(107)|(64)|(60)
Net cash used in financing activities|(157)|(114)|(110)
"""
SEGMENTS = """
|2025|2024
Lights|$1,310|$1,245
Buoys|745|660
Services (1)|425|310
Total|$2,480|$2,215
"""
HANDBOOK = """\
# Staff Handbook

## Leave

Full-time staff get 27 days of paid leave a year, in addition to public holidays. Up to 5 unused days may be carried
into the next year.

## Expenses

Claims must be filed within 60 days. Questions go to expenses@harbourlight.example.

| Item | Daily limit |
|---|---|
| Hotel | $180 |
| Meals | $65 |

## Remote work

Staff may work from home on two days a week if their manager agrees.
"""
