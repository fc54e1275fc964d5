"""The command line. It shows events and results, and holds no logic."""
