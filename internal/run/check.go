package run

import (
	"fmt"
	"strings"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/stages"
)

// Check makes, without training, each check that Run makes of an experiment before it begins.
func Check(e *experiments.Experiment) error {
	if err := checkStages(e); err != nil {
		return err
	}
	for i := range e.Stages {
		if e.Stages[i].FromRun != "" {
			if _, err := importModel(&e.Stages[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkStages(e *experiments.Experiment) error {
	for i := range e.Stages {
		if err := stages.Check(&e.Stages[i].Stage); err != nil {
			return inStage(e, &e.Stages[i], err)
		}
	}
	return nil
}

// inStage says which stage an error belongs to, if there is more than one.
func inStage(e *experiments.Experiment, s *experiments.Stage, err error) error {
	if len(e.Stages) == 1 || strings.HasPrefix(err.Error(), "stage "+s.Name+":") {
		return err
	}
	return fmt.Errorf("stage %s: %w", s.Name, err)
}
