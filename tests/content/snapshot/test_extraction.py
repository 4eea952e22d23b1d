"""Numbers are taken from a name only where they can mean one thing."""

import pytest

from camoufox_client.wire import Control
from camoufoxd.content.snapshot.extraction import extract


@pytest.mark.parametrize(
    ("name", "number"),
    [
        ("$1,299.50", 1299.5),
        ("−4 °C", -4),
        ("Add-ons: 12 items", 12),
        *((name, None) for name in ("1,5", "Rs.500", "SKU-123", "-$5", "$1.5M", "2 of 3", "1 000")),
    ],
)
def test_numbers(name, number):
    fields = {"n": {"x-ref": "e1", "type": "number"}, "name": {"x-ref": "e1"}}
    values, _ = extract({"properties": fields}, [Control("e1", "link", name)])
    assert values == {"n": number, "name": name}
