package spd

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/linalg"
)

// A ridge or a shrinkage adds the same variance to every feature, which drowns those in
// a smaller unit. Such features are regularised each in proportion to its own variance.
// The thresholds are ratios of variances.
const (
	// shrinkageGap is the gap between two groups of channels that only their units explain. A shrinkage
	// has a published definition, from which nothing less makes it depart.
	shrinkageGap = 1e8
	// unlikeSpan is the range of features that a ridge treats alike. It is beyond that of 8-bit pixels.
	unlikeSpan = 0x1p16
	// unlikeGap is the same for two channels with none between them.
	unlikeGap = 0x1p11
	// flatShare is the share of its typical variance under which a feature is flat.
	flatShare = 0x1p-10
)

// Units returns what Embed takes for opts.Units where that is nil. Pass it on to embed
// later sets, however few, exactly as these were.
//
// A feature's typical deviation is its median over all the sets in which it varies, so their
// order does not matter. Those deviations are returned if the features that vary in most sets
// are in unlike units, and otherwise the result is the one unit {1}. Units are unlike
//
//   - for Shrinkage, LedoitWolf and OAS, if two features or more lie on each side of a gap of a
//     factor of 10⁴;
//   - for Ridge, if they span a factor of 256 or, with opts.Plain, leave a gap of a factor of 45;
//   - for Sample and Empirical, never.
func Units(sets Sets, opts EmbedOptions) ([]float64, error) {
	return UnitsOfParts(context.Background(), onePart(sets), opts)
}

// UnitsOfParts is [Units] for sets that are too many to hold, and come a part at a time. It may
// range over the parts several times, and they must be the same each time.
func UnitsOfParts(ctx context.Context, parts iter.Seq2[Sets, error], opts EmbedOptions) (units []float64, err error) {
	err = linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		units, err = survey(ctx, w, parts, opts, surveyRoom)
		return err
	})
	if err != nil {
		return nil, named("set", err)
	}
	if units == nil {
		return []float64{1}, nil
	}
	return units, nil
}

func onePart(sets Sets) iter.Seq2[Sets, error] {
	return func(yield func(Sets, error) bool) { yield(sets, nil) }
}

// checkUnits leaves Units with a number for each feature, or nil, and notes if they must be measured.
func (e *embedding) checkUnits() error {
	if len(e.Units) > 1 && len(e.Units) != e.features {
		return badOption("there are %d units for %d features", len(e.Units), e.features)
	}
	for j, unit := range e.Units {
		if !(unit >= 0 && unit <= math.MaxFloat64) {
			return badOption("unit %d is %g; units must be finite and not negative", j, unit)
		}
	}
	e.undecided = len(e.Units) == 0 && e.Estimator.regularises()
	if len(e.Units) <= 1 || !e.Estimator.regularises() {
		e.Units = nil
	}
	return nil
}

// surveyRoom is how many variances a survey may hold.
const surveyRoom = 1 << 24

// survey returns the units of the sets if they are unlike, and otherwise nil. A median needs all
// the variances of its feature, so each pass over the sets settles as many features as have room.
func survey(ctx context.Context, w *linalg.Workspace, parts iter.Seq2[Sets, error], opts EmbedOptions, room int) ([]float64, error) {
	var e embedding
	var units, steady []float64
	for units == nil || len(units) < e.features {
		var variances [][]float64 // of each feature from len(units) on, in each set
		count := 0
		for part, err := range parts {
			if err != nil {
				return nil, err
			}
			before := e.features
			if err := e.start(part, opts); err != nil {
				return nil, linalg.Renumber(err, func(i int) int { return count + i })
			}
			if !e.undecided {
				return slices.Clone(e.Units), nil
			}
			if before != 0 && before != e.features {
				return nil, fmt.Errorf("a part %w: it has %d, and the one before has %d", ErrFeatures, e.features, before)
			}
			if variances == nil {
				variances = make([][]float64, e.features-len(units))
			}
			count += part.Len()
			variances = slices.Delete(variances, min(len(variances), max(1, room/count)), len(variances))
			if err := e.appendVariances(ctx, w, variances, len(units)); err != nil {
				return nil, err
			}
		}
		if count == 0 {
			return nil, ErrEmpty
		}
		for _, row := range variances {
			units = append(units, 0)
			steady = typicalDeviations(units[len(units)-1:], steady, row)
		}
	}
	if !e.unlike(steady) {
		return nil, nil
	}
	return units, nil
}

// appendVariances appends to rows[j] the variance of feature first + j in each set.
func (e *embedding) appendVariances(ctx context.Context, w *linalg.Workspace, rows [][]float64, first int) error {
	known, count := len(rows[0]), e.sets.Len()
	for j, row := range rows {
		rows[j] = slices.Grow(row, count)[:known+count]
	}
	return each(ctx, w, count, func(w *linalg.Workspace, s *stack, i int) error {
		n, d := e.sets.Dims(i)
		own := s.Take(d)
		featureVariances(vectorKernels(w), s, own, e.sets.Set(s.Take(n*d), i))
		for j, row := range rows {
			row[known+i] = own[first+j]
		}
		return nil
	})
}

