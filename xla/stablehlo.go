//go:build cgo

package xla

import (
	"strconv"
	"strings"

	"github.com/gomlx/go-xla/pjrt"
)

// GoMLX has neither of these operations. XLA has both, and on a GPU hands them to cuSOLVER and cuBLAS.
const (
	factorProgram = `func.func @main(%gram: tensor<NxNxf64>, %mu: tensor<f64>) -> (tensor<NxNxf64>, tensor<1x1xf64>) {
  %i = stablehlo.iota dim = 0 : tensor<NxNxi32>
  %j = stablehlo.iota dim = 1 : tensor<NxNxi32>
  %diagonal = stablehlo.compare EQ, %i, %j : (tensor<NxNxi32>, tensor<NxNxi32>) -> tensor<NxNxi1>
  %mus = stablehlo.broadcast_in_dim %mu, dims = [] : (tensor<f64>) -> tensor<NxNxf64>
  %sum = stablehlo.add %gram, %mus : tensor<NxNxf64>
  %damped = stablehlo.select %diagonal, %sum, %gram : tensor<NxNxi1>, tensor<NxNxf64>
  %l = stablehlo.cholesky %damped, lower = true : tensor<NxNxf64>
  %corner = stablehlo.slice %l [LAST:N, LAST:N] : (tensor<NxNxf64>) -> tensor<1x1xf64>
  return %l, %corner : tensor<NxNxf64>, tensor<1x1xf64>
}`
	solveProgram = `func.func @main(%l: tensor<NxNxf64>, %b: tensor<Nx1xf64>) -> tensor<Nx1xf64> {
  %y = "stablehlo.triangular_solve"(%l, %b) {left_side = true, lower = true, unit_diagonal = false,
    transpose_a = #stablehlo<transpose NO_TRANSPOSE>} : (tensor<NxNxf64>, tensor<Nx1xf64>) -> tensor<Nx1xf64>
  %x = "stablehlo.triangular_solve"(%l, %y) {left_side = true, lower = true, unit_diagonal = false,
    transpose_a = #stablehlo<transpose TRANSPOSE>} : (tensor<NxNxf64>, tensor<Nx1xf64>) -> tensor<Nx1xf64>
  return %x : tensor<Nx1xf64>
}`
)

// rawClient runs StableHLO text on a PJRT client of its own.
type rawClient struct {
	client   *pjrt.Client
	programs map[string]*pjrt.LoadedExecutable
}

// factorisers returns a maker of factorisers that run on a plugin, and a function that frees what they share.
func factorisers(path string) (maker func() factoriser, free func()) {
	var options pjrt.NamedValuesMap
	if pjrt.IsCUDAName(path) { // Or it would take three quarters of the card's memory.
		options = pjrt.NamedValuesMap{"preallocate": false}
	}
	c := &rawClient{must(must(pjrt.GetPlugin(path)).NewClient(options)), map[string]*pjrt.LoadedExecutable{}}
	return func() factoriser { return &rawCholesky{rawClient: c} }, func() { _ = c.client.Destroy() }
}

func (c *rawClient) run(program string, n int, in ...*pjrt.Buffer) []*pjrt.Buffer {
	size := strconv.Itoa(n)
	text := strings.NewReplacer("LAST:N", strconv.Itoa(n-1)+":"+size, "Nx", size+"x").Replace(program)
	if c.programs[text] == nil {
		c.programs[text] = must(c.client.Compile().WithStableHLO([]byte(text)).Done())
	}
	return must(c.programs[text].Execute(in...).DonateNone().Done())
}

// rawCholesky is a factoriser by StableHLO's own operations.
type rawCholesky struct {
	*rawClient
	n       int
	gram, l *pjrt.Buffer
}

func (c *rawCholesky) load(matrix []float64, n int) {
	c.free()
	c.n, c.gram = n, must(pjrt.ArrayToBuffer(c.client, matrix, n, n))
}

func (c *rawCholesky) factor(mu float64) func([]float64) []float64 {
	damping := must(pjrt.ScalarToBuffer(c.client, mu))
	destroy(damping, c.swap(c.run(factorProgram, c.n, c.gram, damping)))
	if c.l == nil {
		return nil
	}
	return func(b []float64) []float64 {
		in := must(pjrt.ArrayToBuffer(c.client, b, c.n, 1))
		defer destroy(in)
		return take(c.run(solveProgram, c.n, c.l, in)[0])
	}
}

// swap keeps a new factor unless it failed, when XLA fills it with NaN, and returns the one before.
func (c *rawCholesky) swap(out []*pjrt.Buffer) (old *pjrt.Buffer) {
	old, c.l = c.l, out[0]
	if corner := take(out[1])[0]; !(corner > 0) {
		destroy(c.l)
		c.l = nil
	}
	return old
}

func (c *rawCholesky) free() {
	destroy(c.gram, c.l)
	c.gram, c.l = nil, nil
}

// take returns a buffer's values, and destroys it.
func take(b *pjrt.Buffer) []float64 {
	defer destroy(b)
	values, _, err := pjrt.BufferToArray[float64](b)
	return must(values, err)
}

func destroy(buffers ...*pjrt.Buffer) {
	for _, b := range buffers {
		if b != nil {
			check(b.Destroy())
		}
	}
}
