"""The trust boundary: every string of a page or a search result is cleaned here, and only here."""

from msgspec.structs import replace

from camoufox_client.wire import Hit, Link
from camoufoxd.content.assemble import assemble
from camoufoxd.content.blocks import Block
from camoufoxd.content.dates import iso_date
from camoufoxd.content.document import Document, View
from camoufoxd.content.draft import Draft
from camoufoxd.content.records import lines
from camoufoxd.content.untrusted.cleaner import Cleaner
from camoufoxd.notes.content import main_content_only

_MAX_NAME_CHARS = 300
_MAX_LINK_TEXT_CHARS = 200
# Every page loses a menu and a footer, so only a larger loss gets a note.
_NOTE_MIN_CHARS = 500
_NOTE_MIN_SHARE = 0.25
_NOTE_MIN_UNLINKED_CHARS = 3000


def sanitize(draft: Draft, *, redact: bool, hidden: tuple[str, ...] = ()) -> Document:
    blocks = draft.layout.blocks
    everything = range(len(blocks))
    chosen = everything if draft.main is None else draft.main
    kept = [blocks[index] for index in chosen]
    left_out = [blocks[index] for index in sorted(set(everything).difference(chosen))]
    # `uncounted` is for strings that repeat the text, so that the notes count each finding once.
    cleaner = Cleaner(redact, hidden)
    uncounted = Cleaner(redact, hidden)

    title = cleaner.clean(draft.title)[:_MAX_NAME_CHARS]
    author = draft.author and cleaner.clean(draft.author)[:_MAX_NAME_CHARS]
    records = None
    if draft.records is not None:
        records = View(lines.write(draft.records, cleaner.clean))
        records.notes = [*cleaner.notes(), *draft.notes]
    # Main content first, so that its notes count only what it holds.
    _clean(kept, cleaner, uncounted)
    main_notes = cleaner.notes()
    _clean(left_out, cleaner, uncounted)

    full = assemble(draft.layout, everything)
    full.notes = [*cleaner.notes(), *draft.notes]
    main = None
    if left_out:
        main = assemble(draft.layout, chosen)
        loss = _main_content_note(kept, left_out, len(full.text))
        main.notes = [*loss, *main_notes, *draft.notes]
    links = [
        Link(uncounted.clean(text)[:_MAX_LINK_TEXT_CHARS], uncounted.clean(url))
        for url, text in draft.links.items()
    ]
    refs = []
    for ref in draft.refs:
        name = uncounted.clean(ref.name)[:_MAX_NAME_CHARS]
        refs.append(replace(ref, name=name, state=uncounted.clean(ref.state)))
    # The date is shown outside the untrusted-text markers, so it must be nothing but a date.
    published = iso_date(draft.published) if draft.published else None
    return Document(
        title=title,
        full=full,
        main=main,
        links=links,
        challenge=draft.challenge,
        is_shell=draft.is_shell,
        refs=refs,
        published=published,
        author=author,
        next_page=draft.next_page and uncounted.clean(draft.next_page),
        records=records,
        shapes=draft.shapes,
    )


def sanitize_hits(hits: list[Hit], cleaner: Cleaner) -> tuple[list[Hit], list[str]]:
    cleaned = [
        Hit(
            title=cleaner.clean(hit.title),
            url=cleaner.clean(hit.url, code=True),
            snippet=cleaner.clean(hit.snippet),
            site=hit.site and cleaner.clean(hit.site),
        )
        for hit in hits
    ]
    return cleaned, cleaner.notes()


def _clean(blocks: list[Block], cleaner: Cleaner, uncounted: Cleaner) -> None:
    for block in blocks:
        block.text = cleaner.clean(
            block.text, code=block.kind == "verbatim", html=block.kind == "markup"
        )
        if block.level:
            block.plain = uncounted.clean(block.plain)


def _main_content_note(kept: list[Block], left_out: list[Block], full_chars: int) -> list[str]:
    missing = sum(len(block.plain) for block in left_out)
    share = missing / max(missing + sum(len(block.plain) for block in kept), 1)
    unlinked = missing - sum(block.link_chars for block in left_out)
    is_large_share = missing >= _NOTE_MIN_CHARS and share >= _NOTE_MIN_SHARE
    if not is_large_share and unlinked < _NOTE_MIN_UNLINKED_CHARS:
        return []
    return [main_content_only(min(max(share, 0.01), 0.99), full_chars)]
