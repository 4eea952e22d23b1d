"""Questions in everyday words on Debian's manuals, by meaning and by words alone.

The pages are converted and stored directly, and the daemon answers. A question is model-labelled
with phrases, one of which a right answer holds; one with none is not answered by its manual. Those
in held_out/ were written before any result was seen, and nothing is tuned on them.
"""

import json
import statistics
from pathlib import Path

from camoufoxd.content.files.fetched import Fetched
from camoufoxd.content.jobs import ConvertOptions, convert_page
from tests.benchmarks.gather_run.common import SHARED, ctl, own_daemon, question_sets, store, timed

HERE = Path(__file__).parent
# By Debian package: its pages, and its questions.
MANUALS = {
    "postgresql-doc-15": ("doc/postgresql-doc-15/html/*.html", ["postgresql.txt"]),
    "python3-doc": ("doc/python3/html/library/*.html", []),
    "debian-reference-fr": ("debian-reference/*.fr.html", ["debian-reference-fr.txt"]),
    "git-doc": ("doc/git-doc/*.html", ["git.txt"]),
    "sqlite3-doc": ("doc/sqlite3/**/*.html", ["sqlite.txt", "held_out/sqlite-prose.txt"]),
    "python-django-doc": ("doc/python-django-doc/html/[a-z]*/**/*.html", ["held_out/django.txt"]),
    "debian-reference-de": ("debian-reference/*.de.html", ["held_out/debian-reference-de.txt"]),
    "debian-reference-ja": ("debian-reference/*.ja.html", ["held_out/debian-reference-ja.txt"]),
    "debian-reference-es": ("debian-reference/*.es.html", ["held_out/debian-reference-es.txt"]),
    "debian-reference-zh-cn": (
        "debian-reference/*.zh-cn.html",
        ["held_out/debian-reference-zh-cn.txt"],
    ),
}


def run(packages, share, model):
    for package in packages or MANUALS:
        files = sorted(share.glob(MANUALS[package][0]))
        if not files:
            print(f"{package} is not installed.")
            continue
        with own_daemon() as client:
            store(client, dict(_converted(file) for file in files))
            # The first question may have to download a model.
            ctl("config", "set", "timeoutMs=300000")
            if model:
                ctl("config", "set", f"ranking.model={model}")
            for ranking in ("by meaning", "by words"):
                for name, questions in _question_sets(package).items():
                    outcome = _ask(client, questions, needs_model=ranking == "by meaning")
                    print(f"{package}, {name}, {ranking}: {outcome}", flush=True)
                ctl("config", "set", "ranking.model=off")


def _converted(file):
    url = f"https://docs.example.com/{file.parent.name}/{file.name}"
    return url, convert_page(Fetched(file.read_bytes(), "text/html"), url, ConvertOptions(), True)


def _question_sets(package):
    if not (files := MANUALS[package][1]):
        return {name: [(q, [a]) for q, a in each] for name, each in question_sets().items()}
    sets = {}
    for file in files:
        lines = (HERE / file).read_text().splitlines()
        rows = [line.removesuffix(" |").split(" | ") for line in lines]
        sets[file] = [(row[0], row[1:]) for row in rows]
    if (shared := SHARED.with_name(Path(files[0]).name).with_suffix(".json")).exists():
        sets["shared"] = [(q["question"], q["answers"]) for q in json.loads(shared.read_text())]
    return sets


def _ask(client, questions, *, needs_model):
    right = false_alarms = warned = 0
    times = []
    for question, phrases in questions:
        seconds, found = timed(lambda q=question: client.gather(find=q, max_chars=4000))
        if needs_model and "words alone" in str(found.notes):
            raise SystemExit(f"No result: {found.notes}")
        times.append(seconds)
        is_right = any(phrase in each.text for each in found.passages for phrase in phrases)
        is_warned = not found.passages or "probably no answer" in str(found.notes)
        right += is_right
        false_alarms += is_right and is_warned
        warned += is_warned and not phrases
    answerable = sum(bool(phrases) for _, phrases in questions)
    return (
        f"{right} of {answerable} within 4,000 characters; a warning on {false_alarms} of those, "
        f"and on {warned} of {len(questions) - answerable} with no answer; "
        f"median {statistics.median(times) * 1000:.0f} ms"
    )
