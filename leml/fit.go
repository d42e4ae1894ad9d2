package leml

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/leml/internal/span"
	"github.com/spdkit/spdkit/linalg"
)

// Fit learns a metric from the logarithms of labelled matrices, on all their pairs up
// to opts.MaxPairs. It needs two classes or more; a class may have a single item.
// Pairs of identical items are left out. SPD matrices that were never logged give
// [ErrNotLogged].
//
// Logarithms in the low-rank form whose ranks sum to r < d are fitted in their span, as a problem of
// order r with the same optimum. That needs a prior that is a multiple of I or a [linalg.LowRank].
//
// A solver that stops short of opts.Tol is not an error: its Q is a valid metric, and
// [Metric.Report] says how far from the optimum it may be.
func Fit(ctx context.Context, logs linalg.Collection, labels []int, opts Options) (*Metric, error) {
	if err := argument.Labels(argument.Len(logs), labels); err != nil {
		return nil, err
	}
	opts, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(labels, func(label int) bool { return label != labels[0] }) {
		return nil, fmt.Errorf("%w: all %d items are of one class, and learning a metric needs at least two", ErrPairs, len(labels))
	}
	rng := seeded(opts.Seed)
	return fit(ctx, logs, labelPairs(labels, opts.MaxPairs, rng), labels, rng, opts)
}

// FitPairs is Fit for the given pairs, of which some must be of different classes.
// Items that are in no pair play no part.
func FitPairs(ctx context.Context, logs linalg.Collection, pairs []Pair, opts Options) (*Metric, error) {
	opts, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(pairs, func(p Pair) bool { return !p.Same }) {
		return nil, fmt.Errorf("%w: none of the %d pairs is of different classes", ErrPairs, len(pairs))
	}
	return fit(ctx, logs, pairs, nil, seeded(opts.Seed), opts)
}

func fit(ctx context.Context, logs linalg.Collection, list []Pair, labels []int, rng *rand.Rand, opts Options) (m *Metric, err error) {
	err = linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		if !opts.Logged && argument.Len(logs) > 0 {
			if err := checkLogged(ctx, w, logs); err != nil {
				return err
			}
		}
		whole, err := fitFrame(w, logs, list, opts)
		if err != nil {
			return err
		}
		s, err := newSpace(ctx, w, whole, list)
		if err != nil {
			return err
		}
		f := &fitting{search: newSearch(s, 1), opts: opts, rng: rng, problem: s.problem(func(Pair) bool { return true })}
		if f.problem == nil {
			return fmt.Errorf("%w: every pair of different classes joins identical items", ErrPairs)
		}
		if !(f.problem.rho+f.problem.tau <= math.MaxFloat64) {
			return fmt.Errorf("the entries are too large for logarithms: a %w", &linalg.MatrixError{Index: -1, Err: linalg.ErrOverflow})
		}
		f.warnOfIdenticalItems()
		f.show(0.01)
		if err := f.setParameters(ctx, logs.Len(), labels); err != nil {
			return err
		}
		span.Collect(len(f.q.flat)) // the folds
		if err := f.solve(ctx); err != nil {
			return err
		}
		f.directions, f.unused = nil, nil
		span.Collect(len(f.q.flat))
		q, err := s.ambientMatrix(f.q)
		if err != nil {
			return err
		}
		if m, err = newMetric(w, q, opts.Engine); err != nil {
			return fmt.Errorf("%w: eta %g is too large for these data: the learned matrix is singular to working precision", ErrOption, f.report.Eta)
		}
		m.report = f.report
		f.show(1)
		return nil
	})
	return m, err
}

// fitFrame returns the frame that a fit works in. It refuses one whose matrices cannot be held.
func fitFrame(w *linalg.Workspace, logs linalg.Collection, list []Pair, opts Options) (frame, error) {
	if _, err := indices(list, argument.Len(logs)); err != nil {
		return frame{}, err
	}
	d := logs.Dim()
	if opts.Prior != nil && opts.Prior.SymmetricDim() != d {
		panic(mat.ErrShape)
	}
	whole := frame{logs: logs, prior: compactPrior(opts.Prior)}
	r := whole.spanOrder(list)
	narrow := r < d && (d > compactOrder || spanPays(r, d, 1))
	if !narrow {
		r = d
	}
	matrices := 25
	if opts.Eta == 0 || opts.Zeta == 0 {
		matrices *= quick.parts
	}
	if err := memory.Check(fmt.Sprintf("learning a metric of order %d", r), matrices, r, r); err != nil {
		return frame{}, fmt.Errorf("%w; use fewer images, smaller ones or fewer features", err)
	}
	if !narrow {
		return whole, nil
	}
	return whole.narrow(w, list)
}

