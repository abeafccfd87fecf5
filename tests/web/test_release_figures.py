"""A trend stays readable however many rounds it has."""

import pandas as pd
import pytest

from evalcore import protocols
from evalcore.web.release import figures


@pytest.mark.parametrize(("rounds", "legend"), [(3, 4), (40, 2)])
def test_many_rounds_get_a_short_legend_and_room_for_each_name(rounds, legend):
    rows = [(f"round {n}", f"v{n + step}", 70.0, 69.0, 71.0, True) for n in range(rounds) for step in (0, 1)]
    table = pd.DataFrame(rows, columns=["campaign", "model", "score", "low", "high", "comparable"])
    figure = figures.rounds(table, protocols.from_preset("da").measures()[0])
    assert len(figure.data) == legend
    assert sum(len(trace.x) for trace in figure.data) == len(table)
    assert figure.layout.meta["least_width"] >= 20 * rounds
