"""Peer: Taylor jets and geodesic Levenberg-Marquardt in jitted JAX, as an expert would write them.

As a program it solves the long-time Fornberg-Whitham problem. jax_shock.py and jax_system.py share its code.
"""

import peer

# isort: split
import argparse
import functools
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree
from jax.scipy.linalg import cho_factor, cho_solve

jax.config.update("jax_enable_x64", True)

Index = tuple[int, ...]  # sorted axes of a derivative: (0, 0, 1) is d3/dx2 dt
Jet = dict[Index, jax.Array]
Box = list[tuple[float, float]]
Activation = Callable[[jax.Array, int], list[jax.Array]]
Points = list[np.ndarray | None]  # by term; None where they never move, and are compiled in


@dataclass
class Term:
    """One loss term: a residual of the solution's derivatives, at each of its points."""

    needs: list[Index]
    residual: Callable[[Jet, jax.Array], jax.Array]
    points: np.ndarray
    components: int = 1  # of the residual, which is a scalar if there is one
    resample_in: Box | None = None  # where its points may move to


def partitions(index: Index) -> Iterator[list[Index]]:
    if not index:
        yield []
        return
    for rest in partitions(index[1:]):
        yield [index[:1], *rest]
        for i, block in enumerate(rest):
            yield [*rest[:i], index[:1] + block, *rest[i + 1 :]]


def autonomous_slopes(y: jax.Array, rate: list[float], order: int) -> list[jax.Array]:
    """y and its derivatives, for a function whose slope is the polynomial `rate` of its own value."""
    poly, slopes = np.poly1d([1, 0]), []
    for _ in range(order + 1):
        slopes.append(functools.reduce(lambda sum_, c: sum_ * y + float(c), poly.coeffs, 0.0))
        poly = poly.deriv() * np.poly1d(rate)
    return slopes


def tanh(z: jax.Array, order: int) -> list[jax.Array]:
    return autonomous_slopes(jnp.tanh(z), [-1, 0, 1], order)


def swish(z: jax.Array, order: int) -> list[jax.Array]:
    s = autonomous_slopes(jax.nn.sigmoid(z), [-1, 1, 0], order)
    return [z * s[k] + k * s[k - 1] for k in range(order + 1)]


def sine_and_cosine(z: jax.Array, order: int) -> list[jax.Array]:
    s, c = jnp.sin(z), jnp.cos(z)
    cycle = [s, c, -s, -c]
    return [jnp.stack([cycle[k % 4], cycle[(k + 1) % 4]]) for k in range(order + 1)]


def activate(activation: Activation, z: Jet) -> Jet:
    """Faa di Bruno's formula."""
    slopes = activation(z[()], max(map(len, z)))
    return {a: sum(math.prod((z[b] for b in p), start=slopes[len(p)]) for p in partitions(a)) for a in z}


class Net:
    """An MLP on a box, with inputs scaled to [-1, 1] and outputs multiplied by `scale`.

    A periodic first coordinate enters as its sine and cosine.
    """

    def __init__(
        self,
        box: Box,
        sizes: list[int],
        activation: Activation,
        scale: float,
        seed: int,
        gain: float = 1,
        periodic: bool = False,
    ) -> None:
        self.low, self.high = np.array(box, float).T
        self.activation, self.scale = activation, scale
        rng = np.random.default_rng(seed)
        layers = [
            [rng.normal(size=(i, o)) * math.sqrt(2 / (i + o)), np.zeros(o)]
            for i, o in itertools.pairwise([len(box) + periodic, *sizes])
        ]
        layers[0] = [layers[0][0] * gain, rng.uniform(-0.5, 0.5, sizes[0]) * gain]
        self.periodic = periodic
        self.start, self.unravel = ravel_pytree(layers)

    def jet(self, theta: jax.Array, point: jax.Array, needs: list[Index]) -> Jet:
        channels = sorted({()} | {block for a in needs for p in partitions(a) for block in p})
        stretch = 2 / (self.high - self.low)
        h = {a: np.diag(stretch)[a[0]] if len(a) == 1 else 0 * stretch for a in channels}
        h[()] = (point - self.low) * stretch - 1
        if self.periodic:
            circle = activate(sine_and_cosine, {a: v[0] * math.pi for a, v in h.items()})
            h = {a: jnp.concatenate([circle[a], v[1:]]) for a, v in h.items()}
        for i, (w, b) in enumerate(self.unravel(theta)):
            h = dict(zip(channels, jnp.stack(list((activate(self.activation, h) if i else h).values())) @ w))
            h[()] += b
        return {a: v * self.scale for a, v in h.items()}


def resampler(net: Net, term: Term, seed: int) -> Callable[[jax.Array, np.ndarray], np.ndarray]:
    """Returns a function that gives the oldest tenth of the points for new ones, drawn by their residuals."""
    rng = np.random.default_rng(seed)
    low, high = np.array(term.resample_in).T

    @jax.jit
    def sizes(theta: jax.Array, pool: np.ndarray) -> jax.Array:
        return jax.vmap(lambda p: jnp.abs(term.residual(net.jet(theta, p, term.needs), p)).sum())(pool)

    def resample(theta: jax.Array, points: np.ndarray) -> np.ndarray:
        pool, count = rng.uniform(low, high, (4 * len(points), len(low))), len(points) // 10
        odds = np.asarray(sizes(theta, pool)) ** 2
        odds = odds + odds.mean() / 2  # A third of them fall anywhere.
        return np.concatenate([points[count:], rng.choice(pool, count, replace=False, p=odds / odds.sum())])

    return resample


