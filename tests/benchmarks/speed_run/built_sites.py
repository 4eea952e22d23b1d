"""Builds sites whose scripts and styles really load, with texts from the marked pages."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

_REACT = ("react@19", "react-dom@19")
_NEXT_PAGE = """"use client";
import { useEffect, useState } from "react";
export default function Page() {
  const [paragraphs, setParagraphs] = useState(null);
  useEffect(() => { fetch("/%s.json").then((r) => r.json()).then(setParagraphs); }, []);
  return <main>{paragraphs ? paragraphs.map((p, i) => <p key={i}>{p}</p>) : "Loading..."}</main>;
}
"""
_NEXT_LAYOUT = """import Link from "next/link";
export default function Layout({ children }) {
  return <html><body><nav><Link href="/page0">Start</Link></nav>{children}</body></html>;
}
"""
_DOCUSAURUS = {
    "title": "Manual",
    "url": "https://docusaurus.example.com",
    "baseUrl": "/",
    "onBrokenLinks": "ignore",
    "markdown": {"format": "md"},
    "presets": [["classic", {"docs": {"routeBasePath": "/"}, "blog": False}]],
}


def mkdocs(work, texts):
    _write(work / "mkdocs.yml", "site_name: Manual\ntheme: {name: material}\n")
    _write_markdown(work, texts)
    _run(work, "uvx", "--quiet", "--with", "mkdocs-material==9.*", "mkdocs@1.6", "build", "-q")
    return work / "site"


def docusaurus(work, texts):
    _write(work / "docusaurus.config.js", f"module.exports = {json.dumps(_DOCUSAURUS)};")
    _write_markdown(work, texts)
    _install(work, "@docusaurus/core@3", "@docusaurus/preset-classic@3", *_REACT)
    _run(work, "npx", "docusaurus", "build")
    return work / "build"


def next_js(work, texts):
    """An application: each page arrives empty, and fetches its text."""
    _write(work / "next.config.js", 'module.exports = { output: "export" };')
    _write(work / "app/layout.js", _NEXT_LAYOUT)
    for name, text in texts.items():
        _write(work / f"app/{name}/page.js", _NEXT_PAGE % name)
        _write(work / f"public/{name}.json", json.dumps(text.splitlines()))
    _install(work, "next@16", *_REACT)
    _run(work, "env", "NEXT_TELEMETRY_DISABLED=1", "npx", "next", "build")
    return work / "out"


BUILDERS = {
    "mkdocs.example.com": mkdocs,
    "docusaurus.example.com": docusaurus,
    "next.example.com": next_js,
}


def build(folder, texts):
    """Puts each site in `folder`, under its host. `texts` has each page's text by its name."""
    for host, builder in BUILDERS.items():
        if not (folder / host).exists():
            print(f"Building {host}", file=sys.stderr)
            with tempfile.TemporaryDirectory() as work:
                shutil.copytree(builder(Path(work), texts), folder / host)


def _write_markdown(work, texts):
    for name, text in texts.items():
        paragraphs = "\n\n".join(line.strip() for line in text.replace("<", "&lt;").splitlines())
        _write(work / f"docs/{name}.md", f"# {name}\n\n{paragraphs}\n")


def _write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def _install(work, *packages):
    _write(work / "package.json", "{}")
    _run(work, "npm", "install", "--ignore-scripts", "--no-audit", "--loglevel=error", *packages)


def _run(work, *command):
    subprocess.run(command, cwd=work, check=True, stdout=sys.stderr)
