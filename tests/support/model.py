"""The real ranking model, for the few tests that need it. Run as a program, this gets it."""

import os
from urllib.request import urlopen

import pytest

from camoufox_client.paths import write_atomically
from camoufoxd.config.schema import DEFAULT_MODEL
from camoufoxd.content.retrieval.model import prepare
from camoufoxd.model import hub
from tests.support.processes import GATEWAYS

MODELS = GATEWAYS / "models"
FOLDER = MODELS / hub.folder_of(DEFAULT_MODEL).name


def require_model():
    pytest.importorskip("onnxruntime")
    if not list(MODELS.glob("tokens-*.npy")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no ranking model: run tests/run")


if __name__ == "__main__" and not list(MODELS.glob("tokens-*.npy")):
    for name in hub.CHECKSUMS[DEFAULT_MODEL]:
        with urlopen(hub.url_of(DEFAULT_MODEL, name), timeout=300) as answer:
            write_atomically(FOLDER / name, answer.read())
        assert hub.is_intact(DEFAULT_MODEL, name, FOLDER / name)
    prepare(*hub.files_of(str(FOLDER)), MODELS)
