package model_test

import (
	"encoding/json"
	"errors"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/spd"
)

// Release 0.2.0 wrote these files and their scores, so nothing here may write them. It standardised
// the "loud" and "gap" channels, and not the "even" ones. Of the three trials to predict, the second
// has a dead channel and the third a loud one.
func TestVersion2FilesKeepTheirUnits(t *testing.T) {
	for _, name := range []string{"oas_even", "oas_loud", "ledoit-wolf_gap", "gaussian_loud", "erp_loud", "xdawn_even", "xdawn_loud"} {
		path := "testdata/v2/" + name
		m, err := model.Load(t.Context(), path+".npz", model.LoadOptions{})
		must(t, err)
		var want struct {
			Trials [][]float64
			Scores []float64
		}
		text, err := os.ReadFile(path + ".json")
		must(t, errors.Join(err, json.Unmarshal(text, &want)))
		var trials []*mat.Dense
		for _, values := range want.Trials {
			trials = append(trials, mat.NewDense(16, 4, values))
		}
		for _, span := range [][2]int{{0, 3}, {0, 1}, {1, 2}, {2, 3}} {
			p, err := m.Predict(t.Context(), model.Data{Sets: spd.SetsOf(trials[span[0]:span[1]]...)})
			must(t, err)
			if got := p.Scores.RawMatrix().Data; !floats.EqualApprox(got, want.Scores[2*span[0]:2*span[1]], 1e-9) {
				t.Errorf("%s gives trials %v the scores %v, and all had %v", name, span, got, want.Scores)
			}
		}
	}
}
