"""IndexedDB and partitioned cookies outlast a restart."""

from tests.signing_in.test_kept_sessions import ctl, kill, on_disk
from tests.support.processes import says, slow
from tests.support.web import Reply, article

HELPERS = """const done = (request) =>
  new Promise((ok) => request.onsuccess = () => ok(request.result));
const aes = { name: "AES-GCM", length: 128 };"""
WRITE = """(async () => { HELPERS
const opening = indexedDB.open("auth", 7);
opening.onupgradeneeded = () => {
  opening.result.createObjectStore("users", { keyPath: "id" })
    .createIndex("tag", "tags", { multiEntry: true });
  opening.result.createObjectStore("plain", { autoIncrement: true });
};
const user = { id: ["a", 1], tags: ["x", "y"], token: "TOKEN\\ud800", when: new Date(5), big: 7n,
  bytes: new Uint16Array([1, 2, 65535]).subarray(1), map: new Map([[1, new Set([NaN])]]),
  none: undefined,
  file: new File(["é"], "f.txt"), key: await crypto.subtle.generateKey(aes, true, ["encrypt"]) };
user.self = user;
const locked = await crypto.subtle.generateKey(aes, false, ["encrypt"]);
const writing = (await done(opening)).transaction(["users", "plain"], "readwrite");
writing.objectStore("users").put(user);
writing.objectStore("plain").put(locked, "locked");
await done(writing.objectStore("plain").put("dated", new Date(9)));
})()""".replace("HELPERS", HELPERS)
READ = """(async () => { HELPERS
const db = await done(indexedDB.open("auth"));
const reading = db.transaction(["users", "plain"]);
const u = await done(reading.objectStore("users").index("tag").get("y"));
const dated = await done(reading.objectStore("plain").get(new Date(9)));
return [db.version, dated, u.token === "TOKEN\\ud800", +u.when, u.big === 7n, [...u.bytes],
  u.map.get(1).has(NaN), "none" in u, u.file.name, await u.file.text(), u.key.usages, u.self === u];
})()""".replace("HELPERS", HELPERS)
SIGN_OUT = """(async () => { HELPERS
const db = await done(indexedDB.open("auth"));
await done(db.transaction("users", "readwrite").objectStore("users").clear());
})()""".replace("HELPERS", HELPERS)


def test_indexed_db_and_partitioned_cookies_outlast_a_restart(own_daemon, web):
    daemon = own_daemon().start()
    client = daemon.client

    def sets(cookie):
        return {"Set-Cookie": f"{cookie}; Secure; SameSite=None; Path=/; Partitioned"}

    frame = web.page(Reply("", headers=sets("__Host-frame=1")), site="https://www.example.org")
    url = web.page(Reply(article(f"<iframe src={frame}></iframe>"), headers=sets("top=1")))
    with client.open(url, session="work") as page:
        page.evaluate(WRITE)
    assert "may not be exported" in ctl(daemon, "session", "keep", "work")

    kill(daemon.process)
    daemon.start()
    web.requests.clear()
    with client.open(url, session="work") as page:
        assert web.hits(url)[0].headers.get("Cookie") == "top=1"
        assert web.hits(frame)[0].headers.get("Cookie") == "__Host-frame=1"
        expected = [
            7,
            "dated",
            True,
            5,
            True,
            [2, 65535],
            True,
            True,
            "f.txt",
            "é",
            ["encrypt"],
            True,
        ]
        assert page.evaluate(READ).value == expected
        assert "TOKEN" in on_disk(daemon)
        page.evaluate(SIGN_OUT)
        assert "TOKEN" not in on_disk(daemon)

    ctl(daemon, "session", "export", "work", state := daemon.home / "state.json")
    ctl(daemon, "session", "import", "copy", state)
    web.requests.clear()
    client.read(url, session="copy")
    assert web.hits(frame)[0].headers.get("Cookie") == "__Host-frame=1"


@slow
def test_a_large_database_is_left_out_and_the_others_are_kept(own_daemon, web):
    daemon = own_daemon().start()
    with daemon.client.open(web.page(article()), session="work") as page:
        page.evaluate(WRITE)
        ctl(daemon, "session", "keep", "work")
        large = WRITE.replace('"auth"', '"cache"').replace('"dated"', "'x'.repeat(5e6)")
        assert says(page.evaluate(large), "too large")
        assert "dated" in on_disk(daemon) and "xxxx" not in on_disk(daemon)
