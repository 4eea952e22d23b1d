"""Scales a picture down to what models accept."""

from io import BytesIO

# Model APIs refuse more than 2,000 pixels, and scale down more than this without saying so.
MAX_SIDE = 1568
# In base64 this stays under their limit of 5 MB.
_MAX_BYTES = 3_500_000


def size_of(png: bytes) -> tuple[int, int]:
    """The width and the height, from the file's header."""
    return int.from_bytes(png[16:20]), int.from_bytes(png[20:24])


def fits_a_model(png: bytes) -> bool:
    return max(size_of(png)) <= MAX_SIDE and len(png) <= _MAX_BYTES


def scale_for_model(png: bytes) -> bytes:
    from PIL import Image  # Too slow to import with the daemon.

    picture = Image.open(BytesIO(png), formats=["PNG"]).convert("RGB")
    side = min(max(picture.size), MAX_SIDE)
    while not fits_a_model(png):
        picture.thumbnail((side, side), Image.Resampling.LANCZOS)
        file = BytesIO()
        picture.save(file, "PNG", compress_level=3)
        png = file.getvalue()
        # Photographs and noise can be too many bytes at any allowed size.
        side = side * 3 // 4
    return png
