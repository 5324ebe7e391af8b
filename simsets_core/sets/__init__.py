"""From a model to its sets: samplers, runs, comparisons, budgets and tuning."""
