"""The models that the page offers before the user brings one."""

from collections.abc import Callable
from typing import NamedTuple

from simsets_core.mdp.cost_effect import CostEffectModel
from simsets_core.mdp.examples import shop_stock, ticket_pricing, uncertain_sick_sicker
from simsets_core.tables.models.views import Model


class Offer(NamedTuple):
    """A model before its horizon and discounts are chosen, with those to use until they are."""

    about: str
    build: Callable[..., Model]
    """Takes a horizon and a discount and, if the model has costs, `cost_discount`."""
    horizon: float
    discount: float = 1.0
    willingness: float | None = None
    """None for a model with no costs."""


def _sick_sicker(horizon: float, discount: float, cost_discount: float | None = None) -> Model:
    model = uncertain_sick_sicker(horizon=horizon, discount=discount)
    if cost_discount is None:
        return model
    return CostEffectModel(
        uncertain_sick_sicker(horizon=horizon, discount=cost_discount).costs, model.effects
    )


EXAMPLES = {
    "Ticket pricing": Offer("Six seats to sell, and a price to set each day.", ticket_pricing, 12),
    "Shop stock": Offer("A weekly order for a shelf of ten.", shop_stock, 8),
    "Sick-Sicker": Offer(
        "A raises the quality of life when sick, and B slows worsening (Alarid-Escudero et al., 2023).",
        _sick_sicker,
        75,
        1 / 1.03,
        55_000,
    ),
}
