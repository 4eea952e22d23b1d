"""The entry point of conversion: everything that one load needs, as one call to a worker."""

from msgspec import Struct

from camoufox_client.wire import CamoufoxError
from camoufoxd.content.document import Document
from camoufoxd.content.draft import Draft
from camoufoxd.content.files.fetched import Fetched
from camoufoxd.content.sanitize import sanitize
from camoufoxd.notes.content import no_markup, unnamed_icons
from camoufoxd.notes.files import no_tree
from camoufoxd.web.masking import rejoin_split


class ConvertOptions(Struct, frozen=True):
    snapshot: bool = False
    refs: bool = False
    # The page's elements carry their refs already, so that actions can find them.
    has_refs: bool = False
    html: bool = False
    images: bool = False
    records: bool = False
    # A CSS selector for the part to read.
    target: str | None = None
    # For records: `Document.shapes` of the page before this one.
    known_shapes: tuple[str, ...] = ()


def convert_page(
    given: str | Fetched,
    url: str,
    options: ConvertOptions,
    redact: bool,
    hidden: tuple[str, ...] = (),
) -> Document:
    """`given` is HTML, or a body of any type."""
    return sanitize(_draft(given, url, options, hidden), redact=redact, hidden=hidden)


def _draft(
    given: str | Fetched, url: str, options: ConvertOptions, hidden: tuple[str, ...]
) -> Draft:
    # Imported here because the daemon loads this module too, and must not wait for lxml.
    from camoufoxd.content.convert import as_markup, from_html, narrow
    from camoufoxd.content.files.kinds import from_file
    from camoufoxd.content.snapshot.inline import add_refs
    from camoufoxd.content.snapshot.tree import tree_of

    if not isinstance(given, str):
        converted = from_file(given, url)
        if isinstance(converted, Draft):
            if options.target:
                raise CamoufoxError(
                    "unsupported",
                    "This is a file, which has no elements for `target` to match. Read it without, "
                    "and use `find` or `outline` for a part.",
                )
            if options.snapshot:
                converted.notes.append(no_tree())
            if options.html:
                converted.notes.append(no_markup())
            if options.records:
                from camoufoxd.content.records.collect import add_file_records

                add_file_records(converted, url, given.content_type, options.known_shapes)
            return converted
        given = converted
    given = rejoin_split(given, hidden)
    draft = from_html(given, url, images=options.images)
    if draft.challenge and options.target:
        return draft
    whole = given
    if options.target:
        given = narrow(draft, whole, url, options.target, images=options.images)
    if options.records:
        from camoufoxd.content.records.collect import add_page_records

        add_page_records(draft, given, url, options.known_shapes, is_targeted=bool(options.target))
    if options.html or options.snapshot:
        draft.notes = [note for note in draft.notes if note != unnamed_icons()]
    if options.html:
        draft.layout = as_markup(whole, options.target)
        draft.main = None
    if options.has_refs and not options.snapshot:
        add_refs(draft, given, url)
    elif options.snapshot or options.refs:
        tree, draft.refs = tree_of(given, url, has_refs=options.has_refs)
        if options.snapshot:
            draft.layout = tree
            draft.main = None
    if options.target and not draft.layout.blocks:
        raise CamoufoxError(
            "extraction_empty",
            'What target matches has no text. `format: "html"` gives its markup, and '
            "`images: true` its pictures.",
        )
    return draft
