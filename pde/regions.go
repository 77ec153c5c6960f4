package pde

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// Region returns an expression that is negative where an equation holds, or nil if that is everywhere.
func (t *Term) Region() *expr.Expr {
	if t.Kind != Equation || len(t.Place.Clauses) == 0 {
		return nil
	}
	return t.Place.Clauses[0].Limits[0].Expr
}

// RegionPlace returns the place where none of some expressions is positive.
func RegionPlace(levels ...*expr.Expr) geometry.Place {
	c := &geometry.Clause{}
	for _, e := range levels {
		c.Limits = append(c.Limits, geometry.Limit{Level: geometry.NewLevel(e)})
	}
	return geometry.Place{Clauses: []*geometry.Clause{c}}
}

// Regions returns the distinct regions of the equations and the fields.
func (p *Problem) Regions() (regions []*expr.Expr) {
	add := func(e *expr.Expr) {
		if e != nil && !slices.ContainsFunc(regions, func(known *expr.Expr) bool { return known.ID() == e.ID() }) {
			regions = append(regions, e)
		}
	}
	for i := range p.Terms {
		add(p.Terms[i].Region())
	}
	for _, f := range p.Fields {
		add(f.Region)
	}
	return regions
}

// depths returns how far each point lies within a region, in units of geometry.Tolerance.
func (p *Problem) depths(region *expr.Expr, points expr.Points) []float64 {
	if region == nil {
		return slices.Repeat([]float64{math.Inf(1)}, points.Len())
	}
	depths := geometry.NewLevel(region).Distances(points, func(_, axis int) float64 { return p.Domain.Axes[axis].High - p.Domain.Axes[axis].Low })
	for i := range depths {
		depths[i] /= -geometry.Tolerance
	}
	return depths
}

// onEdge is the depth within which a point lies on a region's edge.
const onEdge = 2

// FieldRegions returns those of the fields that some expressions hold, but for the fields that exist everywhere.
func (p *Problem) FieldRegions(es ...*expr.Expr) (regions []*expr.Expr) {
	for _, leaf := range expr.Leaves(expr.OpField, es...) {
		// In the problem of an instant, fields past the last are rates of change.
		if region := p.Fields[leaf.Index%len(p.Fields)].Region; region != nil && !slices.Contains(regions, region) {
			regions = append(regions, region)
		}
	}
	return regions
}

// Within reports for each point whether it is in all of some regions, or on their edges.
func (p *Problem) Within(points expr.Points, regions ...*expr.Expr) []bool {
	in := slices.Repeat([]bool{true}, points.Len())
	for _, region := range regions {
		for i, depth := range p.depths(region, points) {
			in[i] = in[i] && depth >= -onEdge
		}
	}
	return in
}

// OnEdge reports for each point whether it is on the edge of any of some regions.
func (p *Problem) OnEdge(points expr.Points, regions ...*expr.Expr) []bool {
	on := make([]bool, points.Len())
	for _, region := range regions {
		for i, depth := range p.depths(region, points) {
			on[i] = on[i] || math.Abs(depth) <= onEdge
		}
	}
	return on
}

// probes returns some points of the domain, and some of each equation's region.
func (p *Problem) probes() expr.Points {
	sets := []expr.Points{p.Domain.Sample(1024, 0)}
	for i := range p.Terms {
		if t := &p.Terms[i]; t.Region() != nil {
			sets = append(sets, p.Sample(t, 64, 0))
		}
	}
	points := expr.Join(sets...)
	inner := p.OnEdge(points, p.Regions()...)
	for i := range inner {
		inner[i] = !inner[i]
	}
	return points.Keep(inner)
}

