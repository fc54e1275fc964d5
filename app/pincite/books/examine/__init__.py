"""Audit tests of a ledger or a set of accounts. No model is used."""
