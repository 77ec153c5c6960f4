import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import gopinn


def exact(x, t, k=0.1):
    return np.exp(-k * np.pi**2 * t) * np.sin(np.pi * x)


def test_coordinates_are_broadcast(heat):
    s = gopinn.solve(heat)
    x, t = np.linspace(-0.9, 0.9, 4), np.array([[0.2], [0.7]])
    found = s("u_t", x=x, t=t, bands=True)
    assert list(found) == ["u", "u_t", "u_se", "u_t_se"]
    assert_allclose(found["u"], exact(x, t), atol=1e-10)
    assert_allclose(found["u_t"], -0.1 * np.pi**2 * exact(x, t), atol=1e-8)
    assert s(x=0.5, t=1)["u"].shape == ()
    assert s(x=[], t=1)["u"].shape == (0,)
    assert s(at={"x": [0.5], "other": [1]}, t=0)["u"] == pytest.approx([1])


def test_a_point_outside_is_nan_with_a_warning(heat):
    with pytest.warns(gopinn.PredictionWarning, match="outside"):
        assert np.isnan(gopinn.solve(heat)(x=2, t=0)["u"])


def test_a_bad_call_names_its_cause_and_harms_no_later_one(heat):
    s = gopinn.solve(heat)
    for call, cause in [(lambda: s(x=0.5), "no values of t"), (lambda: s("v", x=0, t=0), "unknown name")]:
        with pytest.raises(gopinn.InputError, match=cause):
            call()
    assert s(x=0.5, t=0)["u"] == pytest.approx(1)


def test_a_solution_outlives_its_process_and_serves_threads_and_pickles(heat):
    s = gopinn.solve(heat)
    s(x=0.5, t=0)
    s._pipe._process.kill()
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda t: s(x=0.5, t=t)["u"], np.linspace(0, 1, 8)))
    assert_allclose(found, exact(0.5, np.linspace(0, 1, 8)))
    assert pickle.loads(pickle.dumps(s))(x=0.5, t=1)["u"] == found[-1]


def test_a_solution_does_not_answer_for_a_run_that_replaced_it(heat):
    first = gopinn.solve(heat, out="run")
    gopinn.solve(heat, set={"constants.k": 1}, out="run", redo=True)
    for _ in range(2):
        with pytest.raises(gopinn.Error, match="open it anew"):
            first(x=0.5, t=1)


def test_outputs_are_numbers_and_curves(heat):
    heat["outputs"] = {"energy": "integral(u^2)", "probe": {"at": "x = 0.5 and t = 1", "value": "u"}}
    s = gopinn.open(gopinn.solve(heat).path)
    assert s.outputs["probe"] == pytest.approx(exact(0.5, 1))
    assert_allclose(s.outputs["energy"], exact(0.5, s.curves["t"]) ** 2, atol=1e-9)


def test_a_complex_field_is_a_complex_array():
    start = {"at": "t = 0", "equation": "u = 1"}
    s = gopinn.solve(
        {"complex": ["u"], "domain": {"t": [0, 1]}, "constants": {"a": 0}, "equations": {"e": "u_t = a*u"}}
        | {"conditions": {"start": start}},
        set={"constants.a": -1 + 2j},
    )
    assert s(t=1)["u"] == pytest.approx(np.exp(-1 + 2j))


def test_modes_on_an_infinite_interval():
    well = {"domain": {"x": [-np.inf, np.inf]}, "equations": {"e": "-u_xx + x^2*u = E*u"}}
    s = gopinn.solve(well | {"unknowns": {"E": {"modes": 2}}, "tolerance": 1e-7})
    assert s.domain == {"x": (-np.inf, np.inf)}
    assert_allclose(s.modes["E"], [1, 3], rtol=1e-6)
    u = s(x=[1, 2], mode=2)["u"]
    assert u[1] / u[0] == pytest.approx(2 * np.exp(-1.5), rel=1e-5)


def test_it_draws_lines_and_maps(heat):
    s = gopinn.solve(heat)
    line = s.plot(t=1, bands=True, ax=Figure().subplots())
    assert_allclose(line.lines[0].get_ydata(), exact(line.lines[0].get_xdata(), 1), atol=1e-9)
    assert len(line.collections) == 1
    assert s.plot("u_x", ax=Figure().subplots()).collections[0].get_clim() == pytest.approx((-np.pi, np.pi))


def test_it_shows_its_report_in_a_notebook(heat):
    page = gopinn.solve(heat | {"title": '"><b>Heat'})._repr_html_()
    assert page.startswith("<iframe") and "Heat" in page and page.count("<") == 2


def test_the_command_comes_with_the_package():
    command = [Path(sys.executable).with_name("gopinn"), "check", "no-such-file"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2 and "no-such-file" in done.stderr
