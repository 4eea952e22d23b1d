"""How browsers treat elements by default."""

HEADINGS = {f"h{level}": level for level in range(1, 7)}

BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details dialog dir div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li listing
    main menu nav noscript ol p plaintext pre search section summary table tbody td tfoot th thead
    tr ul xmp""".split()
)

PREFORMATTED = frozenset({"pre", "listing", "plaintext", "xmp"})

STRUCK = ("del", "s", "strike")

# What stands inside these is not shown as text.
UNSHOWN = frozenset(
    """audio datalist desc defs iframe link meta metadata noembed noframes rp script style
    template title video""".split()
)
