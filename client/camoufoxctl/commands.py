"""The table of commands. Parsers, help and the command reference are all made from it."""

from collections.abc import Sequence
from typing import Any, get_args

from camoufox_client.declaring import Params, arguments_of
from camoufox_client.methods import METHODS
from camoufox_client.wire import Format
from camoufoxctl.flags import Flag, flag_for


class Command:
    def __init__(
        self,
        handler: str,
        summary: str,
        *flags: Flag,
        examples: list[str],
        params: type[Params] = Params,
        replaced: Sequence[str] = (),
        json: bool = True,
    ) -> None:
        """`handler` is "module.function", and is imported only when the command runs.

        The command takes a flag for each field of `params` but the `replaced` ones, and `flags`.
        """
        self.handler = handler
        self.summary = summary
        self.examples = examples
        self._params = params
        self._replaced = replaced
        self._own_flags = [*flags, _JSON] if json else list(flags)

    def flags(self) -> list[Flag]:
        arguments = (each for each in arguments_of(self._params) if each.name not in self._replaced)
        flags = [*map(flag_for, arguments), *self._own_flags]
        return sorted(flags, key=lambda flag: flag.names[0].startswith("-"))


def _for_method(name: str, handler: str = "web.call_method", *flags: Flag, **more: Any) -> Command:
    method = METHODS[name]
    return Command(
        handler, method.summary, *flags, examples=method.examples, params=method.params, **more
    )


def _switch(name: str, help: str) -> Flag:
    return Flag(name, help, action="store_true")


_JSON = _switch("--json", "print the result as one JSON object")
_OUTPUT_FILE = Flag("-o --output", "the file to write, or - for stdout", metavar="FILE")
_PORT = Flag(
    "--port", "for the watch page (default: any free one)", type=int, default=0, metavar="N"
)

