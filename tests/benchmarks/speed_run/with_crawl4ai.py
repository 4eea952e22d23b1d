"""Run by crawl4ai's own Python: a URL on each line in, its Markdown on each line out."""

import asyncio
import json
import sys

from crawl4ai import AsyncWebCrawler, BrowserConfig, CrawlerRunConfig
from playwright.async_api import BrowserType


def use_chromium(path):
    """crawl4ai has no setting for the program that it launches."""
    launch = BrowserType.launch
    BrowserType.launch = lambda self, **options: launch(
        self, **options | {"executable_path": path, "channel": None}
    )


async def main():
    answers, sys.stdout = sys.stdout, sys.stderr
    use_chromium(sys.argv[1])
    async with AsyncWebCrawler(config=BrowserConfig(verbose=False)) as crawler:
        while line := await asyncio.to_thread(sys.stdin.readline):
            result = await crawler.arun(json.loads(line), CrawlerRunConfig(verbose=False))
            print(json.dumps(result.markdown or result.error_message), file=answers, flush=True)


asyncio.run(main())
