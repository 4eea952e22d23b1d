"""Fits camoufoxd/content/main_content/model.json, or cross-validates the whole procedure by domain.

uv run --group train python -m tests.benchmarks.fit_main_content [--cross-validate]
"""

import argparse
import hashlib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import lightgbm
import msgspec
import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from camoufoxd.content.assemble import assemble
from camoufoxd.content.blocks import Layout
from camoufoxd.content.html.dom import parse, title_of
from camoufoxd.content.main_content.features import Features
from camoufoxd.content.main_content.forest import MAX_LEAVES
from camoufoxd.content.main_content.lexicon import DECAY, Lexicons, name_words, text_words
from camoufoxd.content.main_content.model import Fitted, Model, uncertain
from camoufoxd.content.main_content.selection import select_main_content
from camoufoxd.content.markdown.render import render
from camoufoxd.web.sites import site_of
from tests.benchmarks.marked_pages import marked_pages, prices, report, score, words

MODEL = Path(__file__).resolve().parents[2] / "camoufoxd/content/main_content/model.json"
CREDIT = (
    "Fitted on the development split of WCXB, the Web Content Extraction Benchmark by Murrough "
    "Foley (CC BY 4.0; github.com/Murrough-Foley/web-content-extraction-benchmark)."
)
FIRST_TREES, SECOND_TREES = 280, 160
INNER_FOLDS, OUTER_FOLDS = 4, 5
# A word must be common to many sites, so that the model learns no rule for any one of them.
LEAST_SITES = 12
# Lighter blocks are sampled, which shortens the fit and changes little.
SURE_WEIGHT = 1.2
# Every word that has been met, and its column.
COLUMNS = {}


@dataclass
class Example:
    site: str
    type: str
    title: str
    layout: Layout
    truth: Counter
    labels: np.ndarray
    weights: np.ndarray
    prices: set
    # By lexicon: the words of the sampled blocks, which are the same in every fit.
    described: dict = field(default_factory=dict)


def examples():
    for page in marked_pages():
        root = parse(page.html)
        layout = render(root, page.url)
        truth = words(page.truth)
        blocks = [words(block.text) for block in layout.blocks]
        # A block matters to a page's F1 in proportion to its share of the page's content.
        weights = np.array([min((len(b) + 1) / (len(truth) + 100), 0.3) * 100 for b in blocks])
        site = site_of(page.url).partition(".")[0] or page.id
        labels = label(blocks, truth)
        example = Example(
            site,
            page.type,
            title_of(root),
            layout,
            Counter(truth),
            labels,
            weights,
            prices(page.truth),
        )
        excuse_cut_marks(example)
        yield example


