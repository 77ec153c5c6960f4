import matplotlib
import pytest

matplotlib.use("Agg")


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def heat():
    return {
        "domain": {"x": [-1, 1], "t": [0, 1]},
        "constants": {"k": 0.1},
        "equations": {"heat": "u_t = k*u_xx"},
        "conditions": {
            "start": {"at": "t = 0", "equation": "u = sin(pi*x)"},
            "walls": {"at": "boundary", "equation": "u = 0"},
        },
    }
