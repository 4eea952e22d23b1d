"""Scores tables from PDFs on ICDAR 2013, and times conversion.

    python -m tests.benchmarks.pdf_tables [--without rules|uprights] [FOLDER]

FOLDER holds NAME.pdf beside NAME-str.xml. The default is the EU half, in ../shared/documents.
"""

import argparse
import runpy
import sys
import tarfile
import tempfile
import time
from io import BytesIO
from pathlib import Path
from statistics import mean

import pypdfium2

from camoufoxd.content.files.pdf import page as pdf_page
from tests.support.documents import from_bytes

SHARED = Path(__file__).parents[3] / "shared/documents"


def convert(body):
    return from_bytes(body, "application/pdf", "https://example.com/").full.text


def erase(kind):
    """Makes ruled tables stand in for those with fewer rules, of which this set has few."""
    drawing_of = pdf_page.drawing_of

    def without(*page):
        drawing = drawing_of(*page)
        drawing.rules = [rule for rule in drawing.rules if kind == "uprights" and not rule.height]
        return drawing

    pdf_page.drawing_of = without


def repeated(files, times):
    """One PDF with the first 50 pages of these, so many times over."""
    fifty, whole, saved = pypdfium2.PdfDocument.new(), pypdfium2.PdfDocument.new(), BytesIO()
    for file in files:
        fifty.import_pages(pypdfium2.PdfDocument(file))
    for _ in range(times):
        whole.import_pages(fifty, list(range(min(50, len(fifty)))))
    whole.save(saved)
    return saved.getvalue(), len(whole)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--without", choices=["rules", "uprights"])
    asked = parser.parse_args()
    if not (SHARED / "score.py").exists():
        sys.exit(f"Skipped: the scorer and the documents are not in {SHARED}")
    f1 = runpy.run_path(str(SHARED / "score.py"))["f1"]
    if asked.without:
        erase(asked.without)
    with tempfile.TemporaryDirectory() as unpacked:
        if not asked.folder:
            with tarfile.open(SHARED / "icdar2013-eu.tar.xz") as archive:
                for member in filter(tarfile.TarInfo.isfile, archive):
                    Path(unpacked, Path(member.name).name).write_bytes(
                        archive.extractfile(member).read()
                    )
        files = sorted(Path(asked.folder or unpacked).glob("*.pdf"))
        scores = []
        for file in files:
            scores.append(f1(convert(file.read_bytes()), file.with_name(f"{file.stem}-str.xml")))
            print(f"{file.stem:10} {scores[-1]:.3f}")
        print(f"Mean F1 of {len(scores)} documents: {mean(scores):.3f}")
        for times in () if asked.without else (1, 10):
            body, pages = repeated(files, times)
            began = time.process_time()
            convert(body)
            print(f"{pages} pages: {time.process_time() - began:.2f} s of processor time")


if __name__ == "__main__":
    main()
