import re
import runpy
from pathlib import Path

import nbclient
import nbformat
import pytest

ROOT = Path(__file__).parents[2]


def test_the_notebook_fits_its_data_and_draws_a_band():
    notebook = nbformat.read(ROOT / "python/fit.ipynb", 4)
    check = "print(cup.unknowns['k'], *cup(t=[15, 60], bands=True)['T_se'], len(ax.collections))"
    notebook.cells.append(nbformat.v4.new_code_cell(check))
    nbclient.execute(notebook)
    *_, figure, _, report, checked = notebook.cells
    assert "image/png" in figure.outputs[-1].data
    assert "<iframe" in report.outputs[0].data["text/html"]
    k, within, beyond, bands = map(float, checked.outputs[0].text.split())
    assert k == pytest.approx(0.06, rel=0.1)
    assert 0.05 < within < beyond < 2 and bands == 1


def test_the_manuals_examples_run():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    Path("manual.py").write_text("\n".join(blocks))
    names = runpy.run_path("manual.py")
    assert names["fit"].unknowns["k"] == pytest.approx(0.7, rel=0.05)
