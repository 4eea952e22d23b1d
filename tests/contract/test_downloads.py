"""Saving files, reading documents and picturing them, on both browsers."""

import gzip
import struct
from pathlib import Path

import brotli
import pytest

from tests.content.files.offices import WORKS
from tests.content.files.pdfs import document, picture, text
from tests.support.processes import ON_GECKO, failure, says
from tests.support.web import Reply, article, redirect

DATA = bytes(range(256)) * 40
GZIP = {"Content-Encoding": "gzip"}


def attached(name, body=DATA):
    header = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Reply(body, type="application/octet-stream", headers=header)


def test_any_file_is_saved_as_it_was_sent(client, web):
    page, pdf = article("<script>document.title = 1</script>"), document(text(9, 99, "Tides"))
    for reply, body, kind in [
        (attached("tides.zip"), DATA, "application/zip"),
        (Reply(pdf, type="application/pdf"), pdf, "application/pdf"),
        (Reply("a,b\r\n", type="text/csv"), b"a,b\r\n", "text/csv"),
        (page, page.encode(), "text/html"),
    ]:
        url = web.page(reply)
        saved = client.download(web.page(redirect(url)))
        assert Path(saved.saved_to).read_bytes() == body
        assert (saved.url, saved.size, saved.content_type) == (url, len(body), kind)
    assert "web page" in saved.notes[0]


@pytest.mark.parametrize("browser", ["chromium"])
def test_a_file_keeps_the_compression_that_it_was_published_with(client, web):
    packed, page = gzip.compress(DATA), article().encode()
    for name, kind, encoding, sent, published in [
        ("a.tar.gz", "application/x-tar", "gzip", packed, packed),
        ("A.TGZ", "application/octet-stream", "x-gzip,aws-chunked", packed, packed),
        ("latest", "application/gzip", "gzip", packed, packed),
        ("a.tar.gz", "application/gzip", "gzip", gzip.compress(packed), packed),
        ("a.tar.gz", "application/x-tar", "gzip, br", brotli.compress(packed), packed),
        ("a.tar.xz", "application/x-tar", "gzip", packed, DATA),
        ("a.csv", "text/csv", "gzip", packed, DATA),
        ("a.csv", "text/csv", "aws-chunked", DATA, DATA),
        ("a.tar.gz", "text/html", "gzip", gzip.compress(page), page),
    ]:
        reply = Reply(sent, type=kind, headers={"Content-Encoding": encoding})
        # The address with the telling name leads to one without.
        saved = client.download(web.page(redirect(web.page(reply)), suffix=f"/{name}"))
        assert Path(saved.saved_to).read_bytes() == published, (name, kind, encoding)


def test_a_browser_keeps_a_files_compression_or_the_name_says_so(client, browser, web):
    packed = gzip.compress(DATA)
    url = web.page(Reply(packed, type="application/x-tar", headers=GZIP), suffix="/a.tar.gz")
    with client.open(web.page(article(f"<a href={url}>Source</a>"))) as page:
        answer = client.act(page.page_id, "click", target="text=Source")
    saved = Path(answer.saved_to)
    is_kept = ON_GECKO and browser == "gateway"
    assert (saved.name, saved.read_bytes()) == (
        ("a.tar.gz", packed) if is_kept else ("a.tar", DATA)
    )
    assert says(answer, "arrived unpacked") != is_kept


def test_a_name_neither_leaves_the_folder_nor_replaces_a_file(client, daemon, web):
    url = web.page(attached("../../../.profile"))
    first, second = (Path(client.download(url).saved_to) for _ in range(2))
    assert first != second
    assert first.parents[1] == second.parents[1] == daemon.home / ".cache/camoufoxd/downloads"
    assert "profile" in first.name


def test_the_sessions_cookies_go_with_it(client, web):
    def members_only(request):
        return (
            attached("a.bin") if "pass=1" in request.headers.get("Cookie", "") else Reply("", 401)
        )

    client.read(web.page(Reply(article(), headers={"Set-Cookie": "pass=1; Path=/"})), session="a")
    url = web.page(members_only)
    assert client.download(url, session="a").size == len(DATA)
    assert failure(client.download, url, session="b").code == "http_error"


@pytest.mark.parametrize("browser", ["chromium"])
def test_a_file_that_is_refused_to_a_plain_client_comes_by_the_browser(client, web):
    def for_browsers(request):
        if "Sec-Fetch-Mode" in request.headers:
            return Reply(b"PK\x03\x04tides", type="application/zip")
        return Reply("Not acceptable", status=406)

    saved = client.download(web.page(for_browsers))
    assert (saved.served_by, saved.size) == ("chromium", 9)


def test_it_goes_through_the_guard(client, web):
    inside = f"http://127.0.0.1:{web.canary_port}/"
    for url in (inside, web.page(redirect(inside))):
        assert failure(client.download, url).code == "private_network"


def test_documents_are_known_by_their_bytes(client, web):
    assert client.read(web.page(attached("get", WORKS))).text == "Works"
    packed = Reply(gzip.compress(b"<urlset/>"), type="application/gzip")
    assert client.read(web.page(packed)).text == "<urlset/>"


@pytest.mark.parametrize("browser", ["chromium"])
def test_the_command_moves_the_file(daemon, web, tmp_path):
    url = web.page(attached("tides.tar.gz"))
    (tmp_path / "tides.tar.gz").write_text("mine")
    for output, name in ((tmp_path, "tides-2.tar.gz"), (tmp_path / "named", "named")):
        assert str(tmp_path / name) in daemon.ctl("download", url, "-o", str(output)).stdout
        assert (tmp_path / name).read_bytes() == DATA
    assert (tmp_path / "tides.tar.gz").read_text() == "mine"
    assert not list(daemon.home.rglob("tides.tar.gz"))
    assert "no folder" in daemon.ctl("download", url, "-o", f"{tmp_path}/no/such").stderr


def test_what_an_action_downloads_is_saved(client, web):
    export = (
        "Object.assign(document.createElement('a'), {download: 'rows.csv', "
        "href: window.URL.createObjectURL(new Blob(['a,b']))}).click()"
    )
    plain = web.page(Reply("notes", type="text/plain"))
    controls = (
        f'<a id=sent href="{web.page(attached("clicked.zip"))}">Data</a>'
        f'<a id=named download="mine.txt" href="{plain}">Notes</a>'
        f'<button id=made onclick="{export}">Export</button>'
    )
    with client.open(web.page(article(controls))) as page:
        for target, name, body in [
            ("#sent", "clicked.zip", DATA),
            ("#named", "*.txt", b"notes"),
            ("#made", "rows.csv", b"a,b"),
        ]:
            answer = client.act(page.page_id, "click", target=target)
            saved = Path(answer.saved_to)
            assert (saved.match(name), saved.read_bytes(), answer.size) == (True, body, len(body))


def test_a_screenshot_of_a_pdf_is_of_one_page(client, web):
    body = document(picture(), text(50, 50, "Tides"))
    inline = web.page(Reply(body, type="application/pdf"))
    first, second = client.screenshot(url=inline), client.screenshot(url=inline, page=2)
    assert struct.unpack(">II", first.png[16:24]) == (1176, 1568)
    assert first.png != second.png
    assert "page 2 of 2" in second.notes[0]
    assert client.screenshot(url=web.page(attached("a.pdf", body))).png == first.png
    assert "1 to 2" in failure(client.screenshot, url=inline, page=3).message
    with client.open(inline) as page:
        assert client.screenshot(page.page_id, page=2).png == second.png
