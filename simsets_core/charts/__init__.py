"""A tidy table in, an Altair chart out.

A chart function may look at its table's columns but never at the rows, so the dashboard can build each
chart once and swap the data. Columns that begin with a capital letter are the tooltip.
"""

from simsets_core.charts.cells import model_cells
from simsets_core.charts.curve import convergence
from simsets_core.charts.patient.cells import patient_cells
from simsets_core.charts.sets import heatmap, intervals

__all__ = ["convergence", "heatmap", "intervals", "model_cells", "patient_cells"]
