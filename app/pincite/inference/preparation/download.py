"""Downloads one pinned file, resuming where an earlier try stopped."""

import http.client
import os
import ssl
import time
import urllib.error
import urllib.request
from http import HTTPStatus
from pathlib import Path

from pincite.domain.errors import ModelError
from pincite.inference.catalogue import SourceFile
from pincite.inference.installed import sha256_of
from pincite.inference.preparation.progress import Progress

RETRY_PAUSES = (0.5, 2.0, 5.0)
_CHUNK_BYTES = 1 << 20
_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}


class _InterruptedTransferError(Exception):
    """A failure that another try may mend."""


def download(url: str, source: SourceFile, target: Path, progress: Progress) -> None:
    """Leave `target` either absent or with the pinned checksum."""
    if matches(target, source):
        return
    target.unlink(missing_ok=True)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(target.name + ".part")
    resumed = _size(partial) > 0
    _complete(url, source, partial, progress)
    if matches(partial, source):
        partial.replace(target)
        return
    partial.unlink()
    if not resumed:
        raise ModelError(f"{source.path} from {url} does not match its pinned SHA-256 checksum, so it was discarded.")
    # The fault may lie in the bytes that an earlier run left.
    download(url, source, target, progress)


def matches(path: Path, source: SourceFile) -> bool:
    return os.path.isfile(path) and path.stat().st_size == source.size and sha256_of(path) == source.sha256


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _complete(url: str, source: SourceFile, partial: Path, progress: Progress) -> None:
    failures = 0
    furthest = _size(partial)
    while _size(partial) < source.size:
        try:
            _transfer(url, source, partial, progress)
        except _InterruptedTransferError as error:
            if _size(partial) > furthest:
                failures, furthest = 0, _size(partial)
            if failures == len(RETRY_PAUSES):
                raise ModelError(
                    f"Cannot download {url}: {error}. Run the command again to resume. On a machine with no network, "
                    "copy the model folder from one that has fetched it, or use `pincite models import FILE`."
                ) from error
            time.sleep(RETRY_PAUSES[failures])
            failures += 1


def _transfer(url: str, source: SourceFile, partial: Path, progress: Progress) -> None:
    done = _size(partial)
    with _request(url, done) as response:
        if response.status != HTTPStatus.PARTIAL_CONTENT:
            done = 0
        if response.length is not None and done + response.length != source.size:
            raise ModelError(f"{url} has {done + response.length:,} bytes, but the catalogue pins {source.size:,}.")
        with partial.open("ab" if done else "wb") as file:
            while done < source.size:
                progress(f"Downloading {source.path}", done, source.size)
                done += file.write(_read(response, min(_CHUNK_BYTES, source.size - done)))
    progress(f"Downloading {source.path}", done, source.size)


def _request(url: str, start: int) -> http.client.HTTPResponse:
    headers = {"User-Agent": "pincite"} | ({"Range": f"bytes={start}-"} if start else {})
    setting = os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT", "")
    try:
        response: http.client.HTTPResponse = urllib.request.urlopen(
            urllib.request.Request(url, headers=headers), timeout=int(setting) if setting.isdecimal() else 60
        )
    except urllib.error.HTTPError as error:
        error.close()
        answer = f"the server answered {error.code} {error.reason}"
        if error.code in _PASSING_STATUSES:
            raise _InterruptedTransferError(answer) from error
        raise ModelError(f"Cannot download {url}: {answer}.") from error
    except (ValueError, http.client.InvalidURL) as error:
        raise ModelError(f"Cannot download {url}: {error}. Check HF_ENDPOINT.") from error
    except (OSError, http.client.HTTPException) as error:
        reason = error.reason if isinstance(error, urllib.error.URLError) else error
        if isinstance(reason, ssl.SSLCertVerificationError):
            raise ModelError(f"Cannot download {url}: {reason}. Set SSL_CERT_FILE to your certificates.") from error
        raise _InterruptedTransferError(reason) from error
    return response


def _read(response: http.client.HTTPResponse, size: int) -> bytes:
    """Keep the network's errors apart from the disk's, which are also `OSError`."""
    try:
        chunk = response.read1(size)
    except (OSError, http.client.HTTPException) as error:
        raise _InterruptedTransferError(error) from error
    if not chunk:
        raise _InterruptedTransferError("the connection closed early")
    return chunk
