"""Downloads one pinned file, resuming where an earlier try stopped."""

import io
import logging
import os
import time
from pathlib import Path
from typing import Any, BinaryIO, cast

from pincite.domain.errors import ModelError
from pincite.inference.catalogue import Entry, SourceFile
from pincite.inference.installed import sha256_of
from pincite.inference.preparation.progress import Progress

RETRY_PAUSES = (0.5, 2.0, 5.0)
_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}
# huggingface_hub reads these when it is imported.
os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_PROGRESS_BARS="1")
os.environ.setdefault("HF_HUB_DOWNLOAD_TIMEOUT", "60")


class _InterruptedTransferError(Exception):
    """A failure that another try may mend."""


class _Partial(io.FileIO):
    """Reports its growth, and takes no more than the pinned size."""

    def __init__(self, path: Path, source: SourceFile, progress: Progress) -> None:
        super().__init__(path, "a")
        self._source, self._progress = source, progress

    def write(self, data: Any) -> int:
        source, rest = self._source, memoryview(data)
        if self.tell() + len(rest) > source.size:
            raise ModelError(f"The server's {source.path} has more than the {source.size:,} bytes that are pinned.")
        while rest:
            rest = rest[super().write(rest) :]
        self._progress(f"Downloading {source.path}", self.tell(), source.size)
        return len(data)


def download(entry: Entry, source: SourceFile, target: Path, progress: Progress) -> None:
    """Leave `target` either absent or with the pinned checksum."""
    if matches(target, source):
        return
    from huggingface_hub import hf_hub_url

    endpoint = os.environ.get("HF_ENDPOINT", "").rstrip("/") or None
    url = hf_hub_url(entry.repository, source.path, revision=entry.revision, endpoint=endpoint)
    target.unlink(missing_ok=True)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(target.name + ".part")
    resumed = _size(partial) > 0
    _complete(url, source, partial, progress)
    if matches(partial, source):
        partial.replace(target)
        return
    size = _size(partial)
    partial.unlink()
    if not resumed:
        fault = "does not match its pinned SHA-256 checksum" if size == source.size else f"has {size:,} bytes"
        raise ModelError(f"{source.path} from {url} {fault}, so it was discarded.")
    # The fault may lie in the bytes that an earlier run left.
    download(entry, source, target, progress)


def matches(path: Path, source: SourceFile) -> bool:
    return os.path.isfile(path) and path.stat().st_size == source.size and sha256_of(path) == source.sha256


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _complete(url: str, source: SourceFile, partial: Path, progress: Progress) -> None:
    """The library tries again after a broken connection, but not when a server is busy."""
    pauses = list(RETRY_PAUSES)
    while _size(partial) < source.size:
        try:
            _transfer(url, source, partial, progress)
            return
        except _InterruptedTransferError as error:
            if not pauses:
                raise _unreachable(url, error) from error
            time.sleep(pauses.pop(0))


def _transfer(url: str, source: SourceFile, partial: Path, progress: Progress) -> None:
    """`hf_hub_download` would throw away an unfinished file, and would tell the hub about this machine."""
    import httpx2
    from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
    from huggingface_hub.file_download import http_get

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    progress(f"Downloading {source.path}", _size(partial), source.size)
    try:
        with _Partial(partial, source, progress) as file:
            http_get(
                url,
                cast(BinaryIO, file),
                resume_size=_size(partial),
                expected_size=source.size,
                headers={"User-Agent": "pincite"},
            )
    except HfHubHTTPError as error:
        answer = f"the server answered {error.response.status_code} {error.response.reason_phrase}"
        if error.response.status_code in _PASSING_STATUSES:
            raise _InterruptedTransferError(answer) from error
        raise ModelError(f"Cannot download {url}: {answer}.") from error
    except (httpx2.UnsupportedProtocol, httpx2.InvalidURL) as error:
        raise ModelError(f"Cannot download {url}: {error} Check HF_ENDPOINT.") from error
    except (httpx2.HTTPError, OfflineModeIsEnabled) as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise ModelError(f"Cannot download {url}: {error}. Set SSL_CERT_FILE to your certificates.") from error
        raise _unreachable(url, error) from error
    except OSError as error:
        if error.errno:  # Without one it is the library's word for a wrong size, which the caller reports.
            raise


def _unreachable(url: str, error: Exception) -> ModelError:
    return ModelError(
        f"Cannot download {url}: {error}. Run the command again to resume. On a machine with no network, "
        "copy the model folder from one that has fetched it, or use `pincite models import FILE`."
    )
