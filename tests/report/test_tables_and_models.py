"""What the report says of a table and of its model, and how it looks in a browser."""

import json
import math
import re

import numpy as np
import pandas as pd
import pytest
from pages import words, write_page

import boostbound
from browser import open_report, unfold

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
MARKUP = "<script>alert(1)</script>"
SUMMARY = {"Promise": "At most so much.", "Constant answer": "It is beaten.", "Rows": "Many."}


def visits(rows=600):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"age": random.integers(20, 90, rows), MARKUP: random.normal(size=rows)})
    risk = table["age"] / 20 + table[MARKUP] + random.normal(size=rows) / 2
    return table.assign(ill=np.where(risk > 3, "<b>yes", "no"))


def fitted(table, learner="stump", label="ill", **options):
    if label == "ill":
        options["positive"] = "<b>yes"
    model = boostbound.fit(table, label, learner=learner, **options)
    return json.loads(model.to_json(model.scorer.to_data())), model


def page_of(folder, facts, leaks=()):
    description = facts["table"] | {"leaks": dict(leaks)}
    facts = facts | {"table": description}
    return write_page(folder, description=description, model=facts, summary=SUMMARY)


@pytest.fixture(scope="module")
def plain():
    return fitted(visits())[0]


@pytest.fixture(scope="module")
def grouped():
    table = visits().assign(patient_id=np.arange(600) // 3, site="Lyon")
    table.loc[::7, "age"], table.loc[:4, "ill"] = None, None
    return fitted(table)[0]


def test_a_plain_table_gets_no_notice(tmp_path, plain):
    text = words(page_of(tmp_path, plain))
    assert "Each row is taken as independent" in text
    assert not re.search("leak|median|Categories|left out|Nothing is learnt|test group", text)


def test_a_leak_is_noticed_before_the_promise(tmp_path, plain):
    text = words(page_of(tmp_path, plain, {"age": "value"}))
    assert "predicted almost perfectly by 'age'" in text.partition("Findings")[0]
    assert "likely leak, by its value" in text


@pytest.mark.parametrize("section", ["split", "data"])
def test_grouped_rows_are_explained_with_a_model_or_without(tmp_path, grouped, section):
    table = grouped["table"] | {"leaks": {}}
    page = page_of(tmp_path, grouped) if section == "split" else write_page(tmp_path, None, table)
    text = words(page, section)
    assert "belong to one subject in “patient_id”" in text
    assert f"{table['test_rows']} rows in {table['test_units']} groups are held out" in text


def test_what_was_left_out_or_filled_is_named(tmp_path, grouped):
    text = words(write_page(tmp_path, None, grouped["table"]), "data")
    assert re.search("Nothing is learnt from 'patient_id' .*'site'", text)
    assert "600 rows were read, and 5 left out (no label: 5)" in text
    assert "medians that fill blanks" in text


def test_all_rows_of_the_groups_are_counted_and_other_certificates_say_that_they_differ(
    tmp_path, grouped
):
    text = words(page_of(tmp_path, grouped))
    assert f"on the {grouped['table']['test_rows']} test rows" in text
    assert "this model, on one row of each group" in text
    assert "Clopper" not in words(page_of(tmp_path, grouped), "model")


def test_the_error_is_shown_by_period(tmp_path):
    table = visits(9000).assign(day=np.datetime64("2024-01-01") + np.arange(9000) // 150)
    table["ill"] = table["ill"].mask((table.index // 150 % 4 == 0) & (table.index % 2 == 0), "no")
    facts, model = fitted(table)
    page = page_of(tmp_path, facts)
    text, worst = words(page, "periods"), model.periods.loc[model.periods["error"].idxmax()]
    assert f"{worst['period']} | 150 | {model.promise:.1%}" in text
    assert "the promise for a coming period" in text
    assert page.read_text().count("<rect") == len(model.periods)


def test_limits_are_rounded_so_as_to_promise_less(tmp_path, plain):
    limits = [
        row | {"limit": 0.12301 if row["side"] == "upper" else 0.87699} for row in plain["promises"]
    ]
    text = words(page_of(tmp_path, plain | {"promises": limits}), "model")
    assert (text.count("at most 12.4%"), text.count("at least 87.6%")) == (2, 3)


def test_the_confusion_matrix_has_true_classes_as_rows(tmp_path, plain):
    text = words(page_of(tmp_path, plain | {"confusion": [[1, 2], [3, 4]]}), "mistakes")
    assert "Said “no” | Said “<b>yes” no | 1 | 2 <b>yes | 3 | 4" in text


def test_without_a_promise_it_says_why_and_shows_no_limit(tmp_path):
    facts, model = fitted(visits(), "tree8", test=0)
    page = page_of(tmp_path, facts)
    assert model.promise is None
    assert model.reason in words(page, "model")
    assert not re.search("at most|Where it errs|What is promised", words(page, "model"))


@pytest.mark.parametrize("options", [{"test": 0}, {"recall": 0.9}])
def test_the_printed_card_gives_the_models_answers(tmp_path, options):
    table = visits(2000)
    facts, model = fitted(table, "scorecard", **options)
    text = words(page_of(tmp_path, facts), "card")
    totals = int(re.search(r"Start with \| (\S+)", text)[1])
    for column, threshold, points in re.findall(r"(\S+) > (\S+) \| (\S+)", text):
        totals += int(points) * (table[column] > float(threshold))
    least = int(re.search(r"total of (\S+) or more", text)[1])
    assert 0.1 < (totals >= least).mean() < 0.9
    np.testing.assert_array_equal(totals >= least, model.predict(table) == "<b>yes")


def test_the_chosen_trial_is_marked(tmp_path, plain):
    tried = [{"leaves": n, "loss": 1 / n, "chosen": n == 6} for n in (2, 6)]
    text = words(page_of(tmp_path, plain | {"choice": {"tried": tried}}), "model")
    assert "Trial 1 | 2 | 0.5 Trial 2 (chosen) | 6 | 0.1667" in text


def test_in_a_browser_on_a_phone_and_on_paper(tmp_path):
    table = visits(1500)
    table["kind"] = pd.qcut(
        table[MARKUP] + table["age"] / 99, 16, labels=[f"kind {c}" for c in "abcdefghijklmnop"]
    )
    facts = fitted(table.drop(columns="ill"), "tree3", "kind")[0]
    with open_report(page_of(tmp_path, facts), 390) as page:
        assert page.locator(".lead").inner_text().split("\n")[1::2] == list(SUMMARY.values())[:2]
        assert page.locator("script, b").count() == 0
        links = page.evaluate("[...document.links].map(link => link.hash)")
        assert [page.locator(link).count() for link in links] == [1] * page.locator("h2").count()

        folded = page.inner_text("body")
        page.emulate_media(media="print")
        printed = page.inner_text("body")
        assert ["SHA-256" in text for text in (folded, printed)] == [False, True]
        page.emulate_media(media="screen")

        unfold(page)
        assert MARKUP in page.inner_text("body")
        assert not re.search(r"\b(nan|None)\b", page.inner_text("body"))
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        scrolling = (
            "[...document.querySelectorAll('.scrolls')].filter(e => e.scrollWidth > e.clientWidth)"
        )
        assert page.evaluate(f"{scrolling}.map(e => e.parentNode.className)") == ["counts"]
        name = page.locator(".counts tbody th").first
        before = name.bounding_box()["x"]
        assert page.evaluate(f"{scrolling}.map(e => (e.scrollLeft = 99, e.scrollLeft))") == [99]
        assert math.isclose(name.bounding_box()["x"], before)

        page.locator("img").click()
        assert page.locator("img").bounding_box()["width"] > 800
