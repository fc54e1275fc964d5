"""A lane's limits come from the model's profile, unless the settings or the request give others."""

import pytest

from pincite.answering.limits import Resources
from pincite.domain.errors import PinciteError
from pincite.domain.settings import Lane, load_settings

FORMER = "[deep]\nmax_steps = 12\nmax_seconds = 240\nmax_tokens = 4000\nevidence_share = 0.8\nleast_coverage = 0.3"


def deep_lane(home, profile, text=""):
    (home / "settings.toml").write_text(f'[models]\nprofile = "{profile}"\n{text}')
    return Resources(load_settings(home), None, None, None).settings.deep


def test_the_profile_gives_what_the_settings_do_not(tmp_path):
    assert deep_lane(tmp_path, "small").max_seconds == 120
    assert deep_lane(tmp_path, "large", "[deep]\nmax_tokens = 4000") == Lane(30, 300, 4000)


def test_a_file_of_the_last_release_keeps_only_what_was_chosen(tmp_path):
    assert deep_lane(tmp_path, "large", f"server_evidence_tokens = 900\n{FORMER}") == Lane(12, 300, 100_000)


@pytest.mark.parametrize(
    ("profile", "text", "cause"), [("huge", "", "must be small or large"), ("small", "x = 1", "`x`")]
)
def test_what_is_unknown_is_named(tmp_path, profile, text, cause):
    with pytest.raises(PinciteError, match=cause):
        deep_lane(tmp_path, profile, text)
