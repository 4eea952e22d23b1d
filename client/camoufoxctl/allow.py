"""`camoufoxctl allow`: opens one private host."""

from argparse import Namespace
from urllib.parse import urlsplit

from camoufox_client.control import Settings
from camoufox_client.wire import Result
from camoufoxctl.config_file import edited_config
from camoufoxctl.terminal import UsageError, call, report


def allow(arguments: Namespace) -> int:
    host = _host(arguments.host)
    shown = call("config.show", Settings, {})
    if shown.error:
        return report(shown, arguments)
    file = shown.path
    with edited_config(file) as tree:
        hosts = tree.setdefault("network", {}).setdefault("allowHosts", [])
        if host not in hosts:
            hosts.append(host)
    note = f"{host} is in network.allowHosts in {file}. Remove it there to close it again."
    return report(Result(notes=[note]), arguments)


def _host(written: str) -> str:
    from camoufoxd.guard.policy import Policy

    host = written.strip().lower()
    try:
        if "://" in host:
            url = urlsplit(host)
            host = url.netloc.rpartition("@")[2]
            host += "" if url.port else f":{443 if url.scheme == 'https' else 80}"
        host = host.removesuffix("/")
        if "*" in host or "/" in host:
            raise ValueError("it opens one host, not a range")
        Policy.build(allow_hosts=[host])
    except ValueError as error:
        raise UsageError(f"give a host such as localhost:5173: {error}") from None
    return host
