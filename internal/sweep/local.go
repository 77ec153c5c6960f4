package sweep

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gopinn/gopinn/internal/run"
)

func (s *sweeper) runAll(ctx context.Context, todo []int) error {
	var group errgroup.Group
	group.SetLimit(max(1, s.Jobs))
	for _, i := range todo {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			folder := s.ledger.Entries[i].Folder
			o := run.Options{Backend: s.Backend, Out: filepath.Join(s.Out, folder)}
			if s.Progress != nil {
				o.Progress = func(p run.Progress) {
					s.speaking.Lock()
					defer s.speaking.Unlock()
					s.Progress(folder, p)
				}
			}
			result, outcome := run.Prepared(ctx, &s.pool, s.name, o)
			if stopped(ctx, outcome) {
				return outcome
			}
			sweep, err := record(s.Out, s.note, func(l *ledger) { l.Entries[i].end(outcome) })
			if err == nil {
				s.note(fmt.Sprintf("[%d/%d] %s: %s", len(sweep.Members)-sweep.Unfinished(), len(sweep.Members), folder, ending(result, outcome)))
			}
			return err
		})
	}
	return group.Wait()
}

func stopped(ctx context.Context, err error) bool {
	return ctx.Err() != nil && errors.Is(err, context.Cause(ctx))
}

func ending(r *run.Result, err error) string {
	if err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		return first
	}
	return fmt.Sprintf("passed in %.1f s, with an estimated error of %.1e", r.Seconds, r.EstimatedError)
}
