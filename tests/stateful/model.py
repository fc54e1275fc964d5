"""A plain model of what must stay closed, held and erased. It knows nothing of how the product keeps its promises."""

from collections import Counter
from dataclasses import dataclass, field

FORMER_VERSIONS_FOLLOWED = 3


def is_in(name, target):
    return f"{name}/".startswith(f"{target}/")


@dataclass
class Model:
    markers: dict
    """The codeword in each content. Those that share one are the same text in another format, or a letter apart."""
    listed: dict = field(default_factory=dict)
    """Each document's hash."""
    denied: set = field(default_factory=set)
    """Documents and folders."""
    left_closed: set = field(default_factory=set)
    """A name and its hash, where a deny covered the name when that content left it."""
    departures: Counter = field(default_factory=Counter)
    released: set = field(default_factory=set)
    maybe_released: set = field(default_factory=set)
    held: set = field(default_factory=set)
    held_folders: dict = field(default_factory=dict)
    """Each with the documents that have been let go."""
    had: set = field(default_factory=set)
    purged: set = field(default_factory=set)
    erased: set = field(default_factory=set)

    def text_of(self, content):
        return self.markers.get(content, content)

    def denies_on(self, name):
        return {target for target in self.denied if is_in(name, target)}

    def following(self, name, surely):
        """The text of a former version is surely followed only until it is purged, or several others have come."""
        content = self.listed[name]

        def has_text(other, former):
            is_recent = self.departures[other] <= FORMER_VERSIONS_FOLLOWED
            return not surely or (is_recent and other not in self.purged and former not in self.erased)

        texts = {*self.listed.items(), *(each for each in self.left_closed if has_text(*each))}
        sources = {other for other, each in texts if self.text_of(each) == self.text_of(content)}
        sources |= {other for other, each in self.left_closed if each == content}
        return {(name, content, target) for source in sources for target in self.denies_on(source)}

    def is_surely_closed(self, name):
        return bool(self.denies_on(name) or self.following(name, surely=True) - self.maybe_released)

    def is_surely_open(self, name):
        return not (self.denies_on(name) or self.following(name, surely=False) - self.released)

    def placed(self):
        later = ((name, *each) for name in self.listed for each in self.held_folders.items())
        return self.held | {name for name, folder, exempt in later if is_in(name, folder) and name not in exempt}

    def under_hold(self):
        placed = self.placed()
        texts = {self.text_of(content) for name, content in self.listed.items() if any(is_in(name, h) for h in placed)}
        return {name: content for name, content in self.listed.items() if self.text_of(content) in texts}
