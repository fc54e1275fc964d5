"""`add --scheduler` against a real scheduler and real workers on loopback."""

import datetime
import hashlib
import os
import socket
import subprocess
import sys
import zipfile
from contextlib import closing
from types import SimpleNamespace

import pymupdf
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from pincite.domain.errors import ClusterError, DeniedError, UsageError
from pincite.domain.settings import Cluster
from pincite.domain.system import Account
from pincite.ingest import pool
from tests.conftest import open_pincite

distributed = pytest.importorskip("distributed")

# Each worker notes the files that it is given, and dies on one that bears its own name.
PRELOAD = """
import os
from pincite.ingest.cluster import tasks

def dask_setup(worker):
    read = tasks.ReadingProcess.read
    def noting(process, request):
        with open({log!r}, "a") as log:
            print(worker.name, request.name, file=log)
        if request.name == "fatal.txt" and not os.path.exists({log!r} + ".died"):
            open({log!r} + ".died", "w").close()
            os._exit(1)
        return read(process, request)
    tasks.ReadingProcess.read = noting
    tasks.READER_VERSION -= worker.name == "old"
"""


def write_identity(path):
    """A certificate that is its own authority, and its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, path.stem)])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - (day := datetime.timedelta(1)), now + day)
    certificate = builder.add_extension(x509.BasicConstraints(True, None), True).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + secret)
    return str(path)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    identity, log = write_identity(folder / "site.pem"), folder / "log"
    (folder / "preload.py").write_text(PRELOAD.format(log=str(log)))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"tls://127.0.0.1:{probe.getsockname()[1]}"
    common = ["--tls-ca-file", identity, "--tls-cert", identity, "--tls-key", identity, "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--local-directory", folder]
    commands = [["scheduler", "--host", address]]
    commands += [[*worker, "--preload", folder / "preload.py", "--name", name] for name in ("a", "b", "old")]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": os.environ}
    processes = [subprocess.Popen([sys.executable, "-m", "dask", *each, *common], **quiet) for each in commands]
    try:
        security = distributed.Security(tls_ca_file=identity, tls_client_cert=identity, require_encryption=True)
        with distributed.Client(address, security=security, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(3, timeout=120)
        yield SimpleNamespace(address=address, identity=identity, log=log, folder=folder, processes=processes)
    finally:
        for process in processes:
            process.kill()
            process.wait()


def member(home, authority, identity=None, **options):
    home.mkdir(mode=0o700, exist_ok=True)
    own = identity or authority
    (home / "settings.toml").write_text(f"[cluster]\nauthority = '{authority}'\ncertificate = '{own}'\nkey = '{own}'")
    return open_pincite(home, **options)


def test_it_is_off_by_default_for_administrators_only_and_never_in_the_clear(library, docs, tmp_path, cluster):
    (docs / "a.txt").write_text("Rent is due monthly.")
    with pytest.raises(UsageError, match=r"\[cluster\]"):
        library.add([docs], scheduler=cluster.address)
    library.grant(["p", "bob", "docs/**", "add", "allow"])
    with pytest.raises(DeniedError, match="`admin`"):
        member(tmp_path / "home", cluster.identity, account=Account("bob")).add([docs], scheduler=cluster.address)
    with pytest.raises(UsageError, match="mutual TLS only"):
        member(tmp_path / "home", cluster.identity).add([docs], scheduler=cluster.address.replace("tls", "tcp"))
    with pytest.raises(ClusterError, match=r"cluster\.authority"):
        member(tmp_path / "home", tmp_path / "missing.pem").add([docs], scheduler=cluster.address)
    assert not cluster.log.exists() and not library.documents()


@pytest.mark.parametrize("distrusts", ["the client", "the scheduler"])
def test_each_side_must_know_the_others_certificate(docs, tmp_path, cluster, monkeypatch, distrusts):
    monkeypatch.setattr("pincite.ingest.cluster.scheduler._CONNECT_SECONDS", 0.5)
    stranger = write_identity(tmp_path / "stranger.pem")
    files = (stranger, cluster.identity) if distrusts == "the client" else (cluster.identity, stranger)
    with pytest.raises(ClusterError, match="over mutual TLS"):
        member(tmp_path / "home", *files).add([docs], scheduler=cluster.address)


def test_workers_read_as_this_machine_does_though_one_is_lost_and_one_is_old(docs, tmp_path, cluster, monkeypatch):
    (docs / "fatal.txt").write_text("Rent is due monthly.")
    with zipfile.ZipFile(docs / "box.zip", "w") as archive:
        archive.writestr("inner.txt", "Notice is sixty days.")
    with pymupdf.open() as document:
        document.new_page().insert_text((72, 72), "The deposit is three months of rent.")
        document.save(docs / "locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="open")
        document.embfile_add("annex.txt", b"The annex lists the fixtures.")
        document.save(docs / "lease.pdf")
    here, spread = open_pincite(tmp_path / "here"), member(tmp_path / "home", cluster.identity)
    here.add([docs], password="open")
    read_here, read = [], pool.ReadingProcess.read
    monkeypatch.setattr(pool.ReadingProcess, "read", lambda own, r: read_here.append(r) or read(own, r))

    report = spread.add([docs], password="open", scheduler=cluster.address)
    run = spread.runs(1)[0]

    def contents(pincite):
        return {d.name: (d.card, d.sha256, pincite.read(d.name)[1]) for d in pincite.documents()}

    assert contents(spread) == contents(here) and (report.added, report.failed) == (6, ())
    assert {request.name for request in read_here if not request.unpack_only} == {"docs/box.zip", "docs/locked.pdf"}
    given = [line.split() for line in cluster.log.read_text().splitlines()]
    assert sorted(worker for worker, name in given if name == "fatal.txt") == ["a", "b"]
    assert "old" not in dict(given) and any("was refused" in notice for notice in report.notices)
    sent = [record.facts for record in spread.records(run.id) if record.facts.get("tool") == "cluster"]
    hashed = {name: sha256 for facts in sent for name, sha256 in facts.get("sha256", {}).items()}
    assert {name.rpartition("/")[2] for name in hashed} == {name for _, name in given}
    assert hashed["docs/lease.pdf"] == hashlib.sha256((docs / "lease.pdf").read_bytes()).hexdigest()
    assert not list(cluster.folder.rglob("*.pdf")) and spread.verify_trace().ok


def test_when_the_last_worker_goes_what_was_read_is_kept(docs, tmp_path, cluster, monkeypatch):
    for number in range(30):
        (docs / f"{number}.txt").write_text(f"This is note {number}.")

    def stop_workers(progress):
        if progress.current:
            for process in cluster.processes[1:3]:
                process.kill()
            monkeypatch.setattr("pincite.ingest.cluster.scheduler.PATIENCE_SECONDS", 2)

    pincite = member(tmp_path / "home", cluster.identity)
    with pytest.raises(ClusterError, match="What was read is kept"):
        pincite.add([docs], scheduler=cluster.address, on_progress=stop_workers)
    assert 0 < (kept := len(pincite.documents())) < 30
    with pytest.raises(ClusterError, match="has no worker with"):
        pincite.add([docs], scheduler=cluster.address)
    assert pincite.add([docs]).added == 30 - kept


def test_a_lost_scheduler_is_named(cluster, monkeypatch):
    from pincite.ingest.cluster import scheduler

    monkeypatch.setattr(scheduler, "PATIENCE_SECONDS", 2)
    monkeypatch.setattr(scheduler, "_CONNECT_SECONDS", 2)
    with closing(scheduler.Scheduler(cluster.address, Cluster(*[cluster.identity] * 3))) as connected:
        cluster.processes[0].kill()
        with pytest.raises(ClusterError, match="no longer answers"):
            connected.read("a.txt", b"Rent is due monthly.", False)
