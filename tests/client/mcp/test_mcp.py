"""`camoufoxctl mcp`, through the SDK's client and the real daemon."""

import json
import re
import subprocess
from base64 import b64decode

import jsonschema
import msgspec
import pytest
from mcp import MCPError

from camoufoxd.methods.table import HANDLERS
from tests.support.processes import BIN, eventually
from tests.support.web import FIXTURES, LAB, Reply, article


def split(answer):
    """The prose of an answer: our own words, and what is inside the fence."""
    fenced = re.fullmatch(
        r"(.*)<<<BEGIN (\w+)>>>\n(.*)\n<<<END \2>>>", answer.content[0].text, re.DOTALL
    )
    return (fenced[1], fenced[3]) if fenced else (answer.content[0].text, "")


def checked(agent, tool, **arguments):
    """An answer, once its schema, its structured part and its prose are seen to agree."""
    answer = agent.call(tool, **arguments)
    data, schema = answer.structured_content, agent.tools()[tool].output_schema
    jsonschema.validate(data, schema)
    assert set(data) == set(schema["properties"])
    assert "untrusted" in data["notice"]
    assert answer.is_error == (data["error"] is not None)
    ours, theirs = split(answer)
    assert re.findall(r"^Note: (.*)", ours, re.MULTILINE) == data["notes"]
    assert data.get("text", "") in theirs and (data.get("changes") or "") in theirs
    listed = [*data.get("links", []), *data.get("results", [])]
    assert all(entry["url"] in theirs for entry in listed)
    assert all(f"[{control['ref']}]" in theirs for control in data.get("controls", []))
    return answer


def test_the_tools_offer_just_the_arguments_that_the_daemon_takes(agent):
    tools = agent.tools()
    assert set(tools) == {
        "search",
        "read",
        "gather",
        "download",
        "open",
        "act",
        "view",
        "screenshot",
        "close",
    }
    for name, tool in tools.items():
        fields = msgspec.structs.fields(HANDLERS[name].params)
        # The server sets the first itself, and the second is for saving files.
        offered = {field.encode_name for field in fields} - {"scaled", "records"}
        assert set(tool.input_schema["properties"]) == offered
        required = {field.encode_name for field in fields if field.required}
        assert set(tool.input_schema.get("required", [])) == required


def test_the_definitions_are_small_and_warn_of_untrusted_text(agent):
    seen = [
        {"name": t.name, "description": t.description, "inputSchema": t.input_schema}
        for t in agent.tools().values()
    ]
    assert len(json.dumps(seen, separators=(",", ":"))) <= 8000
    assert "untrusted" in agent.session.instructions


def objects_in(schema):
    if isinstance(schema, dict):
        yield from [schema] if schema.get("type") == "object" else []
        schema = list(schema.values())
    for inner in schema if isinstance(schema, list) else []:
        yield from objects_in(inner)


def test_every_object_has_properties_and_the_hints_are_true(agent):
    tools = agent.tools()
    for tool in tools.values():
        assert all(each["properties"] for each in objects_in(tool.input_schema))
        assert all("properties" in each for each in objects_in(tool.output_schema))
    fields = {"type": "object", "properties": {"price": {"type": "number", "x-ref": "e2"}}}
    jsonschema.validate({"url": LAB, "schema": fields}, tools["read"].input_schema)
    hints = {name: tool.annotations for name, tool in tools.items()}
    assert [name for name in hints if hints[name].open_world_hint is False] == ["close"]
    changing = {name for name in hints if not hints[name].read_only_hint}
    assert changing == {"download", "open", "act", "close"}


def test_read(agent):
    answer = checked(agent, "read", url=f"{LAB}/static", links=True, maxBytes=None)
    data = answer.structured_content
    assert data["text"].startswith("# Tide gauges")
    assert data["links"]
    assert "Tide gauges" not in split(answer)[0]


def test_search(agent, web):
    results = (FIXTURES / "search/duckduckgo-static.html").read_text()
    web.route("https://html.duckduckgo.com/html/", results)
    answer = checked(agent, "search", query="tide gauge", n=2, engine="duckduckgo", fresh=True)
    titles = [hit["title"] for hit in answer.structured_content["results"]]
    assert titles == ["How tide gauges work", "Harbour levels"]


