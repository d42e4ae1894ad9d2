package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"

	"github.com/spdkit/spdkit/bench/internal/work"
	"github.com/spdkit/spdkit/kernels"
)

// request is a line of JSON to a contestant. With no Runs it asks to prepare a row and
// run it once; otherwise, to time that many more runs.
type request struct {
	Name, Peer, Option, Input string
	Threads, Runs             int
}

// reply is the line of JSON that comes back. One is also sent at the start.
type reply struct {
	Seconds, Norm float64
	Note          string
	Failed        bool // the peer raised an error
}

// contestant is a process that runs rows. Each has its own, so that none is slowed by
// another's threads or garbage.
type contestant struct {
	name, version string
	process       *exec.Cmd
	requests      io.WriteCloser
	replies       *json.Decoder
}

func start(name string, env []string, program string, args ...string) (*contestant, error) {
	c := &contestant{name: name, process: exec.Command(program, args...)}
	c.process.Env, c.process.Stderr = append(os.Environ(), env...), os.Stderr
	in, inErr := c.process.StdinPipe()
	out, outErr := c.process.StdoutPipe()
	if err := errors.Join(inErr, outErr, c.process.Start()); err != nil {
		return nil, err
	}
	c.requests, c.replies = in, json.NewDecoder(out)
	var hello reply
	if err := c.replies.Decode(&hello); err != nil {
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}
	c.version = hello.Note
	return c, nil
}

func (c *contestant) ask(q request) (r reply, err error) {
	if err = json.NewEncoder(c.requests).Encode(q); err == nil {
		err = c.replies.Decode(&r)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", c.name, err)
	}
	return r, err
}

func (c *contestant) stop() error { return errors.Join(c.requests.Close(), c.process.Wait()) }

// serve is the contestant for one of our back ends, or for gonum.
func serve(backend string, rows []work.Row) error {
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var job work.Job
	for r := (reply{Note: runtime.Version()}); ; {
		var q request
		if err := errors.Join(replies.Encode(r), requests.Decode(&q)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if q.Runs > 0 {
			r = reply{Seconds: job.Time(q.Runs)}
			continue
		}
		runtime.GOMAXPROCS(q.Threads)
		row := rows[slices.IndexFunc(rows, func(row work.Row) bool { return row.Name() == q.Name })]
		if backend == "gonum" {
			job = row.Gonum(row.Input())
		} else if e, err := kernels.NewEngine(kernels.Options{Backend: backend}); err != nil {
			return err
		} else {
			job = row.Ours(e, row.Input())
		}
		job.Run()
		if r = (reply{}); job.Norm != nil {
			r.Norm = job.Norm()
		}
		if job.Note != nil {
			r.Note = job.Note()
		}
		runtime.GC()
	}
}
