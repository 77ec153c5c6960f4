package run

import (
	"fmt"
	"strings"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/stages"
)

// Check makes, without training, each check that Run makes of an experiment before it begins.
func Check(e *experiments.Experiment) error {
	if err := checkStages(e); err != nil {
		return err
	}
	imports := map[string]imported{}
	for i := range e.Stages {
		s := &e.Stages[i]
		if s.BeginsWithPatches() { // A run finds out whether they can tile its domain as it begins.
			if _, err := stages.Begin(&s.Stage, nil); err != nil {
				return inStage(e, s, err)
			}
		}
		if s.FromRun != "" {
			source, err := importModel(s)
			if err != nil {
				return err
			}
			imports[s.Name] = source
		}
	}
	return checkSources(e, imports)
}

// checkSources refuses a stage that could not start from the model that it will be given, before any has trained.
func checkSources(e *experiments.Experiment, imports map[string]imported) error {
	outlines := map[string]*models.Model{}
	for i := range e.Stages {
		s := &e.Stages[i]
		source := outlines[s.From]
		if s.FromRun != "" {
			source = imports[s.Name].model
		}
		var err error
		if source != nil {
			err = stages.CheckSource(&s.Stage, source)
		}
		if err == nil && !s.Final {
			outlines[s.Name], err = stages.Outline(&s.Stage, source)
		}
		if err != nil {
			return inStage(e, s, err)
		}
	}
	return nil
}

func checkStages(e *experiments.Experiment) error {
	if err := e.CheckUnits(); err != nil {
		return err
	}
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
