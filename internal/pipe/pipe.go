// Package pipe is the command's end of its conversation with the Python package.
//
// Each message is a line of JSON. One that has names is followed by a column of little-endian float64 for each.
// A request is answered by any number of progress messages, and then by one with a status.
package pipe

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/xla"
)

// idle is how long it waits for a request. A solution that is no longer used should not hold its memory.
const idle = time.Minute

// header announces the columns that follow a message.
type header struct {
	Names []string `json:"names,omitempty"`
	Rows  int      `json:"rows,omitempty"`
}

// request has one of its parts.
type request struct {
	header
	Solve   *solveRequest `json:"solve"`
	Open    string        `json:"open"` // A run directory, which later requests are about.
	Predict *gopinn.Query `json:"predict"`

	columns [][]float64
}

type reply struct {
	header
	Status      int          `json:"status"` // As the command's exit status.
	Error       string       `json:"error,omitempty"`
	Dir         string       `json:"dir,omitempty"`
	Warnings    []string     `json:"warnings,omitempty"`
	Description *description `json:"description,omitempty"`

	columns [][]float64
}

type server struct {
	out      *bufio.Writer
	solution *gopinn.Solution
}

// Serve answers requests until its input ends or is idle. The end of the input also interrupts a run, with a checkpoint.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s, requests := &server{out: bufio.NewWriter(out)}, make(chan request)
	go func() { cancel(receive(bufio.NewReader(in), requests)) }()
	for {
		select {
		case q := <-requests:
			r, err := s.answer(ctx, q)
			if r.Status = gopinn.ExitStatus(err); err != nil {
				r.Error = err.Error()
			}
			if err := s.send(r, r.columns...); err != nil {
				return err
			}
		case <-time.After(idle):
			return nil
		case <-ctx.Done():
			if err := context.Cause(ctx); !errors.Is(err, io.EOF) {
				return err
			}
			return nil
		}
	}
}

// receive passes on requests, and returns why there are no more.
func receive(in *bufio.Reader, requests chan<- request) error {
	for {
		var q request
		line, err := in.ReadBytes('\n')
		if err == nil {
			err = json.Unmarshal(line, &q)
		}
		for i := 0; i < len(q.Names) && err == nil; i++ {
			q.columns = append(q.columns, make([]float64, q.Rows))
			err = binary.Read(in, binary.LittleEndian, q.columns[i])
		}
		if err != nil {
			return err
		}
		requests <- q
	}
}

func (s *server) send(message any, columns ...[]float64) error {
	err := json.NewEncoder(s.out).Encode(message)
	for _, column := range columns {
		err = errors.Join(err, binary.Write(s.out, binary.LittleEndian, column))
	}
	return errors.Join(err, s.out.Flush())
}

func (s *server) answer(ctx context.Context, q request) (_ reply, err error) {
	defer xla.Recover(&err)
	switch {
	case q.Solve != nil:
		return s.solve(ctx, *q.Solve)
	case q.Predict != nil && s.solution != nil:
		return s.predict(q)
	}
	return s.open(q.Open)
}
