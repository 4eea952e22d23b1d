import pytest

from camoufox_client.wire import Hit
from camoufoxd.search.relevance import is_unrelated

CAKES = ["How to bake the best sponge cake", "Ten easy recipes for a birthday party"]


def hits(titles):
    return [Hit(title, f"https://example.org/{n}") for n, title in enumerate(titles)]


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("trio nursery", CAKES),
        ("how to use the rust borrow checker", CAKES),
        ("tide gauge -cake site:example.org", CAKES),
        ("уровень моря", ["Рецепт бисквитного торта", "Простые пироги"]),
        ("الطقس القاهرة", ["الكعكة السهلة", "وصفات الحلويات"]),
        ("מזג אוויר", ["מתכון לעוגה", "קינוחים קלים"]),
        ("東京 天気予報", ["簡単なケーキの作り方", "誕生日のレシピ"]),
    ],
)
def test_results_about_something_else(query, titles):
    assert is_unrelated(query, hits(titles))


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("pyhton dictionray", ["Python data structures", "Mapping types"]),
        ("tdie guage", ["How tide gauges work", "Sea level"]),
        ("automobile", ["Cars for sale", "Used vehicles"]),
        ("cheap automobile insurance", ["Affordable car insurance", "Low-cost cover"]),
        ("running shoes", ["A shoe for every runner", "Trainers"]),
        ("nyc subway", ["New York City transit", "Metro maps"]),
        ("large language models", ["What is an LLM?", "Transformers explained"]),
        ("creme brulee", ["Crème brûlée", "Desserts"]),
        ("Gezeitenpegel Nordseeküste", ["Pegel in Cuxhaven", "Wasserstand"]),
        ("уровень моря", ["Sea level", "Tides"]),
        ("東京の天気予報", ["Tokyo weather", "Forecast"]),
        ("東京の天気予報", ["今日の天気", "週間予報"]),
        ("moscow weather", ["Погода в Москве", "Прогноз на неделю"]),
        ("python教程", ["Python入门", "编程基础"]),
        ("서울 날씨예보 내일", ["서울의 날씨", "기상청"]),
        ("الطقس القاهرة", ["طقس مصر اليوم", "درجات حرارة"]),
        ("سعر ذهب", ["ارتفاع الذهب اليوم", "اقتصاد"]),
        ("מזג אוויר", ["תחזית ומזג", "גשם מחר"]),
        ("מֶלֶךְ שָׁלוֹם", ["המלכים", "ספר"]),
        ("ΚΑΙΡΟΣ ΑΘΗΝΑ", ["Ο καιρός σήμερα", "Πρόγνωση"]),
        ("c++ <=> 2026", CAKES),
    ],
)
def test_typos_synonyms_and_other_scripts_are_not(query, titles):
    assert not is_unrelated(query, hits(titles))