// fitting is a fit in progress.
type fitting struct {
	*search
	opts    Options
	rng     *rand.Rand
	problem *problem
	report  Report
	tuning  float64 // the share of the progress bar that cross-validation takes
	shown   int
}

func (f *fitting) warn(format string, args ...any) {
	f.report.Warnings = append(f.report.Warnings, fmt.Sprintf(format, args...))
}

func (f *fitting) warnOfIdenticalItems() {
	var clashes []Pair
	for c, p := range f.list {
		if f.start[c] == 0 && !p.Same {
			clashes = append(clashes, p)
		}
	}
	if len(clashes) > 0 {
		f.warn("training items %d and %d are identical but of different classes; %d such pair(s) were left out",
			clashes[0].I, clashes[0].J, len(clashes))
	}
}

// show reports progress, which never goes back.
func (f *fitting) show(fraction float64) {
	const total = 1000
	if done := int(total * min(fraction, 1)); f.opts.Progress != nil && done > f.shown {
		f.shown = done
		f.opts.Progress(done, total)
	}
}

func (f *fitting) setParameters(ctx context.Context, n int, labels []int) error {
	r := &f.report
	r.Eta, r.Zeta, r.Pairs = f.opts.Eta, f.opts.Zeta, f.problem.count
	if err := f.problem.set(r.Eta, r.Zeta); err != nil || r.Eta > 0 && r.Zeta > 0 {
		return err
	}
	t, err := newTuner(ctx, f.space, f.problem, n, labels, f.rng)
	if err != nil {
		return err
	}
	f.tuning = 0.65
	if t.effort == quick {
		f.tuning = 0.35
	}
	t.progress = func(fraction float64) { f.show(f.tuning * fraction) }
	compared, err := t.choose(ctx, r.Eta, r.Zeta)
	if err != nil {
		return err
	}
	if r.Eta, r.Zeta = t.eta, t.zeta; !compared {
		f.warn("too few pairs to cross-validate; using eta %.3g and zeta %.3g", r.Eta, r.Zeta)
	}
	return f.problem.set(r.Eta, r.Zeta)
}

// farGap is the gap beyond which the cyclic solver, which never closes it, warns.
const farGap = 0.1

func (f *fitting) solve(ctx context.Context) (err error) {
	r, start := &f.report, time.Now()
	observe := func(now state) {
		if r.Objective, r.Gap, r.Active = now.objective, 0, now.active; now.objective > 0 {
			r.Gap = now.gap / now.objective
		}
		r.History = append(r.History, Step{time.Since(start).Seconds(), r.Objective, r.Gap})
		// The gap may stay at 1 for many evaluations, so their count moves the bar too.
		fraction := max(math.Log(r.Gap)/math.Log(f.opts.Tol), float64(len(r.History))/float64(len(r.History)+25))
		if f.opts.Solver == Cyclic {
			fraction = float64(len(r.History)-1) / float64(f.opts.Sweeps)
		}
		f.show(f.tuning + (1-f.tuning)*min(fraction, 0.99))
	}
	if f.opts.Solver == Cyclic {
		err = f.sweep(ctx, f.problem, f.opts.Sweeps, f.rng, observe)
		r.Evaluations = f.opts.Sweeps
	} else {
		err = f.minimise(ctx, f.problem, f.opts.Tol, f.opts.MaxEvaluations, observe)
		r.Evaluations = len(r.History)
	}
	if err == nil && f.opts.Solver == Cyclic && r.Gap > farGap {
		err = f.tightenGap(ctx)
	}
	if err != nil {
		return err
	}
	if r.Converged = r.Gap <= f.opts.Tol; !r.Converged && f.opts.Solver == Exact {
		f.warn("the solver stopped short after %d evaluations, at a relative gap of %.2g where %.2g was asked; a smaller eta or a larger tol converges sooner",
			r.Evaluations, r.Gap, f.opts.Tol)
	} else if !r.Converged && r.Gap > farGap {
		f.warn("the cyclic solver ended at an objective of %.5g with a relative gap of %.2g, so it is far from the optimum; the exact solver reaches it",
			r.Objective, r.Gap)
	}
	return nil
}
