from unittest.mock import Mock

import pytest

from pincite.domain.errors import ModelError
from pincite.inference.llama import kernel_name, native


@pytest.fixture
def bundled(monkeypatch):
    """llama.cpp as a bundle has it, with no kernel until one is loaded."""
    native.start()
    ggml = Mock()
    monkeypatch.setattr("llama_cpp.llama_cpp._lib", ggml)
    monkeypatch.setattr("llama_cpp.llama_backend_init", ggml.llama_backend_init)
    return ggml


def test_the_kernel_is_loaded_from_the_packages_own_folder(bundled):
    bundled.ggml_backend_reg_count.side_effect = [0, 1]
    native.start.__wrapped__()
    (folder,) = bundled.ggml_backend_load_all_from_path.call_args.args
    assert folder.startswith(b"/") and folder.endswith(b"/llama_cpp/lib")


def test_without_a_kernel_llama_cpp_is_not_left_to_search_the_working_folder(bundled):
    bundled.ggml_backend_reg_count.return_value = 0
    with pytest.raises(ModelError, match="runs on this processor"):
        native.start.__wrapped__()
    bundled.llama_backend_init.assert_not_called()


def test_a_kernel_is_named_for_its_newest_instructions(monkeypatch):
    monkeypatch.setattr("llama_cpp.llama_print_system_info", lambda: b"CPU : AVX = 1 | AVX_VNNI = 1 | AVX2 = 1 | ")
    assert kernel_name() == "AVX_VNNI"
