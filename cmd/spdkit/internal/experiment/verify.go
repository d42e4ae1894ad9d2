package experiment

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/kernelfit"
	"github.com/spdkit/spdkit/internal/method"
)

// Verification is the outcome of Verify.
type Verification struct {
	Results []PairResult `json:"results"`
	Summary
}

// PairResult is how well a method tells same from different, as means over the
// folds. The curves are those of the folds that have pairs of both kinds.
type PairResult struct {
	Run
	AUC    float64 `json:"auc"` // From 0 to 1.
	AUCStd float64 `json:"auc_std"`
	EER    float64 `json:"eer"` // In percent.
	ROC    []Point `json:"roc"`
}

// Verify tests each fold after learning from the pairs of the others, on which the
// threshold is also set. No labels are used. Pairs that are all in one fold are
// dealt at random to as many as ten.
func Verify(ctx context.Context, d *method.Data, pairs []dataset.Pair, opts Options) (*Verification, error) {
	folds, dealt, err := foldsOf(pairs, opts.Seed)
	if err != nil {
		return nil, err
	}
	r, err := newRunner(d, len(folds), true, opts)
	if err != nil {
		return nil, err
	}
	if dealt {
		r.warn(fmt.Sprintf("the pairs have no folds, so they were dealt at random to %d; an item may be in both training and test pairs", len(folds)))
	}
	for f, test := range folds {
		// Starting after the test fold makes each fold the one held out in its turn.
		rest := slices.Concat(folds[f+1:], folds[:f])
		training := slices.Concat(rest...)
		if !mixed(training) {
			return nil, fmt.Errorf("the pairs outside fold %d are all of one kind; both same and different pairs are needed", f)
		}
		whole := r.training()
		whole.SetPairs(training)
		part, held := whole, training
		if kept, out := holdOut(rest); mixed(kept) && mixed(out) {
			part, held = r.training(), out
			part.SetPairs(kept)
		}
		err := r.each(ctx, f, func(e *entry, progress func(done, total int)) (float64, error) {
			if e.method.HoldOut {
				return r.verify(ctx, e, part, held, test, progress)
			}
			return r.verify(ctx, e, whole, training, test, progress)
		})
		if err != nil {
			return nil, err
		}
	}
	var results []PairResult
	for _, e := range r.finish() {
		result := PairResult{Run: e.Run, ROC: meanCurve(e.curves)}
		var areas []float64
		for _, c := range e.curves {
			areas = append(areas, c.area())
			result.EER += 100 * c.equalError() / float64(len(e.curves))
		}
		result.AUC, result.AUCStd = meanStd(areas)
		results = append(results, result)
	}
	return &Verification{results, r.Summary}, nil
}

// verify learns from t, sets the threshold on calibration, and returns the accuracy on test.
func (r *runner) verify(ctx context.Context, e *entry, t *method.Training, calibration, test []method.Pair, progress func(done, total int)) (float64, error) {
	var verifier method.Verifier
	var limit float64
	var scores []float64
	err := r.measure(ctx, e, t, progress, func(ctx context.Context) (err error) {
		if verifier, err = e.method.TrainPairs(ctx, t); err != nil {
			return err
		}
		if scores, err = score(ctx, verifier, calibration); err == nil {
			limit = threshold(scores, calibration)
		}
		return err
	}, func(ctx context.Context) (err error) {
		scores, err = score(ctx, verifier, test)
		return err
	})
	if err != nil {
		return 0, err
	}
	if mixed(test) {
		e.curves = append(e.curves, newCurve(scores, test))
	}
	right := 0
	for k, p := range test {
		if (scores[k] <= limit) == p.Same {
			right++
		}
	}
	return 100 * float64(right) / float64(len(test)), nil
}

// score runs the verifier without showing it the answers.
func score(ctx context.Context, v method.Verifier, pairs []method.Pair) ([]float64, error) {
	blind := make([]method.Pair, len(pairs))
	for k, p := range pairs {
		blind[k] = method.Pair{I: p.I, J: p.J}
	}
	scores, err := v(ctx, blind)
	if k := slices.IndexFunc(scores, func(s float64) bool { return math.IsNaN(s) || math.IsInf(s, 0) }); err == nil && k >= 0 {
		err = fmt.Errorf("the score of items %d and %d is not finite", pairs[k].I, pairs[k].J)
	}
	return scores, err
}

// mixed says whether there are pairs of both kinds.
func mixed(pairs []method.Pair) bool {
	return slices.ContainsFunc(pairs, func(p method.Pair) bool { return p.Same != pairs[0].Same })
}

// holdOut keeps back the first fold, or a quarter of the only one.
func holdOut(folds [][]method.Pair) (kept, out []method.Pair) {
	if len(folds) == 1 {
		folds = deal(folds[0], 4, 0)
	}
	return slices.Concat(folds[1:]...), folds[0]
}

// foldsOf groups the pairs by fold, and says whether it had to make the folds up.
func foldsOf(pairs []dataset.Pair, seed uint64) (folds [][]method.Pair, dealt bool, err error) {
	list, names, same := make([]method.Pair, len(pairs)), make([]int, len(pairs)), 0
	for k, p := range pairs {
		list[k], names[k] = method.Pair{I: p.A, J: p.B, Same: p.Same}, p.Fold
		if p.Same {
			same++
		}
	}
	fewer := min(same, len(pairs)-same)
	if fewer < 2 {
		return nil, false, fmt.Errorf("there are %d same and %d different pairs; at least two of each are needed", same, len(pairs)-same)
	}
	for _, members := range kernelfit.Members(names) {
		folds = append(folds, kernelfit.Pick(list, members))
	}
	if len(folds) == 1 {
		return deal(list, min(10, fewer), seed), true, nil
	}
	if !slices.ContainsFunc(folds, mixed) {
		return nil, false, errors.New("no fold holds both same and different pairs")
	}
	return folds, false, nil
}

// deal spreads the pairs of each kind evenly over n folds.
func deal(pairs []method.Pair, n int, seed uint64) [][]method.Pair {
	folds, next := make([][]method.Pair, n), map[bool]int{}
	for _, k := range rand.New(rand.NewPCG(seed, 2)).Perm(len(pairs)) {
		p := pairs[k]
		folds[next[p.Same]%n] = append(folds[next[p.Same]%n], p)
		next[p.Same]++
	}
	return folds
}
