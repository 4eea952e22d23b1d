"""Answers from rendered pages only, though unrendered copies are searched too."""

from collections.abc import Awaitable, Callable

import trio

from camoufoxd.crawl.asking import Answer
from camoufoxd.crawl.job import JobPage
from camoufoxd.notes import gather as notes
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.state.store.reader import StoreKey

# Searches these pages and, if the question is to the store, the stored ones that are accepted.
Ask = Callable[[list[LoadedPage], Callable[[StoreKey], bool]], Awaitable[Answer]]
# Reads these addresses as `read` does, for as long as the deadline allows.
Render = Callable[[list[str]], Awaitable[list[JobPage]]]

_MAX_ROUNDS = 4


async def confirmed_answer(
    pages: dict[str, LoadedPage], ask: Ask, render: Render, deadline: float
) -> tuple[Answer, list[JobPage]]:
    """Renders the pages of the best passages and asks again, until the answer needs no more.

    `pages` are by the address that they were asked for at. Also returns the pages that were to be
    rendered, some of which may have failed or still be loading.
    """
    pages = dict(pages)
    rendered: dict[str, JobPage] = {}
    rounds = 0
    while True:
        answer = await ask(list(pages.values()), lambda key: key.address not in rendered)
        shown = {passage.url for passage in answer.passages}
        stored = [(key.address, record.page) for key, record in answer.from_store.items()]
        unrendered = {
            address: None
            for address, page in [*pages.items(), *stored]
            if page.facts.is_unrendered and page.url in shown and address not in rendered
        }
        if not unrendered or rounds == _MAX_ROUNDS or trio.current_time() >= deadline:
            break
        rounds += 1
        for item in await render(list(unrendered)):
            rendered[item.url] = item
            if item.page:
                pages[item.url] = item.page
            else:
                pages.pop(item.url, None)
    if unrendered:
        safe = [
            page for at, page in pages.items() if at in rendered or not page.facts.is_unrendered
        ]
        answer = await ask(safe, lambda key: key.is_rendered and key.address not in rendered)
        # Version 0.1 kept some unrendered pages under the key of rendered ones.
        unconfirmed = {
            each.page.url for each in answer.from_store.values() if each.page.facts.is_unrendered
        }
        confirmed = [passage for passage in answer.passages if passage.url not in unconfirmed]
        answer = answer._replace(passages=confirmed)
    if left_out := len(unrendered) + sum(not item.page for item in rendered.values()):
        # What was said of the pages that remain, such as that none matches, would mislead.
        remarks = answer.notes if answer.passages else []
        answer = answer._replace(notes=[*remarks, notes.not_rendered(left_out)])
    return answer, list(rendered.values())
