"""Peer: the long-time Fornberg-Whitham problem in DeepXDE (PyTorch), with the paper's net and optimisers."""

import peer

# isort: split
import os

os.environ["DDE_BACKEND"] = "pytorch"

import deepxde as dde
import numpy as np
import torch

SCORE_EVERY = 0.25  # seconds


def wave(p: np.ndarray) -> np.ndarray:
    return 4 / 3 * np.exp(p[:, :1] / 2 - 2 * p[:, 1:] / 3)


def main() -> None:
    parser = peer.arguments(__doc__, target=1e-3)
    parser.add_argument("--precision", choices=["float32", "float64"], default="float64")
    parser.add_argument("--adam", type=int, default=1000, help="steps before L-BFGS")
    options = parser.parse_args()
    dde.config.set_default_float(options.precision)
    dde.config.set_random_seed(options.seed)

    net = dde.nn.FNN([2, 50, 50, 50, 50, 1], "swish", "Glorot normal")
    test = np.random.default_rng(1).uniform((-5, 0), (5, 20), (5000, 2))
    inputs, exact = torch.as_tensor(test.astype(options.precision)), wave(test)
    race, due = peer.Race(options), 0.0

    def pde(p: torch.Tensor, u: torch.Tensor) -> torch.Tensor:
        # A callback would see only every thousandth step of L-BFGS, and shorter rounds would slow it down.
        nonlocal due
        if race.seconds() >= due:
            with torch.no_grad():
                race.score(lambda: net(inputs).cpu().numpy(), exact)
            due = race.seconds() + SCORE_EVERY
        d = dde.grad.jacobian
        ux = d(u, p, j=0)
        uxx = d(ux, p, j=0)
        return d(u, p, j=1) + ux - d(uxx, p, j=1) + u * ux - 3 * ux * uxx - u * d(uxx, p, j=0)

    box = dde.geometry.GeometryXTime(dde.geometry.Interval(-5, 5), dde.geometry.TimeDomain(0, 20))
    conditions = [dde.icbc.IC(box, wave, lambda _, on: on), dde.icbc.DirichletBC(box, wave, lambda _, on: on)]
    data = dde.data.TimePDE(box, pde, conditions, num_domain=2000, num_boundary=200, num_initial=200)
    model = dde.Model(data, net)
    model.compile("adam", lr=1e-3, verbose=0)
    model.train(iterations=options.adam, display_every=10**9, verbose=0)
    dde.optimizers.set_LBFGS_options(maxiter=10**6)
    model.compile("L-BFGS", verbose=0)
    model.train(display_every=10**9, verbose=0)


if __name__ == "__main__":
    main()
