"""Filters, from what was typed to each engine's own parameters."""

from datetime import date, timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest

from camoufoxd.search import registry
from camoufoxd.search.query import SearchQuery, has_path, parse_query


def ask(query="tide", site=None, since=None, language=None, region=None):
    return parse_query(query, site, since, language, region)


def sent(name, question, base="http://searx.test"):
    url = registry.load(name).address(question, static=False, base=base)
    return dict(parse_qsl(urlsplit(url).query))


@pytest.mark.parametrize(
    "site",
    [" Example.ORG ", "https://example.org/", "site:example.org", "*.example.org", "example.org."],
)
def test_a_site_as_people_type_it(site):
    assert (ask(site=site), has_path(site)) == (SearchQuery("tide", "example.org"), False)


def test_other_spellings():
    assert ask(site="", since="", language=" ", region="") == SearchQuery("tide")
    assert ask(since="Week", language="pt_BR", region="UK") == SearchQuery(
        "tide", None, "week", "pt", "br", "gb"
    )
    assert [ask(site=site).site for site in (".gov", "bücher.de")] == ["gov", "xn--bcher-kva.de"]
    assert has_path("example.org/docs")


@pytest.mark.parametrize(
    ("name", "bad"),
    [
        ("site", "a.org b.org"),
        ("site", "a.org,b.org"),
        ("site", 'a.org"'),
        ("since", "decade"),
        ("language", "German"),
        ("language", "de&x=1"),
        ("region", "Switzerland"),
    ],
)
def test_what_is_no_filter_is_refused_by_name(name, bad):
    with pytest.raises(ValueError, match=f"^{name} must"):
        ask(**{name: bad})


@pytest.mark.parametrize(
    ("name", "parameters", "unmet"),
    [
        (
            "google",
            {"tbs": "qdr:w", "hl": "de", "lr": "lang_de", "gl": "ch", "cr": "countryCH"},
            (),
        ),
        ("duckduckgo", {"df": "w", "kl": "ch-de"}, ()),
        ("brave", {"tf": "pw"}, ("language", "region")),
        ("mojeek", {"since": f"{date.today() - timedelta(7):%Y%m%d}"}, ()),
        ("searxng", {"format": "json", "time_range": "week", "language": "de-CH"}, ()),
    ],
)
def test_each_engine_gets_its_own_parameters(name, parameters, unmet):
    question = ask("tide", "example.org", "week", "de", "CH")
    assert sent(name, question) == {"q": "tide site:example.org", **parameters}
    assert registry.load(name).filtering(question).unmet == unmet
    assert set(sent(name, ask())) <= {"q", "format"}


@pytest.mark.parametrize(
    ("language", "region", "kl", "unmet"),
    [
        (None, "gb", "uk-en", []),
        ("ja", "jp", "jp-jp", []),
        ("zh-Hant", None, "tw-tzh", []),
        ("de", None, "de-de", ["language"]),
        ("it", "ch", "ch-de", ["language"]),
        (None, "aq", None, ["region"]),
        ("sw", "ke", None, ["language", "region"]),
    ],
)
def test_duckduckgo_has_only_regions(language, region, kl, unmet):
    question = ask(language=language, region=region)
    said = registry.load("duckduckgo").filtering(question).unmet
    assert sent("duckduckgo", question).get("kl") == kl
    assert [name for name in question.filters if name in said] == unmet


@pytest.mark.parametrize(
    ("name", "filters", "parameters", "unmet"),
    [
        ("startpage", ("year", "de", None), {"with_date": "y"}, ["language"]),
        ("yahoo", ("week", None, "ch"), {"btf": "w"}, ["region"]),
        ("yahoo", ("year", None, None), {}, ["since"]),
        ("brave-api", ("day", "ja", "jp"), {"freshness": "pd", "search_lang": "jp"}, []),
        ("brave-api", (None, "pt-BR", "ao"), {"search_lang": "pt-br"}, ["region"]),
        ("brave-api", (None, "sw", "uk"), {"country": "GB"}, ["language"]),
        ("wikipedia", ("day", "de", "ch"), {}, ["since", "region"]),
    ],
)
def test_a_filter_is_sent_or_said_to_be_unmet(name, filters, parameters, unmet):
    question = ask("tide", None, *filters)
    assert parameters.items() <= sent(name, question).items()
    assert registry.load(name).unmet_filters(question, "http") == unmet


def test_mojeek_takes_language_and_region_as_cookies_which_a_tab_lacks():
    mojeek, question = registry.load("mojeek"), ask(language="de", region="CH")
    assert mojeek.headers_for(question) == {"Cookie": "lb=de; arc=ch"}
    assert mojeek.unmet_filters(question, "http") == []
    assert mojeek.unmet_filters(question, "tab") == ["language", "region"]


def test_a_filter_replaces_the_one_in_searxngs_address():
    assert sent("searxng", ask(language="fr"), "http://h/?language=de")["language"] == "fr"


@pytest.mark.parametrize(
    ("name", "query", "text"),
    [
        ("duckduckgo", r"\frac !g css w! a!=b", r"'\frac' '!g' css 'w!' a!=b"),
        ("brave", "css !important", "css '!important'"),
        ("searxng", "!!g :has <3 a:b", "'!!g' ':has' '<3' a:b"),
        ("google", "css !important", "css !important"),
    ],
)
def test_a_bang_stays_text(name, query, text):
    assert sent(name, ask(query))["q"] == text
