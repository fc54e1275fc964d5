"""The signed, append-only record of everything that the gate decides and releases."""
