"""Finds lists of repeated cards, such as results, products and posts."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Set
from dataclasses import dataclass
from itertools import islice

from camoufoxd.content.dates import iso_date
from camoufoxd.content.html.dom import Element, squeeze
from camoufoxd.content.html.tags import HEADINGS
from camoufoxd.content.html.urls import Resolver
from camoufoxd.content.records.money import money_in
from camoufoxd.content.records.page_text import PageText, font_size, is_in_menu
from camoufoxd.content.records.prices import current_prices
from camoufoxd.content.records.record import Group, Record, shape_of

_NO_CARDS = frozenset({"td", "th", "html", "body", "main", "option", "button", "label", *HEADINGS})
_MIN_CARDS = 3
# The share of like elements that must be cards, and of a card's text that makes it a row of cards.
_MOST = 0.6
_MAX_TITLE_CHARS = 300
_MAX_LINE_CHARS = 80
_MAX_UNLINKED_CARD_CHARS = 1500
# Classes that differ between the cards of one list.
_STATE = re.compile(r"odd|even|first|last|active|selected|featured|sticky|(?:is|has)-.*")
_CARD_NAME = re.compile(r"card|product|result|post|quote|review|comment|listing|job|event", re.I)
_FILTER_NAME = re.compile(r"filter|facet|refine", re.IGNORECASE)
_MENU_NAME = re.compile(r"(?:^|[\s_-])(?:nav|heading)(?![a-z])")
_ARTICLE = "descendant-or-self::article"
_LINK_TO_FRAGMENT = ".//a[starts-with(@href, '#') and @href != '#']"
# What a filter has beside its link: a count, or a cross.
_COUNT = re.compile(r"\W*\d*\W*")
_TITLE_NAME = re.compile(r"title|name|headline", re.IGNORECASE)
_DATE = re.compile(
    r"\b(?:\d{4}[-/.]\d\d[-/.]\d\d|[A-Z][a-z]{2,8}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}"
    r"|\d\d?(?:st|nd|rd|th)? [A-Z][a-z]{2,8}\.?,? \d{4})\b"
)


@dataclass(slots=True, eq=False)
class Card:
    element: Element
    fields: dict[str, str]

    @property
    def name(self) -> str:
        return self.fields.get("url") or self.fields["title"]


@dataclass(slots=True)
class CardList:
    shape: str
    cards: list[Card]


class CardFinder:
    def __init__(self, page: PageText, urls: Resolver, *, takes_any: bool) -> None:
        """`takes_any` is for a caller who has pointed at a list: then plain links count too."""
        self._page = page
        self._urls = urls
        self._takes_any = takes_any
        # The cards that lead to other pages, also in the lists that were left out as repeats.
        self.linked: set[Element] = set()

    def lists(self, tables: Set[Element], known_shapes: Collection[str]) -> list[Group]:
        """In the page's order. A list that is known from an earlier page may have one card."""
        in_tables = {inner for table in tables for inner in table.iter()}
        alike: defaultdict[tuple[str, ...], list[Element]] = defaultdict(list)
        for element, (start, end) in self._page.spans.items():
            if end > start and element.tag not in _NO_CARDS and element not in in_tables:
                alike[_path(element)].append(element)
        found = []
        for path, elements in alike.items():
            shape = shape_of("list", path)
            if cards := self._cards(elements, is_known=shape in known_shapes):
                found.append(CardList(shape, cards))
        found = self._without_nested(found)
        # A page may have one list twice, for wide and for narrow screens.
        lists = list({tuple(card.name for card in each.cards): each for each in found}.values())
        self._add_featured(lists)
        self.linked = {c.element for each in found for c in each.cards if "url" in c.fields}
        lists.sort(key=lambda each: self._start(each.cards[0]))
        return [
            Group(each.shape, [Record({}, list(card.fields.items())) for card in each.cards])
            for each in lists
        ]

    def _add_featured(self, lists: list[CardList]) -> None:
        """A blog often shows its newest post apart from the list of the others."""
        articles = [element for element in self._page.spans if element.tag == "article"]
        with_posts = [each.cards for each in lists if each.cards[0].element.xpath(_ARTICLE)]
        if not with_posts:
            return
        posts = max(with_posts, key=len)
        taken = {card.element for each in lists for card in each.cards}
        urls = {self._urls.target(""), *(card.fields.get("url") for card in posts)}
        for article in articles:
            if taken.isdisjoint([*article.iterancestors(), *article.iter()]):
                card = Card(article, self._fields(article))
                heading = next(article.iter(*HEADINGS), None)
                is_post = heading is not None and self._links(heading)
                if is_post and card.fields.get("url") not in urls:
                    posts.append(card)
        posts.sort(key=self._start)

    def _start(self, card: Card) -> int:
        return self._page.spans[card.element][0]

    def _cards(self, elements: list[Element], *, is_known: bool) -> list[Card]:
        are_siblings = len({each.getparent() for each in elements}) < len(elements)
        if not (are_siblings or is_known):
            return []
        elements = [each for each in elements if self._takes_any or not is_in_menu(each)]
        cards = [Card(each, self._fields(each)) for each in elements if self._page.of(each)]
        sure = [card for card in cards if self._is_card(card)]
        are_plain = all(card.element.tag == "article" or "price" in card.fields for card in sure)
        fewest = 2 if self._takes_any or are_plain else _MIN_CARDS
        names = {(card.fields["title"], card.fields.get("url")) for card in sure}
        if not is_known and (len(names) < fewest or len(sure) < _MOST * len(cards)):
            return []
        linked = [card for card in sure if "url" in card.fields]
        is_list_of_links = len(linked) > len(cards) / 2 and not self._takes_any
        odd = _odd_ones(cards).difference(linked if is_list_of_links else sure)
        # A carousel repeats its cards.
        return list({tuple(c.fields.items()): c for c in cards if c not in odd}.values())

    def _is_card(self, card: Card) -> bool:
        """A card says more than its links do, unlike a menu, and is not a part of a text."""
        element = card.element
        fields = card.fields
        if self._takes_any:
            return True
        # Such a row lays out the page.
        if element.tag == "tr" and element.find(".//table") is not None and "price" not in fields:
            return False
        text = self._page.of(element)
        has_facts = not fields.keys().isdisjoint(("price", "lowPrice", "date"))
        if element.tag == "p":
            starts_with_link = "url" in fields and text.startswith(fields["title"])
            return starts_with_link and has_facts and len(fields.get("text", "")) <= _MAX_LINE_CHARS
        heading = next(element.iter(*HEADINGS), None)
        has_heading = heading is not None
        # A heading that links to its own place starts a section of a text.
        is_section = heading is not None and heading.xpath(_LINK_TO_FRAGMENT)
        if not has_facts and (is_section or _MENU_NAME.search(element.get("class", ""))):
            return False
        is_named = element.tag == "article" or bool(_CARD_NAME.search(element.get("class", "")))
        if "url" not in fields:
            if _FILTER_NAME.search(element.get("class", "")):
                return False
            is_short = "\n" in text and len(text) <= _MAX_UNLINKED_CARD_CHARS
            return is_short and (is_named or (has_heading and has_facts))
        links = self._links(element)
        linked_chars = sum(len(self._page.of(link)) for link in links)
        if len(set(links.values())) > 2 and not has_facts:
            unlinked = len(text) - linked_chars - len(links)
            return unlinked > len(fields["title"]) + 10 and (has_heading or "\n" in text)
        has_picture = element.find(".//img") is not None
        is_filter = len(fields["title"].split()) < 4 and _COUNT.fullmatch(fields.get("text", ""))
        if is_filter or "text" not in fields:
            return has_facts or (has_picture and (has_heading or is_named))
        return has_facts or "\n" in text or text.startswith(fields["title"])

    def _links(self, card: Element) -> dict[Element, str]:
        links = [a for a in card.iter("a") if a in self._page.spans and not self._is_in_sentence(a)]
        targets = {link: self._urls.target(link.get("href", "#").strip()) for link in links}
        return {link: url for link, url in targets.items() if url and url.startswith("http")}

    def _is_in_sentence(self, link: Element) -> bool:
        """Such a link is not where its card leads."""
        text = self._page.text
        start, end = self._page.spans[link]
        words_before = text[max(start - _MAX_LINE_CHARS, 0) : start].rpartition("\n")[2].split()
        return len(words_before) > 4 and end > start and not text.startswith("\n", end)

    def _fields(self, card: Element) -> dict[str, str]:
        text = self._page.of(card)
        title, url = self._title(card)
        fields = {"title": title, "url": url}
        prices = current_prices(self._page, *self._page.spans[card])
        # An amount in a sentence is not the card's price, and of two in one size neither is sure.
        prices = [each for each in prices if self._is_on_short_line(each.money.start, title)]
        largest = max((font_size(each.element) for each in prices), default=0)
        prices = [each for each in prices if font_size(each.element) == largest]
        prices = [each for each in prices if not each.high] or prices
        if len({each.money.amount for each in prices}) == 1:
            fields |= prices[0].fields()
        fields["date"] = _date(card, text)
        rest = squeeze(text).replace(title, "", 1).replace("~~~~", "")
        fields["text"] = squeeze(rest)
        return {key: value for key, value in fields.items() if value or key == "title"}

    def _is_on_short_line(self, offset: int, title: str) -> bool:
        text = self._page.text
        line = text[text.rfind("\n", 0, offset) + 1 : text.find("\n", offset)]
        return line != title and len(line.replace(title, "")) <= _MAX_LINE_CHARS

    def _title(self, card: Element) -> tuple[str, str]:
        """Its title and address."""
        links = self._links(card)
        named = [e for e in card.iterdescendants() if _TITLE_NAME.search(e.get("class", ""))]
        # A wrapper may be named for the title in it. On one line, it joins a brand and a model.
        wrappers = {outer for each in named for outer in each.iterancestors()}
        named = [each for each in named if each not in wrappers or "\n" not in self._page.of(each)]
        named.sort(key=lambda each: -len(self._page.of(each)))
        # A lesser heading often stands first, for the category or the company.
        headings = sorted(card.iter(*HEADINGS), key=lambda heading: str(heading.tag))
        titles = [each for each in (*headings, *named) if _is_title(self._page.of(each))]
        for title in titles:
            for link in (*title.iter("a"), *title.iterancestors("a")):
                if link in links:
                    return squeeze(self._page.of(title)), links[link]
        # The picture and the title often lead to the same page.
        counts = Counter(links.values())
        main = max(links, key=lambda a: (counts[links[a]], len(self._page.of(a))), default=None)
        url = "" if main is None else links[main]
        main_links = [link for link in links if links[link] == url]
        lines = [line for link in main_links for line in self._page.of(link).split("\n")]
        lines = list(filter(_is_title, lines))
        if titles and (titles[0] in headings or not lines):
            # One of several links in its text is not where the card leads.
            leads_there = len(counts) == 1 or counts[url] > 1 or not lines
            return squeeze(self._page.of(titles[0])), url if leads_there else ""
        first_line = self._page.of(card).partition("\n")[0][:_MAX_TITLE_CHARS]
        longest = max(lines, key=len, default=first_line)
        if len(longest.split()) < 4:
            lines += [squeeze(img.get("alt", "")) for a in main_links for img in a.iter("img")]
        return next((line for line in lines if _spells_out(url, line)), longest), url

    def _without_nested(self, lists: list[CardList]) -> list[CardList]:
        """Of a list inside another, the inner one stays if the outer only arranges it in rows."""
        owners = {card.element: at for at, each in enumerate(lists) for card in each.cards}
        dropped = set()
        for at, inner in enumerate(lists):
            holders: defaultdict[int, dict[Element, list[Card]]] = defaultdict(dict)
            for card in inner.cards:
                for outer in card.element.iterancestors():
                    if owners.get(outer, at) != at:
                        holders[owners[outer]].setdefault(outer, []).append(card)
            for outer_at, held in holders.items():
                cards = [card for each in held.values() for card in each]
                inner_chars = sum(len(self._page.of(card.element)) for card in cards)
                outer_chars = sum(len(self._page.of(element)) for element in held)
                names = {card.name for card in cards}
                is_row = len(names) >= 2 * len(held) and inner_chars > _MOST * outer_chars
                # The page's columns can pass for cards, with the real list in one of them.
                is_column = len(held) == 1 and len(names) >= 3 * len(lists[outer_at].cards)
                dropped.add(outer_at if (is_row or is_column) and not self._takes_any else at)
        return [each for at, each in enumerate(lists) if at not in dropped]


