"""Conversion as a worker does it, in this process."""

from camoufoxd.content import convert
from camoufoxd.content.jobs import Job, produce
from camoufoxd.content.sanitize import sanitize


def from_html(html, url, **options):
    return sanitize(convert.from_html(html, url, **options), redact=True)


def from_bytes(body, content_type, url):
    return produce((body, content_type), url, Job(), True)
