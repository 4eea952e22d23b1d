"""What a page declares in JSON-LD, microdata, RDFa and OpenGraph, as flat records.

No library serves. extruct needs jstyleson, which has no wheel, and about 5 MB of RDF and HTML
parsers; microdata has no wheel; mf2py reads only microformats.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape

from camoufoxd.content.html import json_ld
from camoufoxd.content.html.dom import Element, parse, squeeze, text_of
from camoufoxd.content.html.json_ld import Node, listed, nodes_in, with_main_entities
from camoufoxd.content.html.urls import Resolver
from camoufoxd.content.records.record import Record, Value

# An article's text is what Markdown is for, and the rest only ties the markup together.
_SKIPPED = frozenset(
    """articleBody potentialAction mainEntityOfPage isPartOf breadcrumb primaryImageOfPage
    shippingDetails hasMerchantReturnPolicy speakable""".split()
)
_PICTURES = ("image", "logo", "thumbnail", "thumbnailUrl")
_ADDRESSES = ("url", "item", *_PICTURES)
_MAX_DEPTH = 5
# References between nodes can multiply them.
_MAX_VALUES = 100_000
_SCHEMA_ORG = re.compile(
    r"^(?:https?://(?:www\.)?(?:schema|data-vocabulary)\.org/|schema:|v:)", re.I
)
_TAG = re.compile(r"</?[a-z][a-z0-9]*(?:\s[^<>]*)?/?>")
_SKU_IN_SCRIPT = re.compile(r"""(sku)\\?["']?\s*:\s*\\?["']([\w.-]+)\\?["']""", re.IGNORECASE)
# The attributes that start an item, give its type, and name a property.
_SYNTAXES = {
    "microdata": ("itemscope", "itemtype", "itemprop"),
    "rdfa": ("typeof", "typeof", "property"),
}
# Older vocabularies' names for schema.org's properties, and spellings that search engines accept.
_ALIASES = {
    "offerDetails": "offers",
    "Offers": "offers",
    "offer": "offers",
    "Price": "price",
    "SKU": "sku",
    "Sku": "sku",
    "productId": "productID",
}
_OPEN_GRAPH_TYPES = {"article": "Article", "book": "Book", "product": "Product"}
_OPEN_GRAPH = {
    "title": "name",
    "description": "description",
    "url": "url",
    "image": "image",
    "published_time": "datePublished",
    "modified_time": "dateModified",
    "price:amount": "price",
    "price": "price",
    "price:currency": "priceCurrency",
    "availability": "availability",
    "brand": "brand",
    "retailer_item_id": "productID",
    "sku": "sku",
    "retailer_part_no": "sku",
    "mfr_part_no": "mpn",
}


@dataclass(slots=True, eq=False)
class Thing:
    type: str
    sources: list[str]
    # What it holds one of has keys such as "brand.name".
    fields: dict[str, Value] = field(default_factory=dict)
    # What it holds several of, such as offers or reviews, each with the property that holds it.
    parts: list[tuple[str, "Thing"]] = field(default_factory=list)

    def text(self, *keys: str) -> str:
        """The first value that it has under one of these keys."""
        value = next(filter(None, map(self.fields.get, keys)), "")
        return value if isinstance(value, str) else value[0]

    @property
    def name(self) -> str:
        return self.text("name", "headline")

    def absorb(self, other: "Thing") -> None:
        """Takes what another description of the same thing adds."""
        self.sources = list(dict.fromkeys(self.sources + other.sources))
        self.fields |= {key: value for key, value in other.fields.items() if key not in self.fields}
        held = {key for key, _ in self.parts}
        self.parts += [part for part in other.parts if part[0] not in held]

    def records(self, **origin: str) -> Iterator[Record]:
        origin = {f"@{key}": value for key, value in origin.items() if value}
        if self.fields:
            kind = {"@type": self.type} if self.type else {}
            origin = {**kind, "@from": ", ".join(self.sources), **origin}
            yield Record(origin, list(self.fields.items()))
        for key, part in self.parts:
            yield from part.records(partOf=f"{self.type}.{key}".lstrip("."))


class Declared:
    def __init__(self, root: Element, url: str) -> None:
        """Reads the tree before it is normalised, since declarations are often hidden."""
        self._urls = Resolver(root, url)
        # A capture leaves hidden elements out of its body, and has these here.
        if (copy := root.find("head/meta[@data-cfx-declared]")) is not None:
            root = parse(copy.get("data-cfx-declared", ""))
        # Names and values in forms and scripts, among which a product's id may be.
        self.hidden_values = [
            (each.get("name", ""), each.get("value", ""))
            for each in root.iterfind(".//input[@type='hidden']")
        ]
        for script in root.iter("script"):
            self.hidden_values += _SKU_IN_SCRIPT.findall(script.text or "")
        self.addresses = [url, root.xpath("string(//link[@rel='canonical']/@href)")]
        self._values_left = _MAX_VALUES
        linked, self.broken_blocks = json_ld.read(root)
        self._by_id = {str(node["@id"]): node for node in linked if "@id" in node and len(node) > 1}
        by_syntax = {"json-ld": linked} | {syntax: _items(root, syntax) for syntax in _SYNTAXES}
        things = [
            self._thing(node, syntax)
            for syntax, nodes in by_syntax.items()
            for node in with_main_entities(nodes)
        ]
        self.things = _merged(things)
        self.open_graph = self._thing(_open_graph(root), "opengraph")

    @property
    def is_cut(self) -> bool:
        return self._values_left < 0

    def _thing(self, node: Node, source: str, depth: int = 0) -> Thing:
        item = node.get("item")
        if isinstance(item, dict) and "@type" in item and depth < _MAX_DEPTH:
            # An entry of a list stands for the thing in it.
            return self._thing({"position": node.get("position"), **item}, source, depth + 1)
        types = [_SCHEMA_ORG.sub("", t) for t in listed(node.get("@type")) if isinstance(t, str)]
        kind = "Product" if "product" in map(str.lower, types) else next(iter(types), "")
        thing = Thing(kind, [source])
        for name, given in node.items():
            key = _SCHEMA_ORG.sub("", name)
            key = _ALIASES.get(key, key)
            values = listed(given)
            self._values_left -= len(values)
            if key.startswith("@") or key in _SKIPPED or self.is_cut:
                continue
            nodes = [self._resolved(each) for each in nodes_in(values)]
            if key in _PICTURES:
                values = [*values, *(each.get("url") for each in nodes)]
                nodes = []
            if texts := [text for each in values if (text := self._text(key, each))]:
                thing.fields[key] = texts if texts[1:] and key not in _PICTURES else texts[0]
            inner = [self._thing(each, source, depth + 1) for each in nodes if depth < _MAX_DEPTH]
            if len(inner) == 1:
                thing.fields |= {f"{key}.{k}": value for k, value in inner[0].fields.items()}
                thing.parts += [(f"{key}.{k}", part) for k, part in inner[0].parts]
            else:
                thing.parts += [(key, part) for part in inner]
        return thing

    def _resolved(self, node: Node) -> Node:
        """A reference gives only the name of what it points to, which is a record of its own."""
        target = self._by_id.get(str(node.get("@id")))
        if target is None or node.keys() - {"@id", "@type"}:
            return node
        if "Offer" in str(target.get("@type")):
            return target
        return {key: target[key] for key in ("name", "url") if key in target}

    def _text(self, key: str, value: object) -> str:
        if isinstance(value, dict):
            value = value.get("@value")
        if isinstance(value, bool):
            return str(value).lower()
        if not isinstance(value, str):
            return ""
        text = squeeze(_TAG.sub(" ", unescape(value)).encode(errors="ignore").decode())
        if text and key in _ADDRESSES:
            return self._urls.target(text) or text
        return _SCHEMA_ORG.sub("", text)


def _merged(things: list[Thing]) -> list[Thing]:
    """Joins the descriptions that have one type and one name, unless they tell two things apart."""
    kept: list[Thing] = []
    first: dict[tuple[str, str], Thing] = {}
    for thing in things:
        twin = first.setdefault((thing.type, thing.name.casefold()), thing)
        shared = twin.fields.keys() & thing.fields.keys()
        agrees = all(twin.fields[key] == thing.fields[key] for key in shared)
        if twin is not thing and thing.name and (agrees or thing.sources[0] not in twin.sources):
            twin.absorb(thing)
        elif thing.fields or thing.parts:
            kept.append(thing)
    return kept


def _items(root: Element, syntax: str) -> list[Node]:
    scope, kind, prop = _SYNTAXES[syntax]
    items: list[Node] = []

    def visit(element: Element, holder: Node | None) -> None:
        names = element.get(prop, "").split()
        item = None
        if element.get(scope) is not None:
            item = {"@type": element.get(kind, "").split()}
            if holder is None or not names:
                items.append(item)
        if holder is not None:
            for name in names:
                value = item or _property_value(element, name)
                values = holder.setdefault(name, [])
                if item or value not in values[:1]:
                    values.append(value)
        for child in element:
            visit(child, item or holder)

    visit(root, None)
    return items if syntax == "microdata" else list(filter(_is_of_schema_org, items))


def _is_of_schema_org(item: Node) -> bool:
    """RDFa has other vocabularies too, with which wikis and blogs mark up their own workings."""
    return any(":" not in _SCHEMA_ORG.sub("", each) for each in item["@type"])


def _property_value(element: Element, name: str) -> str:
    if element.tag == "a" and name == "name":
        return text_of(element)
    stated = map(element.get, ("content", "datetime", "href", "src", "value"))
    return next(filter(None, stated), None) or text_of(element)


def _open_graph(root: Element) -> Node:
    stated: dict[str, str] = {}
    for meta in root.iter("meta"):
        prefix, _, name = (meta.get("property") or meta.get("name", "")).partition(":")
        if prefix in ("og", "product", "article"):
            stated.setdefault(name, meta.get("content", ""))
    node = {key: stated[name] for name, key in _OPEN_GRAPH.items() if name in stated}
    if sale := stated.get("sale_price:amount"):
        node["price"] = sale
    kind = stated.get("type", "").lower().removeprefix("og:").partition(".")[0]
    is_priced = bool(re.search("[1-9]", node.get("price", "")))
    return node | {"@type": _OPEN_GRAPH_TYPES.get(kind, "Product" if is_priced else "WebPage")}