COMMANDS = {
    # Every method is a command. Those that follow here do more than call it and print the answer.
    **{name: _for_method(name) for name in METHODS},
    "read": _for_method(
        "read",
        "web.read",
        Flag(
            "--format",
            "records is JSON Lines, csv the largest table or list, and snapshot the "
            "accessibility tree (default markdown)",
            choices=[*get_args(Format), "csv"],
        ),
        replaced=["format"],
    ),
    "search": _for_method(
        "search",
        "web.search",
        Flag("query", "the words to search for", nargs="+"),
        replaced=["query"],
    ),
    "gather": _for_method(
        "gather",
        "gather.gather",
        Flag(
            "-o --output",
            "a folder for a Markdown file a page, or NAME.jsonl for all their records",
            metavar="PATH",
        ),
        replaced=["records"],
    ),
    "download": _for_method(
        "download",
        "download.download",
        Flag("-o --output", "the file or folder to write (default: our own)", metavar="PATH"),
    ),
    "act": _for_method("act", "web.act"),
    "screenshot": _for_method(
        "screenshot",
        "web.screenshot",
        Flag("subject", "a page id or a URL", metavar="ID_OR_URL"),
        _OUTPUT_FILE,
        replaced=["page_id", "url"],
    ),
    "status": _for_method("status", "managing.status"),
    "activity": Command(
        "activity.activity",
        "Show what agents have done: when, who, in which session, where, and how it ended",
        _switch("-f --follow", "keep printing new calls; with --json, one object a line"),
        Flag("-n", "how many of the last calls (default 50)", type=int, default=50, metavar="N"),
        examples=["activity", "activity --follow", "activity -n 1000 --json"],
    ),
    "capture": Command(
        "web.capture",
        "Save the page behind an engine's last parse_error, or record a new one",
        Flag("engine", "the engine's name"),
        Flag("--query", "record the engine's answer to this query"),
        _OUTPUT_FILE,
        examples=[
            "capture google -o google.html",
            "capture brave --query 'tide tables' -o brave.html",
        ],
    ),
    "login": Command(
        "signing_in.login.login",
        "Sign in, or pass a captcha, in a visible window, and keep the session",
        Flag("url", "an http or https address; a bare host means https"),
        Flag("--session", "the session (default: the one that all agents share)", metavar="NAME"),
        _switch("--watch", "on the watch page, as where there is no display"),
        _PORT,
        examples=["login https://wiki.example.com --session work"],
    ),
    "watch": Command(
        "watch.command.watch",
        "See agents' pages live in your browser, and take one over",
        _switch("--print", "only print the address, as for an SSH tunnel"),
        _PORT,
        examples=["watch", "watch --print --port 8377"],
        json=False,
    ),
    "session": Command(
        "signing_in.sessions.session",
        "List sessions, keep one on disk, move its cookies in or out, or forget it",
        Flag("action", "what to do", choices=["list", "keep", "import", "export", "forget"]),
        Flag("words", "the session, then a file; - is stdin or stdout", nargs="*", metavar="NAME"),
        _switch("--shared", "in place of a name: the session that all agents share"),
        Flag("-o --output", "for `export`: the file to write", metavar="FILE"),
        examples=[
            "session list",
            "session import work cookies.txt",
            "session keep work",
            "session export work state.json",
            "session forget work",
        ],
    ),
    "secret": Command(
        "signing_in.secrets.secret",
        "Store a password that agents can type but not see",
        Flag("action", "`set` reads the value from stdin", choices=["set", "list", "forget"]),
        Flag("name", "what agents call it", nargs="*", metavar="NAME"),
        Flag("--site", "for `set`: the host on which it may be typed", metavar="HOST"),
        _switch("--totp", "for `set`: the value is a base32 seed or an otpauth: address"),
        examples=[
            "secret set wiki --site wiki.example.com",
            "secret set wiki-code --site wiki.example.com --totp",
            "secret list",
            "secret forget wiki",
        ],
    ),
    "stop": Command("managing.stop", "Stop the daemon", examples=["stop"]),
    "restart": Command(
        "managing.restart", "Restart the daemon, with this shell's variables", examples=["restart"]
    ),
    "reset": Command(
        "managing.reset",
        "Close all pages, and drop the cache and every session that is not kept",
        examples=["reset"],
    ),
    "cache": Command(
        "managing.cache",
        "List the sites whose pages are stored, or erase one or all from memory and disk",
        Flag("action", "default list", nargs="?", choices=["list", "clear"]),
        Flag("site", "for `clear`: only this host", nargs="?", metavar="SITE"),
        examples=["cache list", "cache clear docs.python.org", "cache clear"],
    ),
    "config": Command(
        "managing.config",
        "Show the settings, change them in the running daemon, or save those changes",
        Flag("action", "default show", nargs="?", choices=["show", "set", "save"]),
        Flag("changes", "for `set`", nargs="*", metavar="KEY=VALUE"),
        examples=[
            "config",
            "config set read.defaultMaxChars=8000 cache.pageMs=60000",
            "config save",
        ],
    ),
    "allow": Command(
        "allow.allow",
        "Let agents reach one private host, by adding it to the config file",
        Flag("host", "a host or a URL; with a port, only that port", metavar="HOST[:PORT]"),
        examples=["allow localhost:5173"],
    ),
    "doctor": Command(
        "doctor.doctor",
        "Check the set-up, and say how to fix what is wrong",
        _switch("--online", "also read a real page and try each engine"),
        examples=["doctor", "doctor --online"],
    ),
    "gateway": Command(
        "gateway.gateway",
        "Install the Camoufox gateway, switch to it, and run it behind the guard",
        examples=["gateway"],
        json=False,
    ),
    "service": Command(
        "service.install.service",
        "Install or remove the systemd user service",
        Flag("action", "what to do", choices=["install", "uninstall"]),
        _switch("--dry-run", "print what would be done"),
        examples=["service install", "service install --dry-run", "service uninstall"],
        json=False,
    ),
    "mcp": Command(
        "mcp.server.serve",
        "Serve MCP on stdin and stdout",
        Flag(
            "--results",
            "prose alone, or structured results too (default: by the host's name)",
            choices=["prose", "structured"],
        ),
        Flag(
            "--time-limit",
            "seconds for a call; 0 is none (default: 55)",
            type=int,
            metavar="N",
        ),
        Flag(
            "--session",
            "pin the agent to this session, and keep it from all others",
            metavar="NAME",
        ),
        examples=["mcp", "mcp --session shop", "mcp --results prose"],
        json=False,
    ),
    "skill": Command(
        "skill.skill",
        "Print a SKILL.md for agents that use a shell",
        examples=["skill > SKILL.md"],
        json=False,
    ),
}
