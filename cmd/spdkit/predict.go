package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/memory"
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
	d, err := a.loadFor(m, c.Data, c.dataFlags, c.with(dataset.Options{SpareLabels: true, InParts: true}))
	if err != nil {
		return err
	}
	result := predictions{Output: c.Output, Classes: m.Classes()}
	header := []string{"item", "label"}
	for _, class := range result.Classes {
		header = append(header, "score_"+class)
	}
	// A CSV file needs no prediction to be kept.
	keep, right := a.JSON || dataset.HoldsSeveral(c.Output) || c.Output == "", 0
	if keep {
		if err := memory.Check("holding the predictions", d.N, 30+3*len(result.Classes)); err != nil {
			return fmt.Errorf("%w; write them to a .csv file, without --json", err)
		}
	}
	predict := func(put func(text []string, numbers []float64) error) error {
		return blameUse(c.Model, c.Data, d, a.inParts("predicting", d, func(first int, part model.Data) error {
			p, err := m.Predict(a.ctx, part)
			for i := 0; err == nil && i < len(p.Names); i++ {
				row := prediction{d.Name(first + i), p.Names[i], p.Scores.RawRowView(i)}
				if result.Meaning = p.Meaning; d.Labels != nil && d.Classes[d.Labels[first+i]] == row.Label {
					right++
				}
				if keep {
					result.Predictions = append(result.Predictions, row)
				} else {
					err = put([]string{row.Item, row.Label}, row.Scores)
				}
			}
			return err
		}))
	}
	if !keep {
		err = a.saveTable(c.Output, header, predict)
	} else if err = predict(nil); err == nil {
		err = c.write(a, header, result)
	}
	if err != nil {
		return err
	}
	if d.Labels != nil {
		if i := slices.IndexFunc(d.Classes, func(class string) bool { return !slices.Contains(result.Classes, class) }); i >= 0 {
			a.warn(fmt.Sprintf("the data has labels that the model does not know, such as %q", d.Classes[i]))
		}
		result.Accuracy = new(100 * float64(right) / float64(d.N))
		a.note("%d of %d agree with the data's own labels (%.2f%%)", right, d.N, *result.Accuracy)
	}
	return a.print(result, func(io.Writer) {})
}

func (c *predictCmd) write(a *app, header []string, result predictions) error {
	var items, labels []string
	var scores []float64
	for _, row := range result.Predictions {
		items, labels, scores = append(items, row.Item), append(labels, row.Label), append(scores, row.Scores...)
	}
	return a.saveTable(c.Output, header, rowsOf(len(items), func(i int) ([]string, []float64) { return []string{items[i], labels[i]}, result.Predictions[i].Scores }),
		dataset.Strings("item", items), dataset.Strings("label", labels),
		dataset.Numbers("scores", scores, len(items), len(result.Classes)), dataset.Strings("classes", result.Classes))
}
