"""Installs the applications outside the repository, and serves a fresh copy of each."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

USER = "keeper"
PASSWORD = "lock-keeper-77"
_NPM = ["react-admin@5", "ra-data-fakerest@5", "react@19", "react-dom@19", "esbuild@0.28"]
_ISSUES = [
    f"{part} {fault}"
    for part in ("Top gate", "Bottom paddle", "Swing bridge", "Bywash")
    for fault in ("leaks", "is stiff", "needs paint")
]
_GITEA_CONFIG = """
RUN_USER = {user}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""


def install(folder):
    if not (folder / "gitea/bin/gitea").exists():
        _run(
            "micromamba", "create", "-y", "-p", folder / "gitea", "-c", "conda-forge", "gitea=1.25"
        )
    if not (folder / "wagtail/bin/wagtail").exists():
        _run(sys.executable, "-m", "venv", folder / "wagtail")
        _run(folder / "wagtail/bin/python", "-m", "pip", "install", "wagtail")
    if not (folder / "react/site/app.js").exists():
        react = folder / "react"
        _run("npm", "install", "--prefix", react, "--ignore-scripts", *_NPM)
        shutil.copy(Path(__file__).with_name("admin.jsx"), react)
        flags = ["--bundle", "--minify", "--jsx=automatic", "--outfile=site/app.js"]
        _run(react / "node_modules/.bin/esbuild", "admin.jsx", *flags, cwd=react)
        page = "<!doctype html><meta charset=utf-8><div id=root></div><script src=app.js></script>"
        (react / "site/index.html").write_text(page)


@contextmanager
def gitea(folder, work, port):
    config = work / "app.ini"
    config.write_text(_GITEA_CONFIG.format(port=port, user=work.owner()))
    command = [folder / "gitea/bin/gitea", "--work-path", work, "--config", config]
    # Without this switch, Gitea does not start as root, as in a container.
    env = os.environ | {"GITEA_I_AM_BEING_UNSAFE_RUNNING_AS_ROOT": "true"}
    account = ["--username", USER, "--password", PASSWORD, "--email", "keeper@example.com"]
    _run(*command, "migrate", env=env)
    _run(*command, "admin", "user", "create", "--admin", *account, env=env)
    with (
        _serving([*command, "web"], port, env=env),
        httpx.Client(
            base_url=f"http://127.0.0.1:{port}/api/v1", auth=(USER, PASSWORD), trust_env=False
        ) as api,
    ):
        api.post("/user/repos", json={"name": "canal", "auto_init": True}).raise_for_status()
        for name in ("bug", "urgent", "wontfix"):
            api.post(f"/repos/{USER}/canal/labels", json={"name": name, "color": "#aa0000"})
        for title in _ISSUES:
            api.post(f"/repos/{USER}/canal/issues", json={"title": title, "body": "Seen at dawn."})
        yield


@contextmanager
def wagtail(folder, work, port):
    _run(folder / "wagtail/bin/wagtail", "start", "site_under_test", work)
    with (work / "site_under_test/settings/dev.py").open("a") as settings:
        settings.write(
            "WAGTAIL_ENABLE_UPDATE_CHECK = False\nWAGTAIL_GRAVATAR_PROVIDER_URL = None\n"
        )
    manage = [folder / "wagtail/bin/python", work / "manage.py"]
    _run(*manage, "migrate")
    env = os.environ | {"DJANGO_SUPERUSER_PASSWORD": PASSWORD}
    _run(*manage, "createsuperuser", "--noinput", "--username", USER, "--email", "k@x.org", env=env)
    with _serving([*manage, "runserver", "--noreload", f"127.0.0.1:{port}"], port):
        yield


def react_admin(folder, work, port):
    command = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", str(port)]
    return _serving(command, port, cwd=folder / "react/site")


@contextmanager
def _serving(command, port, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **quiet, **options) as server:
        try:
            while not _is_listening(port):
                assert server.poll() is None, f"{command[0]} has ended"
                time.sleep(0.2)
            yield
        finally:
            server.terminate()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
