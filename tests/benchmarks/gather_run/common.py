"""The questions, and a daemon with a home of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

from camoufox_client import Client
from camoufoxd.browser.raw_page import Source
from camoufoxd.config.schema import Config
from camoufoxd.loading.repository import stored_config_key
from camoufoxd.model.hub import models_folder
from camoufoxd.state.load_facts import LoadFacts
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.state.store.database import Database
from camoufoxd.state.store.reader import Record, StoreKey
from tests.support.model import MODELS

SHARED = Path(__file__).parents[4] / "shared/questions/python-library.json"
LIBRARY = Path("/usr/share/doc/python3/html/library")
SITE = "https://docs.python.org/3/library/"


def question_sets():
    """Each question has a phrase that its answer holds. Both sets are model-labelled."""
    lines = Path(__file__).with_name("questions.txt").read_text().splitlines()
    sets = {"questions.txt": [line.split(" | ") for line in lines]}
    if SHARED.exists():
        sets["shared"] = [(q["question"], q["answer"]) for q in json.loads(SHARED.read_text())]
    else:
        print("../shared/questions is absent, so only our own questions are asked.")
    return sets


def ctl(*words):
    command = [Path(sys.executable).with_name("camoufoxctl"), *words]
    subprocess.run(command, check=True, capture_output=True, timeout=60)


@contextmanager
def own_daemon():
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        os.environ["CAMOUFOXD_SOCKET"] = f"{home}/daemon.sock"
        for kind in ("CACHE", "STATE", "CONFIG"):
            os.environ[f"XDG_{kind}_HOME"] = f"{home}/{kind.lower()}"
        # The model that tests/run has fetched.
        models_folder().parent.mkdir(parents=True)
        models_folder().symlink_to(MODELS)
        try:
            ctl("restart")
            yield Client()
        finally:
            ctl("stop")


def store(client, documents):
    """Writes these documents, by address, into the daemon's store."""
    config = Config()
    config_key = stored_config_key(SimpleNamespace(config=config))
    records = {}
    for url, document in documents.items():
        facts = LoadFacts(sources=[Source(urlsplit(url).hostname, 443, ())])
        page = LoadedPage(document=document, url=url, status=200, served_by="http", facts=facts)
        records[StoreKey(url, config_key, True)] = Record(page, time.time())
    with closing(Database(Path(client.status().store.path))) as database:
        database.save(records, config.store)


def timed(work):
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result
