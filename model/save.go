package model

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/atomicfile"
	"github.com/spdkit/spdkit/internal/format/npy"
	"github.com/spdkit/spdkit/internal/kernelfit/fitted"
	"github.com/spdkit/spdkit/internal/method/learner"
	"github.com/spdkit/spdkit/linalg"
)

const formatVersion = 1

// meta is the JSON in a file. docs/models.md describes it and the arrays.
type meta struct {
	Version int `json:"format_version"`
	description
	Classifier *classifierMeta `json:"classifier,omitempty"`
}

type classifierMeta struct {
	fitted.Params
	Arrays []string `json:"arrays"`
}

func (m *Model) classifierState() fitted.State { return fitted.StateOf(m.learner.Classifier) }

// Save replaces the file at path atomically: after an error, or if ctx ends, the
// old file is still whole.
func (m *Model) Save(ctx context.Context, path string) error {
	return atomicfile.Write(ctx, path, m.Write)
}

// Write writes what Save puts in a file.
func (m *Model) Write(dst io.Writer) error {
	l, w := m.learner, &writer{archive: npy.NewArchiveWriter(dst)}
	head := meta{Version: formatVersion, description: m.about}
	if l.Classifier != nil {
		s := m.classifierState()
		head.Classifier = &classifierMeta{s.Params, slices.Sorted(maps.Keys(s.Arrays))}
		w.ints("classifier_labels", s.Labels)
		w.collection("classifier_matrices", s.Matrices)
		for _, name := range head.Classifier.Arrays {
			w.matrix("classifier_"+name, s.Arrays[name])
		}
	}
	text, err := json.Marshal(head)
	if err != nil {
		return err
	}
	w.add("meta", &array.Array{Text: []string{string(text)}})
	if l.LEML != nil {
		w.matrix("Q", l.LEML.Q())
	}
	if l.Map != nil {
		w.matrix("W", l.Map.T())
	}
	if l.Linear != nil {
		w.vector("centre", l.Linear.Center())
		w.matrix("factor", l.Linear.Factor())
	}
	if l.Basis != nil {
		w.collection("training", l.Basis)
		w.matrix("coef", l.Kernel.Coef)
		w.vector("offset", l.Kernel.Offset)
	}
	if l.Labels != nil {
		w.ints("gallery_labels", l.Labels)
		w.features("gallery", l.Gallery)
	}
	return cmp.Or(w.err, w.archive.Close())
}

// writer adds arrays to an archive until one fails.
type writer struct {
	archive *npy.ArchiveWriter
	err     error
}

func (w *writer) add(name string, a *array.Array) {
	if w.err == nil {
		w.err = w.archive.Add(name, a)
	}
}

func (w *writer) vector(name string, values []float64) {
	w.add(name, &array.Array{Shape: []int{len(values)}, Float: values})
}

func (w *writer) ints(name string, values []int) {
	a := &array.Array{Shape: []int{len(values)}}
	for _, v := range values {
		a.Int = append(a.Int, int64(v))
	}
	w.add(name, a)
}

func (w *writer) matrix(name string, m mat.Matrix) {
	raw := mat.DenseCopyOf(m).RawMatrix()
	w.add(name, &array.Array{Shape: []int{raw.Rows, raw.Cols}, Float: raw.Data})
}

func (w *writer) features(name string, f learner.Features) {
	if f.Points != nil {
		w.matrix(name, f.Points)
	} else {
		w.collection(name, f.Matrices)
	}
}

// collection writes a batch as one array, and the low-rank form as four.
func (w *writer) collection(name string, c linalg.Collection) {
	if b, ok := c.(*linalg.Batch); ok {
		// Only the upper triangles count, but a file holds both.
		d, values := b.Dim(), slices.Clone(b.Data())
		for m := range slices.Chunk(values, d*d) {
			for i := range d {
				for j := range i {
					m[i*d+j] = m[j*d+i]
				}
			}
		}
		w.add(name, &array.Array{Shape: []int{b.Len(), d, d}, Float: values})
		return
	}
	var scalars, weights []float64
	var ranks []int
	for _, m := range c.(linalg.LowRanks) {
		a, s, _ := m.Parts()
		scalars, ranks, weights = append(scalars, a), append(ranks, len(s)), append(weights, s...)
	}
	bases := make([]float64, 0, len(weights)*c.Dim())
	for _, m := range c.(linalg.LowRanks) {
		_, _, basis := m.Parts()
		for k := range m.Rank() {
			bases = append(bases, basis.RawRowView(k)...)
		}
	}
	w.vector(name+"_scalars", scalars)
	w.ints(name+"_ranks", ranks)
	w.vector(name+"_weights", weights)
	w.add(name+"_bases", &array.Array{Shape: []int{len(weights), c.Dim()}, Float: bases})
}
