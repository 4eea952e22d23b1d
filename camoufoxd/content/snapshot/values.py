"""A field's value among its states. Apart from states.py, which needs lxml."""

import re

MAX_VALUE_CHARS = 200
_VALUE_FLAG = re.compile(r' ?\[value=".*?"\](?= \[(?:invalid|options)="|$)', re.DOTALL)


def value_flag(value: str) -> str:
    text = " ".join(value.split())
    return f'value="{shorten(text, MAX_VALUE_CHARS)}"'


def without_value(state: str) -> str:
    return _VALUE_FLAG.sub("", state).strip()


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}… (cut from {len(text)} characters)"
