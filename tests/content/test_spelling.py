import pytest

from camoufoxd.content.spelling import fold, fold_scripts


@pytest.mark.parametrize(
    "spellings",
    [
        ["οδός", "ΟΔΟΣ", "ὁδὸς", "οδο\u0301ς"],
        ["שלום", "שָׁלוֹם"],
        ["مدرسة", "مَدْرَسَةٌ", "مدرسه", "المدرسة", "بالمدرسة", "مـدرسـة"],
        ["أحمد", "احمد", "ﺃﺣﻤﺪ"],
        ["مستشفى", "مستشفي"],
    ],
)
def test_the_spellings_of_a_word_are_one(spellings):
    assert len({*map(fold, spellings), *map(fold_scripts, spellings)}) == 1


def test_other_scripts_are_left_to_fts5():
    assert fold_scripts("Cre\u0300me हिन्दी がっこう") == "Cre\u0300me हिन्दी がっこう"
