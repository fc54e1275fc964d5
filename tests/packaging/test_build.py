import json
import zipfile

import pytest
from bundle import conda, signing
from bundle.commands import BuildError
from bundle.components import Component
from bundle.licences import write_licences
from bundle.llama import KERNELS, beyond_avx2, check_listings
from bundle.models import choose_models
from bundle.sbom import write_sbom
from bundle.wheels import describe_wheel
from cryptography.hazmat.primitives import serialization

from tests.packaging.fakes import KEY

LISTING = """\
   0:\tc4 e2 75 04 c2    \tvpmaddubsw %ymm2,%ymm1,%ymm0
   5:\tb8 62 00 00 00    \tmov    $0x62,%eax
   a:\t62 f1 74 48 58 c2 \tvaddps %zmm2,%zmm1,%zmm0
  10:\t62 f3 75 28 25 c2 01 \tvpternlogd $0x1,%ymm2,%ymm1,%ymm0
  17:\tc5 f8 92 c8       \tkmovw  %eax,%k1
  1b:\tc4 e2 75 50 c2    \t{vex} vpdpbusd %ymm2,%ymm1,%ymm0
"""
METADATA = """\
Name: Pincite
Classifier: License :: OSI Approved :: MIT License
Requires-Dist: Duck_DB>=2
Requires-Dist: pytest; extra == "dev"
Requires-Dist: tomli; python_version < "3.11"
"""


def test_newer_instructions_are_found_even_on_avx2_registers():
    assert [text.split()[0] for text in beyond_avx2(LISTING)] == ["vaddps", "vpternlogd", "kmovw", "{vex}"]


def listings():
    plain = LISTING.splitlines()[0]
    newer = (
        f"{LISTING}  20:\t62 f2 75 48 50 c2 \tvpdpbusd %zmm2,%zmm1,%zmm0\n  26:\t62 f2 76 48 52 c2 \tvdpbf16ps %zmm2"
    )
    kernels = {f"libggml-cpu-{name}.so": newer for name in KERNELS}
    return kernels | {"libggml-cpu-haswell.so": plain, "libllama.so": plain}


@pytest.mark.parametrize("name", ["libllama.so", "libggml-cpu-haswell.so"])
def test_only_the_newer_kernels_may_need_more_than_avx2(name):
    check_listings(listings().items())
    with pytest.raises(BuildError, match=f"{name} needs more than AVX2"):
        check_listings((listings() | {name: LISTING}).items())


def test_a_kernel_without_its_own_instructions_fails_the_build():
    with pytest.raises(BuildError, match="without the instructions of zen4"):
        check_listings((listings() | {"libggml-cpu-zen4.so": LISTING}).items())


def test_the_toolchain_matches_the_runtime():
    runtime = dict(pin.split("=")[:2] for pin in conda.read_pins("runtime"))
    assert conda.pinned_version("python") == runtime["python"]
    assert conda.pinned_version("gxx_linux-64") == runtime["libstdcxx"]


@pytest.fixture
def components(tmp_path):
    wheel = tmp_path / "pincite-1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("pincite-1.0.dist-info/METADATA", METADATA)
        archive.writestr("pincite-1.0.dist-info/licenses/TERMS", "terms")
        archive.writestr("pincite/ThirdPartyNotices.txt", "notices")
        archive.writestr("pincite/notices.py", "code")
    return [
        describe_wheel(wheel),
        *(Component("pypi", name, "1", f"pkg:pypi/{name}@1", "mit", "0") for name in ("duck-db", "pytest", "tomli")),
        Component("conda", "openssl", "3", "pkg:conda/openssl@3", "Apache-2.0", "0", {"LICENSE.txt": b"Apache"}),
        Component("generic", "chat", "1", "pkg:generic/chat@1", "Apache-2.0", "0"),
    ]


def test_the_sbom_gives_licences_and_what_the_product_depends_on(components, tmp_path):
    write_sbom(components, tmp_path / "sbom.json")
    sbom = json.loads((tmp_path / "sbom.json").read_text())
    assert sbom["metadata"]["component"]["licenses"] == [{"license": {"name": "MIT License"}}]
    assert sbom["components"][0]["licenses"] == [{"expression": "MIT"}]
    assert sbom["dependencies"][0] == {
        "ref": "pkg:pypi/pincite@1.0",
        "dependsOn": ["pkg:conda/openssl@3", "pkg:generic/chat@1", "pkg:pypi/duck-db@1"],
    }


def test_licence_texts_are_gathered_and_a_missing_one_is_shown(components, tmp_path):
    folder = tmp_path / "licences"
    write_licences(components, folder)
    assert {path.name for path in (folder / "pypi/pincite").rglob("*.*")} == {"ThirdPartyNotices.txt"}
    assert (folder / "pypi/pincite/TERMS").read_text() == "terms"
    assert (folder / "generic/chat/LICENSE.txt").read_text() == "Apache"
    assert "| tomli | 1 | mit | None shipped |" in (folder / "README.md").read_text()


def test_the_default_key_is_private_and_made_once(tmp_path, monkeypatch):
    monkeypatch.setattr(signing.platformdirs, "user_config_path", lambda name: tmp_path / name)
    assert signing.fingerprint(signing.load_key(None)) == signing.fingerprint(signing.load_key(None))
    assert [path.stat().st_mode & 0o777 for path in tmp_path.rglob("*.pem")] == [0o600]


def test_an_unusable_signing_key_is_explained(tmp_path, monkeypatch):
    path = tmp_path / "key.pem"
    with pytest.raises(BuildError, match="cannot be read"):
        signing.load_key(path)
    path.write_bytes(signing.public_pem(KEY))
    with pytest.raises(BuildError, match="not a private key"):
        signing.load_key(path)
    encryption = serialization.BestAvailableEncryption(b"secret")
    path.write_bytes(KEY.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, encryption))
    with pytest.raises(BuildError, match="Set PINCITE_SIGNING_PASSWORD"):
        signing.load_key(path)
    monkeypatch.setenv("PINCITE_SIGNING_PASSWORD", "secret")
    assert signing.fingerprint(signing.load_key(path)) == signing.fingerprint(KEY)


def test_models_default_to_the_catalogues_and_an_unknown_one_is_refused():
    assert choose_models([]) == ["smollm3-3b", "minilm-l6", "clause-finder", "clause-reader"]
    assert choose_models(["smollm2-135m"]) == ["smollm2-135m", "minilm-l6", "clause-finder", "clause-reader"]
    with pytest.raises(BuildError, match="no model named 'absent'"):
        choose_models(["absent"])
