"""The figure of sets: a table with a row for each action, its cells, and the convergence curve.

`frames` holds the numbers, `columns` lays out the text, `side` the curve and intervals, `tables` joins them into a
`Figure`, and `chart` draws any `Figure`.
"""
