"""A secret that is a seed, and types its current code."""

import time
from base64 import b32encode

import msgspec
import pyotp
import pytest

from camoufoxd.state.secrets import Secret
from camoufoxd.web.totp import Totp, parse_seed
from tests.support.web import article, html

# The seeds of RFC 6238, whose appendix B has the codes at 59 s.
SEED = b32encode(b"1234567890" * 2).decode()
LONG_SEED = b32encode(b"1234567890" * 3 + b"12").decode()


@pytest.mark.parametrize(
    ("written", "code"),
    [
        (SEED, "287082"),
        (" gezd gnbv gy3t qojq\u00a0gezd-gnbv\ngy3t qojq ", "287082"),
        (f"otpauth://totp/A%20Co:ann?issuer=Other&secret={SEED}&digits=8", "94287082"),
        (f"OTPAUTH://TOTP/x?secret={LONG_SEED}&algorithm=sha256&digits=8", "46119246"),
        (f"otpauth://totp/x?secret={LONG_SEED.rstrip('=')}&amp;algorithm=SHA-256", "119246"),
        (f"otpauth://totp/x?secret={SEED}&period=60", "755224"),
    ],
)
def test_seeds_as_people_paste_them(written, code):
    seed, totp = parse_seed(written)
    assert totp.code(seed, 59) == code


@pytest.mark.parametrize(
    "written",
    [
        "234567",
        f"{SEED[:-1]}é",
        f"otpauth://hotp/x?secret={SEED}&counter=1",
        f"otpauth://totp/x?secret={SEED}&period=0",
        f"otpauth://totp/x?secret={SEED}&algorithm=MD5",
        "otpauth://totp/x",
        "otpauth-migration://offline?data=GEZD",
    ],
)
def test_what_is_no_seed_is_refused_without_being_repeated(written):
    with pytest.raises(ValueError, match=r"seed|address") as refusal:
        parse_seed(written)
    assert "GEZD" not in str(refusal.value).upper()


@pytest.mark.parametrize(("now", "wait"), [(60, 0), (83, 0), (88, 2)])
def test_a_code_that_is_about_to_expire_is_waited_out(monkeypatch, now, wait):
    monkeypatch.setattr(time, "time", lambda: now)
    assert Secret("code", "example.com", SEED, Totp()).seconds_to_fresh_code() == wait


@pytest.mark.parametrize("field", ["<input name=c>", "<input name=c maxlength=1>" * 6])
def test_the_current_code_is_typed_and_never_shown(daemon, client, web, field):
    # A long period, so that the test seldom waits for the next code.
    address = f"otpauth://totp/x?secret={SEED}&period=120"
    daemon.ctl("secret", "set", "code", "--site", "lab.example.com", "--totp", stdin=address)

    def code_in(request):
        return request.body.decode().replace("c=", "").replace("&", "")

    check = web.page(lambda request: article(f"<p>Got {code_in(request)} for {SEED}</p>"))
    form = html(f"<form method=post action={check}>{field}<button>Go</button></form>")
    try:
        with client.open(web.page(form), session="totp") as page:
            typed = page.type("input >> nth=0", secret="code")
            views = [page.view(format=each) for each in ("markdown", "snapshot", "html")]
            sent = page.click("text=Go")
        code = code_in(web.hits(check)[0])
        assert pyotp.TOTP(SEED, interval=120).verify(code, valid_window=1)
        assert "Got [masked] for [masked]" in sent.text
        assert code not in msgspec.json.encode([typed, sent, *views]).decode()
        assert not any(f'"{digit}"' in view.text for view in views[:2] for digit in code)
    finally:
        daemon.ctl("secret", "forget", "code")