def test_a_page_is_opened_acted_on_photographed_and_closed(agent):
    opened = checked(agent, "open", url=f"{LAB}/form").structured_content
    page = {"pageId": opened["pageId"]}
    [field] = re.findall(r'\[(e\d+)\] textbox "Port"', opened["text"])
    checked(agent, "act", **page, action="type", target=field, text="Dover")
    checked(agent, "act", **page, action="press", key="Enter")
    assert "MARK-FOUND-Dover" in checked(agent, "view", **page).structured_content["text"]

    shot = checked(agent, "screenshot", **page)
    image = shot.content[1]
    assert (image.mime_type, b64decode(image.data)[:4]) == ("image/png", b"\x89PNG")
    assert shot.model_dump_json().count(image.data[:100]) == 1

    assert not checked(agent, "close", **page).is_error
    for tool in ("view", "screenshot", "close"):
        [text] = checked(agent, tool, **page).content
        assert text.text.startswith("tab_not_found: ")


def test_a_failure_keeps_the_shape_and_fences_the_body(agent, web):
    url = web.page(Reply("<p>Out of herring</p>", 500))
    answer = checked(agent, "read", url=url)
    ours, theirs = split(answer)
    assert ours.startswith("http_error: ")
    assert "herring" in theirs
    assert (answer.structured_content["url"], answer.structured_content["text"]) == (url, "")


@pytest.mark.parametrize(
    ("tool", "arguments", "named"),
    [
        *[("read", {"maxChars": bad}, "maxChars") for bad in ("100", "1,000", 2.5, True, 0)],
        *[("read", {"maxBytes": bad}, "maxBytes") for bad in ("100", 0, False, [])],
        ("read", {"fresh": "true"}, "fresh"),
        ("read", {"schema": '{"type": "obj'}, "schema"),
        ("read", {"max_chars": 100}, "max_chars"),
        ("read", {"url": None}, "url"),
        ("read", {"url": 7}, "url"),
        ("open", {"maxChars": "100"}, "maxChars"),
    ],
)
def test_a_bad_argument_is_our_own_refusal(agent, web, tool, arguments, named):
    url = web.page(article())
    answer = checked(agent, tool, **{"url": url} | arguments)
    assert answer.content[0].text.startswith(f"unsupported: {named} ")
    assert not web.hits(url)


def test_an_unknown_tool_names_the_real_ones(agent):
    with pytest.raises(MCPError, match=r"^unsupported: .*camoufox_read"):
        agent.call("stop")


def test_a_slow_call_reports_progress_and_holds_up_no_other(agent, web):
    gate, heard = web.gate(), []

    async def progress(step, total, message):
        heard.append((step, message))

    slow = agent.start("read", url=web.page(Reply(article(), gate=gate)), progress=progress)
    eventually(lambda: heard)
    assert not agent.call("read", url=web.page(article())).is_error
    assert not slow.done()
    gate.set()
    assert not slow.result(60).is_error
    assert [step for step, _ in heard] == list(range(1, len(heard) + 1))
    assert all(message for _, message in heard)


def test_cancelling_frees_the_tab(agent, web, client):
    url = web.page(Reply(article(), gate=web.gate()))
    slow = agent.start("read", url=url)
    eventually(lambda: web.hits(url))
    assert client.status().tabs.reading == 1
    slow.cancel()
    eventually(lambda: client.status().tabs.reading == 0)
    assert not agent.call("read", url=f"{LAB}/static").is_error


def test_the_connection_outlives_the_daemon(own_daemon, connect_agent):
    daemon = own_daemon()
    # The handshake of older hosts; the other tests use the SDK's newest.
    with connect_agent(daemon, mode="legacy") as agent:
        assert not agent.call("read", url=f"{LAB}/static", render=False).is_error
        first = daemon.process
        assert daemon.ctl("stop").returncode == 0
        assert not agent.call("read", url=f"{LAB}/static", render=False).is_error
        assert daemon.process.pid != first.pid


def test_the_server_ends_quietly_with_its_host(daemon, web, client):
    url = web.page(Reply(article(), gate=web.gate()))
    host = {"name": "test", "version": "1"}
    opening = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": host}
    call = {"name": "camoufox_read", "arguments": {"url": url}}
    lines = [
        {"id": 1, "method": "initialize", "params": opening},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([BIN / "camoufoxctl", "mcp"], env=daemon.env, **pipes) as server:
        for line in lines:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **line}).encode() + b"\n")
        server.stdin.flush()
        eventually(lambda: web.hits(url))
        server.stdout.close()
        server.stdin.close()
        assert (server.wait(20), server.stderr.read()) == (0, b"")
    eventually(lambda: client.status().tabs.reading == 0)
