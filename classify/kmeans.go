package classify

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/progress"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// KMeansOptions configure FitKMeans. The zero value is the default.
type KMeansOptions struct {
	// Engine does the work, of predictions too. Nil means the default.
	Engine *kernels.Engine
	// Metric gives both the means and the distances. It must be one that
	// [spd.Mean] takes.
	Metric spd.Metric
	// Starts is how many seeded starts are tried. Zero means 10.
	Starts int
	// Seed chooses the starts.
	Seed uint64
	// Progress, if set, is told how many starts are done.
	Progress func(done, total int)
}

// KMeans is a clustering, and the [MDM] classifier of its means. The clusters are
// numbered from 0 in the order of their first members, and none is empty.
type KMeans struct {
	MDM
	labels  []int
	inertia float64
}

// Labels returns the cluster of each training matrix.
func (c *KMeans) Labels() []int { return slices.Clone(c.labels) }

// Inertia returns the sum of the training matrices' squared distances to their means.
func (c *KMeans) Inertia() float64 { return c.inertia }

// FitKMeans divides x into k clusters, for k from 1 to x.Len(). From each k-means++
// start it runs Lloyd's iteration until the clusters stay the same or their inertia
// stops falling, and it keeps the result of least inertia.
func FitKMeans(ctx context.Context, x linalg.Collection, k int, opts KMeansOptions) (*KMeans, error) {
	if n := argument.Len(x); k < 1 || k > n {
		return nil, fmt.Errorf("%w: the number of clusters is %d, but must be from 1 to the %d matrices", ErrOption, k, n)
	}
	if opts.Starts < 0 {
		return nil, fmt.Errorf("%w: the number of starts is %d, but must not be negative", ErrOption, opts.Starts)
	}
	if err := cmp.Or(memory.Check("the distances to the means", 2, x.Len(), k), opts.Metric.Check(ctx, x, opts.Engine)); err != nil {
		return nil, err
	}
	search := lloyd{x: x, k: k, metric: opts.Metric, engine: opts.Engine}
	rng := rand.New(rand.NewPCG(opts.Seed, 0))
	starts := cmp.Or(opts.Starts, 10)
	var best clustering
	for start := range starts {
		found, err := search.run(ctx, rng)
		if err != nil {
			return nil, err
		}
		if start == 0 || found.inertia < best.inertia {
			best = found
		}
		progress.Func(opts.Progress).Tell(start+1, starts)
	}
	var order []int
	for i, cluster := range best.labels {
		if !slices.Contains(order, cluster) {
			order = append(order, cluster)
		}
		best.labels[i] = slices.Index(order, cluster)
	}
	nearest := newMDM(linalg.Select(best.means, order), partition.Range(0, k), MDMOptions{Engine: opts.Engine, Metric: opts.Metric})
	return &KMeans{MDM: *nearest, labels: best.labels, inertia: best.inertia * search.unit * search.unit}, nil
}

type lloyd struct {
	x      linalg.Collection
	k      int
	metric spd.Metric
	engine *kernels.Engine
	unit   float64 // of distance, so that their squares stay in range
}

// squares sets dst to the squared distances to the centres. The first call sets the unit.
func (l *lloyd) squares(ctx context.Context, dst *mat.Dense, centres linalg.Collection) error {
	if err := spd.Distances(ctx, dst, l.metric, l.x, centres, spd.Options{Engine: l.engine}); err != nil {
		return err
	}
	if l.unit == 0 {
		l.unit = cmp.Or(mat.Max(dst), 1)
	}
	dst.Apply(func(_, _ int, d float64) float64 { return (d / l.unit) * (d / l.unit) }, dst)
	return nil
}

type clustering struct {
	labels  []int
	means   *linalg.Batch
	inertia float64
}

// run iterates from one start. It ends, because the inertia falls at every step
// and there are only so many clusterings.
func (l *lloyd) run(ctx context.Context, rng *rand.Rand) (clustering, error) {
	squares, err := l.seed(ctx, rng)
	if err != nil {
		return clustering{}, err
	}
	best := clustering{means: linalg.MakeBatch(l.k, l.x.Dim())}
	before := make([][]int, l.k)
	for labels := assign(squares); !slices.Equal(labels, best.labels); labels = assign(squares) {
		next := clustering{labels: labels, means: linalg.Select(best.means, partition.Range(0, l.k))}
		members := partition.Members(labels)
		for c, items := range members {
			if slices.Equal(items, before[c]) {
				continue
			}
			if err := meanOf(ctx, next.means.At(c), l.metric, l.x, items, spd.MeanOptions{Engine: l.engine}); err != nil {
				return clustering{}, fmt.Errorf("mean of a cluster: %w", err)
			}
		}
		if err := l.squares(ctx, squares, next.means); err != nil {
			return clustering{}, err
		}
		for i, c := range labels {
			next.inertia += squares.At(i, c)
		}
		if best.labels != nil && !(next.inertia < best.inertia) {
			break
		}
		best, before = next, members
	}
	return best, nil
}

// seed draws k matrices, each with a chance in proportion to its squared distance
// from the nearest one drawn before, and returns the squared distances to them.
func (l *lloyd) seed(ctx context.Context, rng *rand.Rand) (*mat.Dense, error) {
	n := l.x.Len()
	squares, column := mat.NewDense(n, l.k, nil), mat.NewDense(n, 1, nil)
	least, sums := slices.Repeat([]float64{math.Inf(1)}, n), make([]float64, n)
	drawn := rng.IntN(n)
	for c := range l.k {
		if err := l.squares(ctx, column, l.x.Range(drawn, drawn+1)); err != nil {
			return nil, err
		}
		squares.SetCol(c, column.RawMatrix().Data)
		for i, square := range column.RawMatrix().Data {
			least[i] = min(least[i], square)
		}
		floats.CumSum(sums, least)
		drawn, _ = slices.BinarySearch(sums, (1-rng.Float64())*sums[n-1])
	}
	return squares, nil
}

// assign returns each row's nearest column. A column that none has chosen is given
// the worst-placed row that another can spare.
func assign(squares *mat.Dense) []int {
	n, k := squares.Dims()
	labels, sizes := make([]int, n), make([]int, k)
	for i := range labels {
		labels[i] = floats.MinIdx(squares.RawRowView(i))
		sizes[labels[i]]++
	}
	for empty := range sizes {
		if sizes[empty] > 0 {
			continue
		}
		worst := -1
		for i, c := range labels {
			if sizes[c] > 1 && (worst < 0 || squares.At(i, c) > squares.At(worst, labels[worst])) {
				worst = i
			}
		}
		sizes[labels[worst]]--
		labels[worst], sizes[empty] = empty, 1
	}
	return labels
}