def excuse_cut_marks(page):
    """The marks of long threads and manuals often stop part-way; the model must not learn to."""
    marked = np.flatnonzero(page.labels > 0.5)
    if page.type in ("forum", "documentation") and len(marked):
        paths = [frozenset(names_around(block)) for block in page.layout.blocks]
        seen = {paths[index] for index in marked}
        for index in range(marked[len(marked) // 2], len(paths)):
            if page.labels[index] <= 0.5 and paths[index] in seen:
                page.weights[index] = 0


def label(blocks, truth):
    """How much of each block is in the marked text. Each marked word is given out once."""
    runs = {size: set(_runs(truth, size)) for size in (1, 2, 3)}
    shares = np.zeros(len(blocks))
    for index, block in enumerate(blocks):
        if block:
            size = min(len(block), 3)
            shares[index] = np.mean([run in runs[size] for run in _runs(block, size)])
    # "Home" may be in the menu and in the text: the copy nearest to sure content has first claim.
    is_long = np.array([len(block) >= 8 for block in blocks], bool)
    sure = np.flatnonzero(is_long & (shares > 0.6))
    distance = [np.abs(sure - i).min() if len(sure) else 0 for i in range(len(blocks))]
    labels, unclaimed = np.zeros(len(blocks)), Counter(truth)
    for index in sorted(np.flatnonzero(shares > 0.3), key=lambda i: (distance[i], -len(blocks[i]))):
        claimed = Counter(blocks[index]) & unclaimed
        labels[index] = min(claimed.total() / len(blocks[index]), shares[index] + 0.2)
        if labels[index] > 0.5:
            unclaimed.subtract(claimed)
    return labels


def _runs(sequence, size):
    return zip(*(sequence[start:] for start in range(size)), strict=False)


def fold(example, folds, salt):
    return int(hashlib.sha256(f"{salt}{example.site}".encode()).hexdigest(), 16) % folds


def sample(example):
    """The indices of the blocks to fit on."""
    draws = np.random.default_rng(example.truth.total()).random(len(example.weights))
    return np.flatnonzero(draws * SURE_WEIGHT < example.weights)


def targets(pages):
    labels = np.concatenate([page.labels[sample(page)] for page in pages])
    weights = np.concatenate([page.weights[sample(page)] for page in pages])
    return labels, np.maximum(weights, SURE_WEIGHT)


def names_around(block, fading=1):
    counts, box, weight = Counter(), block.box, 1
    while box.parent and weight > 0.02:
        for word in name_words(box.tag, box.names):
            counts[word] += weight
        box, weight = box.parent, weight * fading
    return counts


def opening_words(block):
    opening = text_words(block.plain)
    return dict.fromkeys(opening, (len(opening) + 1) ** -0.5)


def heading_words(blocks):
    """For each block, the words of the headings above it, as `Features.first` weighs them."""
    headings = [(0, {})]
    for block in blocks:
        if block.level:
            headings = [above for above in headings if above[0] < block.level]
            found = Counter({word: DECAY * n for word, n in headings[-1][1].items()})
            found.update(opening_words(block) if block.level > 1 else {})
            headings.append((block.level, found))
        yield headings[-1][1]


def describe(page):
    blocks, sampled = page.layout.blocks, sample(page)
    headings = list(heading_words(blocks))
    rows = {
        "names": [names_around(blocks[index]) for index in sampled],
        "near_names": [names_around(blocks[index], DECAY) for index in sampled],
        "words": [opening_words(blocks[index]) for index in sampled],
        "headings": [headings[index] for index in sampled],
    }
    for lexicon, found in rows.items():
        page.described[lexicon] = (
            np.array([n for row in found for n in row.values()], float),
            np.array([COLUMNS.setdefault(w, len(COLUMNS)) for row in found for w in row], int),
            np.array(list(map(len, found)), int),
        )


def fit_lexicon(pages, lexicon, strength, folds):
    """Word weights by logistic regression: without each fold in turn, then from all pages."""
    parts = zip(*(page.described[lexicon] for page in pages), strict=True)
    values, columns, lengths = map(np.concatenate, parts)
    used_by = {page.site: set() for page in pages}
    for page in pages:
        used_by[page.site].update(np.unique(page.described[lexicon][1]).tolist())
    sites = Counter(column for used in used_by.values() for column in used)
    vocabulary = sorted(word for word, column in COLUMNS.items() if sites[column] >= LEAST_SITES)
    matrix = sparse.csr_matrix((values, columns, np.r_[0, lengths.cumsum()]))
    matrix = matrix[:, [COLUMNS[word] for word in vocabulary]]
    labels, weights = targets(pages)
    for left_out in range(INNER_FOLDS + 1):
        used = folds != left_out
        regression = LogisticRegression(C=strength, max_iter=100, tol=1e-3)
        regression.fit(matrix[used], labels[used] > 0.5, weights[used])
        pairs = zip(vocabulary, regression.coef_[0].tolist(), strict=True)
        yield {word: round(weight, 2) for word, weight in pairs if abs(weight) >= 0.04}


def in_another_language(lexicons):
    signs = {word: weight for word, weight in lexicons.words.items() if not word.isalpha()}
    return msgspec.structs.replace(lexicons, words=signs, headings={})


def table(features, rows, indices):
    own, groups = rows
    shared = [groups[features.groups[index]] for index in indices]
    return np.array(list(map(tuple.__add__, own, shared)), "f4")


def boost(matrix, labels, weights, trees):
    settings = {
        "objective": "cross_entropy",
        "num_leaves": MAX_LEAVES,
        "learning_rate": 0.09,
        "min_data_in_leaf": 120,
        "lambda_l2": 50,
        "feature_fraction": 0.25,
        "max_bin": 63,
        "extra_trees": True,
        "bin_construct_sample_cnt": 30_000,
        "num_threads": 1,
        "deterministic": True,
        "force_row_wise": True,
        "verbose": -1,
    }
    return lightgbm.train(settings, lightgbm.Dataset(matrix, labels, weight=weights), trees)


def plain_trees(booster):
    def plain(node):
        if "leaf_value" in node:
            return round(node["leaf_value"], 3)
        threshold = float(f"{node['threshold']:.4g}")
        low, high = plain(node["left_child"]), plain(node["right_child"])
        return [node["split_feature"], threshold, low, high]

    return [plain(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]


def fit(pages):
    """Each stage is fitted on what the stage before makes of sites that it has not seen."""
    pages = [page for page in pages if page.layout.blocks]
    page_folds = [fold(page, INNER_FOLDS, "inner") for page in pages]
    folds = np.repeat(page_folds, [len(sample(page)) for page in pages])
    labels, weights = targets(pages)
    for page in pages:
        if not page.described:
            describe(page)
    strengths = {"names": 0.004, "near_names": 0.01, "words": 0.15, "headings": 0.05}
    each = [fit_lexicon(pages, name, strength, folds) for name, strength in strengths.items()]
    lexicons = list(map(Lexicons, *each))
    foreign = list(map(in_another_language, lexicons))

    features, rows, tables = [], [], []
    for number, (page, k) in enumerate(zip(pages, page_folds, strict=True)):
        # The data is in English. Some pages are shown as if in a language that the model lacks.
        features.append(Features(page.layout, page.title, (lexicons if number % 8 else foreign)[k]))
        rows.append(features[-1].first())
        tables.append(table(features[-1], rows[-1], range(len(page.labels))))
    matrix = np.concatenate([t[sample(page)] for t, page in zip(tables, pages, strict=True)])
    firsts = [
        boost(matrix[folds != k], labels[folds != k], weights[folds != k], FIRST_TREES)
        for k in range(INNER_FOLDS + 1)
    ]

    seconds = []
    for page, k, f, r, t in zip(pages, page_folds, features, rows, tables, strict=True):
        probabilities = firsts[k].predict(t, num_threads=1).tolist()
        if wanted := np.intersect1d(uncertain(probabilities), sample(page)).astype(int).tolist():
            revised = table(f, f.second(r, probabilities, wanted), wanted)
            seconds.append((revised, page.labels[wanted], page.weights[wanted].clip(SURE_WEIGHT)))
    second = boost(*map(np.concatenate, zip(*seconds, strict=True)), SECOND_TREES)
    return Fitted(CREDIT, lexicons[-1], plain_trees(firsts[-1]), plain_trees(second))


def cross_validate(pages):
    """Scores each page's Markdown with a model of which no part has seen that page's site."""
    kept_prices = marked_prices = 0
    for k in range(OUTER_FOLDS):
        model = Model(fit([page for page in pages if fold(page, OUTER_FOLDS, "outer") != k]))
        for page in pages:
            if fold(page, OUTER_FOLDS, "outer") == k:
                chosen = select_main_content(page.layout, page.title, model)
                view = assemble(page.layout, chosen)
                if page.type in ("collection", "listing", "product"):
                    plain = "\n".join(page.layout.blocks[index].plain for index in chosen)
                    kept_prices += len(page.prices & prices(plain))
                    marked_prices += len(page.prices)
                yield page.type, score(Counter(words(view.text)), page.truth)
    print(f"list and product pages keep {kept_prices / marked_prices:.1%} of their marked prices")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cross-validate", action="store_true", help="score, and write nothing")
    if parser.parse_args().cross_validate:
        report(cross_validate(list(examples())))
    else:
        MODEL.write_bytes(msgspec.json.encode(fit(list(examples()))) + b"\n")


if __name__ == "__main__":
    main()
