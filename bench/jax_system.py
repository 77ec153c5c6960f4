"""Peer: the shipped `soliton` by jax_lm.py: two fields, periodic in x, with points drawn to the pulse."""

import peer

# isort: split
import jax
import jax.numpy as jnp
import numpy as np

from jax_lm import Jet, Net, Term, halton, solve, tanh, uniform


def main() -> None:
    options = peer.arguments(__doc__).parse_args()
    box, x, t = [(-18.0, 18.0), (0.0, np.pi / 2)], (0,), (1,)

    def schrodinger(h: Jet, _: jax.Array) -> jax.Array:
        re_t, im_t = h[t]
        return h[x + x] / 2 + (h[()] @ h[()]) * h[()] + jnp.stack([-im_t, re_t])

    def initial(h: Jet, p: jax.Array) -> jax.Array:
        return h[()] - np.array([1, 0]) / jnp.cosh(p[0])

    terms = [
        Term([x + x, t], schrodinger, halton(600, box), components=2, resample_in=box),
        Term([], initial, halton(200, [box[0], (0, 0)]), components=2),
    ]
    net = Net(box, [16, 16, 16, 2], tanh, 0.25, options.seed, gain=2, periodic=True)

    test = uniform(box)
    xs, ts = test[:, :1], test[:, 1:]
    exact = np.hstack([np.cos(ts / 2), np.sin(ts / 2)]) / np.cosh(xs)
    solve(options, net, terms, test, exact)


if __name__ == "__main__":
    main()
