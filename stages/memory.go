package stages

import (
	"runtime"
	"slices"
	"sort"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/jet"
	"github.com/gopinn/gopinn/internal/lsq"
	"github.com/gopinn/gopinn/internal/memory"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// footprint adds up what a stage holds at its peak, which is when it estimates its error with training still open.
// Its factors are measured.
type footprint struct {
	rows                int // Residuals, at all points.
	batch, batches      int // The points that a graph takes at once, and how many times it does.
	residuals, channels int // The most that any term has at a point.

	held   int // Bytes.
	widest int // The most columns of any Jacobian that is formed.
}

// fitsInMemory compares what training and the verdict will hold with what the process may have.
func (st *Stage) fitsInMemory(parameters, trained int) error {
	p, spec := st.Problem, st.spec()
	f := footprint{batch: new(xla.Backend).BatchSize(parameters, slices.Max(spec.Hidden)), held: 8 * 24 * parameters} // The model and its copies.
	for i := range p.Terms {
		f.addTerm(p, &p.Terms[i], st.count(p, &p.Terms[i]), len(spec.Hidden))
	}
	f.addOptimizers(st.Optimizers, trained)
	for _, j := range estimate.Jacobians(p, spec) {
		f.held += f.jacobian(j.Rows, j.Columns)
	}
	f.addScratch(spec.Hidden)
	if err := memory.Check(f.held); err != nil {
		return pde.Invalid("stage %s: with %d residuals, %d parameters and %d derivatives it %v: "+
			"use fewer points or a smaller network, or allow more memory", st.Name, f.rows, parameters, f.channels-1, err)
	}
	return nil
}

// AffordableParameters returns how many the automatic stage has the memory to grow to. Training and an estimate then
// hold a Jacobian each, with about three and a half rows for each column.
func AffordableParameters() int {
	limit, _ := memory.Limit()
	return sort.Search(estimate.MaxParameters, func(n int) bool { return 2*new(footprint).jacobian(7*(n+1)/2, n+1) > limit })
}

// addTerm counts a term's graphs, and its points, input jets and residuals: in the state, in a checkpoint and on the device.
func (f *footprint) addTerm(p *pde.Problem, t *pde.Term, count, layers int) {
	for _, leaf := range expr.Leaves(expr.OpField, t.Residuals...) {
		// The chain rule has about as many products as the square of a derivative's channels.
		lower := len(jet.Channels([]expr.Derivative{leaf.Derivative}, nil))
		f.held += 16 << 10 * layers * lower * lower
	}
	channels := channels(p, t)
	count = max(count, t.Data.Len())
	f.rows, f.batches = f.rows+count*len(t.Residuals), f.batches+1+count/f.batch
	f.residuals, f.channels = max(f.residuals, len(t.Residuals)), max(f.channels, channels)
	f.held += 8 * count * (10*len(p.Domain.Axes) + 12*len(t.Residuals) + channels)
}

// addOptimizers counts the one that holds most.
func (f *footprint) addOptimizers(all []optim.Settings, trained int) {
	const copies = 4 // Of each vector of the state, while a checkpoint is written.
	if len(all) == 0 {
		all = []optim.Settings{{}}
	}
	most := 0
	for _, o := range all {
		o = o.WithDefaults()
		vectors, jacobian := copies*(4+2*min(o.Memory, o.Steps)), 0
		if o.Method == optim.LM {
			jacobian = f.jacobian(f.rows, trained)
		}
		if jacobian == 0 {
			vectors += min(f.batches, 64) // The batches' gradients are added up 64 at a time.
		}
		most = max(most, 8*vectors*trained+jacobian)
	}
	f.held += most
}

// jacobian returns the bytes of a Jacobian, or 0 if it is never formed.
func (f *footprint) jacobian(rows, columns int) int {
	bytes := lsq.Memory(lsq.Pattern{Rows: rows, Columns: columns})
	if bytes > 0 {
		f.widest = max(f.widest, columns)
	}
	return bytes * 5 / 4 // The backend rounds the sizes of arrays up.
}

// addScratch counts what each core holds for a batch: the layers' jets, and a block of a Jacobian in its stages.
func (f *footprint) addScratch(hidden []int) {
	numbers := (3*f.residuals + 4) * f.widest
	for _, width := range hidden {
		numbers += 6 * f.channels * width
	}
	f.held += 8 * numbers * f.batch * min(runtime.GOMAXPROCS(0), max(f.batches, 16))
}
