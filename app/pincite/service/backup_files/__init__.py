"""Backups in the age format. They are sealed and opened by the caller, so no secret goes to the service."""
