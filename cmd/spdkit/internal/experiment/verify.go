package experiment

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/internal/partition"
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
// threshold is also set. No labels are used. Pairs that are all in one fold, or have no
// foldOf, are dealt at random to as many as ten.
func Verify(ctx context.Context, d *method.Data, pairs []pairing.Pair, foldOf []int, opts Options) (*Verification, error) {
	folds, dealt, err := foldsOf(pairs, foldOf, d.Seed)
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
		if !pairing.Mixed(training) {
			return nil, fmt.Errorf("the pairs outside fold %d are all of one kind; both same and different pairs are needed", f)
		}
		whole := r.training()
		whole.SetPairs(training)
		part, held := whole, training
		if kept, out := holdOut(rest); pairing.Mixed(kept) && pairing.Mixed(out) {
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
		for _, c := range e.curves {
			result.EER += 100 * c.equalError() / float64(len(e.curves))
		}
		result.AUC, result.AUCStd = meanStd(e.areas)
		results = append(results, result)
	}
	return &Verification{results, r.Summary}, nil
}

// verify learns from t, sets the threshold on calibration, and returns the accuracy on test.
func (r *runner) verify(ctx context.Context, e *entry, t *method.Training, calibration, test []pairing.Pair, progress func(done, total int)) (float64, error) {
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
	if pairing.Mixed(test) {
		e.curves = append(e.curves, newCurve(scores, test))
		e.areas = append(e.areas, partition.AUC(scores, func(k int) bool { return !test[k].Same }))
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
func score(ctx context.Context, v method.Verifier, pairs []pairing.Pair) ([]float64, error) {
	blind := make([]pairing.Pair, len(pairs))
	for k, p := range pairs {
		blind[k] = pairing.Pair{I: p.I, J: p.J}
	}
	scores, err := v(ctx, blind)
	if k := slices.IndexFunc(scores, func(s float64) bool { return math.IsNaN(s) || math.IsInf(s, 0) }); err == nil && k >= 0 {
		err = fmt.Errorf("the score of items %d and %d is not finite", pairs[k].I, pairs[k].J)
	}
	return scores, err
}

// holdOut keeps back the first fold, or a quarter of the only one.
func holdOut(folds [][]pairing.Pair) (kept, out []pairing.Pair) {
	if len(folds) == 1 {
		folds = pairing.Deal(folds[0], 4, 0)
	}
	return slices.Concat(folds[1:]...), folds[0]
}

// foldsOf groups the pairs by fold, and says whether it had to make the folds up.
func foldsOf(pairs []pairing.Pair, foldOf []int, seed uint64) (folds [][]pairing.Pair, dealt bool, err error) {
	same := 0
	for _, p := range pairs {
		if p.Same {
			same++
		}
	}
	fewer := min(same, len(pairs)-same)
	if fewer < 2 {
		return nil, false, fmt.Errorf("there are %d same and %d different pairs; at least two of each are needed", same, len(pairs)-same)
	}
	for _, members := range partition.Members(foldOf) {
		folds = append(folds, partition.Pick(pairs, members))
	}
	if len(folds) <= 1 {
		return pairing.Deal(pairs, min(10, fewer), seed), true, nil
	}
	if !slices.ContainsFunc(folds, pairing.Mixed) {
		return nil, false, errors.New("no fold holds both same and different pairs")
	}
	return folds, false, nil
}