def _is_title(text: str) -> bool:
    is_price = any(money.end - money.start > len(text) / 2 for money in money_in(text[:40]))
    return 0 < len(text) <= _MAX_TITLE_CHARS and not is_price


def _spells_out(url: str, line: str) -> bool:
    slug = set(re.findall(r"[^\W_]+", url.lower().partition("?")[0]))
    words = re.findall(r"[^\W_]+", line.lower())
    return sum(word in slug for word in words) >= max(2, len(words) / 2)


def _odd_ones(cards: list[Card]) -> set[Card]:
    """A list's header, pager or advertisement lacks the parts that most of its cards have."""
    parts = {card: set(map(_name, card.element.iterdescendants())) for card in cards}
    counts = Counter(name for names in parts.values() for name in names)
    usual = {name for name, count in counts.items() if count > len(cards) / 2}
    return {card for card in cards if len(parts[card] & usual) < len(usual) / 3}


def _path(element: Element) -> tuple[str, ...]:
    """Equal for the cards of one list, also where they stand in several rows."""
    return tuple(map(_name, (element, *islice(element.iterancestors(), 2))))


def _name(element: Element) -> str:
    classes = (each for each in element.get("class", "").split() if not _STATE.fullmatch(each))
    return f"{element.tag!s}.{re.sub(r'[0-9]+', '', next(classes, ''))}"


def _date(card: Element, text: str) -> str:
    stated = [time.get("datetime", "") for time in card.iter("time")]
    shown = [re.sub(r"(?<=\d)(?:st|nd|rd|th)|(?<=[a-z])\.", "", d) for d in _DATE.findall(text)]
    dates = set(filter(None, map(iso_date, shown)))
    return next(filter(None, map(iso_date, stated)), dates.pop() if len(dates) == 1 else "")
