"""A seeded random walk through the dashboard in Chromium, against a plain model of what the tab should hold.

No step makes the page run a second time to settle. For a long walk: python -m tests.dashboard.walk SEED STEPS
"""

import io
import random
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlparse

import pandas as pd
from playwright.sync_api import expect

from simsets_core.cli import main
from simsets_core.hypertension import PROFILES, Assumptions, Patient, Settings, find_sets
from simsets_core.hypertension.case import Case, read_case
from simsets_core.hypertension.cohort import synthetic_cohort
from simsets_core.hypertension.plans.review import review_plan
from simsets_core.hypertension.report.patient import risk_factors, who
from simsets_core.hypertension.report.plan import plan_gain
from simsets_core.hypertension.report.sets import KIND_TITLES
from tests import browser

PATHS = {"Sets": "/", "Plan": "/plan", "Trade-offs": "/tradeoffs", "Paper": "/paper", "Cohort": "/cohort"}
PATIENTS_PAGES = ("Sets", "Plan", "Trade-offs")
# Every model takes these examples and values.
EXAMPLES = ("one-drug", "smoker", "diabetes", "resistant")
TYPED = {"Age": ("age", range(50, 75)), "Systolic": ("sbp", range(145, 175)), "HDL": ("hdl", range(35, 70))}
PATIENCE = 30_000


@dataclass
class Person:
    example: str
    patient: Patient | None
    dislike: float | None = None
    plans: dict = field(default_factory=dict)
    """By evidence; absent for the guideline's."""
    editing: bool = False


@dataclass
class Expected:
    person: Person
    pages: list
    """The browser's history, which ends with the page shown."""
    evidence: str = "2025"
    kind: str = "similar"
    batches: int = 300
    margin: float | None = None
    drug_effect: float = 1
    cohort_size: int | None = None

    @property
    def page(self):
        return self.pages[-1]

    def settings(self):
        dislike = {} if self.person.dislike is None else {"dislike_days": self.person.dislike}
        assumptions = Assumptions(drug_effect=self.drug_effect, **dislike)
        return Settings(
            evidence=self.evidence,
            kind=self.kind,
            batches=self.batches,
            margin_days=self.margin,
            assumptions=assumptions,
        )

    def address(self):
        dislike = None if self.person.example == "own" else self.person.dislike
        values = {
            "patient": (self.person.example, "one-drug"),
            "evidence": (self.evidence, "2025"),
            "kind": (self.kind, "similar"),
            "B": (self.batches, 300),
            "margin_days": (self.margin, None),
            "drug_effect": (self.drug_effect, 1),
            "dislike_days": (dislike, None),
        }
        return {name: str(value) for name, (value, default) in values.items() if value != default}

    def review(self):
        result = find_sets(self.person.patient, self.settings())
        return review_plan(result, self.person.plans.get(self.evidence, result.guideline))

    def plan(self):
        review = self.review()
        return [review.model.names[action] for action in review.plan]


def example(name):
    return Person(name, PROFILES[name].patient)


def command(*arguments):
    with (
        redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as output,
        redirect_stderr(io.StringIO()) as errors,
    ):
        assert main([*map(str, arguments), "--format", "csv"]) == 0, errors.getvalue()
    output.seek(0)
    return pd.read_csv(output)


