"""How passages are cut into excerpts, and which of those come first."""

from camoufoxd.content.document import View
from camoufoxd.content.retrieval.consensus import by_consensus, words_of
from camoufoxd.content.retrieval.excerpts import split_excerpts
from camoufoxd.content.retrieval.index import Row
from camoufoxd.content.retrieval.passages import split_passages
from camoufoxd.content.retrieval.ranking import Match


def test_a_signature_stays_with_its_description():
    entries = [
        f"`f{n}` ( `text` ) → `text`\n\nGives {'much ' * (12 + n)}text.\n\n" for n in range(20)
    ]
    text = "".join(entries)
    passages = [text[each.start : each.end] for each in split_passages(View(text, []))]
    assert len(passages) > 1
    assert [each for passage in passages for each in split_excerpts(passage).values()] == entries


def test_an_agreed_name_comes_first_and_is_not_repeated_before_others():
    scores = {
        "The rows of the table are kept.": 0.55,
        "The rows of the table `VACUUM` frees.": 0.5,
        "`VACUUM` the rows of the table.": 0.49,
        "The rows of the table `TRUNCATE` drops.": 0.45,
    }
    texts = {
        Match(None, n, Row("", "", text, 0, len(text), 0, ""), score): text
        for n, (text, score) in enumerate(scores.items())
    }
    background = [words_of("The rows of the table are kept.")] * 50
    order = [match.rowid for match in by_consensus(texts, background)]
    assert order[0] in (1, 2) and order[1:3] == [0, 3]
