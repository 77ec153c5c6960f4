package optim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The names of the methods.
const (
	LM      = "lm"
	LBFGS   = "lbfgs"
	Adam    = "adam"
	SGD     = "sgd"
	RMSProp = "rmsprop"
)

// Settings choose and configure a Method. A zero value means the default.
type Settings struct {
	Method string `toml:"method,omitempty"` // lm (the default), adam, lbfgs, sgd or rmsprop.
	Steps  int    `toml:"steps,omitempty"`  // An upper limit. By default none for lm, and 10,000 for the rest.

	Rate       float64 `toml:"rate,omitempty"`         // adam, sgd, rmsprop: the learning rate, 0.001 by default.
	Decay      float64 `toml:"decay,omitempty"`        // The same: what the rates are multiplied by, 1 by default...
	DecayEvery int     `toml:"decay_every,omitempty"`  // ...after every so many steps, 1,000 by default.
	Sigma      *Sigma  `toml:"sigma,inline,omitempty"` // The same: another optimiser for the singular values.

	Memory  int     `toml:"memory,omitempty"`  // lbfgs: how many steps it remembers, 50 by default.
	Damping float64 `toml:"damping,omitempty"` // lm: the first μ. By default it follows the size of the Jacobian.
}

// Sigma is the singular values' own first-order optimiser. What is left zero is the same as for the other parameters.
type Sigma struct {
	Method string  `toml:"method,omitempty"` // adam, sgd or rmsprop.
	Rate   float64 `toml:"rate,omitempty"`
}

// WithDefaults returns the settings with every default that the method uses filled in.
func (s Settings) WithDefaults() Settings {
	s.Method = cmp.Or(s.Method, LM)
	if s.Method != LM {
		s.Steps = cmp.Or(s.Steps, 10_000)
	}
	if s.Method == LBFGS {
		s.Memory = cmp.Or(s.Memory, 50)
	}
	if isFirstOrder(s.Method) {
		s.Rate = cmp.Or(s.Rate, 1e-3)
		if s.Decay != 0 {
			s.DecayEvery = cmp.Or(s.DecayEvery, 1000)
		}
		if s.Sigma != nil {
			s.Sigma = &Sigma{cmp.Or(s.Sigma.Method, s.Method), cmp.Or(s.Sigma.Rate, s.Rate)}
		}
	}
	return s
}

// Validate names the first setting that is out of range, or that the method would ignore.
func (s Settings) Validate() error {
	method := cmp.Or(s.Method, LM)
	if method != LM && method != LBFGS && !isFirstOrder(method) {
		return fmt.Errorf("method %q is unknown: use lm, lbfgs, adam, sgd or rmsprop", method)
	}
	var sigma Sigma
	if s.Sigma != nil {
		sigma = *s.Sigma
	}
	firstOrder := []string{Adam, SGD, RMSProp}
	for _, key := range []struct {
		name  string
		value float64
		users []string
	}{
		{"steps", float64(s.Steps), []string{method}},
		{"rate", s.Rate, firstOrder},
		{"decay", s.Decay, firstOrder},
		{"decay_every", float64(s.DecayEvery), firstOrder},
		{"sigma.rate", sigma.Rate, firstOrder},
		{"memory", float64(s.Memory), []string{LBFGS}},
		{"damping", s.Damping, []string{LM}},
	} {
		if key.value != 0 && !slices.Contains(key.users, method) {
			return unused(key.name, method, key.users)
		}
		if key.value < 0 || !finite(key.value) {
			return fmt.Errorf("%s is %g: give a finite number above zero", key.name, key.value)
		}
	}
	switch {
	case s.Sigma != nil && !isFirstOrder(method):
		return unused("sigma", method, firstOrder)
	case sigma.Method != "" && !isFirstOrder(sigma.Method):
		return fmt.Errorf("sigma.method is %q: use adam, sgd or rmsprop", sigma.Method)
	case s.Decay > 1:
		return fmt.Errorf("decay is %g, which would raise the rate: give a factor of at most 1", s.Decay)
	case s.DecayEvery != 0 && s.Decay == 0:
		return errors.New("decay_every does nothing without decay: add a factor, such as decay = 0.9")
	}
	return nil
}

func unused(key, method string, users []string) error {
	return fmt.Errorf("%s is not a setting of %s, only of %s: remove it or change the method", key, method, strings.Join(users, ", "))
}

func isFirstOrder(method string) bool {
	return method == Adam || method == SGD || method == RMSProp
}
