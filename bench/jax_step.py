"""Peer: one loss-and-gradient of the Fornberg-Whitham residual in jitted JAX, as a user writes it.

Prints one JSON object: minimum milliseconds by derivative style and precision (4x50 swish, 2000 points).
"""

import functools
import itertools
import json
import time
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_enable_x64", True)

Layers = list[tuple[jax.Array, jax.Array]]
Field = Callable[[jax.Array, jax.Array], jax.Array]


def net(params: Layers, x: jax.Array, t: jax.Array) -> jax.Array:
    h = jnp.stack([x, t])
    for w, b in params[:-1]:
        h = jax.nn.swish(h @ w + b)
    return (h @ params[-1][0] + params[-1][1])[0]


def reverse(f: Field, axis: int) -> Field:
    return jax.grad(f, axis)


def forward(f: Field, axis: int) -> Field:
    return lambda x, t: jax.jvp(f, (x, t), (x * 0 + (axis == 0), t * 0 + (axis == 1)))[1]


def loss(params: Layers, xs: jax.Array, ts: jax.Array, d: Callable[[Field, int], Field]) -> jax.Array:
    u = functools.partial(net, params)
    ux = d(u, 0)
    uxx = d(ux, 0)

    def residual(x: jax.Array, t: jax.Array) -> jax.Array:
        v, vx = u(x, t), ux(x, t)
        return d(u, 1)(x, t) + vx - d(uxx, 1)(x, t) + v * vx - 3 * vx * uxx(x, t) - v * d(uxx, 0)(x, t)

    return jnp.mean(jax.vmap(residual)(xs, ts) ** 2)


def main() -> None:
    rng, sizes, out = np.random.default_rng(0), [2, 50, 50, 50, 50, 1], {}
    for dtype in ("float32", "float64"):
        params = [
            (jnp.asarray(rng.normal(size=(i, o)) * 0.15, dtype), jnp.zeros(o, dtype))
            for i, o in itertools.pairwise(sizes)
        ]
        xs, ts = (jnp.asarray(rng.random(2000), dtype) for _ in range(2))
        for d in (reverse, forward):
            step = jax.jit(jax.value_and_grad(functools.partial(loss, d=d)))
            times = []
            for _ in range(40):
                start = time.perf_counter()
                jax.block_until_ready(step(params, xs, ts))
                times.append(time.perf_counter() - start)
            out[f"{d.__name__}_{dtype}"] = round(min(times) * 1e3, 2)
    print(json.dumps(out))


if __name__ == "__main__":
    main()
