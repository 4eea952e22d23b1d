"""Conversion as a worker does it, in this process."""

from camoufoxd.content import convert
from camoufoxd.content.files.fetched import Fetched
from camoufoxd.content.jobs import ConvertOptions, convert_page
from camoufoxd.content.sanitize import sanitize


def from_html(html, url, **options):
    return sanitize(convert.from_html(html, url, **options), redact=True)


def from_bytes(body, content_type, url):
    return convert_page(
        Fetched(body, content_type, url.partition("#")[2]), url, ConvertOptions(), True
    )