// survey settles the Units.
func (e *embedding) survey(ctx context.Context, w *linalg.Workspace) (err error) {
	e.Units, err = survey(ctx, w, onePart(e.sets), e.EmbedOptions, surveyRoom)
	e.undecided = false
	return err
}

// surveyOne is survey for a single set. It allocates nothing, and the Units are borrowed from s.
func (e *embedding) surveyOne(set *micro.Set, s *stack, x []float64) {
	variances, units := s.Take(e.features), s.Take(e.features)
	featureVariances(set, s, variances, x)
	e.undecided = false
	if e.unlike(typicalDeviations(units, s.Take(e.features)[:0], variances)) {
		e.Units = units
	}
}

// typicalDeviations fills units from the variances, which have a row for each feature and a column
// for each set, and are reordered. It appends to steady the typical variances of the features
// that vary in most sets.
func typicalDeviations(units, steady, variances []float64) []float64 {
	count := len(variances) / len(units)
	for j := range units {
		typical, varying := positiveMedian(variances[j*count:][:count])
		units[j] = math.Sqrt(typical)
		if 2*varying > count {
			steady = append(steady, typical)
		}
	}
	return steady
}

// unlike reports whether features with these typical variances are in unlike units. It sorts them.
func (e *embedding) unlike(steady []float64) bool {
	slices.Sort(steady)
	if e.Estimator != Ridge {
		return hasGap(steady, shrinkageGap, 2)
	}
	return len(steady) > 0 && steady[len(steady)-1] > unlikeSpan*steady[0] || e.Plain && hasGap(steady, unlikeGap, 1)
}

// hasGap reports whether two neighbours are over a ratio apart, with so many values on each side.
func hasGap(sorted []float64, ratio float64, side int) bool {
	for j := side; j+side <= len(sorted); j++ {
		if sorted[j] > ratio*sorted[j-1] {
			return true
		}
	}
	return false
}

// sawUnlikeUnits reports whether the variances that were seen while embedding call for a survey.
func (e *embedding) sawUnlikeUnits() bool {
	least, most := math.Inf(1), 0.0
	for _, variance := range e.seen {
		if variance > 0 && variance < least {
			least = variance
		}
		if variance > most {
			most = variance
		}
	}
	// Most data lies within the narrowest threshold, and needs no medians.
	return most > unlikeGap*least && e.unlike(typicalDeviations(make([]float64, e.features), nil, e.seen))
}

// realVariance returns the variance of a feature whose first sample is x, or zero if that is only
// the rounding of a constant, or not finite.
func realVariance(variance, x float64) float64 {
	rounding := 16 * epsilon * x
	if variance > rounding*rounding && variance <= math.MaxFloat64 {
		return variance
	}
	return 0
}

// featureVariances stores the realVariance of each feature of the samples in x.
func featureVariances(set *micro.Set, s *stack, variances, x []float64) {
	defer s.Release(s.Mark())
	const rows = 128
	d := len(variances)
	n, sums, squares, panel := len(x)/d, s.Zeros(d+set.NR), s.Zeros(d+set.NR), s.Take(rows*set.NR)
	for i := 0; i < n; i += rows {
		for j := 0; j < d; j += set.NR {
			set.Centre(panel, x[i*d+j:], d, min(rows, n-i), min(set.NR, d-j), x[j:], sums[j:], squares[j:])
		}
	}
	share, divisor := 1/float64(n), 1/float64(n-1)
	for j, sum := range sums[:d] {
		variances[j] = realVariance((squares[j]-sum*(sum*share))*divisor, x[j])
	}
}

// positiveMedian sorts x, and returns the median and the number of its positive elements.
func positiveMedian(x []float64) (median float64, count int) {
	if len(x) > 1 {
		slices.Sort(x)
	}
	for len(x) > 0 && x[0] <= 0 {
		x = x[1:]
	}
	if len(x) == 0 {
		return 0, 0
	}
	return x[len(x)/2], len(x)
}

// standardize returns the samples in x with each feature divided by its deviation, and
// those divisors. A feature that is flat here is divided by the deviation that it would
// have had, so it gets as much regularisation as it usually does.
func (e *embedding) standardize(set *micro.Set, s *stack, x []float64) (scaled, divisors []float64) {
	d := e.features
	divisors, levels := s.Take(d), s.Take(d)
	featureVariances(set, s, divisors, x)
	for j, unit := range e.Units {
		if levels[j] = 0; unit > 0 {
			levels[j] = divisors[j] / unit / unit
		}
	}
	level, _ := positiveMedian(levels)
	largest := slices.Max(divisors)
	for j, unit := range e.Units {
		if usual := level * unit * unit; divisors[j] < flatShare*usual {
			divisors[j] = usual
		} else if divisors[j] == 0 {
			divisors[j] = cmp.Or(largest, 1)
		}
		divisors[j] = math.Sqrt(divisors[j])
	}
	scaled = s.Take(len(x))
	for i, v := range x {
		scaled[i] = v / divisors[i%d]
	}
	return scaled, divisors
}
