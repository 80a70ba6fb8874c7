"""What the output says of each timing model, and that the manual says the same."""

import html

import pytest

from falconet.locations import ROOT
from falconet.measure.results import timing_model_of
from falconet.report.charts import charts_of, with_fronts
from falconet.report.page import page_html
from falconet.report.text import comparison
from falconet.spec.cores import cores
from falconet.timing.description import Selector
from support.reports import point

MODELS = {
    pipeline: timing_model_of(core.timed_as(pipeline, None))
    for core in cores().values()
    for pipeline in core.pipelines
}


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_the_manual_has_each_models_evidence(model):
    page = (ROOT / "docs/timing-model.md").read_text().replace("\N{MINUS SIGN}", "-")
    row = next(line for line in page.splitlines() if line.startswith(f"| [{model.title}]"))

    assert model.checked_against in row.lower()
    for error in (model.least_error_percent, model.greatest_error_percent):
        assert f"{error:+}%" in row or (error == 0 and "| 0 |" in row)
    assert ("has met only" in model.summary) == (model.programs == 1)


def test_tables_and_pages_say_how_far_to_trust_and_what_was_assumed():
    fields = {"timing_model": MODELS["cortex-m33"], "assumes_no_wait_states": True}
    report = with_fronts("t", [point("a", 9, 9, device="my-chip", **fields)])

    table = comparison([report.points[0].measurement])
    page = html.unescape(page_html(report, charts_of(report), {}))

    for text in (" ".join(table.split()), page):
        assert "The Cortex-M33 model has met only one program" in text
        assert "my-chip does not give its flash's timing" in text


def test_cycles_of_two_pipelines_never_compete():
    points = [point(name, 9, 9, timing_model=MODELS[name]) for name in ("ibex", "hazard3")]

    (chart,) = charts_of(with_fronts("t", points))

    assert len(chart.series) == 2


def test_a_misspelt_trait_in_a_description_is_an_error():
    with pytest.raises(ValueError, match="no instruction has the trait lode"):
        Selector.parse("store, !lode")
