"""Peer: the shipped `burgers` by jax_lm.py, with the equation's points drawn to the shock."""

import peer

# isort: split
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

from jax_lm import Jet, Net, Term, halton, solve, tanh

REFERENCE = Path(__file__).parent.parent / "experiments/shipped/burgers.csv"


def main() -> None:
    options = peer.arguments(__doc__).parse_args()
    box, x, t = [(-1.0, 1.0), (0.0, 1.0)], (0,), (1,)

    def burgers(u: Jet, _: jax.Array) -> jax.Array:
        return (u[t] + u[()] * u[x] - 0.01 / np.pi * u[x + x])[0]

    def data(u: Jet, p: jax.Array) -> jax.Array:
        """The initial condition, whose sine is also zero on the walls."""
        return 4 * (u[()][0] + jnp.sin(np.pi * p[0]))

    walls = [halton(64, [(side, side), box[1]]) for side in box[0]]
    edge = np.concatenate([halton(128, [box[0], (0, 0)]), *walls])
    terms = [Term([x + x, t], burgers, halton(1200, box), resample_in=box), Term([], data, edge)]
    net = Net(box, [12, 12, 12, 12, 12, 1], tanh, 1, options.seed, gain=1.5)

    table = np.loadtxt(REFERENCE, delimiter=",", skiprows=1)
    solve(options, net, terms, table[:, :2], table[:, 2:])


if __name__ == "__main__":
    main()
