package dataset

import (
	"slices"
	"testing"

	"github.com/spdkit/spdkit/internal/shareddata"
)

func TestResearchData(t *testing.T) {
	for _, c := range []struct {
		path            string
		opts            Options
		kind            Kind
		n, dim, classes int
	}{
		{"virus", Options{}, Sets, 75, 400, 15},
		{"bci/A01.mat", Options{LabelVar: "Label"}, SPD, 576, 22, 4},
		{"vectors/arcene.mat", Options{}, Vectors, 200, 10000, 2},
		{"connectomes/train_FNC.csv", Options{Labels: shareddata.Path(t, "data/connectomes/train_labels.csv")}, SPD, 86, 28, 2},
		{"eth80/eth80.npz", Options{}, Sets, 80, 400, 8},
		{"yaleb/yaleb.npz", Options{}, Sets, 228, 400, 38},
	} {
		d := load(t, shareddata.Path(t, "data/"+c.path), c.opts)
		if d.Kind != c.kind || d.N != c.n || d.Dim != c.dim || len(d.Classes) != c.classes {
			t.Errorf("%s: %v, %d of %d, %d classes", c.path, d.Kind, d.N, d.Dim, len(d.Classes))
		}
	}
}

func TestCellsMatchArray(t *testing.T) {
	labels := ""
	for i := range 40 {
		labels += string(rune('a'+i/5)) + "\n"
	}
	all := load(t, shareddata.Path(t, "data/eth80/eth80.npz"), Options{})
	cells := load(t, shareddata.Path(t, "data/eth80/cells-v5.mat"),
		Options{Var: "ETH_train", Height: 20, Width: 20, Labels: written(t, "y.txt", labels)})
	if cells.N != 40 || len(cells.Classes) != 8 || cells.Preprocessing != all.Preprocessing {
		t.Fatalf("%d sets, %d classes, %+v", cells.N, len(cells.Classes), cells.Preprocessing)
	}
	var other []float64
	for i := range cells.N {
		set, found := cells.Sets().Set(nil, i), false
		for j := 0; j < all.N && !found; j++ {
			other = all.Sets().Set(other, j)
			found = slices.Equal(set, other)
		}
		if !found {
			t.Errorf("cell %d equals no set of the array", i)
		}
	}
}
