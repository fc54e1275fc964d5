"""The policy, the trace, health and backups, for those who answer for them."""
