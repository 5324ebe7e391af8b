"""What a cohort's columns can hold, and the headings under which people keep each thing."""

import re
from typing import NamedTuple

from simsets_core.hypertension.drugs.formulary import COMBINATIONS, FORMULARY
from simsets_core.hypertension.models import EVIDENCE
from simsets_core.hypertension.patient import LABELS
from simsets_core.tables import Column, name_key
from simsets_core.tables.numbers import tidy


class Field(NamedTuple):
    label: str
    headings: tuple[str, ...]
    """Patterns for a heading's key. An earlier one wins; two columns under the same one get a question."""
    resembles: str = ""
    """A column with this in its words may be the field, but is too unlike the known ones to be taken unasked."""
    if_absent: str | None = None
    """What is assumed without the column; None if it is required."""
    related: str = ""
    """Words of a column that bears on the field and cannot be read as it, as creatinine does on eGFR."""
    asked_after: str = ""
    """The heading of a survey's earlier question: those who said no to it were not asked this one."""


_BP = "(bp|bloodpressure)"
_MEASURED = "(mean|average|ave|avg|office|clinic|resting|last|latest|baseline|current)?"
_CHOLESTEROL = "(cholesterol|chol)"
_DRUGS = "(meds?|medications?|medicines?|drugs?|treatment|treated|therapy|rx|tx|tablets?|pills?)"
_FOR_BP = "(bp|bloodpressure|highbloodpressure|htn|hypertension|hypertensive|antihypertensive)"
_ABOUT_BP = "(bp|blood ?pressure|htn|hypertens)"
_ON = "(on|takes|taking|current|currently|currentlyon|using)?"
_NO = "no"
_CREATININE = f"{_MEASURED}(serum|plasma)?creat(inine)?([uμ]moll?)?|lbxscr"
_CONDITION = (
    "(as)?cvd|chd|cad|ihd|(cardiovascular|coronary(heart|artery)?|(ischa?emic)?heart)disease|angina"
    "|(congestive)?heartfailure|chf|mi|myocardialinfarction|heartattack|stroke|cva|tia"
)
_CONDITIONS = f"(({_CONDITION})(or|and)?)+"
_PAST = "(ever)?(told(you)?)?(has|had)(an?)?|ever|prior|previous|prev(alent)?|past|known|established|(history|hx)(of)?"
DISEASE_WORDS = (
    r"stroke|infar[ck]t|heart ?(attack|disease|failure)|coronary|cardiovascular|angina|\bcabg\b|\bstents?\b"
    r"|\b((as)?cvd|chd|cad|ihd|chf|n?stemi|cva|tia|mi|pvd|pci|hf[rp]ef)\b"
)
BP_DRUGS = {
    name.lower(): drug for drug in FORMULARY.values() for name in (drug.name, *drug.other_names) if name
}
"""By each of their names."""
DRUG_NAMES = r"\b({})".format("|".join([*BP_DRUGS, *COMBINATIONS]))
DOSE_WORDS = r"^(bp |drug |daily )?(dose|dosage|strength|frequency|mg)( mg)?( \d)?( mg)?$"
_DRUGS_FOR_BP = f"{_ON}({_FOR_BP}(lowering)?{_DRUGS}|{_DRUGS}(for)?{_FOR_BP}|antihypertensives?)"
PREGNANCY_WORDS = r"pregnan|schwanger|enceinte|embaraz"

