"""A firm's folder and library, held against the model after every operation.

Where an operation was cut short, the model looks at whether it happened, and then expects all that follows from it.
"""

import copy
import dataclasses
import io
import re
import shutil
from collections import Counter
from hashlib import sha256
from zipfile import ZipFile, ZipInfo

import pytest

from pincite import Account, Pincite, PinciteError, TraceQuery, UsageError, Workspace
from pincite.service.exports.terms import export_term_report
from pincite.system import host
from tests.stateful import papers
from tests.stateful.faults import Killed
from tests.stateful.model import Model, is_in

POLICY = f"g, user:{host.current_account().name}, admin\np, al, **, *, allow\np, al, **, audit, allow\n"
PACK = "board/pack.pdf"
PAGE_RULE = f"p, al, firm/{PACK}#2, *, deny\n"
MARKER = re.compile(r"zq\d+x")
FOLDERS = ("open", "Matter #12")


class Firm:
    OPERATIONS = ("add", "rename", "copy", "grant", "revoke", "release", "hold", "lift", "purge", "backup", "restore")
    OPERATIONS += ("unmount", "convert", "shift", "export", "hold_folder", "lift_folder")

    def __init__(self, root, chance):
        self.root, self.folder, self.chance = root, root / "firm", chance
        self.model, self.saved, self.made = Model({}), None, 0
        self.pack_pages, self.has_lost_a_page = set(papers.pack_pages()), False
        self.brought_back = set()
        (home := root / "home").mkdir(parents=True)
        (home / "policy.csv").write_text(POLICY + PAGE_RULE)
        for folder in (*FOLDERS, "board"):
            (self.folder / folder).mkdir(parents=True)
        (self.folder / PACK).write_bytes(papers.pack())
        self.open(home)

    def open(self, home):
        self.home, workspace = home, Workspace(home, embedder=lambda: None)
        self.admin, self.al = Pincite(workspace), Pincite(workspace, account=Account("al"))

    def step(self, operation, failing):
        """`failing` is the context in which the operation's writes may fail."""
        before = self.model.under_hold()
        getattr(self, operation)(lambda call: self._attempt(call, failing))
        self.check({} if operation == "restore" else before)

    def _attempt(self, call, failing):
        try:
            with failing:
                call()
        except Killed:
            self.open(self.home)
        except (PinciteError, OSError):
            pass
        else:
            return True
        return False

    # Operations

    def write(self, path=None):
        self.made += 1
        self._save(f"zq{self.made}x", path or self._new_path(".txt"))

    def _save(self, marker, path, misspelt=False):
        path.write_bytes(data := papers.memo(marker, path.suffix, misspelt=misspelt))
        self.model.markers[sha256(data).hexdigest()] = marker

    def add(self, attempt):
        """A new file, or a new version of one."""
        self.write(self._pick([None, None, *self._files("*.txt")]))
        self._scan(attempt)

    def rename(self, attempt):
        file = self._pick(self._files("*.*"))
        file.rename(self._new_path(file.suffix))
        self._scan(attempt)

    def copy(self, attempt):
        file = self._pick(self._files("*.txt"))
        if self.chance.random() < 0.5:
            shutil.copy(file, self._new_path(".txt"))
        else:
            with ZipFile(self._new_path(".zip"), "w") as archive:
                archive.writestr(ZipInfo(f"inside{self.made}.txt"), file.read_bytes())
        self._scan(attempt)

    def convert(self, attempt):
        """A memo is saved in another format, or with one letter changed."""
        (marker,) = MARKER.findall(self._pick(self._files("*.txt")).read_text())
        ending = self.chance.choice([".txt", ".html", ".docx", ".md"])
        self._save(marker, self._new_path(ending), misspelt=ending == ".txt" or self.chance.random() < 0.3)
        # Purged words may come back in a new file, and a killed `add` leaves a part of what a finished one would.
        if any(self.model.markers.get(content) == marker for content in self.model.erased):
            self.brought_back = self.brought_back | {marker}
        self._scan(attempt)

    def shift(self, attempt):
        """The board's pack is saved with its pages in other places, sometimes under another name."""
        path = self.folder / PACK
        target, pages = (
            path if self.chance.random() < 0.7 else path.with_stem("pack v2"),
            papers.pack_pages(self.chance),
        )
        target.write_bytes(papers.pdf(*pages))
        self.has_lost_a_page = self.has_lost_a_page or not self.pack_pages <= set(pages)
        self.pack_pages = self.pack_pages | set(pages)
        self._scan(attempt)

    def unmount(self, attempt):
        share, away = self.folder / self.chance.choice(FOLDERS), self.root / "away"
        share.rename(away)
        if self.chance.random() < 0.7:
            share.mkdir()
        self._scan(attempt)
        away.replace(share)
        # Only a file that had been moved out, unseen by an earlier scan, may go.
        listed = self._listing()
        for name, content in self.model.listed.items():
            assert not is_in(name, f"firm/{share.name}") or name in listed or content in listed.values(), name

    def export(self, attempt):
        """Over one of the firm's files, and twice to a new one."""
        source, report = self._pick(self._files("*.*")), self.root / "terms.csv"
        before = source.read_bytes()
        with pytest.raises(UsageError, match="left alone"):
            self.admin.export_trace(source)
        assert source.read_bytes() == before
        report.unlink(missing_ok=True)
        export_term_report(self.admin, found := self.admin.term_report(["codeword"]), report)
        whole = report.read_bytes()
        attempt(lambda: export_term_report(self.admin, found, report))
        assert report.read_bytes() == whole

    def _scan(self, attempt):
        if attempt(lambda: self.admin.add([self.folder], text_only=True)):
            self.admin.grep("codeword")  # So that the trace holds every text under the name that it has now.

    def grant(self, attempt):
        folder = [f"firm/{FOLDERS[1]}"] * any(FOLDERS[1] in name for name in self.model.listed)
        if target := self._pick([*self.model.listed, *folder]):
            # The short name if it is unique, as `read` takes it.
            short = target.rpartition("/")[2]
            typed = short if sum(name.endswith(f"/{short}") for name in self.model.listed) == 1 else target
            if attempt(lambda: self.admin.grant(["p", "al", typed, "*", "deny"])) or self._is_in_policy(target):
                self.model.denied.add(target)

    def revoke(self, attempt):
        if target := self._pick(sorted(self.model.denied)):
            line = ["p", "al", target + "/**" * target.endswith(FOLDERS[1]), "*", "deny"]
            if attempt(lambda: self.admin.revoke(line)) or not self._is_in_policy(target):
                self.model.denied.remove(target)

    def release(self, attempt):
        model = self.model
        copies = [n for n in model.listed if not model.denies_on(n) and model.is_surely_closed(n)]
        if name := self._pick(copies):
            inside = [each for each in model.listed if is_in(each, name)]
            model.maybe_released |= {entry for each in inside for entry in model.following(each, surely=False)}
            lifted = {e for each in inside if not model.denies_on(each) for e in model.following(each, surely=True)}
            if attempt(lambda: self.admin.release_copies([name])):
                model.released |= lifted

    def hold(self, attempt):
        """Not one that its folder's hold covers, since it could not be told whether a cut run had placed it."""
        if name := self._pick(sorted(self.model.listed.keys() - self.model.placed())):
            is_done = attempt(lambda: self.admin.place_hold([name], "Dispute"))
            if is_done or name in self._placed_holds():
                self.model.held |= {each for each in self.model.listed if is_in(each, name)}

    def lift(self, attempt):
        model = self.model
        name = self._pick(sorted(model.placed()))
        if name and (attempt(lambda: self.admin.lift_hold([name])) or name not in self._placed_holds()):
            freed = {each for each in model.placed() if is_in(each, name)}
            model.held -= freed
            model.held_folders = {folder: exempt | freed for folder, exempt in model.held_folders.items()}

    def hold_folder(self, attempt):
        model, folder = self.model, f"firm/{self.chance.choice(FOLDERS)}"
        if folder in model.held_folders or not (inside := {name for name in model.listed if is_in(name, folder)}):
            return
        if attempt(lambda: self.admin.place_hold([folder], "Dispute")) or folder in self._held_folders():
            model.held |= inside
            model.held_folders[folder] = set()

    def lift_folder(self, attempt):
        model, folder = self.model, self._pick(sorted(self.model.held_folders))
        if folder and (attempt(lambda: self.admin.lift_hold([folder])) or folder not in self._held_folders()):
            model.held -= {name for name in model.held if is_in(name, folder)}
            del model.held_folders[folder]

    def purge(self, attempt):
        model = self.model
        if name := self._pick([name for name in model.listed if ".zip/" not in name]):
            is_done = attempt(lambda: self.admin.remove([name], confirm=bool, purge=True))
            listed = self._listing()
            if is_done or name not in listed:
                contents = {content for each, content in model.had if f"{each}/".startswith(f"{name}/")}
                model.purged |= {each for each, _ in model.had if is_in(each, name)}
                model.erased |= contents - set(listed.values())

    def backup(self, attempt):
        file = io.BytesIO()
        if attempt(lambda: self.admin.backup(file.write)):
            self.saved = file.getvalue(), copy.deepcopy(self.model)

    def restore(self, attempt):
        if self.saved:
            archive, model = self.saved
            self.made += 1
            self.open(self.root / f"home{self.made}")
            self.admin.documents()
            if not attempt(lambda: self.admin.restore(io.BytesIO(archive).read)) and not self._listing():
                self.admin.restore(io.BytesIO(archive).read)
            self.model = dataclasses.replace(copy.deepcopy(model), markers=self.model.markers)
            assert self._listing() == model.listed

    # What must hold after every step

    def check(self, held_before):
        model, listed = self.model, self._listing()
        left = {(name, content) for name, content in model.listed.items() - listed.items() if model.denies_on(name)}
        model.left_closed |= left
        model.departures.update(name for name, _ in left)
        model.listed = listed
        model.had |= listed.items()
        self._check_closed()
        self._check_held(held_before)
        self._check_erased()
        verification = self.admin.verify_trace()
        assert verification.ok, verification.problem

    def _check_closed(self):
        model = self.model
        closed, surely_open = (
            set(filter(test, model.listed)) for test in (model.is_surely_closed, model.is_surely_open)
        )
        matches = self.al.grep(f"codeword|{papers.PACK_SECRET}|{papers.LAST_PAGE}", regex=True)
        shown = {document.name for document in self.al.documents() if not is_in(document.name, "firm/board")}
        assert surely_open <= shown <= model.listed.keys() - closed
        assert {m.document for m in matches if "codeword" in m.text} == {n for n in shown if not n.endswith(".zip")}
        assert papers.PACK_SECRET not in repr(matches)
        # A page that was closed by its number and is then dropped may have been rewritten, so all stays closed.
        assert self.has_lost_a_page or f"firm/{PACK}" in {m.document for m in matches}
        # The trace has text under names that are gone. Text that was ever released is open under that name, and so
        # may be a copy in another format that had gone before the deny came.
        released = {model.text_of(content) for _, content, _ in model.maybe_released}
        formats = Counter(map(model.text_of, {content for _, content in model.had}))
        secret = {text for name in closed if formats[text := model.text_of(model.listed[name])] == 1} - released
        traced = self.al.search_trace(TraceQuery(event="release", tool="grep"))
        assert secret.isdisjoint(MARKER.findall(repr([matches, [record.text for record in traced]])))

    def _check_held(self, before):
        held = self.model.under_hold()
        assert self._placed_holds() == self.model.placed()
        assert before.items() <= self.model.listed.items()
        for name, content in held.items():
            assert sha256((self.home / "originals" / content).read_bytes()).hexdigest() == content
            if marker := self.model.markers.get(content):
                assert marker in self.admin.read(name)[1][0].text

    def _check_erased(self):
        model = self.model
        assert model.erased.isdisjoint(model.listed.values())
        assert not [*self.home.glob(".scratch"), *self.home.glob(".restoring")]
        remaining = {
            model.text_of(content) for _, content in model.had if content not in model.erased
        } | self.brought_back
        if markers := {model.markers[content] for content in model.erased if content in model.markers} - remaining:
            # An archive that is added later keeps its own bytes, and `add` says so.
            for path in self.home.rglob("*"):
                if path.is_file() and not (data := path.read_bytes()).startswith(b"PK"):
                    assert not [marker for marker in markers if marker.encode() in data], path

    def _listing(self):
        return {d.name: d.sha256 for d in self.admin.documents() if not is_in(d.name, "firm/board")}

    def _placed_holds(self):
        return {hold.document for hold in self.admin.holds() if not hold.copy_of and hold.document != hold.scope}

    def _held_folders(self):
        return {hold.scope for hold in self.admin.holds()}

    def _is_in_policy(self, target):
        return bool(re.search(rf", {re.escape(target)}(/\*\*)?,", (self.home / "policy.csv").read_text()))

    def _files(self, pattern):
        return sorted(path for folder in FOLDERS for path in (self.folder / folder).glob(pattern))

    def _new_path(self, ending):
        self.made += 1
        return self.folder / self.chance.choice(FOLDERS) / f"file{self.made}{ending}"

    def _pick(self, options):
        return self.chance.choice(options) if options else None
