"""A user's model with the policies to compare, as the command and the pages put questions to it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import pandas as pd

import simsets_core
from simsets_core.checks import Flags, Floats, InputError, first_index, memory
from simsets_core.mdp.cost_effect import CostEffectModel
from simsets_core.mdp.exact import require_finite, solve
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.mdp.model import MDP
from simsets_core.mdp.policies import Control, Policy, action_chances
from simsets_core.mdp.uncertain import CAUSAL_CAVEAT, UncertainMDP
from simsets_core.sets.comparisons import DEFAULT_ALPHA
from simsets_core.sets.kinds import sets_of_kind
from simsets_core.sets.plausible import DEFAULT_DRAWS, plausible_sets
from simsets_core.sets.result import BUDGET, NEAR_OPTIMAL, PLAUSIBLE, SIMILAR, ActionSets
from simsets_core.sets.simulation import DEFAULT_BATCH_SIZE, DEFAULT_BATCHES, Options, Run
from simsets_core.sets.willingness import willingness_ranges
from simsets_core.tables.models.parsing.labels import indices
from simsets_core.tables.models.views import Model, choices, outline_of
from simsets_core.text import abridged, quoted

OPTIMAL, OBSERVED = "the optimal policy", "the observed behaviour"
# At the peak of building a table, with the sets behind it.
_BYTES_A_ROW = 300
_ALWAYS = "always "
_SIMULATED = ("alpha", "margin", "batches", "batch_size", "seed", "quantile")
# The settings that bear on each kind of set.
SETTINGS_OF = {
    SIMILAR: _SIMULATED,
    NEAR_OPTIMAL: _SIMULATED,
    BUDGET: ("budget",),
    PLAUSIBLE: ("alpha", "margin", "draws", "seed"),
}


@dataclass(frozen=True)
class SetSettings:
    kind: str = SIMILAR
    alpha: float = DEFAULT_ALPHA
    margin: float = 0.0
    budget: float = 0.0
    batches: int = DEFAULT_BATCHES
    batch_size: int = DEFAULT_BATCH_SIZE
    seed: int = 0
    quantile: str = "calibrated"
    draws: int = DEFAULT_DRAWS

    @property
    def in_use(self) -> dict[str, Any]:
        """Those that bear on this kind of set."""
        return {name: value for name, value in asdict(self).items() if name in SETTINGS_OF[self.kind]}


@dataclass(frozen=True, eq=False)
class Problem:
    """model: as `read_model` gives it.
    willingness: to pay for a QALY, for a model with costs.
    named: the user's policies.
    against: one of `policy_names`, which the actions are compared with. By default, the first.
    """

    model: Model
    willingness: float | None = None
    named: Mapping[str, Control] = field(default_factory=dict)
    against: str | None = None

    @property
    def outline(self) -> MDP:
        return outline_of(self.model)

    @property
    def has_costs(self) -> bool:
        return isinstance(self.model, CostEffectModel)

    @property
    def has_ranges(self) -> bool:
        """Ranges of willingness are exact, which a model from counts is not."""
        return self.has_costs and self.counts is None

    @property
    def counts(self) -> Floats | None:
        """[S, A]: how often each action was seen, for a model from counts or a log."""
        return self.outline.counts if isinstance(self.outline, UncertainMDP) else None

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kinds of set that the model has, the default first. Counts leave gaps that only one allows for."""
        if self.counts is not None:
            return (PLAUSIBLE,)
        known = (SIMILAR, BUDGET) if self.outline.endless else (SIMILAR, NEAR_OPTIMAL, BUDGET)
        return (PLAUSIBLE, *known) if isinstance(self.outline, UncertainMDP) else known

    @cached_property
    def priced(self) -> MDP:
        """The model with one reward."""
        if not isinstance(self.model, CostEffectModel):
            return self.model
        if self.willingness is None:
            raise InputError("The model has costs and QALYs, so give the willingness to pay for a QALY.")
        return self.model.at(self.willingness)

    @cached_property
    def mean(self) -> FiniteMDP:
        """The model with one reward, and nothing uncertain."""
        return self.priced.mean if isinstance(self.priced, UncertainMDP) else require_finite(self.priced)

    @cached_property
    def has_choice(self) -> Flags:
        """[S]: the states that have more than one action in some epoch, and are not end states."""
        return np.asarray(choices(self.model).any(axis=0))

    @property
    def first_with_choice(self) -> int:
        return int(self.has_choice.argmax())

    def first_choice(self, state: int) -> int:
        """The first epoch in which `state` has more than one action, or 0."""
        return int((self.outline.allowed[:, state].sum(axis=-1) > 1).argmax())

    @cached_property
    def constant_policies(self) -> dict[str, int]:
        """By name, each action that can be taken wherever there is a choice."""
        mdp = self.outline
        usable = mdp.allowed if self.counts is None else mdp.allowed & (self.counts > 0)
        everywhere = usable[:, self.has_choice].all(axis=(0, 1)) & self.has_choice.any()
        return {f"{_ALWAYS}{mdp.action_labels[a]}": a for a in np.flatnonzero(everywhere).tolist()}

    @cached_property
    def policy_names(self) -> list[str]:
        """From counts there is no optimal policy: it would be the one that the data flatter most."""
        own = OPTIMAL if self.counts is None else OBSERVED
        return list(dict.fromkeys([*self.named, own, *self.constant_policies]))

    def policy_name(self, typed: str) -> str:
        """The name that a user means by `typed`: "optimal", say, or an action's label."""
        spellings = [typed, f"the {typed} policy", f"the {typed} behaviour", f"{_ALWAYS}{typed}"]
        for index in indices(spellings, self.policy_names):
            if index >= 0:
                return self.policy_names[index]
        raise InputError(
            f"There is no policy {quoted(typed)}. There are {abridged(map(quoted, self.policy_names), 8)}."
        )

    def policy(self, name: str) -> Policy:
        if name in self.named:
            return self.named[name]
        if name == OPTIMAL:
            return self._optimal
        if name == OBSERVED and isinstance(self.outline, UncertainMDP):
            return self.outline.policy
        allowed, action = self.outline.allowed, self.constant_policies[name]
        return np.where(allowed[..., action], action, allowed.argmax(axis=-1))

    @cached_property
    def _optimal(self) -> Control:
        return solve(self.mean).policy

    @property
    def control_name(self) -> str:
        return self.against or self.policy_names[0]

    @cached_property
    def control(self) -> Control:
        return self.outline.checked_policy(self.policy(self.control_name), self.outline.allowed)

    def sets(self, settings: SetSettings, **options: Unpack[Options]) -> tuple[ActionSets, Run | None]:
        """The sets, and the simulation behind them if there is one. All but plausible sets use `mean`."""
        given = settings.in_use
        if settings.kind != PLAUSIBLE and self.counts is not None:
            raise InputError(
                "A model from counts or a log has plausible sets only: others would take it as exact."
            )
        if settings.kind != PLAUSIBLE:
            return sets_of_kind(self.mean, self.control, settings.kind, **given, **options)
        if not isinstance(self.priced, UncertainMDP):
            raise InputError(
                "Plausible sets need a model that is uncertain: a table with a column 'draw' or 'count', "
                "or a log of steps."
            )
        given["rng"] = given.pop("seed")
        return plausible_sets(self.priced, self.control, **given, progress=options.get("progress")), None

    @property
    def default_compared(self) -> list[str]:
        if len(self.named) > 1:
            return list(self.named)
        return [*self.named, *self.constant_policies] or self.policy_names

    def compare(self, names: Sequence[str], state: int) -> pd.DataFrame:
        """Cost, effect and incremental ratio of the policies of these `names`, from a start in `state`."""
        mdp, policies = self.outline, {name: self.policy(name) for name in names}
        for name, policy in policies.items() if self.counts is not None else ():
            taken = action_chances(mdp.checked_policy(policy, mdp.allowed), mdp.n_actions) > 0
            if (unseen := taken & (self.counts == 0) & self.has_choice[:, None]).any():
                raise InputError(
                    f"The policy {quoted(name)} cannot be priced: the data have no step for "
                    f"{mdp.place(*first_index(unseen))}."
                )
        return self._costs().compare(policies, state)

    def ranges(self, state: int, margin: float) -> pd.DataFrame:
        """At `state`'s first choice, the willingness over which each action is within `margin` of the control."""
        if self.counts is not None:
            raise InputError("Ranges of willingness are exact, so a model from counts or a log has none.")
        policy = None if self.ranges_are_of_best(margin) else self.control
        epoch, most = self.first_choice(state), self.most_willingness
        return willingness_ranges(self._costs(), state, policy, epoch=epoch, margin=margin, up_to=most)

    def ranges_are_of_best(self, margin: float) -> bool:
        """With no margin only a fixed policy's own action is in its set, so the ranges are the best action's."""
        return self.control_name == OPTIMAL or not margin

    @property
    def most_willingness(self) -> float:
        return 4 * (self.willingness or 125_000)

    def _costs(self) -> CostEffectModel:
        if not isinstance(self.model, CostEffectModel):
            raise InputError("This needs a model with the columns 'cost' and 'qaly'.")
        return self.model.mean

    def check_table_size(self, state: int | None = None) -> None:
        """Refuse a table of sets, of one `state` or of all, that would not fit in memory."""
        allowed = self.outline.allowed
        rows = int(np.count_nonzero(allowed if state is None else allowed[:, state]))
        memory(
            f"A table of {rows:,} rows",
            _BYTES_A_ROW * rows,
            "Shorten the horizon, or take one state at a time.",
        )

    def sets_table(self, sets: ActionSets, settings: SetSettings) -> pd.DataFrame:
        """A row for each epoch, state and allowed action, with the `record`."""
        self.check_table_size()
        return with_record(sets.to_frame(allowed_only=True), self.record(settings))

    def settings_of(self, kind: str) -> tuple[str, ...]:
        """The settings that bear on this model's sets of that kind. Given draws are all used, with no seed."""
        has_own_draws = kind == PLAUSIBLE and self.counts is None
        return ("alpha", "margin") if has_own_draws else SETTINGS_OF[kind]

    def record(self, settings: SetSettings | None = None) -> dict[str, Any]:
        """What it takes to repeat a result, beside the files."""
        model, mdp = self.model, self.outline
        record: dict[str, Any] = {"horizon": "inf" if mdp.endless else mdp.n_epochs}
        if isinstance(model, CostEffectModel):
            record |= {"cost_discount": model.costs.discount, "qaly_discount": model.effects.discount}
            if self.willingness is not None:
                record["willingness"] = self.willingness
        else:
            record["discount"] = model.discount
        if settings:
            record["kind"] = settings.kind
            record |= {name: getattr(settings, name) for name in self.settings_of(settings.kind)}
            if settings.kind != NEAR_OPTIMAL:
                record["compared_with"] = self.control_name
        if isinstance(mdp, UncertainMDP) and mdp.from_log_data:
            record["caveat"] = CAUSAL_CAVEAT
        return record | {"version": simsets_core.__version__, "numpy_version": np.__version__}


def with_record(table: pd.DataFrame, record: Mapping[str, Any]) -> pd.DataFrame:
    """`table` with a column for each entry of `record`, for formats that have no other place for them."""
    first = np.zeros(len(table), np.int8)
    return table.assign(
        **{
            name: pd.Categorical.from_codes(first, pd.Index([value])) if isinstance(value, str) else value
            for name, value in record.items()
        }
    )
