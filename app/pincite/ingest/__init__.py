"""Find files, read them on all cores and hand them to the gate."""
