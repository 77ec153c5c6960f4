import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gopinn

T = np.linspace(0, 2, 9)
DECAY = {
    "domain": {"t": [0, 2]},
    "unknowns": {"k": 1},
    "equations": {"decay": "u_t = -k*u"},
    "conditions": {"start": {"at": "t = 0", "equation": "u = 1"}},
}


def test_each_variant_has_its_own_run_and_the_same_call_trains_nothing(heat):
    runs = [gopinn.solve(heat, set={"constants.k": k}) for k in (0.1, np.float64(0.2), 0.1)]
    assert runs[0].path == runs[2].path != runs[1].path
    assert runs[0].result["seconds"] == runs[2].result["seconds"]
    for s, k in zip(runs, (0.1, 0.2)):
        assert s(x=0.5, t=1)["u"] == pytest.approx(np.exp(-k * np.pi**2))


def test_a_shipped_name_and_a_path():
    Path("mine.toml").write_text('extends = "heat"')
    assert gopinn.solve("heat").result["rel_l2"] == gopinn.solve(Path("mine.toml")).result["rel_l2"] < 1e-8


def readings():
    u = np.exp(-0.7 * T)
    gaps = np.where(T == 1, np.nan, u)
    return {
        "arrays": {"t": T, "u": u},
        "lists with a sigma each": {"t": T.tolist(), "u": u.tolist(), "sigma": [0.1] * 9},
        "masked": {"t": T, "u": np.ma.masked_array(np.where(T == 1, 99, u), T == 1), "sigma": 0.1},
        "structured": np.rec.fromarrays([T, u], names="t,u"),
        "frame": pd.DataFrame({"t": T, "u": gaps, "note": 'a, "b"'}),
        "frame with an index": {"file": pd.DataFrame({"t": T, "u": gaps}).set_index("t").convert_dtypes()},
    }


@pytest.mark.parametrize("data", readings().values(), ids=readings())
def test_data_may_be_arrays_or_frames(data):
    assert gopinn.solve(DECAY | {"data": {"probe": data}}).unknowns["k"] == pytest.approx(0.7, rel=1e-5)


def test_a_table_may_be_arrays_and_may_be_set():
    filling = DECAY | {"unknowns": {}, "equations": {"e": "u_t = q(t)"}, "tables": {"q": {"t": T, "q": 2 * T}}}
    assert gopinn.solve(filling)(t=2)["u"] == pytest.approx(5)
    assert gopinn.solve(filling, set={"tables.q.file": {"t": T, "q": T}})(t=2)["u"] == pytest.approx(3)


def test_statuses_become_exceptions(heat):
    for data, cause in [({"t": T, "u": T[1:]}, "one shape"), (np.ones((3, 2)), "names for its columns")]:
        with pytest.raises(gopinn.InputError, match=cause):
            gopinn.solve(DECAY | {"data": {"probe": data}})
    with pytest.raises(gopinn.InputError, match='unknown name "kk"'):
        gopinn.solve(heat, set={"equations.heat": "u_t = kk*u_xx"})
    with pytest.raises(gopinn.Failure, match="side x = 1") as failure:
        gopinn.solve(heat, set={"conditions.walls.at": "x = -1"})
    assert failure.value.solution.result["converged"] is False
    with pytest.raises(gopinn.Error, match="nowhere"):
        gopinn.open("nowhere")


def test_an_interrupt_leaves_a_checkpoint_that_the_same_call_resumes():
    call = "gopinn.solve('heat', set={'model.kind': 'mlp', 'optimizer.steps': 40}, backend='go', out=%r)"
    child = subprocess.Popen([sys.executable, "-c", "import gopinn; " + call % "run"], stderr=subprocess.PIPE)
    history = Path("run/history.csv")
    while child.poll() is None and (not history.exists() or history.read_text().count("\n") < 4):
        time.sleep(0.01)
    child.send_signal(signal.SIGINT)
    assert b"KeyboardInterrupt" in child.communicate()[1]
    assert json.loads(Path("run/result.json").read_text())["status"] == "interrupted"
    resumed, unbroken = (eval(call % out) for out in ("run", "unbroken"))
    assert (resumed.path / "model.safetensors").read_bytes() == (unbroken.path / "model.safetensors").read_bytes()
