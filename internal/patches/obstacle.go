package patches

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// An obstacle problem is an equation min(a, b) = 0, or the same with max, whose gap b is of lower order than a. In a small
// box a dwarfs b, and least squares would let the solution pass the obstacle. So each box solves min(a, cb) = 0, which has
// the same solutions, with the c that makes the two alike there. Newton's method on that is the primal-dual active set
// method (Hintermüller, Ito and Kunisch, SIAM J. Optim. 13, 2002).

// obstacle is the two branches of such an equation. Its c is the measured column of its index.
type obstacle struct {
	operator, gap *form
	contact       *expr.Program // It is positive where the solution lies on the obstacle.
}

// branchesOf returns which argument of a residual is a and which is b, if it is of that form.
func branchesOf(e *expr.Expr) (a, b int, found bool) {
	if e.Op != expr.OpCall || e.Name != "min" && e.Name != "max" {
		return 0, 0, false
	}
	if a, b = 0, 1; e.Args[0].Order() < e.Args[1].Order() {
		a, b = 1, 0
	}
	return a, b, e.Args[a].Order() > e.Args[b].Order() && e.Args[b].Has(expr.OpField)
}

// operatorOf returns the a of such a residual, but for its sign, and any other residual as it is. Its fluxes are continuous
// in contact too.
func operatorOf(residual *expr.Expr) *expr.Expr {
	e := residual
	if e.Op == expr.OpNeg {
		e = e.Args[0]
	}
	if a, _, found := branchesOf(e); found {
		return operatorOf(e.Args[a])
	}
	return residual
}

// HasObstacle says that some equation of a problem is of that form.
func HasObstacle(p *pde.Problem) bool {
	return slices.ContainsFunc(equationsOf(p), func(e *expr.Expr) bool { return operatorOf(e) != e })
}

// scaleGaps returns a residual with each gap times its c, and notes the obstacles. A second may stand within the first's a.
func (s *Solver) scaleGaps(e *expr.Expr) *expr.Expr {
	if e.Op == expr.OpNeg {
		return expr.Neg(s.scaleGaps(e.Args[0]))
	}
	a, b, found := branchesOf(e)
	if !found {
		return e
	}
	args := slices.Clone(e.Args)
	args[a] = s.scaleGaps(args[a])
	o := obstacle{operator: newForm(s.problem, nil, operatorOf(e)), gap: newForm(s.problem, nil, args[b])}
	scaled := expr.Mul(expr.Measured(len(s.obstacles)), args[b])
	excess := expr.Sub(args[a], scaled)
	if e.Name == "max" {
		excess = expr.Neg(excess)
	}
	o.contact = expr.Compile(s.problem.Partials(excess)...)
	args[b], s.obstacles = scaled, append(s.obstacles, o)
	return e.WithArgs(args)
}

// balanceGaps sets each cell's c for the fields x.
func (y *system) balanceGaps(x []float64) {
	var sizes []float64
	for _, prior := range y.prior {
		sizes = append(sizes, prior.Scale)
	}
	xla.Parallel(len(y.cells), func(i int) {
		c := &y.cells[i]
		at, degree := y.at(c, c.sites[0], x), float64(slices.Max(c.Degrees[:]))
		gain := func(f *form) float64 { return floats.Dot(y.gains(f, f.slopes.Run(at), c.Box, fineness), sizes) }
		c.gapFactors = slices.Repeat([]float64{1}, len(y.obstacles))
		for k, o := range y.obstacles {
			if ratio := gapWeight * degree * degree * gain(o.operator) / gain(o.gap); ratio > 0 && expr.Finite(ratio) {
				c.gapFactors[k] = ratio
			}
		}
	})
}

// settle takes Newton's steps from the linearisation, the first of which is given, until the contact no longer moves. It
// returns the columns that were nearest to that.
//
// A step that brings points into contact raises the residual, and the next mends that, so whole steps are taken while
// they get shorter. Once they cycle among the same few points, each must lower the residual.
func (l *linear) settle(step []float64, report *Step) (best, r []float64) {
	report.Length = l.norm.of(step)
	best, report.Left, report.Damping = l.x, report.Length, 0
	keep := func(x []float64, left float64) {
		if left < report.Left {
			best, report.Left, report.Damping = x, left, 1
		}
	}
	at, shortest, idle := l, report.Length, 0
	for range mostContactSteps {
		x, r, share := at.along(step, idle < contactPatience)
		if x == nil {
			break
		}
		if share == 1 {
			keep(x, at.norm.of(at.correction(r)))
		}
		if report.Left <= l.wanted {
			break
		}
		if at = l.linearise(x, l.load); !at.finite() {
			break
		}
		at.wanted = l.wanted
		step, report.Work = at.gaussNewton(), report.Work+l.cost().Work
		size := at.norm.of(step)
		if keep(x, size); size < contactGain*shortest && idle < contactPatience {
			shortest, idle = size, 0
		} else {
			idle++
		}
	}
	l.balanceGaps(l.x)
	return best, l.residual(best)
}

// along returns the columns and the residual after the largest share of a step that lowers that, or after all of it if
// it is bold. The columns are nil if no share will do.
func (l *linear) along(step []float64, bold bool) (x, r []float64, share float64) {
	for share = 1; share >= leastContactShare; share /= 2 {
		x = l.bounded(floats.AddScaledTo(make([]float64, len(step)), l.x, share, step))
		if r = l.residual(x); length(r) < length(l.r) || bold && expr.Finite(length(r)) {
			return x, r, share
		}
	}
	return nil, nil, 0
}

// atContact returns the error that the edge of the contact causes, and lays it on the indicators. More degrees may not
// move an edge that lies between two points, though it is wrong. Like a wall, it is felt far away, however small its boxes.
func (a *Assessment) atContact(x []float64) (total float64) {
	l, share := a.rich, 1.0
	if Order(l.problem) > 2 {
		share = bendingShare
	}
	for i := range l.cells {
		c := &l.cells[i]
		if slices.ContainsFunc(l.obstacles, func(o obstacle) bool {
			return c.serves(o.gap) && c.serves(o.operator) && slices.Max(o.contact.Run(l.at(c, c.sites[0], x))[0]) > 0
		}) {
			edge := math.Pow(c.volume, 1-1/float64(len(l.whole)))
			own := share * l.residualOf(c, a.r) * math.Sqrt(edge)
			a.Indicators[i].Error, total = max(a.Indicators[i].Error, own), math.Hypot(total, own)
		}
	}
	a.findPeaks()
	return total
}
