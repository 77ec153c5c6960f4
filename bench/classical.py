"""Classical solvers, each as its users would write it. `classical.py RACE` solves one problem and prints its error."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # A spinning BLAS pool slows NGSolve.

import numpy as np

ROOT = Path(__file__).resolve().parent.parent


def columns(path: str) -> Any:
    return np.loadtxt(ROOT / path, delimiter=",", skiprows=1).T


def worst(found: Any, exact: Any) -> float:
    """The largest relative L2 error of any row."""
    return float(np.max(np.linalg.norm(found - exact, axis=-1) / np.linalg.norm(exact, axis=-1)))


def corner() -> float:
    """NGSolve: degree 10, on a mesh graded by hand towards the corner."""
    import ngsolve as ng
    from netgen.geom2d import SplineGeometry

    geometry = SplineGeometry()
    outline = [(0, 0), (1, 0), (1, 1), (-1, 1), (-1, -1), (0, -1)]
    points = [geometry.AppendPoint(*p, hpref=int(p == (0, 0))) for p in outline]
    for i in range(6):
        geometry.Append(["line", points[i], points[(i + 1) % 6]], bc="inner" if i in (0, 5) else "outer")
    mesh = ng.Mesh(geometry.GenerateMesh(maxh=0.7))
    mesh.RefineHP(11, 0.2)
    r = ng.sqrt(ng.x**2 + ng.y**2)
    exact = r ** (2 / 3) * ng.sin(ng.pi / 2 + 4 / 3 * ng.atan(-(ng.x + ng.y) / (2**0.5 * r + ng.y - ng.x)))
    space = ng.H1(mesh, order=10, dirichlet="inner|outer")
    u, v = space.TnT()
    form, found = ng.BilinearForm(ng.grad(u) * ng.grad(v) * ng.dx).Assemble(), ng.GridFunction(space)
    found.Set(exact, definedon=mesh.Boundaries("outer"))
    found.vec.data -= form.mat.Inverse(space.FreeDofs(), inverse="sparsecholesky") * (form.mat * found.vec)
    return (ng.Integrate((found - exact) ** 2, mesh, order=20) / ng.Integrate(exact**2, mesh)) ** 0.5


def cylinder() -> float:
    """NGSolve: curved Taylor-Hood elements of degree 6, and Newton's method. The error is the lift's."""
    import ngsolve as ng
    from netgen.geom2d import SplineGeometry
    from ngsolve.solvers import Newton

    geometry = SplineGeometry()
    geometry.AddRectangle((0, 0), (2.2, 0.41), bcs=("wall", "outlet", "wall", "inlet"))
    geometry.AddCircle((0.2, 0.2), 0.05, leftdomain=0, rightdomain=1, bc="cylinder", maxh=0.02)
    mesh = ng.Mesh(geometry.GenerateMesh(maxh=0.1))
    mesh.Curve(6)
    space = ng.VectorH1(mesh, order=6, dirichlet="wall|inlet|cylinder") * ng.H1(mesh, order=5)
    (u, p), (v, q) = space.TnT()
    form, found, test = ng.BilinearForm(space), ng.GridFunction(space), ng.GridFunction(space)
    viscous = 1e-3 * ng.InnerProduct(ng.grad(u), ng.grad(v))
    form += (viscous + (ng.grad(u) * u) * v - ng.div(u) * q - ng.div(v) * p) * ng.dx
    found.components[0].Set(ng.CF((1.2 * ng.y * (0.41 - ng.y) / 0.41**2, 0)), definedon=mesh.Boundaries("inlet"))
    with ng.TaskManager():
        Newton(form, found, maxerr=1e-9, inverse="umfpack", printing=False)
    residual = found.vec.CreateVector()
    form.Apply(found.vec, residual)
    test.components[0].Set(ng.CF((0, 1)), definedon=mesh.Boundaries("cylinder"))
    return abs(-500 * ng.InnerProduct(residual, test.vec) / 0.010618948146 - 1)


def burgers() -> float:
    """SciPy: a Fourier method of lines with an integrating factor, which the solution's odd symmetry allows."""
    from scipy.fft import irfft, rfft

    size, steps = 4096, 2000
    k, dt = np.pi * np.arange(size // 2 + 1), 1 / steps
    half = np.exp(-0.01 / np.pi * k**2 * dt / 2)
    modes = rfft(-np.sin(np.pi * np.linspace(-1, 1, size, endpoint=False)))

    def rate(v: Any) -> Any:
        return -0.5j * dt * k * rfft(irfft(v) ** 2)

    kept = [modes]
    for step in range(1, steps + 1):
        a = rate(modes)
        b = rate(half * (modes + a / 2))
        c = rate(half * modes + b / 2)
        modes = half**2 * modes + (half**2 * a + 2 * half * (b + c) + rate(half**2 * modes + half * c)) / 6
        if step % (steps // 10) == 0:
            kept.append(modes)
    x, _, u = columns("experiments/shipped/burgers.csv")
    return worst((2 / size * np.array(kept) @ np.exp(1j * np.outer(k, x[:200] + 1))).real.ravel(), u)


def adapted(mesh: Any, solved: Callable[[Any], Any], unknowns: int) -> tuple[Any, Any]:
    """The adaptive loop of scikit-fem's example 22, with quadratic elements, until they have so many unknowns."""
    import skfem as fem
    from skfem.helpers import dot, grad

    @fem.Functional
    def jump(w: Any) -> Any:
        return w.h * dot(grad(w["a"]) - grad(w["b"]), w.n) ** 2

    element = fem.ElementTriP2()
    while True:
        basis = fem.Basis(mesh, element)
        u = solved(basis)
        if basis.N >= unknowns:
            return basis, u
        a, b = (fem.InteriorFacetBasis(mesh, element, side=side) for side in (0, 1))
        by_facet = np.zeros(mesh.nfacets)
        by_facet[a.find] = jump.elemental(a, a=a.interpolate(u), b=b.interpolate(u))
        mesh = mesh.refined(fem.adaptive_theta(np.sqrt(by_facet[mesh.t2f].sum(axis=0)), theta=0.25))


def corner_skfem() -> float:
    import skfem as fem
    from skfem.models.poisson import laplace

    def exact(x: Any) -> Any:  # This L lacks the first quadrant, so it is the file's reflected in y = 0.
        return np.hypot(*x) ** (2 / 3) * np.sin(2 / 3 * (np.arctan2(x[0] - x[1], -x[0] - x[1]) + 3 * np.pi / 4))

    def solved(basis: Any) -> Any:
        return fem.solve(*fem.condense(laplace.assemble(basis), x=exact(basis.doflocs), D=basis.get_dofs()))

    basis, u = adapted(fem.MeshTri.init_lshaped().refined(2), solved, 10_000)
    fine = fem.Basis(basis.mesh, basis.elem, intorder=8)
    miss = fem.Functional(lambda w: (w["u"] - exact(w.x)) ** 2).assemble(fine, u=u)
    return float(miss / fem.Functional(lambda w: exact(w.x) ** 2).assemble(fine)) ** 0.5


def heat_sink() -> float:
    """scikit-fem. The unknown is the rise above the air's temperature."""
    import skfem as fem
    from skfem.models.poisson import laplace, mass, unit_load

    def solved(basis: Any) -> Any:
        heated = basis.mesh.facets_satisfying(lambda x: x[1] == 0)
        base, air = basis.boundary(heated), basis.boundary(np.setdiff1d(basis.mesh.boundary_facets(), heated))
        return fem.solve(200 * laplace.assemble(basis) + 100 * mass.assemble(air), 2e4 * unit_load.assemble(base))

    block = fem.MeshTri.init_tensor(np.array([0, 4, 8.5, 13, 17, 21.5, 26, 30]) / 1000, np.linspace(0, 0.025, 6))
    mesh = block.remove_elements(lambda x: (x[1] > 0.005) & (x[0] % 0.013 > 0.004))
    basis, rise = adapted(mesh, solved, 5_000)
    x, y, temperature = columns("bench/problems/steady/heat-sink.csv")
    return worst(293.15 + basis.probes(np.array([x, y])) @ rise, temperature)


def robertson() -> float:
    """solve_ivp with LSODA, the fastest of its stiff methods here."""
    from scipy.integrate import solve_ivp

    def rates(_: float, y: Any) -> list[float]:
        a, b, c = y
        return [-0.04 * a + 1e4 * b * c, 0.04 * a - 1e4 * b * c - 3e7 * b**2, 3e7 * b**2]

    t, *exact = columns("bench/problems/time/robertson.csv")
    return worst(solve_ivp(rates, (0, 1e5), [1, 0, 0], "LSODA", t, rtol=1e-8, atol=1e-14).y, exact)


def lorenz() -> float:
    """solve_ivp with DOP853, its method for tight tolerances."""
    from scipy.integrate import solve_ivp

    def rates(_: float, point: Any) -> list[float]:
        x, y, z = point
        return [10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z]

    t, *exact = columns("bench/problems/time/lorenz.csv")
    return worst(solve_ivp(rates, (0, 20), [1, 1, 1], "DOP853", t, rtol=1e-12, atol=1e-12).y, exact)


if __name__ == "__main__":
    solvers = corner, cylinder, burgers, corner_skfem, heat_sink, robertson, lorenz
    print({f.__name__.replace("_", "-"): f for f in solvers}[sys.argv[1]]())
