package model

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/atomicfile"
	"github.com/spdkit/spdkit/internal/format/npy"
)

// formatVersion is the newest. It adds only LEML's compact Q to the one before, which every other file
// has, so that older releases still read those.
const formatVersion, usualVersion = 3, 2

// meta is the JSON in a file. docs/models.md describes it and the arrays.
type meta struct {
	Version       int                `json:"format_version"`
	Method        string             `json:"method"`
	Steps         string             `json:"steps"`
	Kind          Kind               `json:"kind"`
	Dim           int                `json:"dim"`
	Units         []float64          `json:"units,omitempty"` // Of the features of sets, if they are unlike.
	Columns       []string           `json:"columns,omitempty"`
	Parameters    map[string]float64 `json:"parameters"`
	Preprocessing Preprocessing      `json:"preprocessing"`
	Classes       []string           `json:"classes"`
	Labels        []int              `json:"labels"` // The caller's label for each class.
}

// Save replaces the file at path atomically: after an error, or if ctx ends, the
// old file is still whole.
func (m *Model) Save(ctx context.Context, path string) error {
	return atomicfile.Write(ctx, path, m.Write)
}

// Write writes what Save puts in a file.
func (m *Model) Write(dst io.Writer) error {
	arrays, err := m.fitted.Arrays()
	if err != nil {
		return err
	}
	about := m.about
	about.Version = usualVersion
	if _, compact := arrays["Q_scalars"]; compact {
		about.Version = formatVersion
	}
	text, err := json.Marshal(about)
	if err != nil {
		return err
	}
	archive := npy.NewArchiveWriter(dst)
	err = archive.Add("meta", &array.Array{Text: []string{string(text)}})
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		a := &array.Array{Shape: arrays[name].Shape, Float: arrays[name].Values}
		if arrays[name].Whole {
			for _, v := range a.Float {
				a.Int = append(a.Int, int64(v))
			}
			a.Float = nil
		}
		if err == nil {
			err = archive.Add(name, a)
		}
	}
	return cmp.Or(err, archive.Close())
}
