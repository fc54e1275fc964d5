"""Answer from running text: clauses, verdicts, references and summaries."""
