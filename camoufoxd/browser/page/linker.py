"""Joins ES modules into one script, since a browser can only be sent an expression.

It knows the small part of the syntax that our modules use, as the formatter writes it:
`import { a, b } from "./x.js";` and `export` before `function`, `const` or `class`. Comments must
stand on lines of their own or be JSDoc, and no string may span lines.
"""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

_COMMENT = re.compile(r"^ *//.*|/\*\*\s(?s:.*?)\*/", re.MULTILINE)
_IMPORT = re.compile(r'^import \{([\w\s,]+)\} from "(\.\.?/[\w./-]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function\*?|const|class) (\w+))", re.MULTILINE)
_UNSUPPORTED = re.compile(r"^(?:import|export)\b.*|\bimport(?:\(|\.meta).*", re.MULTILINE)


class LinkError(Exception):
    """A fault in one of our modules."""


@dataclass(frozen=True)
class _Module:
    # The imported names, by the path of the module that they come from.
    imports: dict[str, list[str]]
    exports: list[str]
    body: str


def link(sources: Mapping[str, str], entry: str) -> str:
    """An expression whose value is the exports of `entry`. `sources` maps paths to code."""
    modules = _load(sources, entry)
    graph = {path: module.imports for path, module in modules.items()}
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        raise LinkError(f"These modules import each other: {', '.join(error.args[1])}") from None

    lines = ['(function () { "use strict"; const $modules = {};']
    for path in order:
        module = modules[path]
        lines.append(f'$modules["{path}"] = (function () {{')
        for source, names in module.imports.items():
            for name in names:
                if name not in modules[source].exports:
                    raise LinkError(f"{path} imports {name}, which {source} does not export")
            lines.append(f'const {{{",".join(names)}}} = $modules["{source}"];')
        lines.append(module.body)
        lines.append(f"return {{{','.join(module.exports)}}}; }})();")
    lines.append(f'return $modules["{entry}"]; }})()')
    return "\n".join(lines)


def _load(sources: Mapping[str, str], entry: str) -> dict[str, _Module]:
    """`entry`, and every module that it imports, directly or not."""
    modules: dict[str, _Module] = {}
    pending = [entry]
    while pending:
        path = pending.pop()
        if path not in sources:
            raise LinkError(f"There is no module {path}, which {entry} needs")
        if path not in modules:
            modules[path] = _parse(path, sources[path])
            pending.extend(modules[path].imports)
    return modules


def _parse(path: str, source: str) -> _Module:
    code = _COMMENT.sub("", source)
    imports: dict[str, list[str]] = {}
    for listed, relative in _IMPORT.findall(code):
        names = re.findall(r"\w+", listed)
        if "as" in names:
            raise LinkError(f"{path} renames an import, which is not supported")
        imported = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
        imports.setdefault(imported, []).extend(names)
    exports = [name for _, name in _EXPORT.findall(code)]
    code = _EXPORT.sub(r"\1", _IMPORT.sub("", code))
    if found := _UNSUPPORTED.search(code):
        raise LinkError(f"{path} may only use static named imports and exports, not: {found[0]}")
    # The script is sent with every call, so it is kept small.
    body = "\n".join(line.strip() for line in code.splitlines() if line.strip())
    return _Module(imports, exports, body)
