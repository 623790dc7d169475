"""Labs' stimulus lists, and the designs in them. No model is needed."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, strategies

from cogjax import CogjaxError
from cogjax.experiments.design import design_of
from cogjax.experiments.lists import read_items
from cogjax.experiments.regions import regions_of, words_of

PLAIN = """item,condition,text
1,frequent,She put the [cup] on the shelf.
1,rare,She put the [urn] on the shelf.
2,frequent,"He fed the [dog], and then left."
2,rare,"He fed the [yak], and then left."
"""
NAMED = """item,condition,sentence,noun,place,index
1,frequent,She put the cup on the shelf.,cup,4,3
1,rare,She put the urn on the shelf.,Urn,4.0,3
2,frequent,"He fed the dog, and then left.",dog,4,3
2,rare,"He fed the yak, and then left.",yak,4,3
3,other,The train was late.,,NA,
"""
BY_COLUMN = """Item,Cond,start,noun,end
1,frequent,She put the,cup,on the shelf.
1,rare,She put the,urn,on the shelf.
2,frequent,He fed the,dog,", and then left."
2,rare,He fed the,yak,", and then left."
"""
WIDE = """start,frequent,rare,end
She put the,cup,urn,on the shelf.
He fed the,dog,yak,", and then left."
The train was late.,,,
"""
MAZE = """frequent;1;She put the cup on the shelf.
rare;1;She put the urn on the shelf.
frequent;2;He fed the dog, and then left.
rare;2;He fed the yak, and then left.
filler;1;The train was late.
"""
PCIBEX = """ITEM,CONDITION,SENTENCE,LIST,TYPE
1,frequent,She*put*the*cup*on*the*shelf.,1,item
2,frequent,"He*fed*the*dog,*and*then*left.",1,item
9,0,The*train*was*late*again.,1,filler
1,rare,She*put*the*urn*on*the*shelf.,2,item
2,rare,"He*fed*the*yak,*and*then*left.",2,item
1,rare,She*put*the*urn*on*the*shelf.,3,item
"""


def by_piece(header, pieces_of):
    lines = [header]
    for item, condition, text in pl.read_csv(PLAIN.encode()).rows():
        lines += [f"{item},{condition},{piece}" for piece in pieces_of(text)]
    return "\n".join(lines)


def syntaxgym_rows(text):
    pieces = zip(("Start", "Noun", "End"), text.replace("]", "[").split("["), strict=True)
    return [f'{number},{name},"{piece}"' for number, (name, piece) in enumerate(pieces, 1)][::-1]


def word_rows(text):
    return [f'"{word}",{len(word)}' for word in text.split()]


def regions(source, language="en", **options):
    items = read_items(source, language, **options)
    found = regions_of(items, words_of(items))
    versions = items.versions["item", "condition"][found["version"]]
    return versions.hstack(found["region", "words"]).sort(pl.all())


def table(*rows, columns=("item", "condition", "text")):
    return pl.DataFrame(rows, list(columns), orient="row")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (PLAIN + "101,filler,The train was late.\n,,Nobody knew why.\n", {}),
        (NAMED, {"columns": {"target": "noun"}}),
        (NAMED, {"columns": {"position": "place"}}),
        (NAMED, {"columns": {"position_from_0": "index", "target": "noun"}}),
        (NAMED.replace("noun", "Target"), {}),
        (NAMED, {"critical": 4, "where": "condition!=other"}),
        (BY_COLUMN, {"regions": "start,[noun],end"}),
        (WIDE, {"regions": "start, [frequent|rare], end"}),
        (MAZE, {"header": "condition,item,text", "critical": "differing"}),
        (PCIBEX, {"critical": "4"}),
        (
            by_piece("item_number,condition_name,region_number,region_name,content", syntaxgym_rows),
            {"regions": "[Noun]"},
        ),
        (by_piece("item,condition,word,surprisal", word_rows), {}),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, dict) else "",
)
def test_every_layout_gives_the_regions_of_the_bracketed_list(write, text, options):
    assert regions(write("list.csv", text), **options).equals(regions(write("plain.csv", PLAIN)))


def test_fillers_and_repeats_are_counted(write, capsys):
    read_items(write("list.csv", PCIBEX), critical=4)
    said = capsys.readouterr().err
    assert "Fillers, left out: 1 (row 4)" in said and "earlier one, left out: 1" in said
    assert "She put the [cup] on" in said


def test_words_are_put_in_order_of_their_sentence_and_number():
    rows = [(2, 2, "[cook]"), (2, 1, "The"), (1, 1, "The"), (1, 2, "end."), (2, 3, "left."), (1, 1, "The")]
    words = table(*rows, columns=("sentence_id", "word_id", "word")).with_columns(item=1, condition=1)
    assert read_items(words).versions["text"].item() == "The end. The cook left."
    with pytest.raises(CogjaxError, match="--column sentence_id=NAME"):
        read_items(words.drop("sentence_id"))


def test_a_table_of_words_brings_its_surprisal(write, capsys):
    items = read_items(write("words.csv", by_piece("item,condition,word,surprisal", word_rows)))
    assert words_of(items).filter(version=0)["surprisal"].to_list() == [3, 3, 3, 5, 2, 3, 6]
    items = read_items(pl.read_csv(PLAIN.encode()).with_columns(surprisal=3))
    assert "surprisal" not in items.versions.columns and "is not used" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("language", "text", "critical", "spillover"),
    [
        ("en", 'He said "[no]," and then he left.', '"no,"', "and then"),
        ("en", "The [ old  cook ] slept well today.", "old cook", "slept well"),
        ("en", "The cook [slept]. She woke up late.", "slept.", "She woke"),
        ("en", "The cook | [slept] | very well today.", "slept", "very well"),
        ("he", "הילד [אכל] תפוח גדול אתמול.", "אכל", "תפוח גדול"),
        pytest.param("zh", "他们喜欢[研究]生命的起源。", "研究", "生命 的", marks=pytest.mark.slow),
        pytest.param("zh", "他是[北京]大学的学生。", "北京", "大学 的", marks=pytest.mark.slow),
    ],
)
def test_regions_hold_the_right_words(language, text, critical, spillover):
    words = dict(regions(table((1, "a", text), (1, "b", text)), language)["region", "words"].rows())
    assert (words["critical"], words["spillover"]) == (critical, spillover)


@given(
    strategies.lists(strategies.sampled_from(["a", "the", "old", "cook,"]), min_size=2, max_size=6),
    strategies.data(),
)
def test_positions_and_brackets_mark_the_same_spans(words, data):
    first = data.draw(strategies.integers(0, len(words) - 1))
    last = data.draw(strategies.integers(first, len(words) - 1))
    marked = f"{' '.join(words[:first])} [{' '.join(words[first : last + 1])}] {' '.join(words[last + 1 :])}"
    numbered = read_items(table((1, "a", " ".join(words))), critical=f"{first + 1}-{last + 1}", as_is=True)
    assert numbered.versions.equals(read_items(table((1, "a", marked)), as_is=True).versions)


def test_each_of_several_regions_has_its_spillover():
    text = "The boy [kicked] it [hard] and scored a goal."
    words = dict(regions(table((1, "a", text), (1, "b", text)))["region", "words"].rows())
    expected = {
        "critical_1": "kicked",
        "spillover_1": "it",
        "critical_2": "hard",
        "spillover_2": "and scored",
    }
    assert words == expected | {"sentence": "The boy kicked it hard and scored a goal."}


def test_a_spillover_is_equally_long_in_all_conditions(capsys):
    texts = ["The [cook] slept.", "The [cook] slept very well.", "We [ate].", "We [ate] it."]
    found = regions(table(*zip("1122", "abab", texts, strict=True))).filter(region="spillover")
    assert found["item", "words"].rows() == [("1", "slept."), ("1", "slept")]
    assert "if any: 1, 2." in capsys.readouterr().err


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,b,The cook slept.", "row 3 has no region"),
        ("1,b,The [cook slept.", "row 3 has unbalanced brackets"),
        ("1,b,The [cook] [slept].", "row 3 has 2 regions"),
        ("1,b,The [[cook]] slept.", "brackets inside brackets"),
        ("1,b,The ]cook[ slept.", "] before ["),
        ("1,b,The cook [] slept.", "no word between"),
        ("1,b,The [cook]s slept.", "inside the word 'cooks'"),
        ("1,a,", "row 3 has no text"),
        (",b,The [cook] slept.", "row 3 has no item"),
        ("2,a,The [cook] slept.", "only the condition a"),
        ("1,b,The [cook] slept.\n2,a,We [ate] it.", "item 2 lacks b"),
        ("1,b,The [cook] slept.\n1,b,We [ate] it.", "rows 3 and 4"),
    ],
)
def test_faulty_items_get_a_message(cli, write, tmp_path, rows, message):
    file = write("items.csv", f"item,condition,text\n1,a,The [baker] slept.\n{rows}\n")
    assert message in cli("contrast", file, "--baseline=a", "--lang=en", "--lite", "--out", tmp_path / "o")[0]
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize(
    ("text", "options", "remedy"),
    [
        (NAMED, {}, "--column target=NAME"),
        (BY_COLUMN, {}, "--regions 'start,"),
        ("item," + WIDE.strip().replace("\n", "\n1,"), {}, r"\[frequent\|rare\]"),
        (MAZE, {}, "--header"),
        (MAZE, {"header": "condition,item,text"}, "--critical differing"),
        (PLAIN.replace("item", "set"), {}, "--column item=NAME"),
        (NAMED, {"critical": 9}, "has the position 9, and 7 words"),
        (NAMED, {"columns": {"position": "index", "target": "noun"}}, "position_from_0"),
        (NAMED.replace(",cup,", ",the,"), {"columns": {"target": "noun"}}, "2 times. Say which"),
        (NAMED.replace(",cup,", ",cu,"), {"columns": {"target": "noun"}}, "not whole words"),
        (BY_COLUMN, {"regions": "start,[noun,end"}, "--regions takes names"),
        (by_piece("item,condition,word,surprisal", lambda text: ["[a],0.5", "cup,0.1"]), {}, "probabilities"),
        (PLAIN, {"factors": "length,frequency"}, "no column length"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_refusal_names_the_way_through(write, text, options, remedy):
    with pytest.raises(CogjaxError, match=remedy):
        read_items(write("list.csv", text), **options)


CELLS = [(a, b) for a in ("short", "long") for b in ("easy", "hard")]
CROSSED = table(
    *((item, a, b, f"{a}_{b}", f"It was a {b} [{a}] day.") for item in (1, 2) for a, b in CELLS),
    columns=("item", "length", "context", "condition", "text"),
)


@pytest.mark.parametrize(
    ("source", "regions"),
    [
        (CROSSED, None),
        (CROSSED.drop("length", "context"), None),
        (
            {name: [name] * 2 for name in ("short", "long", "easy", "hard")} | {"end": ["day."] * 2},
            "[short|long],easy|hard,end",
        ),
    ],
)
def test_factors_give_main_effects_and_a_difference_of_differences(source, regions):
    design = design_of(read_items(source, factors="length,context", regions=regions), None)
    assert [effect.name for effect in design.effects] == ["length", "context", "length:context"]
    np.testing.assert_allclose(design.weights @ [0, 10, 100, 130], [110, 20, 20])


def test_a_baseline_turns_a_factor_around():
    design = design_of(read_items(CROSSED, factors=["length", "context"]), "long,easy")
    np.testing.assert_allclose(design.weights @ [0, 10, 100, 130], [-110, 20, -20])
    with pytest.raises(CogjaxError, match="no condition long/hard"):
        design_of(read_items(CROSSED, factors="length,context", where="condition!=long_hard"), None)


def test_a_factor_may_lie_between_items():
    mixed = CROSSED.with_columns(item=pl.format("{}{}", "item", "length"))
    design = design_of(read_items(mixed, factors="length,context"), None)
    assert [own.conditions.tolist() for own in design.sets] == [[0, 1], [2, 3]] and design.item_count == 4
