import pytest

from pincite.domain.errors import ModelMissingError
from pincite.inference.catalogue import encoders
from pincite.inference.encoder import Encoder
from pincite.service.readiness import warm_up
from tests.conftest import open_pincite


@pytest.mark.parametrize("stops_after", [1, 99])
def test_warming_up_loads_the_trained_models_until_it_is_stopped(tmp_path, monkeypatch, stops_after):
    def load(encoder):
        loaded.append(encoder)
        raise ModelMissingError("That is for the first question to report.")

    loaded = []
    monkeypatch.setattr(Encoder, "load", load)
    warm_up(open_pincite(tmp_path).workspace, lambda: len(loaded) >= stops_after)
    assert len(loaded) == min(stops_after, len(encoders()))
