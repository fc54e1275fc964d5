from pincite.domain.errors import CancelledError
from pincite.service.readiness import warm_up
from tests.conftest import open_pincite
from tests.scripted import ScriptedChat


class Preparing(ScriptedChat):
    prepared = ()

    def prepare(self, prompt, on_reading, should_stop):
        self.prepared += (prompt.name,)
        if should_stop():
            raise CancelledError("Stopped.")


def test_warming_up_reads_the_prompt_that_questions_begin_with(tmp_path):
    warm_up(open_pincite(tmp_path, chat := Preparing()).workspace, lambda: False)
    assert chat.prepared == ("kind",)


def test_closing_while_that_prompt_is_read_is_no_error(tmp_path):
    warm_up(open_pincite(tmp_path, chat := Preparing()).workspace, lambda: bool(chat.prepared))
    assert chat.prepared == ("kind",)
