"""Loading, changing and saving the config, without a daemon."""

import json
import os
import re
from pathlib import Path

import pytest

from camoufoxd.config.schema import KEYS, Config
from camoufoxd.config.settings import Settings
from camoufoxd.search.registry import check_engines
from tests.support.processes import failure

HERE = Path(__file__).parent


@pytest.fixture
def file(tmp_path):
    return tmp_path / "config.json"


@pytest.fixture
def load(file):
    def settings(content, **variables):
        file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return Settings({"CAMOUFOX_CONFIG_PATH": str(file), **variables}, check_engines)

    return settings


def shown(settings):
    return {each.key: (each.value, each.source) for each in settings.describe()}


def test_a_pi_camoufox_gateway_file_loads_as_it_is():
    """Users rely on this. Change the code to fit the file, never the file to fit the code."""
    version = Settings({"CAMOUFOX_CONFIG_PATH": str(HERE / "camoufox.json")}).current()
    config = version.config
    assert (config.gateway_url, config.api_key) == ("http://localhost:9377", "example-key")
    assert [(e.name, e.enabled) for e in config.engine_settings] == [
        ("google", True),
        ("duckduckgo", False),
    ]
    assert (config.timeout_ms, config.read.max_links, config.search.max_results) == (45000, 10, 5)
    assert (config.cache.page_ms, config.read.default_max_chars) == (300000, 8000)
    assert version.policy.blocks_host("www.xn--bcher-kva.example")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_loads(load, encoding):
    text = (HERE / "camoufox.json").read_text("utf-8")
    on_windows = load(text.replace("\n", "\r\n").encode(encoding)).current().config
    assert on_windows == load(text.encode()).current().config


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ({"timeout": 1}, ["'timeout' is not a known key", "timeoutMs?"]),
        ({"read": {"maxlinks": 1}}, ["read.maxlinks", "read.maxLinks?"]),
        ({"read.maxLinks": 1}, ["read.maxLinks must be nested"]),
        ({"read": 5}, ["read must be an object"]),
        ({"timeoutMs": "30000"}, ["timeoutMs must be a whole number, not a string"]),
        ({"timeoutMs": True}, ["timeoutMs must be a whole number"]),
        ({"timeoutMs": 1e400}, ["timeoutMs"]),
        ({"cache": {"pageMs": -1}}, ["cache.pageMs", ">= 0"]),
        ({"browser": {"sandbox": "false"}}, ["browser.sandbox must be true or false"]),
        ({"browser": {"filterLists": ["easylist.txt"]}}, ["filterLists must be a whole address"]),
        ({"browser": {"executable": " "}}, ["browser.executable"]),
        ({"blockedHosts": "example.com"}, ["blockedHosts must be a list"]),
        ({"blockedHosts": ["example.com/ads"]}, ["blockedHosts", "has a path"]),
        ({"network": {"blockedPorts": [0]}}, ["network.blockedPorts"]),
        ({"gatewayUrl": "localhost:9377"}, ["gatewayUrl", "http://"]),
        ({"gatewayUrl": ""}, ["gatewayUrl"]),
        ({"gatewayUrl": "http://localhost:9377/?key=SECRET"}, ["gatewayUrl", "apiKey"]),
        ({"apiKey": "SECRET\n1"}, ["apiKey"]),
        ({"apiKey": ["SECRET"]}, ["apiKey"]),
        ({"network": {"proxy": "ftp://me:SECRET@host"}}, ["network.proxy"]),
        ({"engines": ["altavista"]}, ["engines", "altavista", "duckduckgo"]),
        ({"engines": [{"name": "google", "on": True}]}, ["engines[0].on"]),
        ({"engines": ["searxng"]}, ["url of searxng"]),
        ({"engines": []}, ["at least one engine"]),
        ({"read": {"settlePollMs": 2500}}, ["read.settlePollMs", "read.waitForSettleMs"]),
        ({"timeoutMs": 5000}, ["read.waitForTimeoutMs", "timeoutMs (5000)"]),
        ({"read": {"defaultMaxChars": 40001}}, ["read.defaultMaxChars", "read.maxCharsCeiling"]),
        (b"", ["not valid JSON"]),
        (b'{\n"apiKey": "SECRET",\n}', ["not valid JSON at line"]),
        (b'{"timeoutMs": 9000, "timeoutMs": 8000}', ["'timeoutMs' is given twice"]),
        (b'{"blockedHosts": ["b\xfccher.example"]}', ["UTF-8"]),
        (b'{"browser": {"executable": "\\ud800"}}', ["UTF-8"]),
        (b"[]", ["one JSON object"]),
        pytest.param(b"[" * 100_000, ["JSON"], id="deep"),
    ],
)
def test_a_fault_names_the_file_and_the_key(load, file, content, words):
    settings = load(content)
    error = failure(settings.current)
    assert error.code == "config_error"
    assert error.message.startswith(f"{file}: ")
    assert [word for word in words if word not in error.message] == []
    assert "SECRET" not in error.message
    assert failure(settings.current).message == error.message
    file.write_text("{}")
    assert settings.current().config == Config()


