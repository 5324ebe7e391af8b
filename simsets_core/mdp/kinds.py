"""The three kinds of set."""

SIMILAR, NEAR_OPTIMAL, BUDGET = KINDS = ("similar", "near-optimal", "budget")
