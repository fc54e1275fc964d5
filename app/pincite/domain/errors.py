"""Failures whose message is written for the user and never quotes a document."""


class PinciteError(Exception):
    """Something the user can understand and usually mend."""

    exit_status = 1


class UsageError(PinciteError):
    """The request itself is malformed."""

    exit_status = 2


class NotFoundError(PinciteError):
    """No such document, page or run. An invisible document raises this too."""


class DeniedError(PinciteError):
    """The policy refuses an administrative action. Reading tools return a `Denial` instead."""

    exit_status = 4


class UnreadableFileError(PinciteError):
    """A file cannot be read faithfully."""


class StoreError(PinciteError):
    """The library cannot be opened or written."""


class StoreLostError(StoreError):
    """The library's database is missing, or is an older copy."""


class PolicyError(PinciteError):
    """The policy is unclear, so the gate is closed."""


class TraceError(PinciteError):
    """The trace cannot be written, so nothing is released."""


class ModelError(PinciteError):
    """A model cannot be fetched, loaded or run."""


class DamagedWeightsError(ModelError):
    """Trained weights that come with the package cannot be used."""

    @classmethod
    def of(cls, name: str, cause: str = "its weights do not match their checksum") -> "DamagedWeightsError":
        return cls(f"The trained model {name!r} is missing or damaged: {cause}. Install Pincite again.")


class ModelMissingError(ModelError):
    """A model is not installed."""


class ClusterError(PinciteError):
    """The Dask cluster cannot be used."""


class CancelledError(PinciteError):
    """The caller asked to stop."""