def levenberg_marquardt(net: Net, terms: list[Term], seed: int) -> Iterator[jax.Array]:
    """Yields the parameters after each step."""

    def over_points(slopes: bool, theta: jax.Array, moving: Points) -> jax.Array:
        rows = []
        for term, moved in zip(terms, moving):

            def one(th: jax.Array, p: jax.Array, term: Term = term) -> jax.Array:
                return term.residual(net.jet(th, p, term.needs), p)

            differentiate = jax.grad if term.components == 1 else jax.jacrev
            points = term.points if moved is None else moved
            block = jax.vmap(differentiate(one) if slopes else one, (None, 0))(theta, points)
            rows.append(block.reshape((-1, len(theta)) if slopes else -1) / math.sqrt(len(points)))
        return jnp.concatenate(rows)

    residuals = jax.jit(functools.partial(over_points, False))

    @jax.jit
    def linearise(theta: jax.Array, moving: Points) -> tuple[jax.Array, jax.Array]:
        jacobian = over_points(True, theta, moving)
        return jacobian, jacobian.T @ jacobian

    @jax.jit
    def velocity(jacobian: jax.Array, gram: jax.Array, r: jax.Array, damping: float) -> tuple[jax.Array, jax.Array]:
        factor = cho_factor(gram + damping * jnp.eye(len(gram)), lower=True)[0]
        return factor, -cho_solve((factor, True), r @ jacobian)

    @jax.jit
    def accelerated(jacobian: jax.Array, factor: jax.Array, v: jax.Array, change: jax.Array) -> jax.Array:
        curvature = 2 / 0.1 * (change / 0.1 - jacobian @ v)
        return v - cho_solve((factor, True), curvature @ jacobian) / 2

    theta, damping = net.start, 1.0
    moving = [term.points if term.resample_in else None for term in terms]
    resamplers = {i: resampler(net, term, seed) for i, term in enumerate(terms) if term.resample_in}
    r, step = residuals(theta, moving), 0
    while damping < 1e12:
        step += 1
        if resamplers and step % 10 == 0:
            moving = [p if p is None else resamplers[i](theta, p) for i, p in enumerate(moving)]
            r = residuals(theta, moving)
        jacobian, gram = linearise(theta, moving)
        while damping < 1e12:
            factor, v = velocity(jacobian, gram, r, damping)
            trial = theta + accelerated(jacobian, factor, v, residuals(theta + 0.1 * v, moving) - r)
            trial_r = residuals(trial, moving)
            # This is false for the NaN of a failed factorisation too.
            if trial_r @ trial_r < r @ r:
                theta, r, damping = trial, trial_r, damping / 3
                break
            damping *= 2
        yield theta


def halton(count: int, box: Box) -> np.ndarray:
    n = np.arange(1, count + 1)
    unit = [sum(n // base**k % base / base ** (k + 1) for k in range(16)) for base in (2, 3, 5, 7)[: len(box)]]
    return np.stack([low + u * (high - low) for u, (low, high) in zip(unit, box)], 1)


def uniform(box: Box) -> np.ndarray:
    """The points that a solution is scored at."""
    low, high = np.array(box).T
    return np.random.default_rng(1).uniform(low, high, (5000, len(box)))


def solve(options: argparse.Namespace, net: Net, terms: list[Term], test: np.ndarray, exact: np.ndarray) -> None:
    """Trains until the error at the test points meets the target. `exact` has a column for each field."""
    race = peer.Race(options)
    predict = jax.jit(jax.vmap(lambda theta, p: net.jet(theta, p, [])[()], (None, 0)))
    for theta in levenberg_marquardt(net, terms, options.seed):
        race.score(functools.partial(predict, theta, test), exact)


def main() -> None:
    options = peer.arguments(__doc__).parse_args()
    box, x, t = [(-5.0, 5.0), (0.0, 20.0)], (0,), (1,)

    def wave(p: jax.Array) -> jax.Array:
        return 4 / 3 * jnp.exp(p[0] / 2 - 2 * p[1] / 3)

    def exact(p: np.ndarray) -> np.ndarray:
        return 4 / 3 * np.exp(p[:, :1] / 2 - 2 * p[:, 1:] / 3)

    def fw(u: Jet, _: jax.Array) -> jax.Array:
        return (u[t] + u[x] - u[x + x + t] + u[()] * u[x] - 3 * u[x] * u[x + x] - u[()] * u[x + x + x])[0]

    initial = halton(200, [box[0], (0, 0)])
    walls = np.concatenate([halton(100, [(side, side), box[1]]) for side in box[0]])
    scale = float(np.sqrt(np.mean(exact(initial) ** 2)))
    net = Net(box, [16, 16, 16, 1], swish, scale, options.seed)
    terms = [Term([x + x + x, x + x + t], fw, halton(1000, box))]
    terms += [Term([], lambda u, p: u[()][0] - wave(p), points) for points in (initial, walls)]
    solve(options, net, terms, uniform(box), exact(uniform(box)))


if __name__ == "__main__":
    main()
