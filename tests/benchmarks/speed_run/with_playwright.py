"""The least that a reader built on Playwright must do: a URL on each line in, its DOM out."""

import json
import sys
import tempfile

from playwright.sync_api import sync_playwright

from camoufoxd.browser.chromium import process


def flags(profile):
    return [
        *process._QUIET,
        *process._ALL_REQUESTS_AT_ONCE,
        f"--disable-features={','.join(process._FEATURES_OFF)}",
        "--remote-debugging-pipe",
        "--headless",
        "--disable-gpu",
        "--no-sandbox",
        f"--user-data-dir={profile}",
        f"--enable-features={process._NETWORK_IN_PROCESS}",
        # The daemon blocks images too, and this is Playwright's cheapest way.
        "--blink-settings=imagesEnabled=false",
    ]


with sync_playwright() as playwright, tempfile.TemporaryDirectory() as profile:
    browser = playwright.chromium.launch(
        executable_path=sys.argv[1], ignore_default_args=True, args=flags(profile)
    )
    tab = browser.new_page(no_viewport=True)
    for line in sys.stdin:
        tab.goto(json.loads(line), wait_until="domcontentloaded")
        dom = tab.content()
        # It parks after answering, as the daemon does: the next read waits for what is left.
        print(json.dumps(dom), flush=True)
        tab.goto("about:blank")
