"""The sets beside their convergence curve, on any page."""
