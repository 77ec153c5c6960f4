package adapt

import (
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/models"
)

// Policy decides at each review how training goes on. It writes into neither argument.
type Policy[Observation, Memory any] interface {
	Next(Observation, Memory) (Decision, Memory)
}

// Decision is a change and the reasons for it.
type Decision struct {
	Change  Change   // Nil to go on as before.
	Notes   []string // For the user and the log.
	Details []string // For the log alone.
}

// Change is something that a policy has training do.
type Change interface{ change() }

// Request is a Change that only measures. Its answer is in the next observation.
type Request interface {
	Change
	request()
}

// A type becomes a Change or a Request by embedding one of these.
type (
	isChange  struct{}
	isRequest struct{ isChange }
)

func (isChange) change()   {}
func (isRequest) request() {}

// The changes that are common to all kinds of model.
type (
	// Continue takes the next step, whatever later rules would say.
	Continue struct{ isChange }
	// End stops the training. The policy is then asked which model to finish with.
	End struct {
		isChange
		Why string
		// Abandoned says that more steps would pay, but that no result of them could pass the verdict.
		Abandoned bool
	}
	// Finish closes a stage that has ended.
	Finish struct {
		isChange
		Why       string
		With      Candidate // If it has no Model, the present one.
		Abandoned bool      // As in End, where no End came first.
	}
	// HandOver gives up another kind of model, and begins the search for a network.
	HandOver struct{ isChange }
)

// Candidate is a model that a stage may go on from or end with. Nothing writes into it.
type Candidate struct {
	Model *models.Model
	Sizes []models.Output
	Score float64 // Its estimated error.
}

// orBetter returns the candidate, or else another that has a lower score.
func (c Candidate) orBetter(other Candidate, score float64) Candidate {
	if c.Model == nil || score < c.Score {
		other.Score = score
		return other
	}
	return c
}

// rule is a part of a policy that attends to one thing.
type rule[Observation, Memory any] func(Observation, Memory) (Decision, Memory)

// firstChange tries rules in order until one has a change. A request leaves the memory as it was, so that the same
// rules lead to it again once it is answered.
func firstChange[O, M any](o O, before M, rules ...rule[O, M]) (Decision, M) {
	all, m := Decision{}, before
	for _, next := range rules {
		var d Decision
		d, m = next(o, m)
		if _, asks := d.Change.(Request); asks {
			return Decision{Change: d.Change}, before
		}
		if all = all.then(d); all.Change != nil {
			break
		}
	}
	return all, m
}

// then returns a later decision, with the reasons of both.
func (d Decision) then(later Decision) Decision {
	return Decision{later.Change, slices.Concat(d.Notes, later.Notes), slices.Concat(d.Details, later.Details)}
}

// announce returns a change that the user is told of.
func announce(c Change, format string, args ...any) Decision {
	return Decision{Change: c, Notes: []string{fmt.Sprintf(format, args...)}}
}

// routine returns a change that only the log tells of.
func routine(c Change, format string, args ...any) Decision {
	return Decision{Change: c, Details: []string{fmt.Sprintf(format, args...)}}
}

func ask(r Request) Decision { return Decision{Change: r} }