FIELDS = {
    "id": Field(
        "Identifier",
        (
            "id",
            "(patient|pat|pt|subject|participant|person|record|study|case|rand)(id|number|no|nr|code)|identifier|pid",
            "seqn|mrn|medicalrecordnumber|(nhs|chart|hospital)(number|no)",
            "patient|subject|participant",
            "(patient|full)?name",
        ),
        if_absent="the row number",
    ),
    "weight": Field(
        "Survey weight",
        (
            "(survey|sample|sampling)(weight|wt)",
            # From 2021, NHANES has its own weights for those who gave blood.
            "wtph[0-9]+yr",
            "wtmec[0-9]+yr|wtmecprp",
            "wtint[0-9]+yr|wtintprp",
            "weight|wt",
        ),
        r"weight|wgh?t|wt\b|\bwt",
        "everyone counts once",
    ),
    "age": Field(
        LABELS["age"],
        ("(patient|current)?age", "ridageyr", "ageat(interview|exam(ination)?|baseline|screening|visit)"),
    ),
    "sex": Field(
        LABELS["sex"],
        (
            "(patient|birth|biological)?sex|sex(assigned)?atbirth",
            "(patient)?gender|(sex|gender)of(respondent|participant|patient)",
            "riagendr",
            "(is)?male",
            "(is)?female",
        ),
    ),
    "sbp": Field(
        LABELS["sbp"],
        (f"{_MEASURED}(sbp|{_BP}?(systolic|syst|sys){_BP}?){_MEASURED}|aphi", "bpxsy[1-4]", "bpxosy[1-3]"),
    ),
    "dbp": Field(
        LABELS["dbp"],
        (
            f"{_MEASURED}(dbp|{_BP}?(diastolic|diast|dias|dia){_BP}?){_MEASURED}|aplo",
            "bpxdi[1-4]",
            "bpxodi[1-3]",
        ),
    ),
    "bp": Field(
        "BP, as 148/88", (f"{_MEASURED}{_BP}(reading|sysdia|systolicdiastolic)?|sbpdbp",), if_absent=""
    ),
    "total_cholesterol": Field(
        LABELS["total_cholesterol"],
        (
            f"(serum)?((total|tot|t){_CHOLESTEROL}|{_CHOLESTEROL}total)|tc",
            f"(serum)?{_CHOLESTEROL}",
            "lbxtc",
            "lbdtcsi",
        ),
    ),
    "hdl": Field(
        LABELS["hdl"],
        (f"(direct|serum)?hdl(c|{_CHOLESTEROL})?|{_CHOLESTEROL}hdl", "lbdhdd|lbxhdd|lbdhdl", "lbdhddsi"),
    ),
    "black": Field(
        LABELS["black"],
        (
            "(is|race|nonhispanic)?black(race|orafricanamerican)?|africanamerican",
            "race(and|or)?(ethnicity)?",
            "ridreth3",
            "ridreth1",
            "ethnicity|ethnicgroup",
        ),
        r"black|\brace",
        _NO,
    ),
    "smoker": Field(
        LABELS["smoker"],
        (
            "(is)?(current|currently|cur)(smoker|smoking|smokes?)",
            "(is)?(smoker|smokes?|smoking)(status|now)?",
            "smq040",
        ),
        r"smok|smk|tobac|\bcig|nicotine|smq ?020|rauch|\bfum(a|eu)|taba[ck]",
        _NO,
        "pack ?y",
        "smq020|smoked?100(cigarettes)?|eversmok(ed?|er)|smokedever",
    ),
    "diabetes": Field(
        LABELS["diabetes"],
        (
            "(has|is)?(diabetes|diabetic|diab)(mellitus|status)?|dm",
            "t[12]dm?|dm[12]|type[12]diabetes|diabetestype[12]",
            "diq010",
        ),
        r"(?<!pre)(?<!pre )diab|\b(t ?[12] ?)?dm\b|n?iddm",
        _NO,
        "a ?1 ?c|glycoha?emoglobin|insulin|metformin",
    ),
    "egfr": Field(
        LABELS["egfr"],
        (f"{_MEASURED}(e|estimated)?gfr(ckdepi(2021)?)?", _CREATININE),
        "gfr|(kidney|renal) ?function",
        "90",
        r"creat(?!e|ion)|\bckd|kidney|renal|dialysis|lbxscr",
    ),
    "statin": Field(
        LABELS["statin"], (f"{_ON}a?statins?(use|user|therapy|treatment)?",), "(?<!cy)statin", _NO
    ),
    "lifestyle_tried": Field(
        LABELS["lifestyle_tried"], ("lifestyle(changes?)?(already)?tried|triedlifestyle(changes?)?",), "", _NO
    ),
    "albuminuria": Field(
        LABELS["albuminuria"],
        ("(has)?(micro)?albuminuria",),
        "(albumin|protein)uri",
        _NO,
        r"albumin|\bu?acr\b|urdact",
    ),
    "frail": Field(LABELS["frail"], ("(is)?frail(ty)?",), "frail", _NO, r"\b(falls?|cfs|efi)\b|orthostat"),
    "may_become_pregnant": Field(
        LABELS["may_become_pregnant"],
        ("(may|could|can|might)(become|get)pregnant|(of)?childbearingpotential",),
        "child ?bearing",
        "not asked",
        "contracep",
    ),
    "avoid": Field(
        "Drugs to avoid",
        ("(drugs|classes|reasons)?(to)?avoid",),
        "",
        "none",
        "avoid|allerg|intoleran|contraindic|adverse (drug )?reaction|side effect|gout|angio ?o?edema|cough|hyperkal"
        "|hyponatr|mcq 160n",
    ),
    "goal": Field(
        "BP goal", (f"{_BP}?(goal|target)|(goal|target){_BP}",), "", "as in the settings", "goal|target"
    ),
    "drugs": Field(
        "BP drugs by name",
        (f"(drugs|{_DRUGS_FOR_BP})(anddoses?)?[1-9]?", f"({_ON}{_DRUGS}|regimen)(anddoses?)?[1-9]?"),
        "",
        "none",
        DRUG_NAMES + r"|\b(ace ?i?|arbs?|ccbs?)\b|diuretic|thiazide|blocker",
    ),
    "on_bp_drugs": Field(
        "On BP drugs",
        (
            f"{_DRUGS_FOR_BP}(use|status)?",
            "bpq050a|bpq150",
            "(on)?treat(ed|ment)",
        ),
        f"anti ?hyp|{_ABOUT_BP}.*{_DRUGS}|{_DRUGS}.*{_ABOUT_BP}|^(on |current |takes )?{_DRUGS}$|regimen|bpq ?040",
        "nobody",
        asked_after="bpq020|bpq040a",
    ),
    "regimen_standard": Field(
        "BP drugs at standard dose",
        ("regimenstandard|(bp)?(drugsat)?(standard|full)dose(s|drugs)?",),
        "",
        "none",
    ),
    "regimen_half": Field(
        "BP drugs at half dose", ("regimenhalf|(bp)?(drugsat)?halfdose(s|drugs)?",), "", "none"
    ),
    "cvd": Field(
        "Past cardiovascular disease",
        (f"({_PAST}){_CONDITIONS}(history|hx)?|{_CONDITIONS}(history|hx)|mcq160[b-f]", _CONDITIONS),
        DISEASE_WORDS + r"|cvd|chd|strk|heart(?! ?ra?te)|cardi[ao]|vascular|bypass|schlaganfall|ictus"
        r"|\b(prev)?(a?mi|ap|hf|pad|acs|avc|mace)\b",
        "nobody",
    ),
    "pregnant": Field(
        "Pregnant",
        ("(is|currently|now)?pregnan(t|cy)(now|status)?|ridexprg|rhd143",),
        PREGNANCY_WORDS + r"|preg|gravid|gestation(?!al diab)|trimester|antenatal|expecting|\bedd\b",
        "nobody",
    ),
}
EXCLUDING = ("cvd", "pregnant")
"""A yes in any of the field's columns puts the patient outside the model."""
SEVERAL = (*EXCLUDING, "diabetes", "drugs", "avoid")
"""The fields that take several columns."""
DOSES = ("regimen_standard", "regimen_half")

