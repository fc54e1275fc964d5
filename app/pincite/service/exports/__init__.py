"""What the user takes away, as files. Each export is put to the gate first."""