// Surplus returns the least and the most by which the equations outnumber the fields in any part of the domain.
func (p *Problem) Surplus() (least, most int) {
	points := expr.Points{X: [][]float64{{0}}}
	if p.Regions() != nil {
		points = p.probes()
	}
	surplus := make([]int, points.Len())
	count := func(region *expr.Expr, n int) {
		for i, in := range p.Within(points, region) {
			if in {
				surplus[i] += n
			}
		}
	}
	for i := range p.Terms {
		if t := &p.Terms[i]; t.Kind == Equation {
			count(t.Region(), len(t.Residuals))
		}
	}
	for _, f := range p.Declared() {
		count(f.Region, -1)
	}
	return slices.Min(surplus), slices.Max(surplus)
}

// readRegional reads equations that hold in a region.
func (r *reader) readRegional(c ConditionStatement) Term {
	t := Term{Name: c.Name, Kind: Equation, Text: c.Equations}
	for _, text := range c.Equations {
		t.Residuals = append(t.Residuals, r.readEquation(Named{c.Name, text}).Residuals...)
	}
	var region *expr.Expr
	for _, text := range c.At {
		r.within(source{t.key() + ".at", text}, func(tree *syntax) {
			if tree.kind == "=" || tree.text == "boundary" {
				r.fail(tree, `an equation holds in a region, such as "y < 0"; what holds on a surface belongs in [conditions]`)
			}
			region = union(region, r.region(tree))
		})
	}
	if r.err != nil || region == nil {
		return t
	}
	t.Place = RegionPlace(region)
	if t.Place.Text = c.At; len(r.domain.Pieces(t.Place)) == 0 {
		r.refuse(t.key()+".at", "the region has no point in the domain; check it against [domain]")
	}
	return t
}

func union(a, b *expr.Expr) *expr.Expr {
	if a == nil || a.ID() == b.ID() {
		return b
	}
	return expr.Call("min", a, b)
}

// governed returns the fields that a residual differentiates most often.
func governed(residual *expr.Expr) (fields []int) {
	for _, leaf := range highest(residual) {
		fields = append(fields, leaf.Index)
	}
	return fields
}

// highest returns a residual's derivatives of the highest order.
func highest(residual *expr.Expr) []*expr.Expr {
	leaves, order := expr.Leaves(expr.OpField, residual), 0
	for _, leaf := range leaves {
		order = max(order, leaf.Derivative.Order())
	}
	return slices.DeleteFunc(leaves, func(leaf *expr.Expr) bool { return leaf.Derivative.Order() < order })
}

// confineFields gives each field the region of the equations that govern it or, if none does, of those that hold it.
// One of fewer coordinates has no region.
func (r *reader) confineFields(p *Problem) {
	if p.Regions() == nil {
		return
	}
	points := p.probes()
	for field, f := range p.Fields {
		governs := func(e *expr.Expr) bool { return slices.Contains(governed(e), field) }
		holds := func(e *expr.Expr) bool {
			return slices.ContainsFunc(expr.Leaves(expr.OpField, e), func(leaf *expr.Expr) bool { return leaf.Index == field })
		}
		region, found := p.regionOf(governs)
		if !found {
			region, _ = p.regionOf(holds)
		}
		if len(f.Axes) == len(p.Domain.Axes) && slices.Contains(p.Within(points, region), false) {
			p.Fields[field].Region = region
		}
	}
	covered, _ := p.regionOf(func(*expr.Expr) bool { return true })
	if i := slices.Index(p.Within(points, covered), false); i >= 0 {
		r.refuse("equations", "none holds near %s; give that part of the domain an equation, or cut it away with inside = [...]", p.Domain.Describe(points, i))
	}
}

// regionOf returns the union of the regions of some equations, which is nil if it is everything.
func (p *Problem) regionOf(wanted func(residual *expr.Expr) bool) (region *expr.Expr, found bool) {
	for i := range p.Terms {
		if t := &p.Terms[i]; t.Kind == Equation && slices.ContainsFunc(t.Residuals, wanted) {
			if t.Region() == nil {
				return nil, true
			}
			region = union(region, t.Region())
		}
	}
	return region, region != nil
}
