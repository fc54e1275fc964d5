"""A firm's folder and library, with a plain model of what must stay closed, held and erased.

The model knows nothing of how the product keeps its promises. Where an operation was cut short, it looks at whether the
operation happened, and then expects all that follows from it.
"""

import copy
import io
import re
import shutil
from dataclasses import dataclass, field
from hashlib import sha256
from zipfile import ZipFile, ZipInfo

from pincite import Account, Pincite, PinciteError, TraceQuery, Workspace
from pincite.system import host
from tests.stateful.faults import Killed

POLICY = f"g, user:{host.current_account().name}, admin\np, al, **, *, allow\np, al, **, audit, allow\n"
MARKER = re.compile(r"zq\d+x")
FOLDERS = ("open", "Matter #12")


def text_of(marker):
    return f"The codeword is {marker}.".encode()


@dataclass
class Model:
    listed: dict = field(default_factory=dict)
    """Each document's hash."""
    denied: set = field(default_factory=set)
    """Documents and folders."""
    left_closed: set = field(default_factory=set)
    """A name and its hash, where a deny covered the name when that content left it."""
    released: set = field(default_factory=set)
    maybe_released: set = field(default_factory=set)
    held: set = field(default_factory=set)
    had: set = field(default_factory=set)
    erased: set = field(default_factory=set)

    def denies_on(self, name):
        return {target for target in self.denied if f"{name}/".startswith(f"{target}/")}

    def following(self, name):
        sources = (
            other for other, content in {*self.listed.items(), *self.left_closed} if content == self.listed[name]
        )
        return {(name, self.listed[name], target) for source in sources for target in self.denies_on(source)}

    def is_closed(self, name, released):
        return bool(self.denies_on(name) or self.following(name) - released)

    def under_hold(self):
        placed = {
            content for name, content in self.listed.items() if any(f"{name}/".startswith(f"{h}/") for h in self.held)
        }
        return {name: content for name, content in self.listed.items() if content in placed}


class Firm:
    OPERATIONS = ("add", "rename", "copy", "grant", "revoke", "release", "hold", "lift", "purge", "backup", "restore")

    def __init__(self, root, chance):
        self.root, self.folder, self.chance = root, root / "firm", chance
        self.model, self.markers, self.saved, self.made = Model(), {}, None, 0
        (home := root / "home").mkdir(parents=True)
        (home / "policy.csv").write_text(POLICY)
        for folder in FOLDERS:
            (self.folder / folder).mkdir(parents=True)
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
        marker = f"zq{self.made}x"
        self.markers[sha256(text_of(marker)).hexdigest()] = marker
        (path or self._new_path(".txt")).write_bytes(text_of(marker))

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
        copies = [n for n in model.listed if not model.denies_on(n) and model.is_closed(n, model.maybe_released)]
        if name := self._pick(copies):
            inside = (each for each in model.listed if f"{each}/".startswith(f"{name}/") and not model.denies_on(each))
            lifted = {entry for each in inside for entry in model.following(each)}
            model.maybe_released |= lifted
            if attempt(lambda: self.admin.release_copies([name])):
                model.released |= lifted

    def hold(self, attempt):
        if name := self._pick(list(self.model.listed)):
            is_done = attempt(lambda: self.admin.place_hold([name], "Dispute"))
            if is_done or name in self._placed_holds():
                self.model.held |= {each for each in self.model.listed if f"{each}/".startswith(f"{name}/")}

    def lift(self, attempt):
        name = self._pick(sorted(self.model.held))
        if name and (attempt(lambda: self.admin.lift_hold([name])) or name not in self._placed_holds()):
            self.model.held -= {each for each in self.model.held if f"{each}/".startswith(f"{name}/")}

    def purge(self, attempt):
        model = self.model
        if name := self._pick([name for name in model.listed if ".zip/" not in name]):
            is_done = attempt(lambda: self.admin.remove([name], confirm=bool, purge=True))
            listed = self._listing()
            if is_done or name not in listed:
                contents = {content for each, content in model.had if f"{each}/".startswith(f"{name}/")}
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
            self.model = copy.deepcopy(model)
            assert self._listing() == model.listed

    # What must hold after every step

    def check(self, held_before):
        model, listed = self.model, self._listing()
        model.left_closed |= {
            (n, content) for n, content in model.listed.items() - listed.items() if model.denies_on(n)
        }
        model.listed = listed
        model.had |= listed.items()
        self._check_closed()
        self._check_held(held_before)
        self._check_erased()
        verification = self.admin.verify_trace()
        assert verification.ok, verification.problem

    def _check_closed(self):
        model = self.model
        closed = {name for name in model.listed if model.is_closed(name, model.maybe_released)}
        surely_open = {name for name in model.listed if not model.is_closed(name, model.released)}
        shown, matches = {document.name for document in self.al.documents()}, self.al.grep("codeword")
        assert surely_open <= shown <= model.listed.keys() - closed
        assert {match.document for match in matches} == {name for name in shown if name.endswith(".txt")}
        # The trace has text under names that are gone. Content that was ever released is open under that name.
        released = {content for _, content, _ in model.maybe_released}
        secret = {self.markers.get(model.listed[name]) for name in closed if model.listed[name] not in released}
        traced = self.al.search_trace(TraceQuery(event="release", tool="grep"))
        assert secret.isdisjoint(MARKER.findall(repr([matches, [record.text for record in traced]])))

    def _check_held(self, before):
        held = self.model.under_hold()
        assert self._placed_holds() == self.model.held
        assert before.items() <= self.model.listed.items()
        for name, content in held.items():
            assert sha256((self.home / "originals" / content).read_bytes()).hexdigest() == content
            if marker := self.markers.get(content):
                assert marker in self.admin.read(name)[1][0].text

    def _check_erased(self):
        model = self.model
        assert model.erased.isdisjoint(model.listed.values())
        assert not [*self.home.glob(".scratch"), *self.home.glob(".restoring")]
        if markers := {self.markers[content] for content in model.erased if content in self.markers}:
            # An archive that is added later keeps its own bytes, and `add` says so.
            for path in self.home.rglob("*"):
                if path.is_file() and not (data := path.read_bytes()).startswith(b"PK"):
                    assert not [marker for marker in markers if marker.encode() in data], path

    def _listing(self):
        return {document.name: document.sha256 for document in self.admin.documents()}

    def _placed_holds(self):
        return {hold.document for hold in self.admin.holds() if not hold.copy_of}

    def _is_in_policy(self, target):
        return bool(re.search(rf", {re.escape(target)}(/\*\*)?,", (self.home / "policy.csv").read_text()))

    def _files(self, pattern):
        return sorted(self.folder.glob(f"*/{pattern}"))

    def _new_path(self, ending):
        self.made += 1
        return self.folder / self.chance.choice(FOLDERS) / f"file{self.made}{ending}"

    def _pick(self, options):
        return self.chance.choice(options) if options else None
