package stages

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/xla"
)

func TestWorkFollowsTheArithmeticOfEachMethod(t *testing.T) {
	p := testbed.Rod(t, "u_xx = 1", []string{"boundary", "u = 0"})
	work := func(width int, methods ...optim.Settings) xla.Work {
		return Work(&Stage{Kind: Pretrain, Problem: p, Model: models.Spec{Hidden: []int{width, width}},
			Points: map[string]int{"rod": 20_000}, Optimizers: methods})
	}
	adam, lm := optim.Settings{Method: optim.Adam, Steps: 500}, optim.Settings{Steps: 20}
	growth := (64*64 + 4*64 + 1.0) / (32*32 + 4*32 + 1.0) // Of the parameters.

	assert.InEpsilon(t, growth, work(64, adam).Seconds/work(32, adam).Seconds, 0.05)
	assert.InEpsilon(t, growth*growth, work(64, lm).Seconds/work(32, lm).Seconds, 0.2)
	assert.Zero(t, work(64, adam).Bytes)
	assert.Greater(t, work(64, lm).Bytes, 8*20_000*64*64)
	assert.Equal(t, work(32, adam).Plus(work(32, lm)), work(32, adam, lm))
}
