import numpy as np
import pytest

from simsets_core import InputError
from simsets_core.hypertension.drugs.formulary import FORMULARY, name_of
from simsets_core.hypertension.drugs.reading import MissingDoseError, read_drugs


@pytest.mark.parametrize(
    ("text", "daily"),
    [
        ("Amlodipine besylate 5mg, LISINOPRIL 20 mg daily", "lisinopril 20 + amlodipine 5"),
        ("lisinopril 20,amlodipine 2,5", "lisinopril 20 + amlodipine 2.5"),
        ("lisinopril/HCTZ 20/12.5", "lisinopril 20 + hydrochlorothiazide 12.5"),
        ("losartan potassium-hydrochlorothiazide 50-12,5 mg od", "losartan 50 + hydrochlorothiazide 12.5"),
        ("lisinopril 20 mg/HCTZ 25 mg", "lisinopril 20 + hydrochlorothiazide 25"),
        ("Diovan HCT 160/12.5", "valsartan 160 + hydrochlorothiazide 12.5"),
        ("lisinopril/hctz 10/6.25 bid", "lisinopril 20 + hydrochlorothiazide 12.5"),
        ("metoprolol succinate ER 50 mg PO once a day", "metoprolol 50"),
        ("metoprolol tartrate 25 b.i.d.; Norvasc (amlodipine) 10", "amlodipine 10 + metoprolol 50"),
        ("carvedilol 3,125 mg, twice daily and ramipril 5 bd", "ramipril 10 + carvedilol 6.25"),
        ("hydralazine 25mg TID\ncaptopril 25 three times a day", "captopril 75 + hydralazine 75"),
        ("labetalol 100 2x daily", "labetalol 200"),
        ("enalapril 5 morning and evening", "enalapril 10"),
        ("doxazosin 4 at night", "doxazosin 4"),
        ("clonidine 100 mcg bid", "clonidine 0.2"),
        ("clonidine .1 tid", "clonidine 0.3"),
        ("methyldopa 1,000 mg/day", "methyldopa 1000"),
        ("chlortalidone 12.5 + frusemide 40", "chlorthalidone 12.5 + furosemide 40"),
        ("amlodipine 5, diltiazem 120", "amlodipine 5 + diltiazem 120"),
        ("Hyzaar 100/25 mg tablets, take one daily", "losartan 100 + hydrochlorothiazide 25"),
        ("Exforge HCT 10/160/12.5", "valsartan 160 + amlodipine 10 + hydrochlorothiazide 12.5"),
        ("amlodipine 5mg nocte", "amlodipine 5"),
        (" None ", ""),
        ({"Cozaar": 50, "amlodipine besylate": np.float32(2.5)}, "losartan 50 + amlodipine 2.5"),
    ],
)
def test_what_prescribers_write(text, daily):
    assert name_of(read_drugs(text)) == daily


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lisinoprl 20", "'lisinoprl'.*Did you mean lisinopril"),
        ("atorvastatin 20", "'atorvastatin', which is not a BP drug"),
        ("ramipril 5, amlodipine", "no dose for amlodipine"),
        ("amlodipine, lisinopril 20", "no dose for amlodipine"),
        ("lisinopril/hctz 20", "missing a dose: lisinopril and hydrochlorothiazide with 20"),
        ("amlodipine 10 bid", "amlodipine 20 mg a day.*at most 10"),
        ("lacidipine 4", "nearest of its class"),
        ("amlodipine 5mg two daily", "'two'"),
        ("amlodipine 0", "above 0"),
        ("ramipril 5, losartan 50", "both ramipril and losartan.*one ACE inhibitor or ARB"),
        ("indapamide 2.5 + hctz 25", "one thiazide"),
        ("atenolol 50, atenolol 25", "atenolol twice"),
        ("lisinopril 10-20", "more numbers than drugs"),
        ("lisinopril 10 x 2", "'x'"),
        ("lisinopril 20 1/2 tablet", "more numbers"),
        ("furosemide 20 prn", "'prn'"),
        ("furosemide 20 every other day", "'other'"),
        ("lisinopril 20 / metoprolol 50 bid", "as often"),
        ("20 lisinopril", "name before its dose"),
        ("daily", "names no drug"),
        ({"losartan": None}, "no dose in mg"),
        ({"losartan": float("nan")}, "above 0"),
        (["losartan"], "must be text"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused_by_name(text, message):
    with pytest.raises(InputError, match=message):
        read_drugs(text)


def test_standard_doses_are_assumed_only_when_asked():
    with pytest.raises(MissingDoseError):
        read_drugs("ramipril 10, amlodipine")
    assert (
        name_of(read_drugs("ramipril 10, amlodipine", assume_standard=True)) == "ramipril 10 + amlodipine 5"
    )
    both = read_drugs("amlodipine, lisinopril 20", assume_standard=True)
    assert name_of(both) == "lisinopril 20 + amlodipine 5"


@pytest.mark.parametrize("drug", FORMULARY.values(), ids=list(FORMULARY))
def test_every_name_and_dose_reads_back(drug):
    for name in (drug.name, *drug.other_names):
        for mg in (*drug.steps_mg, drug.most_mg, drug.standard_mg / 8):
            doses = read_drugs(f"{name.upper()} {mg:g}mg")
            assert doses == ((drug.name, mg),) == read_drugs(name_of(doses))
