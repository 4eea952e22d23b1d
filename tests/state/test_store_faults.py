"""Damage costs only what is damaged, and a failing disk loses no deletion."""

import sqlite3
import time
from contextlib import closing

import pytest

from camoufoxd.config import schema
from camoufoxd.content.document import Document, View
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.state.store import database
from camoufoxd.state.store.reader import Reader, Record, StoreKey
from camoufoxd.state.store.store import Store

BIRDS = ("heron", "egret", "bittern")


def key(bird):
    return StoreKey(f"https://example.com/{bird}", "", True)


def opened(nursery, folder):
    store = Store(nursery, folder)
    store.configure(schema.Store())
    return store


async def birds_in(store):
    def site_of(record):
        return {record.page.url.rpartition("/")[2]}

    return [bird for bird in BIRDS if await store.get(key(bird), site_of)]


@pytest.fixture
def file(tmp_path):
    def record(bird):
        document = Document("", View(f"The {bird} wades."))
        page = LoadedPage(document=document, url=key(bird).address, status=200, served_by="http")
        return Record(page, time.time() - 1)

    with closing(database.Database(tmp_path / "store/pages.sqlite")) as made:
        made.save({key(bird): record(bird) for bird in BIRDS}, schema.Store())
    return made.path


def change(file, statement):
    with closing(sqlite3.connect(file)) as db, db:
        db.execute(statement)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE documents SET data = x'00' WHERE id = 2",
        "UPDATE documents SET data = CAST(x'ff' AS TEXT) WHERE id = 2",
        "DELETE FROM documents WHERE id = 2",
    ],
)
async def test_a_damaged_row_costs_one_page(file, tmp_path, nursery, damage):
    change(file, damage)
    store = opened(nursery, tmp_path)
    assert await birds_in(store) == ["heron", "bittern"]
    assert await store.search(Reader.counts) == (2, 2) and "damaged" in str(store.trouble[0])


async def test_a_damaged_index_costs_no_page(file, tmp_path, nursery):
    change(file, "UPDATE passages_data SET block = x'ffffffffffff' WHERE id > 1")
    store = opened(nursery, tmp_path)
    query = "SELECT count(*) FROM passages WHERE passages MATCH 'wades'"
    assert await store.search(lambda reader: reader.db.execute(query).fetchone()) == (3,)
    assert await birds_in(store) == list(BIRDS)


async def test_a_damaged_row_in_a_damaged_index_costs_one_page(file, tmp_path, nursery):
    change(file, "UPDATE documents SET data = x'00' WHERE id = 2")
    change(file, "DROP TABLE passages_docsize")
    store = opened(nursery, tmp_path)
    assert await birds_in(store) == ["heron", "bittern"] and "rebuilt" in str(store.trouble[0])


async def test_a_file_that_lost_its_end_keeps_the_pages_before_it(file, tmp_path, nursery):
    file.write_bytes(file.read_bytes()[:-4096])
    assert await birds_in(opened(nursery, tmp_path)) == list(BIRDS)


async def test_a_purge_leaves_no_word_of_a_page_that_was_replaced(file, tmp_path, nursery):
    store = opened(nursery, tmp_path)
    for text in ("The key is xylophonic.", "The key is gone."):
        document = Document("", View(text))
        page = LoadedPage(document=document, url=key("heron").address, status=200, served_by="http")
        store.put(key("heron"), Record(page, time.time()))
        await store.flush()
    assert await store.purge(lambda key, page: page.shows_any(("xylophonic",))) == 0
    assert b"xylophon" not in file.read_bytes()


async def test_a_fault_in_a_query_costs_no_page(file, tmp_path, nursery):
    store = opened(nursery, tmp_path)
    with pytest.raises(ZeroDivisionError):
        await store.search(lambda reader: 1 / 0)
    await store.search(lambda reader: reader and reader.db.execute("NO SUCH STATEMENT"))
    assert await birds_in(store) == list(BIRDS)


async def test_a_newer_format_is_left_alone(file, tmp_path, nursery):
    change(file, "PRAGMA user_version = 99")
    before, store = file.read_bytes(), opened(nursery, tmp_path)
    store.delete(key("heron"))
    await store.flush()
    assert await birds_in(store) == [] and "newer camoufoxd" in str(store.trouble[0])
    assert file.read_bytes() == before


async def test_a_deletion_outlasts_a_disk_error(file, tmp_path, nursery, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    store = opened(nursery, tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(database.Database, "remove", full)
        store.delete(key("egret"))
        assert await store.search(lambda reader: reader.sources(2, "", 0)) is None
        assert await birds_in(store) == ["heron", "bittern"] and "No space" in str(store.trouble[0])
        after_a_kill = opened(nursery, tmp_path)
        assert await birds_in(after_a_kill) == ["heron", "bittern"]
    assert await after_a_kill.search(Reader.counts) == (2, 2)
    assert not list(file.parent.glob("deleted*"))


async def test_that_a_site_was_acted_on_outlasts_the_daemon(file, tmp_path, nursery):
    store = opened(nursery, tmp_path)
    store.invalidate({"egret"})
    await store.flush()
    later = opened(nursery, tmp_path)
    assert await birds_in(later) == ["heron", "bittern"]
    assert await later.search(Reader.counts) == (3, 3)
