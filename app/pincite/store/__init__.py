"""DuckDB is the authority; the LanceDB index and the kept originals follow it."""
