"""The passwords that agents may type but not see."""

import re
import time
from contextlib import suppress
from pathlib import Path

import msgspec
import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.state.private_files import Damaged, PrivateFiles
from camoufoxd.state.session import file_name
from camoufoxd.web.credentials import scope_of
from camoufoxd.web.masking import is_distinctive
from camoufoxd.web.sites import site_of
from camoufoxd.web.totp import Totp

MAX_SECRETS = 200
MAX_CHARS = 4096
# A code must last until the agent, which may be a slow model, has sent the form.
_CODE_SECONDS = 6


class Secret(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    site: str
    value: str
    # If set, the value is a seed, and what is typed is its current code.
    totp: Totp | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w.@-]{1,100}", self.name):
            raise ValueError("A secret's name has up to 100 letters, digits and . _ @ -")
        if scope_of(self.site) is None:
            raise ValueError("The site must be one host, such as wiki.example.com")
        if not self.value.strip() or len(self.value) > MAX_CHARS:
            raise ValueError(f"The value must have 1 to {MAX_CHARS} characters")
        if re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", self.value):
            raise ValueError("The value must be one line, with no control characters")
        if self.totp:
            # Raises for a seed that is damaged.
            self.totp.code(self.value, 0)

    def __repr__(self) -> str:
        return f"Secret({self.name})"

    def seconds_to_fresh_code(self) -> float:
        """How long to wait before typing, so that a code does not expire on its way."""
        if not self.totp:
            return 0
        left = self.totp.seconds_left(time.time())
        return left if left < min(_CODE_SECONDS, self.totp.period / 3) else 0

    def text_to_type(self) -> str:
        return self.totp.code(self.value, time.time()) if self.totp else self.value

    def masked_at(self, url: str) -> set[str]:
        """What answers from that address must not show."""
        if not self.is_for(url):
            return {self.value} if is_distinctive(self.value) else set()
        if not self.totp:
            return {self.value}
        # Sites show a seed in groups of four, and accept the last code for a while.
        grouped = " ".join(re.findall(".{1,4}", self.value))
        last_code = self.totp.code(self.value, time.time() - self.totp.period)
        return {self.value, grouped, self.text_to_type(), last_code}

    def is_for(self, url: str) -> bool:
        """On its host or below it, but one given for github.io is for nobody's page there."""
        scope = scope_of(self.site)
        if scope is None or not scope.covers(url, below=True):
            return False
        return scope.covers(url) or site_of(url) == site_of(f"http://{scope.host}")


class Secrets:
    def __init__(self, folder: Path) -> None:
        self._files = PrivateFiles(
            folder / "secrets", lambda content: msgspec.convert(content, Secret)
        )
        self._changing = trio.Lock()
        self.by_name: dict[str, Secret] = {}
        for file in self._files.names():
            with suppress(Damaged, CamoufoxError):
                if secret := self._files.read(file):
                    self.by_name[secret.name] = secret

    def problems(self) -> list[str]:
        """A note for each secret whose file cannot be used."""
        return [
            f"A secret's file is damaged: {each.path}. The user can store it again with "
            "`camoufoxctl secret set`, or remove it with `camoufoxctl secret forget`."
            if isinstance(each, Damaged)
            else "A secret cannot be used until this is fixed and the daemon restarted: "
            + each.message
            for each in self._files.problems()
        ]

    def get(self, name: str) -> Secret:
        if name in self.by_name:
            return self.by_name[name]
        known = ", ".join(f"{each.name} ({each.site})" for each in list(self.by_name.values())[:20])
        advice = (
            f"There is no secret of that name. Stored: {known or 'none'}. The user can add one "
            "with `camoufoxctl secret set NAME --site HOST`."
        )
        raise CamoufoxError("unsupported", " ".join([advice, *self.problems()]))

    async def put(self, secret: Secret) -> None:
        if len(self.by_name) >= MAX_SECRETS and secret.name not in self.by_name:
            raise CamoufoxError("unsupported", f"There are {MAX_SECRETS} secrets. Forget one.")
        async with self._changing:
            self._files.require_replaceable(file_name(secret.name))
            tree = msgspec.to_builtins(secret)
            await trio.to_thread.run_sync(self._files.write, file_name(secret.name), tree)
            self.by_name[secret.name] = secret

    async def remove(self, name: str) -> None:
        async with self._changing:
            # A secret whose file is damaged can be forgotten too.
            if file_name(name) not in self._files.names():
                self.get(name)
            await trio.to_thread.run_sync(self._files.remove, file_name(name))
            self.by_name.pop(name, None)
