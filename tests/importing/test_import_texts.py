"""Import stores the text that readers saw, or refuses."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogjax import CogjaxError
from reports import CASES, area_report, read_report, totals


@pytest.fixture
def areas(write):
    def areas(*trials, language="en", item=None):
        return read_report(write("report.tsv", area_report(*trials, item=item)), language)

    return areas


@pytest.mark.parametrize(
    ("name", "language", "expected"),
    [
        ("subj.csv", "en", {"owls hunt mice": 600}),
        ("quoted.tsv", "en", {"“We left early.": 600, "The road was wet.": 800, "Nobody spoke.”": 400}),
        ("no_stops.csv", "en", {"Owls hunt mice": 600, "Mice hide well": 600}),
        ("punctuation.tsv", "en", {"Later, the cat slept.": 1200}),
        ("chinese.csv", "zh", {"小猫在花园里睡觉。": 1000}),
        ("letters.tsv", "en", {"Owls hunt mice.": 600}),
        ("rtl.tsv", "he", {"הילד אכל תפוח.": 600, "הוא ישן.": 400}),
        ("phrases.tsv", "en", {"The tall nurse locked the door.": 1200, "She left at noon.": 800}),
        ("repeated_trials.tsv", "en", {"The cat slept on the mat": 1200, "The dog ran in the park": 1200}),
        ("renamed.csv", "en", {"Owls hunt mice.": 600}),
    ],
)
def test_reports_that_are_understood(name, language, expected):
    corpus, said = read_report(CASES / name, language)
    assert totals(corpus) == expected
    assert all(f"Sentence: {text}" in said for text in list(expected)[:2])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gaps.tsv", "row 2: word 2 .baker. follows a gap"),
        ("first_word_missing.csv", "row 2: word 2 .John. follows a gap"),
        ("region_names.tsv", "row 2: .* names or numbers of regions"),
        ("boundary.tsv", "share an interest area"),
        ("mixed_encoding.tsv", "line 3 is not UTF-8"),
        ("seconds.tsv", "IA_DWELL_TIME.*--unit s"),
        ("stray.xlsx", "stray cell"),
    ],
)
def test_reports_that_are_refused(name, message):
    with pytest.raises(CogjaxError, match=f"{name}.*{message}"):
        read_report(CASES / name, "en")


@pytest.mark.parametrize(("name", "sentences"), [("lower_case_start.tsv", 4), ("ends_in_colon.tsv", 6)])
def test_passages_may_start_and_end_in_any_way(name, sentences):
    corpus, said = read_report(CASES / name, "en")
    assert corpus.sentences.height == sentences and "Excluded" not in said


def test_the_marks_of_the_whole_text_reach_no_word():
    corpus, said = read_report(CASES / "star_import.csv", "zh", {"total_duration": "rt"})
    assert corpus.words["word"].to_list() == ["老師", "今天", "買了", "蘋果。"]
    assert totals(corpus) == {"老師今天買了蘋果。": 1330} and "region marks: *" in said


@pytest.mark.parametrize(
    ("trials", "options", "expected"),
    [
        (["+|The|cat|slept."], {"where": "IA_LABEL!=+"}, "The cat slept."),
        (["The|~|cat|~|slept."], {}, "The cat slept."),
        (["word|verb|noun"], {}, "word verb noun"),
    ],
)
def test_a_doubt_can_be_overruled(write, trials, options, expected):
    report = write("a.tsv", area_report(*trials))
    with pytest.raises(CogjaxError, match="--as-is"):
        read_report(report, "en")
    assert totals(read_report(report, "en", as_is=True, **options)[0]) == {expected: 600}


def test_a_word_has_the_sum_of_its_letters_and_its_punctuation():
    words = {
        name: dict(read_report(CASES / name, "en")[0].words["word", "total_duration"].rows())
        for name in ("letters.tsv", "punctuation.tsv")
    }
    assert words["letters.tsv"] == {"Owls": 160, "hunt": 200, "mice.": 240}
    assert words["punctuation.tsv"] == {"Later,": 400, "the": 200, "cat": 200, "slept.": 400}


def test_a_phrase_counts_only_for_its_sentence(areas):
    assert read_report(CASES / "phrases.tsv", "en")[0].words is None
    corpus, _ = areas("The tall nurse|locked|the|door.")
    assert corpus.words["total_duration"].to_list() == [None, None, None, 200, 200, 200]


def test_an_area_across_a_full_stop_excludes_its_two_sentences(areas):
    corpus, said = areas("The|nurse|left.|She|locked|the door. He|came.|It|rained.")
    assert totals(corpus) == {"The nurse left.": 600, "It rained.": 400}
    assert "Excluded 8 rows of sentences that share an interest area" in said


@pytest.mark.parametrize(
    ("labels", "language", "expected"),
    [
        ('He|said|,|"|Go|home|.|"|She|left|(|sadly|)|.', "en", ['He said, "Go home."', "She left (sadly)."]),
        ("I|do|n't|owe|John|'s|son|$|5|.", "en", ["I don't owe John's son $5."]),
        ("A|well-|known|pre-|and|post-war|god.", "en", ["A well-known pre- and post-war god."]),
        ("Il|dit|:|«|l’|eau|bout|»|.", "fr", ["Il dit : « l’eau bout »."]),
        ("ذهب|الولد|،|ثم|نام|.", "ar", ["ذهب الولد، ثم نام."]),
        ("猫|が|寝る|。|犬|も|寝る|。", "ja", ["猫が寝る。", "犬も寝る。"]),
        ("我|用|iPhone|12|看|书|。", "zh", ["我用iPhone 12看书。"]),
        ("แมว|นอน|ใน|สวน", "th", ["แมวนอนในสวน"]),
        ("고|양|이|가| |잔|다|.", "ko", ["고양이가 잔다."]),
        ("Sie|kam|am|3.|Mai.|Es|war|warm.", "de", ["Sie kam am 3. Mai.", "Es war warm."]),
        ("Well|...|80|%|came.", "en", ["Well ... 80 % came."]),
        ("The_|tall_|nurse_|left.", "en", ["The tall nurse left."]),
        ("The|*tall*|nurse/|left.", "en", ["The tall nurse left."]),
        ("The|cat|slept.|.", "en", ["The cat slept."]),
        ("The|nur\u00adse|\u200eleft.", "en", ["The nurse left."]),
        ("او|می\u200cرود.", "fa", ["او می\u200cرود."]),
        ("An|A*|in|maths.", "en", ["An A* in maths."]),
        ("He|said|[it]|twice.", "en", ["He said [it] twice."]),
    ],
)
def test_areas_become_the_text_as_it_is_written(areas, labels, language, expected):
    assert list(totals(areas(labels, language=language)[0])) == expected


@pytest.mark.parametrize(
    ("trials", "message"),
    [
        (["~|~|~|~|~|sold|warm|bread", "~|~|~|~|~|~|left|early"], "follows a gap"),
        (["~|The|cat|slept."], "follows a gap"),
        (["The|cat|slept.|</s>"], "--where 'IA_LABEL!=</s>'"),
        (["The|baker|~|warm|bread."], "follows a gap"),
        (["Anfang|Ziel|Ende", "Anfang|Ziel|Ende"], "regions"),
        (["1_pre|1_targ|1_post", "2_pre|2_targ|2_post"], "regions"),
        (["subject|verb|object|wrapup"], "regions"),
        (["O|w|l|s|h|u|n|t|."], "no blank areas"),
        (["+|The|cat|slept."], "fixation cross"),
        (["???|????|??."], "no letters"),
        (["The|cafÃ©|isnâ€™t|open."], "row 3 has damaged letters"),
        (["|".join(f"{first}{second}" for first in "bcdfghj" for second in "aeiouy")], "no full stops"),
    ],
)
def test_areas_that_cannot_be_the_text_are_refused(areas, trials, message):
    with pytest.raises(CogjaxError, match=message):
        areas(*trials)


def test_the_screens_of_a_text_stay_in_order(areas):
    corpus, said = areas("Ann|came.|Bob|came.|So|what?", "Cy|came.|So|what?|Di|came.", item="story")
    assert corpus.sentences["sentence_id", "text"].rows() == list(
        enumerate(["Ann came.", "Bob came.", "So what?", "Cy came.", "So what?", "Di came."], start=1)
    )
    assert "Excluded" not in said and "Not all readers" not in said


def test_sentences_that_break_off_are_excluded(areas):
    corpus, said = areas("Ann|came.|Bob|came|and", "then|left.|Cy|came.")
    assert list(totals(corpus)) == ["Ann came.", "Cy came."]
    assert "Excluded 10 rows of sentences that break off" in said
    assert list(totals(areas("Ann|came.|Bob|left")[0])) == ["Ann came.", "Bob left"]


def words_of(text, column, values):
    return f"{column},item,word,total_duration\n" + "".join(
        f"{value},1,{word},200\n" for value in values for word in text.split()
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (words_of("owls hunt mice", "Proband", "ab"), "repeats itself.*are: Proband"),
        (
            "vp,item,word,total_duration\n" + "a,1,owls,99\nb,1,owls,99\na,1,go,99\nb,1,go,99\n",
            "used are: vp",
        ),
        ("vp,text,total_duration\na,Owls hunt.,500\nb,Owls hunt.,700\n", "rows 2 and 3.*are: vp"),
        (words_of("at barked big cars dog old passing the", "reader", "a"), "alphabetical"),
        ("subject,item,word,dur\nyes,1,The,99\nyes,1,owls,99\nno,1,hunt,99\nno,1,mice.,99\n", "taken for"),
        (
            "subject,trial,text,dur\n" + "".join(f"x,{n},Owls hunt.,500\n" for n in range(3)),
            "not be one person",
        ),
        ("text,sentence,total_duration\n1,The owls hunt.,500\n", "could both be the text"),
        ("reader,item,part,word,dur\na,1,1,Owls,99\na,1,1,hunt,99\na,1,2,Mice,99\na,1,2,hide,99\n", "=part"),
    ],
)
def test_what_is_inferred_is_checked(write, content, message):
    with pytest.raises(CogjaxError, match=message):
        read_report(write("a.csv", content), "en")


def test_labels_that_popeye_cut_short_are_refused_or_completed(write):
    text = "The unusually tall night nurse locked the door."
    labels = [text[:20], "locked the door."]
    rows = "".join(f"a,1,{number},{label},600\n" for number, label in enumerate(labels, start=1))
    report = write("a.csv", "subid,trialid,ianum,ia,dur\n" + rows)
    with pytest.raises(CogjaxError, match="popEye cuts.*--texts"):
        read_report(report, "en")
    assert totals(read_report(report, "en", texts=write("texts.txt", text))[0]) == {text: 1200}


def test_gecos_dutch_workbook_is_dutch_and_has_its_own_sentences(write):
    words = ["De", "kat", "sliep.", "Het", "was", "laat."]
    rows = "".join(f"pp01,Dutch,1,5,1-5-{number},{word},200\n" for number, word in enumerate(words, start=1))
    header = "PP_NR,LANGUAGE,PART,TRIAL,WORD_ID,WORD,WORD_TOTAL_READING_TIME\n"
    assert read_report(write("a.csv", header + rows))[0].sentences.rows() == [
        ("nl", "1-5", 1, "De kat sliep.", 600),
        ("nl", "1-5", 2, "Het was laat.", 600),
    ]


SPACED = {
    "en": ["harbour", "nobody", "waited", "under", "wet", "boats"],
    "ru": ["паром", "ушёл", "перед", "штормом", "тихо"],
    "he": ["הילד", "אכל", "תפוח", "בגינה"],
    "ko": ["고양이가", "정원에서", "조용히", "잔다"],
}
UNSPACED = {"zh": ["小猫", "在", "花园", "里", "睡觉"], "ja": ["猫", "が", "庭", "で", "寝る"]}


@st.composite
def passages(draw, vocabularies, comma, stops):
    """A language, and sentences as lists of words, each with the punctuation that follows it."""
    language = draw(st.sampled_from(sorted(vocabularies)))
    word = st.tuples(st.sampled_from(vocabularies[language]), st.sampled_from(["", "", comma]))
    sentences = draw(st.lists(st.lists(word, min_size=2, max_size=7), min_size=1, max_size=4))
    for words in sentences:
        words[0] = (words[0][0].capitalize(), words[0][1])
        words[-1] = (words[-1][0], draw(st.sampled_from(stops)))
    return language, sentences


def assert_round_trip(language, sentences, labels, space):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "a.tsv").write_text(area_report("|".join(labels)), encoding="utf-8")
        corpus, _ = read_report(path, language)
    words = [["".join(word) for word in own] for own in sentences]
    assert corpus.sentences["text"].to_list() == list(map(space.join, words))
    assert corpus.words["word"].to_list() == [word for own in words for word in own]
    assert (
        corpus.sentences["total_duration"].sum() == corpus.words["total_duration"].sum() == 200 * len(labels)
    )


@pytest.mark.slow
@given(passages(SPACED, ",", ".?!"), st.sampled_from(["word", "punctuation", "letter"]))
def test_spaced_words_come_back_from_their_areas(passage, smallest_area):
    language, sentences = passage
    words = [word for own in sentences for word in own]
    labels = {
        "word": ["".join(word) for word in words],
        "punctuation": [part for word in words for part in word if part],
        "letter": list(" ".join(map("".join, words))),
    }
    assert_round_trip(language, sentences, labels[smallest_area], " ")


@pytest.mark.slow
@given(passages(UNSPACED, "，", "。？！"), st.booleans())
def test_unspaced_words_come_back_from_their_areas(passage, punctuation_apart):
    language, sentences = passage
    words = [word for own in sentences for word in own]
    labels = [part for word in words for part in word if part] if punctuation_apart else map("".join, words)
    assert_round_trip(language, sentences, list(labels), "")
