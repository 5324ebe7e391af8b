"""Responders, categories and new patients."""

import io

import numpy as np
import pandas as pd
import pytest

from simsets_core import InputError
from simsets_core.multiobjective import (
    SYNTHETIC_MAPPING,
    UnclearRespondersError,
    fit_trial,
    read_mapping,
    read_trial,
    synthetic_trial,
    wording,
)
from tests.reference import reference_file


def smart(patients=240):
    """Responders have no second action and no second-stage term. A does better, by making more of them."""
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"age": rng.integers(20, 70, patients), "a1": rng.choice(["A", "B"], patients)})
    responded = rng.random(patients) < np.where(frame.a1 == "A", 0.7, 0.2)
    frame["site"] = rng.choice(["North", "South", "West"], patients)
    frame["score"] = np.where(responded, np.nan, rng.normal(size=patients).round(2))
    frame["a2"] = np.where(responded, "", rng.choice(["A", "B"], patients))
    frame["y"] = (5 * responded + rng.normal(size=patients)).round(2)
    return frame, responded


FRAME, RESPONDED = smart()
YES_NO = np.where(RESPONDED, "yes", "no")


def mapping(first=None, second=None, **rest):
    stages = [
        {"action": "a1"} | (first or {}),
        {"action": "a2", "tailoring_terms": ["score"]} | (second or {}),
    ]
    return {"outcomes": [{"column": "y", "better": "higher"}], "stages": stages} | rest


def sets_of(frame, mapped):
    return fit_trial(read_trial(frame, mapped)).to_frame().drop(columns="arm")


def filled(action):
    return FRAME.assign(a2=np.where(RESPONDED, action, FRAME.a2))


@pytest.mark.parametrize(
    ("frame", "second", "column", "value"),
    [
        (filled(FRAME.a1).assign(responder=YES_NO), {}, "responder", "yes"),
        (filled(FRAME.a1).assign(group=1 + RESPONDED), {}, "group", "2"),
        (filled(FRAME.a1).assign(R=1 * RESPONDED).fillna(0), {}, "R", "1"),
        (filled(FRAME.a1), {}, "score", ""),
        (filled("Continue").fillna(0), {}, "a2", "Continue"),
        (filled("None").fillna(0), {}, "a2", "None"),
        (filled("0"), {}, "a2", "0"),
        (filled("A").assign(well=YES_NO).fillna(0), {"arm": "well"}, "well", "yes"),
    ],
)
def test_responders_are_asked_about_and_then_count_in_the_first_stage(frame, second, column, value):
    with pytest.raises(UnclearRespondersError, match=f"the {RESPONDED.sum()} with") as asked:
        read_trial(frame, mapping(second=second))
    assert asked.value.suggestion.model_dump() == {"column": column, "values": (value,)}
    sets = sets_of(
        frame, mapping(second=second | {"responders": {"column": column, "values": [value.upper()]}})
    )
    pd.testing.assert_frame_equal(sets, sets_of(FRAME, mapping()))
    first = sets[sets.stage == 1]
    assert len(first) == 2 * len(FRAME)
    assert (first.in_set == (first.action == "A")).all()


def test_the_answer_no_is_taken():
    trial = read_trial(filled("None").fillna({"score": FRAME.age}), mapping(second={"responders": False}))
    assert trial.stages[1][0].actions == ["A", "B", "None"]


def test_nothing_is_asked_of_ordinary_trials():
    few_gaps = FRAME.assign(
        score=FRAME.score.mask(FRAME.index % 12 == 0), code=FRAME.a2.map({"A": 1, "B": -1})
    )
    assert 5 <= len(read_trial(few_gaps.assign(responder=YES_NO), mapping()).dropped) < 20
    two_arms = FRAME.assign(a2=FRAME.a2.map({"A": "Continue", "B": "Augment"}))
    assert read_trial(two_arms, mapping()).stages[1][0].actions == ["Augment", "Continue"]
    three = filled("C").fillna({"score": FRAME.age})
    assert len(read_trial(three.assign(randomised_to=three.a2.str.lower()), mapping())) == 240
    real = {
        "outcomes": [{"column": "y_comfort", "better": "higher"}],
        "stages": [{"action": "a1"}, {"action": "a2", "tailoring_terms": ["p1_abstinence", "p1_comfort"]}],
    }
    assert len(read_trial(reference_file("ctn0030_smart.csv"), real)) > 600


def test_responders_that_nobody_matches_are_refused():
    with pytest.raises(
        InputError, match=r"'Y' in column 'responder', and nobody does. Its values are 'no', 'yes'"
    ):
        read_trial(
            FRAME.assign(responder=YES_NO),
            mapping(second={"responders": {"column": "responder", "values": ["Y"]}}),
        )


def test_the_command_asks_and_takes_either_answer(simsets, tmp_path):
    filled(FRAME.a1).assign(responder=YES_NO).to_csv(path := tmp_path / "trial.csv", index=False)
    path.with_suffix(".json").write_text(read_mapping(mapping()).to_json())
    status, _, err = simsets("trial", path)
    assert (status, len(err.splitlines())) == (2, 2)
    assert "--responders responder=yes;" in err
    assert "240 patients" in simsets("trial", path, "--responders", "responder=yes")[1]
    assert f"{RESPONDED.sum()} rows dropped" in simsets("trial", path, "--responders", "none")[1]


