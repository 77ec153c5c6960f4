"""Peer: the long-time Fornberg-Whitham problem in jinns, with its natural-gradient optimiser.

It has jax_lm.py's network, scaling, first weights and numbers of points, in float64.
"""

import peer

# isort: split
import functools
from collections.abc import Callable
from typing import Any, Self

import equinox as eqx
import jax
import jax.numpy as jnp
import jinns
import numpy as np
import optax
from jinns.validation import AbstractValidationModule

from jax_lm import Net, swish, uniform

BOX = [(0.0, 20.0), (-5.0, 5.0)]  # jinns puts time first.
SCALE = 5.1  # The root mean square of the initial condition.


def wave(t: Any, x: Any) -> jax.Array:
    return 4 / 3 * jnp.exp(x / 2 - 2 * t / 3)


class FornbergWhitham(jinns.loss.PDENonStatio):
    def equation(self, t_x: jax.Array, u: Callable, params: Any) -> jax.Array:
        def slope(f: Callable, direction: list[float]) -> Callable:
            """Forward mode. The result is f's tuple, and then the slope of its last entry."""

            def longer(p: jax.Array) -> tuple[jax.Array, ...]:
                values, slopes = jax.jvp(f, (p,), (jnp.array(direction),))
                return *values, slopes[-1]

            return longer

        t, x = [1.0, 0.0], [0.0, 1.0]
        second = slope(slope(lambda p: (u(p, params),), x), x)
        (v, vx, vxx), change = jax.linearize(second, t_x)
        (vt, _, vxxt), vxxx = change(jnp.array(t)), change(jnp.array(x))[2]
        return vt + vx - vxxt + v * vx - 3 * vx * vxx - v * vxxx


class Walls(jinns.loss.Dirichlet):
    def equation_f(self, inputs: jax.Array, params: Any, gridify: bool = False) -> tuple[jax.Array, ...]:
        return tuple(wave(p[:1], p[1:]) for p in inputs.T)


class Score(AbstractValidationModule):
    """Hands the parameters out of jinns's compiled loop, which is never restarted."""

    report: Callable = eqx.field(static=True, kw_only=True)
    call_every: int = eqx.field(static=True, default=1)

    def __call__(self, params: Any) -> tuple[Self, bool, jax.Array, bool]:
        jax.debug.callback(self.report, jax.tree.leaves(params.nn_params))
        return self, False, jnp.zeros(()), False


def forward(weights: list[Any], points: np.ndarray) -> np.ndarray:
    """The network in NumPy, since a callback may not call JAX."""
    h = (points - [10, 0]) / [10, 5]
    for i in range(0, len(weights), 2):
        h = (h * (1 + np.tanh(h / 2)) / 2 if i else h) @ np.asarray(weights[i]).T + np.asarray(weights[i + 1])
    return SCALE * h


def network(seed: int) -> tuple[Any, Any]:
    start = Net(BOX, [16, 16, 16, 1], swish, SCALE, seed)
    layers = start.unravel(start.start)
    steps = [step for w, _ in layers for step in [(eqx.nn.Linear, *w.shape), (jax.nn.swish,)]]
    u, weights = jinns.nn.PINN_MLP.create(
        key=jax.random.key(seed),
        eqx_list=tuple(steps[:-1]),
        eq_type="PDENonStatio",
        input_transform=lambda p, _: (p - np.array([10, 0])) / np.array([10, 5]),
        output_transform=lambda p, value, _: SCALE * value,
    )
    leaves = [leaf for w, b in layers for leaf in (w.T, b)]
    return u, jinns.parameters.Params(nn_params=jax.tree.unflatten(jax.tree.structure(weights), leaves), eq_params={})


def natural_gradient(ridge: float) -> optax.GradientTransformationExtraArgs:
    """jinns's optimiser, with a ridge in proportion to the loss. A small fixed one stalls at the start."""
    search = optax.scale_by_backtracking_linesearch(max_backtracking_steps=30, decrease_factor=0.5, increase_factor=2)
    plain = jinns.optimizers.vanilla_ngd(linesearch=search)

    def update(samples: Any, state: Any, params: Any, loss: Any, batch: Any, loss_value: jax.Array, **more: Any) -> Any:
        state = eqx.tree_at(lambda s: s.ridge_reg, state, ridge * loss_value)
        return plain.update(samples, state, params, loss, batch, loss_value, **more)

    return optax.GradientTransformationExtraArgs(plain.init, update)


def main() -> None:
    parser = peer.arguments(__doc__)
    parser.add_argument("--ridge", type=float, default=0.003, help="the ridge for a unit of loss")
    options = parser.parse_args()

    u, params = network(options.seed)
    data = jinns.data.CubicMeshPDENonStatio(
        key=jax.random.key(options.seed),
        n=1000,
        nb=200,
        ni=200,
        dim=1,
        min_pts=(-5.0,),
        max_pts=(5.0,),
        tmin=0.0,
        tmax=20.0,
        method="uniform",
    )
    loss = jinns.loss.LossPDENonStatio(
        u=u,
        dynamic_loss=FornbergWhitham(),
        boundary_condition=Walls(),
        initial_condition_fun=functools.partial(wave, 0),
        loss_weights=jinns.loss.LossWeightsPDENonStatio(dyn_loss=1.0, boundary_loss=1.0, initial_condition=1.0),
        params=params,
    )
    race, test = peer.Race(options), uniform(BOX)
    exact = np.asarray(wave(test[:, :1], test[:, 1:]))
    jinns.solve(
        n_iter=100_000,
        init_params=params,
        data=data,
        loss=loss,
        optimizer=natural_gradient(options.ridge),
        validation=Score(report=lambda weights: race.score(lambda: forward(weights, test), exact)),
        verbose=False,
    )


if __name__ == "__main__":
    main()
