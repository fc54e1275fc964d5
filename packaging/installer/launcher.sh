#!/bin/sh
# Runs the release that holds this file. The real path is used so that an upgrade does not change a running program.
self=$(readlink -f -- "$0")
release=${self%/*}

# The caller's own Python setup must reach neither Pincite nor the readers that it starts.
unset PYTHONHOME PYTHONPATH PYTHONPLATLIBDIR
export PYTHONNOUSERSITE=1
export PINCITE_MODELS="${PINCITE_MODELS:-${release%/releases/*}/models}"
exec "$release/runtime/bin/python3" -P "$release/runtime/bin/pincite" "$@"
