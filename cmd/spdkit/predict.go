package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/model"
)

type predictCmd struct {
	Model  string `arg:"" help:"A model saved by fit."`
	Data   string `arg:"" help:"Items like those that it was fitted to. A folder may also be one set, or hold sets."`
	Output string `short:"o" placeholder:"FILE" help:"Write to a .csv, .npz or .mat file. The default is CSV on standard output."`
	groupsFlag
	dataFlags  `group:"Reading data:"`
	imageFlags `group:"Images (the model's settings apply):"`
}

func (predictCmd) Help() string {
	return examples("predict model.npz new-videos/ -o labels.csv", "predict model.npz trials.npy --json")
}

// predictions is the JSON result of predict.
type predictions struct {
	Output      string       `json:"output,omitempty"`
	Classes     []string     `json:"classes"`
	Meaning     string       `json:"meaning"`            // Of the scores.
	Accuracy    *float64     `json:"accuracy,omitempty"` // If the data has labels.
	Predictions []prediction `json:"predictions"`
}

type prediction struct {
	Item   string    `json:"item"`
	Label  string    `json:"label"`
	Scores []float64 `json:"scores"`
}

func (c *predictCmd) Run(a *app) error {
	if err := checkTable(c.Output, "labels and scores"); err != nil {
		return err
	}
	m, err := a.loadModel(c.Model, c.imageFlags)
	if err != nil {
		return err
	}
	d, items, err := a.loadFor(m, c.Data, c.dataFlags, c.with(dataset.Options{SpareLabels: true}))
	if err != nil {
		return err
	}
	result := predictions{Output: c.Output, Classes: m.Classes()}
	err = a.inParts("predicting", items, d.N, func(first int, part model.Data) error {
		p, err := m.Predict(a.ctx, part)
		if err != nil {
			return err
		}
		result.Meaning = p.Meaning
		for i, label := range p.Names {
			result.Predictions = append(result.Predictions, prediction{d.Name(first + i), label, p.Scores.RawRowView(i)})
		}
		return nil
	})
	if err != nil {
		return blameUse(c.Model, c.Data, d, err)
	}
	if d.Labels != nil {
		result.check(a, d)
	}
	if err := c.write(a, result); err != nil {
		return err
	}
	return a.print(result, func(io.Writer) {})
}

// check compares the predictions with the labels of d.
func (p *predictions) check(a *app, d *dataset.Data) {
	right := 0
	for i, row := range p.Predictions {
		if d.Classes[d.Labels[i]] == row.Label {
			right++
		}
	}
	if i := slices.IndexFunc(d.Classes, func(class string) bool { return !slices.Contains(p.Classes, class) }); i >= 0 {
		a.warn(fmt.Sprintf("the data has labels that the model does not know, such as %q", d.Classes[i]))
	}
	p.Accuracy = new(100 * float64(right) / float64(d.N))
	a.note("%d of %d agree with the data's own labels (%.2f%%)", right, d.N, *p.Accuracy)
}

func (c *predictCmd) write(a *app, result predictions) error {
	var items, labels []string
	var scores []float64
	for _, row := range result.Predictions {
		items, labels, scores = append(items, row.Item), append(labels, row.Label), append(scores, row.Scores...)
	}
	header := []string{"item", "label"}
	for _, class := range result.Classes {
		header = append(header, "score_"+class)
	}
	return a.saveTable(c.Output, header, len(items), func(i int) ([]string, []float64) { return []string{items[i], labels[i]}, result.Predictions[i].Scores },
		dataset.Strings("item", items), dataset.Strings("label", labels),
		dataset.Numbers("scores", scores, len(items), len(result.Classes)), dataset.Strings("classes", result.Classes))
}
