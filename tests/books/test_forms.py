from pincite.domain.reviews import Column
from pincite.review.checklists import load_checklist

LABELS = {"supplier": "Supplier", "billed": "Bill to", "invoice number": "Invoice no", "invoice date": "Date"}
LABELS |= {"subtotal": "Subtotal", "VAT": "Vat 20%", "total due": "Total due"}


def test_values_are_found_beside_and_under_their_labels(pincite, chat):
    chat.replies["label"] = lambda p: any(
        word in p.user and p.user.endswith(f": {own}") for word, own in LABELS.items()
    )
    cells = pincite.review(load_checklist("invoice"), scope=["books/invoices/2.pdf"])
    assert [cell.value for cell in cells] == [
        *("Acme Ltd", "Us Ltd", "X-9", None),
        *("2023-01-03", None),
        *("£50.00", "£10.00", "£60.00"),  # Not the total that is printed in white.
    ]
    assert cells[-1].citations[0].box and cells[3].status == "not_found"


def test_a_label_is_weighed_once_for_all_the_forms_that_have_it(pincite, chat):
    chat.replies["label"] = lambda prompt: prompt.user.endswith("Bill to")
    cells = pincite.review([Column("who", "text", "Who is billed?")], scope=["books/invoices"])
    asked = [prompt.user for prompt in chat.asked("label")]
    assert [cell.value for cell in cells] == ["Us Ltd"] * 3 and len(asked) == len(set(asked))
