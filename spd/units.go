package spd

import (
	"cmp"
	"math"
	"slices"

	"github.com/spdkit/spdkit/internal/micro"
)

// A ridge or a shrinkage adds the same variance to every feature, which drowns those in
// a smaller unit. Such features are regularised each in proportion to its own variance.
const (
	// unlikeSpan is the ratio of typical variances that one unit does not explain. It is
	// beyond the range of 8-bit pixels.
	unlikeSpan = 0x1p16
	// unlikeGap is the same for two groups of channels with none between them.
	unlikeGap = 0x1p11
	// flatShare is the share of its typical variance under which a feature is flat.
	flatShare = 0x1p-10
)

// Units returns what Embed takes for opts.Units where that is nil. Pass it on to embed
// later sets, however few, exactly as these were.
//
// A feature's typical deviation is its median over the sets in which it varies. If those
// of the features that mostly vary differ by a factor of 256, or for plain covariances
// leave a gap of a factor of 45, they are returned. Otherwise the result is the one unit {1}.
func Units(sets Sets, opts EmbedOptions) ([]float64, error) {
	e, err := newEmbedding(sets, opts)
	if err != nil {
		return nil, named("set", err)
	}
	if e.Units == nil {
		return []float64{1}, nil
	}
	return e.Units, nil
}

// settleUnits leaves Units with a number for each feature, which may be borrowed, or nil for one unit.
func (e *embedding) settleUnits(set *micro.Set, s *stack) error {
	if len(e.Units) > 1 && len(e.Units) != e.features {
		return badOption("there are %d units for %d features", len(e.Units), e.features)
	}
	for j, unit := range e.Units {
		if !(unit >= 0 && unit <= math.MaxFloat64) {
			return badOption("unit %d is %g; units must be finite and not negative", j, unit)
		}
	}
	const glance, survey = 3, 255 // sets
	switch {
	case len(e.Units) == 1 || !e.Estimator.regularises():
		e.Units = nil
	case len(e.Units) == 0:
		if e.Units = e.unlikeUnits(set, s, glance); e.Units != nil && e.sets.Len() > glance {
			e.Units = e.unlikeUnits(set, s, survey)
		}
	}
	return nil
}

// unlikeUnits borrows the typical deviations over at most count sets, if they are unlike.
func (e *embedding) unlikeUnits(set *micro.Set, s *stack, count int) []float64 {
	count = min(count, e.sets.Len())
	d := e.features
	variances, column, units := s.Take(count*d), s.Take(count), s.Take(d)
	for k := range count {
		i, mark := (2*k+1)*e.sets.Len()/(2*count), s.Mark()
		n, _ := e.sets.Dims(i)
		featureVariances(set, s, variances[k*d:][:d], e.sets.Set(s.Take(n*d), i))
		s.Release(mark)
	}
	steady := s.Take(d)[:0]
	for j := range units {
		for k := range column {
			column[k] = variances[k*d+j]
		}
		typical, varying := positiveMedian(column)
		if units[j] = math.Sqrt(typical); 2*varying > count {
			steady = append(steady, typical)
		}
	}
	unlike := len(steady) > 0 && slices.Max(steady) > unlikeSpan*slices.Min(steady)
	if e.Plain {
		slices.Sort(steady)
		for j := 1; j < len(steady); j++ {
			unlike = unlike || steady[j] > unlikeGap*steady[j-1]
		}
	}
	if !unlike {
		return nil
	}
	return units
}

// featureVariances stores the variance of each feature of the samples in x: zero if it
// is only the rounding of a constant, or not finite.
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
		rounding := 16 * epsilon * x[j]
		if variances[j] = (squares[j] - sum*(sum*share)) * divisor; !(variances[j] > rounding*rounding && variances[j] <= math.MaxFloat64) {
			variances[j] = 0
		}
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
