package main

import (
	"errors"
	"fmt"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/pipeline"
)

// loadModel reads a model, and warns of image flags that disagree with it.
func (a *app) loadModel(path string, images imageFlags) (*model.Model, error) {
	m, err := model.Load(a.ctx, path, model.LoadOptions{Engine: a.engine})
	if err != nil {
		return nil, err
	}
	const reason = "the model prepares images as when it was fitted"
	p := m.Preprocessing()
	if height, width, err := dataset.ParseSize(images.Size); err != nil || height != p.Height || width != p.Width {
		a.ignore(reason, "size")
	}
	if images.Equalize != p.Equalize {
		a.ignore(reason, "equalize")
	}
	if images.Mirror != p.Mirror {
		a.ignore(reason, "mirror")
	}
	return m, nil
}

// loadFor reads data and prepares it as the training data of m was.
func (a *app) loadFor(m *model.Model, path string, flags dataFlags, opts dataset.Options) (*dataset.Data, error) {
	fitted := m.Preprocessing()
	opts.Fitted, opts.Prefer = &fitted, m.Kind()
	opts.Columns, opts.Plain = m.Columns(), m.Has(pipeline.DropsMean)
	if opts.WantGroups = m.Has(pipeline.UsesGroups); !opts.WantGroups {
		a.ignore("the model has no step that uses groups", "groups")
	}
	d, err := a.load(path, flags, imageFlags{}, opts)
	if err != nil {
		return nil, err
	}
	if d.Kind == opts.Prefer && d.Dim != m.Dim() {
		return nil, fmt.Errorf("%s: holds %s, but the model takes those %s", path, describe(d), itemSize(d.Kind, m.Dim(), fitted))
	}
	return d, nil
}

// blameUse names whichever of a model and its data an error is about.
func blameUse(modelPath, dataPath string, d *dataset.Data, err error) error {
	if errors.Is(err, model.ErrMethod) {
		return fmt.Errorf("%s: %w", modelPath, err)
	}
	return blame(dataPath, d, err)
}
