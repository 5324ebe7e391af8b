import io
import json

import pandas as pd
import pytest

from simsets_core.multiobjective import (
    SYNTHETIC_MAPPING,
    fit_trial,
    read_mapping,
    read_trial,
    synthetic_trial,
)

FRAME = synthetic_trial(150)
MAPPING = json.loads(SYNTHETIC_MAPPING.to_json())
VERSION_1 = b"""{"format_version": 1, "id": "id", "rule": "strong",
 "outcomes": [{"column": "symptom_score", "better": "higher", "threshold": 3},
              {"column": "weight_score", "better": "lower"}],
 "stages": [{"action": "phase1_drug", "state_terms": ["intake_bmi"], "tailoring_terms": ["intake_panss"]}]}"""


def sets_of(source, name=None):
    return fit_trial(read_trial(source, MAPPING, name), budget=30).to_frame().drop(columns="row")


def first_stage_with(**changes):
    return MAPPING | {"stages": [MAPPING["stages"][0] | changes]}


def test_the_synthetic_trial_has_the_shape_of_catie():
    trial = read_trial(synthetic_trial(), SYNTHETIC_MAPPING)
    assert len(trial) == 1460
    assert [[len(arm.actions) for arm in arms] for arms in trial.stages] == [[5], [4, 2]]
    assert all(name.startswith("synthetic") for name in trial.ids)


def test_a_file_as_people_save_it_gives_the_clean_files_sets():
    messy = FRAME.rename(columns=lambda name: f" {name.upper()} ")
    messy.loc[:9, " PHASE1_DRUG "] = messy.loc[:9, " PHASE1_DRUG "].str.lower() + " "
    text = "Étude à deux phases\n\n" + messy.to_csv(sep=";", decimal=",", index=False).replace(
        "\n", "\n\n", 3
    )
    pd.testing.assert_frame_equal(sets_of(text.encode("cp1252"), "trial.csv"), sets_of(FRAME))


def test_rows_with_missing_values_are_counted_and_those_who_stopped_are_kept():
    frame = FRAME.copy()
    frame.loc[[3, 4], "weight_score"], frame.loc[4, "intake_bmi"] = None, None
    trial = read_trial(frame, MAPPING)
    assert len(trial) == 148
    assert trial.dropped[["id", "missing"]].to_numpy().tolist() == [
        ["synthetic-0004", "weight_score"],
        ["synthetic-0005", "weight_score, intake_bmi"],
    ]


@pytest.mark.parametrize(
    ("frame", "mapping", "words"),
    [
        (
            FRAME.assign(twice=2 * FRAME.intake_bmi),
            first_stage_with(state_terms=["twice"]),
            "'intake_bmi' is collinear with 'twice'",
        ),
        (FRAME.assign(intake_bmi=25), MAPPING, "'intake_bmi' is the same for every patient"),
        (
            FRAME,
            first_stage_with(actions=[*set(FRAME.phase1_drug), "Placebo"]),
            "'phase1_drug'.*received 'Placebo'",
        ),
        (
            FRAME.assign(intake_panss=["high", *FRAME.intake_panss[1:]]),
            MAPPING,
            "intake_panss",
        ),
        (FRAME.assign(phase1_drug="A"), MAPPING, "'phase1_drug', the number of actions is 1"),
        (FRAME.assign(id="x"), MAPPING, "give each patient one row"),
        (FRAME.drop(columns="weight_score"), MAPPING, "weight_score"),
        (FRAME, first_stage_with(state_terms=["weight_score"]), "not known before stage 1"),
        (FRAME[:14], first_stage_with(), "14 patients cannot fit"),
    ],
)
def test_a_trial_that_cannot_be_fitted_names_its_column(frame, mapping, words):
    with pytest.raises(ValueError, match=words):
        fit_trial(read_trial(frame, mapping), budget=30)


def test_a_version_1_mapping_opens_and_others_are_refused():
    mapping = read_mapping(VERSION_1, "mapping.json")
    assert (mapping.rule, mapping.outcomes[1].better, mapping.stages[0].terms) == (
        "strong",
        "lower",
        ["intake_bmi", "intake_panss"],
    )
    assert (mapping.alpha, mapping.budget) == (0.05, 10_000)
    for saved in (mapping, mapping.model_copy(update={"alpha": None, "budget": 300})):
        assert read_mapping(saved.to_json().encode(), "again.json") == saved
    for content, words in {
        VERSION_1[:80]: "not JSON",
        VERSION_1.replace(b": 1,", b": 3,"): "format_version",
        VERSION_1.replace(
            b"lower", b"less"
        ): "'mapping.json', outcome 2, better: input should be 'higher' or 'lower'",
    }.items():
        with pytest.raises(ValueError, match=words):
            read_mapping(content, "mapping.json")


def test_the_command_gives_the_librarys_sets(simsets, tmp_path):
    path, out = tmp_path / "trial.csv", tmp_path / "sets.parquet"
    assert "synthetic" in simsets("trial", "--write-example", path)[1]
    assert simsets("trial", "--write-example", path)[0] == 2
    FRAME.to_csv(path, index=False)
    assert "over 30, sampled" in simsets("trial", path, "--budget", 30, "--out", out)[1]
    printed = pd.read_csv(io.StringIO(simsets("trial", path, "--budget", 30, "--format", "csv")[1]))
    assert printed.status.tolist() == pd.read_parquet(out).status.tolist() == sets_of(FRAME).status.tolist()
    answer = json.loads(simsets("trial", path, "--budget", 30, "--show", "weightings", "--format", "json")[1])
    assert (answer["patients"], answer["exact"], answer["rows"][0]["weight_from"]) == (150, False, 0)
    published = pd.read_csv(
        io.StringIO(simsets("trial", path, "--budget", 30, "--alpha", "none", "--format", "csv")[1])
    )
    assert (
        published.status.tolist()
        == fit_trial(read_trial(FRAME, MAPPING), alpha=None, budget=30).to_frame().status.tolist()
    )
    assert published.in_set.sum() < printed.in_set.sum()
    path.with_suffix(".json").unlink()
    assert "needs a mapping" in simsets("trial", path)[2]