UNIT_PATTERNS = {"mg/dL": r"mg[ /_]*(per )?dl", "mmol/L": r"mmol([ /_]*(per )?l)?"}
OTHER_UNITS = r"mm[ _]?hg|years?( old)?|yrs?|ml[ /_]*min([ /_]*1[.,_]?73[ _]*m\^?[2²]?)?"
LEGEND = re.compile(r"\b(\w+) *= *([^\W\d]+)")

_DECORATION = re.compile(
    rf"(?<![a-z\d])(in[ _])?({'|'.join(UNIT_PATTERNS.values())}|{OTHER_UNITS}"
    r"|y(es)? ?/ ?no?|m ?/ ?f|f ?/ ?m|[01] ?/ ?[012])(?![a-z])"
)
_NHANES_IN_MMOL = ("lbdtcsi", "lbdhddsi")


def unused_by(evidence: str) -> tuple[str, ...]:
    """The fields that this clinical model ignores."""
    unused = EVIDENCE[evidence].unused
    return tuple(name for name in FIELDS if name in unused or f"{name}_sbp" in unused)


def heading_key(heading: str) -> str:
    """A heading without its units and its legend: "Sex (1 = male)" is "sex"."""
    words = _DECORATION.sub(" ", LEGEND.sub(" ", tidy(heading)))
    # "Chol/HDL" is a ratio, and must not pass for "Chol HDL".
    return name_key(re.sub(r"[/:] ?hdl", " over hdl", words))


def rank(field: str, heading: str) -> int | None:
    """Which of the field's patterns `heading` fits, if any."""
    key = heading_key(heading)
    return next((n for n, pattern in enumerate(FIELDS[field].headings) if re.fullmatch(pattern, key)), None)


def is_creatinine(heading: str) -> bool:
    return bool(re.fullmatch(_CREATININE, heading_key(heading)))


def is_for_bp_drugs(heading: str) -> bool:
    """Whether the heading promises BP drugs alone, as "BP meds" does and "Medication" does not."""
    return bool(re.match(_DRUGS_FOR_BP, heading_key(heading)))


def is_known(heading: str) -> bool:
    return len(heading) < 100 and any(rank(field, heading) is not None for field in FIELDS)


def words_of(column: Column) -> str:
    """The heading and the variable's label as words in lower case: "prevStroke_2" is "prev stroke 2"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])|[\W_]+", " ", f"{column.heading} {column.description}")
    return " ".join(tidy(spaced).split())


def units_in(text: str) -> str | None:
    """The cholesterol units that a heading or a cell names."""
    if name_key(text) in _NHANES_IN_MMOL:
        return "mmol/L"
    return next((units for units, pattern in UNIT_PATTERNS.items() if re.search(pattern, tidy(text))), None)