@pytest.mark.parametrize("role", ["state_terms", "tailoring_terms"])
def test_a_category_equals_its_dummies_in_any_spelling_or_code(role):
    dummies = FRAME.assign(south=1 * (FRAME.site == "South"), west=1 * (FRAME.site == "West"))
    expected = sets_of(dummies, mapping({role: ["south", "west"]}))
    typed = FRAME.assign(site=FRAME.site.mask(FRAME.index % 5 == 0, FRAME.site.str.upper() + " "))
    pd.testing.assert_frame_equal(sets_of(typed, mapping({role: ["site"]})), expected)
    coded = FRAME.assign(site=FRAME.site.map({"North": 1, "South": 2, "West": 3}))
    pd.testing.assert_frame_equal(sets_of(coded, mapping({role: ["site"]}, categories=["Site"])), expected)
    trial = read_trial(typed, mapping({role: ["site"]}))
    assert trial.notes == ["Read as categories: site (North, South, West)."]
    assert "site = West" in set(fit_trial(trial).coefficients().term)


@pytest.mark.parametrize(
    ("site", "words"),
    [
        (
            np.resize(["1", "2", "high"], 240),
            "Row 3, column 'site': 'high' is not a number.*under categories",
        ),
        (np.resize(["5 mg", "10 mg"], 240), "'5 mg' is not a number"),
        ([f"site {number}" for number in range(240)], "240 categories, and the limit is 12"),
    ],
)
def test_what_may_not_be_a_category_is_refused(site, words):
    with pytest.raises(InputError, match=words):
        read_trial(FRAME.assign(site=site), mapping({"state_terms": ["site"]}))


def test_a_label_that_only_one_patient_has_is_pointed_out():
    frame = FRAME.copy()
    frame.loc[0, ["site", "a1"]] = "Suoth", "Total"
    notes = read_trial(frame, mapping({"state_terms": ["site"]})).doubts
    assert "has 'Suoth' in site, 'Total' in a1" in notes[-1]


def test_an_effect_that_the_second_stages_terms_would_hide_is_pointed_out_with_a_mend_that_works():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(600, 2)), columns=["age", "score"])
    frame[["a1", "a2"]] = rng.choice(["A", "B"], (600, 2))
    frame["y"] = np.where(frame.a1 == "A", frame.age, 0) + rng.normal(size=600)
    (note,) = read_trial(frame, mapping({"tailoring_terms": ["age"]})).doubts
    assert "Make a1 the arm of stage 2, and age its terms too" in note
    mended = read_trial(frame, mapping({"tailoring_terms": ["age"]}, {"arm": "a1", "state_terms": ["age"]}))
    assert mended.doubts == read_trial(synthetic_trial(3000), SYNTHETIC_MAPPING).doubts == []
    sets = fit_trial(mended).sets_for(pd.DataFrame({"age": [-1, 1]}))
    assert sets.action[sets.in_set].tolist() == ["B", "A"]


@pytest.fixture(scope="module")
def result():
    return fit_trial(read_trial(FRAME, mapping({"tailoring_terms": ["age", "site"]})))


def test_new_patients_like_the_trials_own_get_their_sets(result):
    frame = synthetic_trial(150)
    for fitted, table in [
        (result, FRAME),
        (fit_trial(read_trial(frame, SYNTHETIC_MAPPING), budget=20), frame),
    ]:
        new = fitted.sets_for(table)
        assert set(new.pop("beyond_trial")) == {""}
        pd.testing.assert_frame_equal(new, fitted.to_frame().drop(columns="received"))


def test_one_new_patient_faces_the_stages_whose_terms_are_given(result):
    first = result.sets_for({"Age": 95, "site": "west"})
    assert first[["stage", "action", "beyond_trial"]].to_numpy().tolist() == [
        [1, "A", "age"],
        [1, "B", "age"],
    ]
    assert result.sets_for({"score": "0,5", "a1": "B"}).stage.tolist() == [2, 2]
    assert result.sets_for(FRAME[~RESPONDED].iloc[0]).stage.tolist() == [1, 1, 2, 2]


@pytest.mark.parametrize(
    ("patient", "words"),
    [
        ({"age": 50}, "For stage 1, the new patient also needs 'site'"),
        ({"age": 50, "site": "East"}, "'East' is not in the trial; use 'North', 'South' or 'West'"),
        ({"age": "old", "site": "West"}, "'old' is not a number"),
        ({"age": 50, "site": "West", "score": 1}, "For stage 2, the new patient also needs 'a1'"),
        ({"agee": 50}, "uses no column 'agee'. Stage 1 needs 'age' and 'site'"),
        ({"a1": "A"}, "Too little is known"),
    ],
)
def test_a_new_patient_who_cannot_be_placed_is_refused(result, patient, words):
    with pytest.raises(InputError, match=words):
        result.sets_for(patient)


@pytest.mark.parametrize(
    ("numbers", "words"),
    [
        ((35.4983, 35.4983, 0.0207), "35.498 ± 0.021"),
        ((28_000.4, 31_000, 1234), "28,000 to 31,000 ± 1,234"),
        ((0.00012346, 0.00012346, 0), "0.0001235"),
        ((0, 0, 0), "0"),
    ],
)
def test_an_outcome_is_written_to_the_digits_that_its_allowance_tells(numbers, words):
    assert wording.expected(*numbers) == words


def test_the_command_gives_a_new_patients_sets(result, simsets, tmp_path):
    FRAME.to_csv(path := tmp_path / "trial.csv", index=False)
    path.with_suffix(".json").write_text(result.trial.mapping.to_json())
    (tmp_path / "new.csv").write_text("age;site\n50;South\n")
    expected = result.sets_for({"age": 50, "site": "South"})
    for options in (["--patient", "age=50", "--patient", "site=South"], ["--patients", tmp_path / "new.csv"]):
        printed = pd.read_csv(io.StringIO(simsets("trial", path, *options, "--format", "csv")[1]))
        assert printed.y_low.tolist() == pytest.approx(expected.y_low.tolist())
        assert printed.status.tolist() == expected.status.tolist()
        assert " ± " in simsets("trial", path, *options)[1]