@pytest.mark.parametrize(
    "read",
    [{"waitForSettleMs": 0}, {"defaultMaxChars": 40000}, {"maxLinks": 1e1}, {}],
    ids=str,
)
def test_values_at_the_edge_load(load, read):
    values = shown(load({"read": read}))
    assert {key: values[f"read.{key}"][0] for key in read} == read


def test_only_the_default_file_may_be_absent(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    settings = Settings({})
    assert settings.current().config == Config()
    named = Settings({"CAMOUFOX_CONFIG_PATH": str(settings.path)})
    assert "cannot be read" in failure(named.current).message
    settings.path.parent.mkdir(parents=True)
    settings.path.symlink_to("nowhere")
    assert "cannot be read" in failure(settings.current).message
    settings.path.unlink()
    os.mkfifo(settings.path)
    assert "regular file" in failure(settings.current).message


def test_a_file_that_could_not_be_read_is_tried_again(load, monkeypatch):
    def out_of_descriptors(_):
        raise OSError(24, "Too many open files")

    settings = load({"timeoutMs": 9000})
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", out_of_descriptors)
        assert "Too many open files" in failure(settings.current).message
    assert settings.current().config.timeout_ms == 9000


def test_each_value_says_where_it_came_from_and_secrets_are_masked(load):
    searxng = {"name": "searxng", "url": "https://me:SECRET@searx.example/?token=SECRET"}
    settings = load(
        {"apiKey": "x", "timeoutMs": 9000, "engines": [searxng], "browser": {"executable": "/@a"}},
        CAMOUFOX_API_KEY="SECRET",
        CAMOUFOX_GATEWAY_URL="https://me:SECRET@gateway.example",
        CAMOUFOX_ALLOW_PRIVATE_HOSTS="Yes",
        https_proxy="me:SECRET@proxy.example:3128",
    )
    settings.change({"read.maxLinks": 3})
    values = shown(settings)
    assert values.keys() == KEYS.keys()
    assert "SECRET" not in str(values)
    assert values["apiKey"] == ("***", "environment")
    assert values["gatewayUrl"] == ("https://***@gateway.example", "environment")
    assert values["network.allowPrivateHosts"] == (True, "environment")
    assert values["timeoutMs"] == (9000, "file")
    assert values["browser.executable"] == ("/@a", "file")
    assert values["read.maxLinks"] == (3, "config set")
    assert values["cache.pageMs"] == (600000, "default")


def test_a_fault_is_laid_on_its_own_source(load, file):
    message = failure(load({}, CAMOUFOX_ALLOW_PRIVATE_HOSTS="maybe").current).message
    assert message.startswith("CAMOUFOX_ALLOW_PRIVATE_HOSTS: ")
    assert "`camoufoxctl restart`" in message
    assert failure(load({}, HTTPS_PROXY="ftp://a").current).message.startswith("HTTPS_PROXY: ")
    in_file = load({"network": {"proxy": "ftp://a"}}, HTTPS_PROXY="http://proxy.example:3128")
    assert failure(in_file.current).message.startswith(f"{file}: ")

    settings = load({})
    settings.change({"read.defaultMaxChars": 30000})
    file.write_text('{"read": {"maxCharsCeiling": 20000}}')
    assert "read.defaultMaxChars comes from `config set`" in failure(settings.current).message


@pytest.mark.parametrize(
    "changes",
    [
        {"network": {}},
        {"network.allowPrivateHosts": True},
        {"network.proxy": "http://a"},
        {"blockedHosts": []},
        {"untrusted.redact": False},
        {"gatewayUrl": "http://a"},
        {"apiKey": "a"},
        {"engines": ["google"]},
        {"browser.executable": "/bin/sh"},
        {"browser.sandbox": False},
        {"browser.filterLists": ["http://localhost/list.txt"]},
        {"browser": {"sandbox": False}},
        {"nonsense": 1},
        {"timeoutMs": "soon"},
        {"timeoutMs": 4000},
    ],
    ids=str,
)
def test_a_refused_change_changes_nothing(load, changes):
    settings = load({})
    before = settings.current()
    error = failure(settings.change, {"read.maxLinks": 1} | changes)
    assert error.code == "unsupported"
    assert next(iter(changes)) in error.message
    assert settings.current() is before
    assert settings.save() == 0


def test_changes_are_judged_as_a_whole_and_outlast_edits_of_other_keys(load, file):
    settings = load({})
    settings.change({"timeoutMs": 4000, "read.waitForTimeoutMs": 1000, "read.maxLinks": 1})
    assert file.read_text() == "{}"
    file.write_text('{"read": {"maxLinks": 2}}')
    config = settings.current().config
    assert (config.timeout_ms, config.read.max_links) == (4000, 2)


def test_save_keeps_the_files_keys_and_none_of_the_environments(load, file, tmp_path):
    own = {"blockedHosts": ["bücher.example"], "read": {"settlePollMs": 100}}
    settings = load(own, CAMOUFOX_API_KEY="SECRET", HTTPS_PROXY="http://proxy.example:3128")
    target = file.rename(tmp_path / "dotfile.json")
    file.symlink_to(target)
    old_inode = target.stat().st_ino
    settings.change({"read.maxLinks": 3})
    assert settings.save() == 1
    assert json.loads(file.read_bytes()) == own | {"read": {"settlePollMs": 100, "maxLinks": 3}}
    assert "bücher" in file.read_text("utf-8")
    assert target.stat().st_mode & 0o777 == 0o600
    assert target.stat().st_ino != old_inode
    assert set(tmp_path.iterdir()) == {file, target}
    assert shown(settings)["read.maxLinks"] == (3, "file")


def test_a_failed_save_leaves_the_file_and_keeps_the_changes(load, file, monkeypatch):
    def disk_is_full(_):
        raise OSError(28, "No space left on device")

    settings = load({})
    settings.change({"read.maxLinks": 3})
    monkeypatch.setattr(os, "fsync", disk_is_full)
    assert "No space left" in failure(settings.save).message
    assert (list(file.parent.iterdir()), file.read_text()) == ([file], "{}")
    assert settings.current().config.read.max_links == 3


def test_every_key_is_documented_with_its_default():
    page = (HERE.parents[1] / "docs/using/configuration.md").read_text("utf-8")
    keys = page.partition("\n## Keys")[2].partition("\n## ")[0]
    documented = dict(re.findall(r"^\| `([\w.]+)` \| `?(.*?)`? \| \w", keys, re.MULTILINE))
    assert documented.keys() == KEYS.keys()
    del documented["network.blockedPorts"]
    assert documented == {key: json.dumps(KEYS[key]) for key in documented}
