"""A small fictional library, for `make demo` and for the tests."""
