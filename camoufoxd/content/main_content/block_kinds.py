"""What sort of text a block is, from the block alone."""

from camoufoxd.content.blocks import MARKS, Block

_PROSE_CHARS = 80
_LABEL_CHARS = 16
_PHRASE_SPACES = 4
_MAX_MARK_CHARS = 40


def is_running_text(blocks: list[Block]) -> bool:
    """Whether they are a manual or nearly all prose, unlike a shop's labels and buttons."""
    prose_chars = sum(len(block.plain) for block in blocks if block.level or is_prose(block))
    has_code = any(block.kind == "code" for block in blocks)
    return has_code or prose_chars >= 0.9 * sum(len(block.plain) for block in blocks)


def is_button(block: Block) -> bool:
    """A heading may be the button of an accordion, and a checkbox may say that a task is done."""
    is_control = 2 * block.control_chars >= len(block.plain)
    return is_control and not block.level and not block.plain.startswith("[")


def links_to_definition(block: Block) -> bool:
    """As in an API reference, where the name `Map` leads to `#t:Map` or `#module.Map`."""
    return any(
        len(text) > 1 and target.endswith((f":{text}", f".{text}")) and "#" in target
        for text, target in block.links
    )


def is_link(block: Block) -> bool:
    return block.link_chars >= len(block.plain)


def explains_terms(blocks: list[Block]) -> bool:
    """Whether a definition list has phrases, unlike one of a user's posts and points."""
    if len(blocks) < 2 or blocks[0].box.tag != "dt":
        return False
    return any(b.plain.endswith(".") or b.plain.count(" ") >= _PHRASE_SPACES for b in blocks[1:])


def is_prose(block: Block) -> bool:
    """Running text, a table, or the mark of something that is not text."""
    if block.kind == "table":
        return True
    if block.plain.startswith(MARKS):
        # A long description is of a photograph, unless the model takes it for content.
        return len(block.plain) <= _MAX_MARK_CHARS
    own_chars = len(block.plain) - block.link_chars - block.image_chars
    is_paragraph = block.box.tag == "p" and 2 * own_chars > max(len(block.plain), _LABEL_CHARS)
    return is_paragraph or own_chars >= _PROSE_CHARS
