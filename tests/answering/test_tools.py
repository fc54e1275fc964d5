"""The tools that a capable model is given."""

import json

from tests.answering.test_figures import table

YEARS = "|2024|2023"
STATEMENT = "Revenue|900|800", "Operating expenses||", "Wages|500|480", "Operating income|400|320"
REPORT = f"""# Quillon Instruments plc

Annual report for the year ended 31 December 2024

## Consolidated income statement
{table(YEARS, *STATEMENT, "Income tax|100|80", "Net income|300|240")}

## Note 9. Other items
{table(YEARS, "Non-operating income||", "Rent received|7|6", "Total non-operating income|7|6")}

## Note 10. Stores in Ireland
{table(YEARS, "Revenue||", "Total revenue|90|70")}
"""


def test_a_short_list_of_figures_has_the_statement_s_own_row(add, pincite):
    add(quillon=REPORT)

    def found(item):
        rows = json.loads(pincite.use_tool("figures", {"item": f"Quillon 2024 {item}", "limit": 1}))
        return rows[0]["row"], rows[0]["value"]

    assert found("operating income") == ("Operating income", 400)
    assert found("revenue") == ("Revenue", 900)
    assert found("Ireland revenue") == ("Total revenue", 90)
    assert found("non-operating income") == ("Total non-operating income", 7)
