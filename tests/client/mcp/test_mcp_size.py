"""An MCP answer reaches a model whole, or says that it may not have."""

import pytest

from camoufox_client.prose import describe
from camoufox_client.wire import Page
from camoufoxctl.mcp.budget import Budget
from tests.support.web import Reply, html

# Above this, pi removes the middle of a text.
PI_BYTES = 20 * 1024
JAPANESE = "".join(
    f"<p>第{n}観測所では、潮位計が陸上の基準点に対する海面の高さを六分ごとに記録しています。</p>"
    for n in range(400)
)
CROWD = "".join(
    f"<a href='/{n}/{'long' * (400 if n % 2 else 1)}'>{'港の案内' * 50}</a>"
    f"<button>{n}{'送信する' * 70}</button>"
    for n in range(60)
)


def size(answer):
    return len(answer.content[0].text.encode())


def notes(answer):
    return " ".join(answer.structured_content["notes"])


def test_default_slices_fit_and_join_to_the_whole_text(agent, web, client):
    url = web.page(html(f"<main>{JAPANESE}</main>"))
    pieces, offset = [], 0
    while offset is not None:
        answer = agent.call("read", url=url, offset=offset)
        assert size(answer) < PI_BYTES
        pieces.append(answer.structured_content["text"])
        offset = answer.structured_content["nextOffset"]
    assert len(pieces) > 2
    assert "".join(pieces) == client.read(url, max_chars=40_000).text


@pytest.mark.parametrize(("tool", "options"), [("read", {"links": True}), ("open", {})])
def test_long_lists_and_a_long_address_give_way_and_say_so(agent, web, tool, options):
    page = html(f"<main>{JAPANESE}{CROWD}</main>", title="題" * 400)
    answer = agent.call(tool, url=f"{web.page(page)}?{'q' * 7000}", **options)
    data = answer.structured_content
    assert size(answer) < PI_BYTES
    assert data["nextOffset"] == len(data["text"]) > 3000
    assert "only its start" in notes(answer)
    if tool == "read":
        assert data["links"]
        assert f"the longest {25 - len(data['links'])} of 25 links are left out" in notes(answer)
    else:
        held = {"pageId": data["pageId"]}
        assert size(agent.call("view", **held, format="snapshot")) < PI_BYTES
        assert size(agent.call("act", **held, action="scroll")) < PI_BYTES
        agent.call("close", **held)


def test_extracted_fields_give_way_too(agent, web):
    buttons = "".join(f"<button>{n}{'送信する' * 70}</button>" for n in range(40))
    fields = {f"field{n}": {"x-ref": f"e{n + 1}"} for n in range(40)}
    schema = {"type": "object", "properties": fields}
    answer = agent.call("read", url=web.page(html(buttons + JAPANESE)), schema=schema)
    kept = len(answer.structured_content["extracted"])
    assert size(answer) < PI_BYTES
    assert 0 < kept < 40
    assert f"the longest {40 - kept} of 40 extracted fields" in notes(answer)


def test_only_max_bytes_lifts_the_bound_and_the_answer_warns(agent, web):
    url = web.page(Reply("The tide is in. " * 5000, type="text/plain"))
    usual = agent.call("read", url=url)
    assert usual.structured_content["nextOffset"] == pytest.approx(12_000, abs=20)
    assert "20 KB" not in notes(usual)

    bounded = agent.call("read", url=url, maxChars=30_000)
    assert size(bounded) < PI_BYTES
    assert "A larger maxChars alone gives no more" in notes(bounded)

    lifted = agent.call("read", url=url, maxChars=30_000, maxBytes=100_000)
    assert lifted.structured_content["nextOffset"] == pytest.approx(30_000, abs=20)
    assert "This answer is over 20 KB" in lifted.content[0].text[:2000]


def test_a_search_fits_however_long_its_results(agent, web):
    rows = "".join(
        f"<div class=result><h2><a class=result__a href='https://example.org/{n}/{'x' * 1900}'>"
        f"{'潮位' * 100}</a></h2><a class=result__snippet>{'観測' * 500}</a></div>"
        for n in range(10)
    )
    web.route("https://html.duckduckgo.com/html/", html(f"<div id=links>{rows}</div>"))
    answer = agent.call("search", query="long results", engine="duckduckgo")
    kept = len(answer.structured_content["results"])
    assert size(answer) < PI_BYTES
    assert answer.content[0].text.startswith(f"{kept} results")
    assert f"the longest {10 - kept} of 10 results" in notes(answer)


@pytest.mark.parametrize(("changes", "value"), [(30_000, 10), (10, 30_000), (12_000, 20_000)])
def test_an_actions_changes_and_value_share_the_room(changes, value):
    page = Page(page_id="p_1", changes="潮" * (changes // 3))
    page.value = ["位" * (value // 3)]
    Budget("act", Page, {}).fit(page)
    assert len(describe(page).encode()) < PI_BYTES
    said = " ".join(page.notes)
    assert page.changes.endswith("…") == ("start of the changes" in said) == (changes > 10)
    assert isinstance(page.value, str) == ("only its start fits" in said) == (value > 10)
