package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify"
	"github.com/spdkit/spdkit/fixedrank"
	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/npy"
	"github.com/spdkit/spdkit/internal/kernelfit"
	"github.com/spdkit/spdkit/internal/kernelfit/fitted"
	"github.com/spdkit/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/method/learner"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// LoadOptions configure Load and Read. The zero value is the default.
type LoadOptions struct {
	// Engine runs the model. Nil is the default engine.
	Engine *kernels.Engine
}

// Load reads a model that Save wrote, checking all of it.
func Load(ctx context.Context, path string, opts LoadOptions) (*Model, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: %w: it is not an ordinary file", path, ErrFormat)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	m, err := Read(ctx, f, info.Size(), opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Read is Load for the size bytes of src, such as an embedded file.
func Read(ctx context.Context, src io.ReaderAt, size int64, opts LoadOptions) (*Model, error) {
	// A bad default engine must not be blamed on the file.
	if err := linalg.With(opts.Engine, func(*linalg.Workspace) error { return nil }); err != nil {
		return nil, err
	}
	archive, err := npy.OpenArchive(src, size)
	if err != nil {
		return nil, fmt.Errorf("%w: %v", ErrFormat, err)
	}
	r := &reader{ctx, archive}
	var m *Model
	err = r.run(func() {
		head := r.meta()
		m = &Model{about: head.description, learner: r.learner(head, opts.Engine)}
	})
	return m, err
}

func (r *reader) meta() (head meta) {
	r.require(r.has("meta"), `it has no "meta", so it may be data and not a model`)
	text := r.read("meta").Text
	r.require(len(text) == 1, `"meta" is not one string`)
	// A newer version may give the other fields other types, so it is told first.
	err := json.Unmarshal([]byte(text[0]), &head)
	if head.Version > formatVersion {
		panic(refusal{fmt.Errorf("%w: it has format version %d, and this spdkit reads version %d; upgrade spdkit", ErrVersion, head.Version, formatVersion)})
	}
	r.check("meta", err)
	r.require(head.Version == formatVersion, "meta has no valid format version")
	r.require(head.Dim >= 1 && head.Dim < array.MaxValues, "meta gives a size of %d", head.Dim)
	r.require(len(head.Classes) == len(head.Labels), "meta has %d class names for %d labels", len(head.Classes), len(head.Labels))
	r.check("meta", head.checkPreprocessing())
	return head
}

// count returns a parameter that is a whole number from 0 to most.
func (r *reader) count(head meta, name string, most int) int {
	v := head.Parameters[name]
	r.require(v >= 0 && v <= float64(most) && v == math.Trunc(v), "meta gives %v for %s, which can be at most %d", v, name, most)
	return int(v)
}

func (r *reader) learner(head meta, e *kernels.Engine) *learner.Learner {
	spec, ok := learner.Find(head.Method)
	r.require(ok, "its method %q is unknown; a newer spdkit may have it", head.Method)
	r.require(slices.Contains(spec.Kinds(), kinds[head.Kind]), "%s does not take data of kind %q", spec.Name, head.Kind)
	l := spec.New(e, method.Params{})
	l.Classes = len(head.Classes)
	fromPairs := head.Classifier == nil && spec.Rule == learner.LDA
	size := r.maps(l, head, fromPairs)
	switch {
	case spec.Rule != "" && !fromPairs:
		r.classifier(l, head.Classifier, size)
	case l.Classes > 0:
		l.Labels = r.ints("gallery_labels", anySize)
		classes, _ := kernelfit.Classes(l.Labels)
		r.checkClasses(classes, l.Classes)
		l.Neighbors = max(1, r.count(head, "neighbors", len(l.Labels)))
		if spec.Input == learner.Vectors || fromPairs {
			l.Gallery.Points = r.matrix("gallery", len(l.Labels), size)
			break
		}
		l.Gallery.Matrices = r.collection("gallery", len(l.Labels), size)
		if spec.Input == learner.Matrices {
			r.check("gallery", spd.Validate(context.WithoutCancel(r.ctx), l.Gallery.Matrices, spd.Options{Engine: e}))
		}
	}
	return l
}

// maps reads the learned maps, and returns the order or length of what they give.
func (r *reader) maps(l *learner.Learner, head meta, fromPairs bool) (size int) {
	order := head.Dim
	if head.Kind == Sets {
		order++
	}
	size = order
	var err error
	if l.Input == learner.Vectors && (l.Name != "euclid" || head.Parameters["rank"] != 0) {
		factor := r.matrix("factor", anySize, order)
		l.Linear, err = fixedrank.NewMetric(r.vector("centre", order), factor, l.Engine)
		r.check("factor", err)
		size, _ = factor.Dims()
	}
	if l.UsesLEML {
		q, err := linalg.BatchOf(r.matrix("Q", order, order))
		r.check("Q", err)
		l.LEML, err = leml.NewMetric(q.At(0), l.Engine)
		r.check("Q", err)
		if l.Rank = r.count(head, "rank", order); l.Rule != "" {
			size = cmp.Or(l.Rank, order)
			l.Map = mat.DenseCopyOf(r.matrix("W", order, size).T())
		}
	}
	if fromPairs {
		l.Basis = r.collection("training", anySize, order)
		l.Kernel.Offset = r.vector("offset", anySize)
		size = len(l.Kernel.Offset)
		l.Kernel.Coef = r.matrix("coef", l.Basis.Len(), size)
	}
	return size
}

func (r *reader) classifier(l *learner.Learner, head *classifierMeta, order int) {
	r.require(head != nil && head.Kind == l.Rule && head.Logs == (l.Input == learner.Logs), "meta has no classifier that suits %s", l.Name)
	s := fitted.State{
		Params:   head.Params,
		Labels:   r.ints("classifier_labels", anySize),
		Matrices: r.collection("classifier_matrices", anySize, order),
		Arrays:   map[string]*mat.Dense{},
	}
	for _, name := range head.Arrays {
		r.require(s.Arrays[name] == nil, "meta lists the array %q twice", name)
		s.Arrays[name] = r.matrix("classifier_"+name, anySize, anySize)
	}
	restored, err := fitted.Restore(s, l.Engine)
	r.check("classifier", err)
	l.Classifier = restored.(classify.Classifier)
	r.checkClasses(l.Classifier.Classes(), l.Classes)
	if l.Input == learner.Matrices {
		l.Metric, err = spd.ParseMetric(head.Metric)
		r.check("classifier", err)
	}
}

// checkClasses requires the distinct, ascending classes to be 0 to n−1.
func (r *reader) checkClasses(classes []int, n int) {
	r.require(n >= 2 && len(classes) == n && classes[0] == 0 && classes[n-1] == n-1, "its labels do not match its %d class names", n)
}
