"""Installs the other readers, outside the repository, and says where they are."""

import platform
import re
import subprocess
import sys

_NPM = {"agent-browser": "agent-browser@0.41", "playwright-mcp": "@playwright/mcp@0.0.86"}
_CRAWL4AI = "crawl4ai==0.9.5"

QUIET = {
    "DO_NOT_TRACK": "1",
    "CRAWL4AI_NO_CLOUD_NOTICE": "1",
    "AGENT_BROWSER_NO_VERSION_CHECK": "1",
    "ANONYMIZED_TELEMETRY": "false",
    "CAMOFOX_CRASH_REPORT_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "OTEL_SDK_DISABLED": "true",
}


def install(tools, readers):
    for name in {*_NPM, "crawl4ai"} & {*readers}:
        folder = _folder(tools, name)
        if (folder / "installed").exists():
            continue
        print(f"Installing {name} in {folder}", file=sys.stderr)
        if name in _NPM:
            flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
            _run("npm", "install", "--prefix", folder, *flags, _NPM[name])
        else:
            _run(sys.executable, "-m", "venv", folder)
            _run(crawl4ai_python(tools), "-m", "pip", "install", "--quiet", _CRAWL4AI)
        if name == "agent-browser":
            agent_browser(tools).chmod(0o755)
        (folder / "installed").touch()


def agent_browser(tools):
    """The native program, as a global install links it. Its Node wrapper would slow each call."""
    processor = "arm64" if platform.machine() == "aarch64" else "x64"
    package = _folder(tools, "agent-browser") / "node_modules/agent-browser"
    return package / f"bin/agent-browser-linux-{processor}"


def playwright_mcp(tools):
    return _folder(tools, "playwright-mcp") / "node_modules/.bin/playwright-mcp"


def crawl4ai_python(tools):
    return _folder(tools, "crawl4ai") / "bin/python"


def _folder(tools, name):
    return tools / re.sub(r"[/@=]+", "-", _NPM.get(name, _CRAWL4AI).lstrip("@"))


def _run(*command):
    subprocess.run(command, check=True, stdout=sys.stderr)