class Walk:
    def __init__(self, tab, server, seed, folder):
        self.tab, self.server, self.random, self.folder = tab, server, random.Random(seed), folder
        self.main, self.done = tab.get_by_test_id("stMain"), []

    def run(self, steps):
        try:
            self.take(self.follow_a_link)
            for _ in range(steps):
                self.take(self.random.choice(self.possible()))
        except Exception as error:
            error.add_note(f"Step {len(self.done)}, after {self.done[-8:]}, expecting {self.state}")
            raise

    def take(self, step):
        self.done.append(step.__name__)
        step()
        self.check()

    def possible(self):
        state = self.state
        steps = [self.follow_a_link, self.reload, *[self.change_page] * 3]
        if len(state.pages) > 1:
            steps += [self.go_back] * 2
        if state.page == "Cohort":
            steps += [self.upload_a_cohort] * 3
        if state.page in PATIENTS_PAGES:
            steps += [self.choose_an_example, self.open_a_case, self.open_a_case_and_leave, self.new_patient]
        if state.page in PATIENTS_PAGES and state.person.patient:
            steps += [self.download, self.edit, self.edit_and_leave, self.edit_and_download]
            steps += {
                "Sets": [self.move_b, self.choose_a_kind, self.margin_and_download],
                "Plan": [self.move_b, self.margin_and_download, *[self.change_the_plan] * 4],
                "Trade-offs": [self.give_a_preference] * 4,
            }[state.page]
        return steps

    def check(self):
        tab, state, person = self.tab, self.state, self.state.person
        tab.wait_for_url(
            lambda url: (
                (urlparse(url).path, dict(parse_qsl(urlparse(url).query)))
                == (PATHS[state.page], state.address())
            ),
            timeout=PATIENCE,
        )
        browser.settle(tab)
        expect(tab.get_by_test_id("stAlertContentError")).to_have_count(0)
        if state.page != "Trade-offs":
            expect(self.slider("Batches (B)")).to_have_attribute("aria-valuetext", str(state.batches))
        if state.page == "Cohort":
            self.shows(f"{state.cohort_size} patients" if state.cohort_size else "ynthetic")
        if state.page not in PATIENTS_PAGES:
            return
        if person.patient is None:
            self.shows("Still to fill in: Age, Sex, Systolic BP")
            expect(tab.locator(browser.CHARTS)).to_have_count(0)
            return
        self.shows(who(person.patient))
        for label, (name, _) in TYPED.items() if person.editing else ():
            expect(self.field(label)).to_have_value(f"{getattr(person.patient, name):g}")
        if state.page == "Plan":
            review = state.review()
            self.shows(plan_gain(review))
            self.shows(risk_factors(person.patient, review.model.evidence))
            own = tab.get_by_role("radio", name="My own" if state.evidence in person.plans else "Guideline")
            expect(own).to_be_checked()
        if state.page == "Trade-offs":
            said = {None: "not asked yet", 0: "nothing"}.get(person.dislike, f"{person.dislike} healthy days")
            expect(self.slider("I would give up")).to_have_attribute("aria-valuetext", said)
        else:
            expect(tab.get_by_role("radio", name=KIND_TITLES[state.kind])).to_be_checked()

    def shows(self, words):
        expect(self.main).to_contain_text(words, timeout=PATIENCE)

    def field(self, label):
        return self.tab.get_by_role("textbox", name=label, exact=True)

    def slider(self, label):
        return self.tab.get_by_role("slider", name=label)

    def other_settings(self):
        return {
            "evidence": self.random.choice(["2025", "2025", "2017"]),
            "kind": self.random.choice(["similar", "similar", "budget"]),
            "batches": self.random.choice([10, 30, 45, 300]),
            "margin": self.random.choice([None, 3]),
            "drug_effect": self.random.choice([1, 0.5]),
        }

    def follow_a_link(self):
        person = replace(example(self.random.choice(EXAMPLES)), dislike=self.random.choice([None, 30]))
        self.state = Expected(
            person, [self.random.choice([*PATIENTS_PAGES, "Paper"])], **self.other_settings()
        )
        self.tab.goto(f"{self.server}{PATHS[self.state.page]}?{urlencode(self.state.address())}")

    def reload(self):
        """Only the address outlasts it."""
        self.tab.reload()
        state, name = self.state, self.state.person.example
        state.person = (
            Person(name, None) if name == "own" else replace(example(name), dislike=state.person.dislike)
        )
        state.cohort_size = None

    def change_page(self):
        title = self.random.choice([title for title in (*PATHS, *PATIENTS_PAGES) if title != self.state.page])
        browser.page_link(self.tab, title).click()
        self.state.pages.append(title)

    def go_back(self):
        self.tab.go_back()
        self.state.pages.pop()

    def choose_an_example(self):
        name = self.random.choice([name for name in EXAMPLES if name != self.state.person.example])
        browser.choose(self.tab, "Patient", PROFILES[name].title)
        self.state.person = example(name)

    def new_patient(self):
        self.tab.get_by_role("button", name="New patient").click()
        self.state.person = Person("own", None)

    def open_a_case(self):
        patient = replace(PROFILES[self.random.choice(EXAMPLES)].patient, age=self.random.randrange(50, 75))
        person = Person("own", patient, self.random.choice([None, 14]))
        state = self.state = replace(self.state, person=person, **self.other_settings())
        if self.random.random() < 0.5:
            person.plans[state.evidence] = [
                "none" if state.evidence == "2025" else "no drugs",
                *state.plan()[1:],
            ]
        case = Case(patient=patient, settings=state.settings(), plan=person.plans.get(state.evidence))
        if not (chooser := self.tab.get_by_test_id("stSidebar").locator("input[type=file]")).count():
            self.tab.get_by_text("Open a saved case").click()
        with self.tab.expect_response(lambda response: "upload_file" in response.url):
            chooser.set_input_files(
                {"name": "a.json", "mimeType": "application/json", "buffer": case.to_json().encode()}
            )

    def open_a_case_and_leave(self):
        self.open_a_case()
        self.change_page()

    def upload_a_cohort(self):
        size = self.state.cohort_size = self.random.randrange(2, 9)
        file = {
            "name": "clinic.csv",
            "mimeType": "text/csv",
            "buffer": synthetic_cohort(size).to_csv(index=False).encode(),
        }
        self.tab.locator("input[type=file]").first.set_input_files(file)

    def type_a_value(self):
        person, label = self.state.person, self.random.choice(list(TYPED))
        if not person.editing:
            self.tab.get_by_role("button", name="Edit", exact=True).click()
            self.field(label).wait_for()
            browser.settle(self.tab)
        name, values = TYPED[label]
        value = self.random.choice([value for value in values if value != getattr(person.patient, name)])
        self.field(label).fill(str(value))
        self.state.person = Person("own", replace(person.patient, **{name: value}), editing=True)
        return self.field(label)

    def edit(self):
        self.type_a_value().press("Enter")

    def edit_and_leave(self):
        self.type_a_value()
        self.change_page()

    def edit_and_download(self):
        self.type_a_value()
        self.download()

    def margin_and_download(self):
        self.state.margin = self.random.choice(
            [margin for margin in (0, 2, 5) if margin != self.state.margin]
        )
        self.field("Margin, healthy days").fill(str(self.state.margin))
        self.download()

    def move_b(self):
        self.slider("Batches (B)").press("Home")
        presses = self.random.randrange(3)
        for _ in range(presses):
            self.slider("Batches (B)").press("ArrowRight")
        self.state.batches = (10, 20, 30)[presses]

    def choose_a_kind(self):
        kinds = [kind for kind in ("similar", "near-optimal", "budget") if kind != self.state.kind]
        self.state.kind = self.random.choice(kinds)
        self.tab.get_by_role("radio", name=KIND_TITLES[self.state.kind]).click()

    def change_the_plan(self):
        plan, year = self.state.plan(), self.random.randrange(10)
        names = [name for name in self.state.review().model.names if name != plan[year]]
        plan[year] = self.random.choice(names)
        browser.choose(self.tab, "Change year", str(year + 1))
        browser.choose(self.tab, "To", plan[year])
        self.state.person.plans[self.state.evidence] = plan

    def give_a_preference(self):
        key, self.state.person.dislike = self.random.choice([("End", 730), ("Home", None)])
        self.slider("I would give up").press(key)

    def download(self):
        state, case, got = self.state, self.folder / "expected.json", self.folder / "download"
        expected = Case(patient=state.person.patient, settings=state.settings())
        case.write_text(expected.to_json())
        if state.page == "Plan":
            saved = read_case(browser.download(self.tab, "Save the case", got).read_bytes())
            assert (saved.patient, saved.settings, saved.plan) == (
                expected.patient,
                expected.settings,
                state.plan(),
            )
            return
        if state.page == "Trade-offs" and (state.review().model.allowed.sum(axis=1) == 1).all():
            self.tab.keyboard.press("Tab")
            self.shows("There is nothing to trade")
            return
        name, label = {"Sets": ("sets", "Download CSV"), "Trade-offs": ("tradeoffs", "front of days")}[
            state.page
        ]
        pd.testing.assert_frame_equal(
            pd.read_csv(browser.download(self.tab, label, got)), command(name, "--case", case)
        )


if __name__ == "__main__":
    seed, steps = map(int, sys.argv[1:])
    with (
        browser.serving() as (address, _),
        browser.chromium() as chromium,
        tempfile.TemporaryDirectory() as folder,
    ):
        Walk(browser.new_page(chromium), address, seed, Path(folder)).run(steps)
    print(f"Seed {seed}: {steps} steps, all as expected.")
