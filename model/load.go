package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/npy"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/pipeline"
)

// LoadOptions configure Load and Read. The zero value is the default.
type LoadOptions struct {
	// Engine runs the model. Nil is the default engine.
	Engine *kernels.Engine
}

// Load reads a model that Save wrote, checking all that its steps use. They must be registered.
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
		return nil, damaged("%v", err)
	}
	about, text, err := readMeta(archive)
	if err != nil {
		return nil, err
	}
	arrays := map[string]pipeline.Array{}
	for _, v := range archive.Variables() {
		arrays[v.Name] = pipeline.Array{Shape: v.Shape, Read: func() ([]float64, error) {
			if v.Text {
				return nil, errors.New("it holds text")
			}
			a, err := archive.Read(v.Name)
			if err != nil {
				return nil, fmt.Errorf("it %w", err)
			}
			return a.Floats(), nil
		}}
	}
	if about.Version == 1 {
		if err := migrate(ctx, &about, text, arrays, opts.Engine); errors.Is(err, ErrFormat) {
			return nil, err
		} else if err != nil {
			return nil, cmp.Or(ctx.Err(), damaged("%v", err))
		}
	}
	shape := pipeline.Shape{Kind: about.Kind, Dim: about.Dim, Units: about.Units, Width: about.Preprocessing.Width}
	if err := about.Preprocessing.check(shape); err != nil {
		return nil, damaged("meta: %v", err)
	}
	steps, err := pipeline.Parse(about.Steps)
	if errors.Is(err, pipeline.ErrUnknownStep) {
		// The file may be sound, so the words of ErrFormat are left out.
		return nil, fmt.Errorf("the model needs a newer spdkit, or a program that registers its steps%.0w: %w", ErrFormat, err)
	} else if err != nil {
		return nil, damaged("its steps, which a newer spdkit may have: %v", err)
	}
	fitted, err := steps.Restore(ctx, shape, len(about.Classes), arrays, opts.Engine)
	if err != nil {
		return nil, err
	}
	return &Model{about: about, fitted: fitted}, nil
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrFormat, fmt.Sprintf(format, args...))
}

// readMeta returns the meta of a file, and its JSON.
func readMeta(archive *npy.Archive) (about meta, text []byte, err error) {
	if !slices.ContainsFunc(archive.Variables(), func(v array.Info) bool { return v.Name == "meta" }) {
		return about, nil, damaged(`it has no "meta", so it may be data and not a model`)
	}
	a, err := archive.Read("meta")
	if err != nil {
		return about, nil, damaged(`"meta" %v`, err)
	} else if len(a.Text) != 1 {
		return about, nil, damaged(`"meta" is not one string`)
	}
	text = []byte(a.Text[0])
	switch err = json.Unmarshal(text, &about); {
	case about.Version > formatVersion: // It may give the other fields other types, so it is told first.
		err = fmt.Errorf("%w: it has format version %d, and this spdkit reads up to version %d; upgrade spdkit", ErrVersion, about.Version, formatVersion)
	case err != nil:
		err = damaged("meta: %v", err)
	case about.Version < 1:
		err = damaged("meta has no valid format version")
	case len(about.Classes) != len(about.Labels):
		err = damaged("meta has %d class names for %d labels", len(about.Classes), len(about.Labels))
	}
	return about, text, err
}
