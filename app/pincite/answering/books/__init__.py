"""The firm's own books: ledgers, budgets, reconciliations and tie-outs."""
