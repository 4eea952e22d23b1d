"""Ranking by meaning, with the real model, which the daemon gets from a hub of the tests' own."""

import shutil

import pytest

from camoufoxd.config.schema import DEFAULT_MODEL
from camoufoxd.model import hub
from tests.support import tiny_bert
from tests.support.model import FOLDER, MODELS, require_model
from tests.support.web import LAB, Reply, html, redirect

HUB = "hub.example.com"
URL = f"{LAB}/guide"
SECTIONS = {
    "Fees": "A berth is twelve pounds a night, payable at the harbour office on arrival.",
    "Animals": "Dogs must stay on a lead along the quay, and are not allowed in the showers.",
    "Fuel": "Diesel is sold at the east pontoon from eight until noon, weather permitting.",
    "Radio": "Set <code>berth_channel</code> to nine, and call before you enter.",
    "Approach": "The channel is dredged to three metres. Each berth is marked from the channel.",
}
QUESTION = "can I bring my puppy?"


def publish(web, graph=None):
    for name in hub.CHECKSUMS[DEFAULT_MODEL]:
        body = graph if graph and name.endswith("onnx") else (FOLDER / name).read_bytes()
        place = f"{HUB}/{DEFAULT_MODEL.replace('@', '/resolve/')}/{name}"
        web.routes[place] = redirect(f"https://files.example.com/{name}")
        web.routes[f"files.example.com/{name}"] = Reply(body, type="application/octet-stream")


def asked_of_hub(web):
    return sum(request.url.startswith(f"//{HUB}") for request in web.requests)


@pytest.fixture
def start(own_daemon, web):
    require_model()
    body = "".join(f"<h2>{name}</h2><p>{text}</p>" for name, text in SECTIONS.items())
    web.routes["lab.example.com/guide"] = html(f"<main><h1>Harbour</h1>{body}</main>")

    def start(**config):
        daemon = own_daemon(config, HF_ENDPOINT=f"https://{HUB}", HF_HUB_OFFLINE="")
        daemon.env["XDG_CACHE_HOME"] = str(daemon.home / "cache")
        # Making the table of tokens takes longer than all the rest.
        models = daemon.home / "cache/camoufoxd/models"
        shutil.copytree(MODELS, models, ignore=shutil.ignore_patterns("*--*"))
        return daemon.start()

    return start


def test_the_model_is_fetched_once_and_finds_answers_in_other_words(start, web):
    publish(web)
    daemon = start()
    client = daemon.client

    def find(words):
        return client.read(URL, render=False, find=words)

    assert find("berth_channel").sections[0].title.endswith("Radio")
    for absent in ("berth_width", '"dredged to nine metres"'):
        assert "exact text was not found" in str(find(absent).notes)
    assert asked_of_hub(web) == 0

    found = find(QUESTION)
    assert found.sections[0].title.endswith("Animals")
    assert "words alone" not in str(found.notes)

    assert not find("submarine periscope").text

    found = client.gather(find="how much does it cost to moor overnight", render=False)
    assert "twelve pounds" in found.passages[0].text
    assert "probably no answer" not in str(found.notes)
    text = client.read(URL, render=False).text
    assert all(text.startswith(each.text, each.offset) for each in found.passages)
    found = client.gather(find="compile the kernel with three patches", render=False)
    assert "probably no answer" in str(found.notes)

    web.routes["lab.example.com/api"] = html(
        "<p>Call <code>PQexecParams</code> or <code>PQsendQueryPrepared</code> to run it.</p>"
    )
    assert "words alone" not in str(
        client.read(f"{LAB}/api", render=False, find="run a task").notes
    )

    daemon.configure(ranking={"model": "off"})
    assert "words alone, not by meaning: the model is off" in str(find(QUESTION).notes)
    daemon.configure(ranking={"model": str(daemon.home)})
    assert "lacks tokenizer.json" in str(find(QUESTION).notes)
    daemon.configure(ranking={"model": str(FOLDER)})
    assert find(QUESTION).sections[0].title.endswith("Animals")
    assert asked_of_hub(web) == 2


def test_another_model_is_fetched_only_for_other_languages(start, web):
    publish(web)
    files = tiny_bert.files() | {"tokenizer.json": (FOLDER / "tokenizer.json").read_bytes()}
    for name, body in files.items():
        web.routes[f"{HUB}/our/bert/resolve/main/{name}"] = Reply(body, type="text/plain")
    web.routes["lab.example.com/hafen"] = html("<p>Hunde müssen am Kai an der Leine bleiben.</p>")
    daemon = start(ranking={"multilingualModel": "off"})

    def find(url, words):
        return daemon.client.read(url, render=False, find=words)

    off = "the model is off (ranking.multilingualModel)"
    german = find(f"{LAB}/hafen", "wo dürfen Hunde laufen")
    assert "Leine" in german.text and off in str(german.notes)
    for question in ("darf ich meinen Welpen mitbringen?", "犬を連れて行けますか"):
        assert off in str(find(URL, question).notes)

    daemon.configure(ranking={"multilingualModel": "our/bert"})
    for question in ("deserialize protobuf timestamps", "is there a café near the quay?"):
        assert "words alone" not in str(find(URL, question).notes)
    code = "typedef struct MAX_BUFFER_SIZE { unsigned_count; } ioctl_request_t; static_assert();"
    web.routes["lab.example.com/header"] = html(f"<pre>{code}</pre>")
    assert "words alone" not in str(find(f"{LAB}/header", "how big is a buffer").notes)
    assert asked_of_hub(web) == 2
    found = daemon.client.gather([f"{LAB}/hafen"], find="wo dürfen Hunde laufen", render=False)
    assert "Leine" in found.passages[0].text and "words alone" not in str(found.notes)
    assert list(daemon.home.rglob("our--bert/model.safetensors"))


def test_a_wrong_download_is_neither_kept_nor_repeated(start, web):
    publish(web, graph=b"another model")
    # The model is fetched even if a limited session is the first to need it.
    daemon = start(sessions={"shop": {"sites": ["lab.example.com"]}})
    for session in ("shop", None):
        found = daemon.client.gather(
            [URL], find="where to buy diesel", render=False, session=session
        )
        assert "Diesel" in found.passages[0].text and "wrong checksum" in str(found.notes)
    assert asked_of_hub(web) == 2
    assert not list(daemon.home.rglob("*.onnx"))


def test_with_a_gateway_the_model_comes_through_it(start, web, gateway):
    publish(web)
    daemon = start(gatewayUrl=gateway.url, timeoutMs=90_000)
    assert daemon.client.read(URL, find=QUESTION).sections[0].title.endswith("Animals")
    fetches = [each for each in web.requests if each.url.startswith(f"//{HUB}")]
    # The daemon's own client does not send this header.
    assert fetches and all("sec-fetch-mode" in map(str.lower, each.headers) for each in fetches)
