package spd

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/linalg"
)

// cells is the quick formula of a table, for a symmetric metric. Each matrix of one collection is
// turned into a row of plain numbers, once, and meets the other's matrices in lanes.
type cells struct {
	// row stores what the others take of a matrix, if that is not the matrix itself.
	row func(w *single.Workspace, dst view, p single.Precision, a view) *single.Flaw
	// column does the like for a group, if it is set.
	column func(g *lanes.Group) lanes.Matrix
	// fast returns the raw values of row i and a group, whose b it must keep. It closes the lanes
	// where they have lost digits, and careful returns NaN there.
	fast    func(g *lanes.Group, t *block, i int, row []float64, b lanes.Matrix) lanes.Vector
	careful func(w *single.Workspace, t *block, i, j int, row, b view) float64
}

// block is some rows of a table in progress. Its operation has an item for each column.
type block struct {
	*operands
	*cells
	rows               []float64
	first, count, skip int // its rows, and the columns that it leaves out
}

// table fills dst, or for one collection its upper triangle.
func (c *cells) table(o *operands, ctx context.Context, w *linalg.Workspace, dst *mat.Dense) error {
	x, y, err := o.batches(ctx, w)
	if err != nil {
		return err
	}
	raw, d, progress := dst.RawMatrix(), x.Dim(), w.Progress
	down, across := raw.Stride, 1
	if x.Len() > y.Len() { // Lanes are filled from the larger collection.
		o, x, y, down, across = &operands{o.geometry, y, x, false, o.ofB, o.ofA}, y, x, across, down
	}
	defer core(w).Release(core(w).Mark())
	// A block of rows stays in the L2 cache while each group meets all of them.
	height := min(x.Len(), max(1, 1<<15/(d*d)))
	t := &block{operands: o, cells: c, rows: core(w).Floats(height * d * d)}
	for w.Progress = nil; t.first < x.Len(); t.first += height {
		t.count = min(height, x.Len()-t.first)
		if o.same {
			t.skip = t.first + 1
		}
		for i := range t.count {
			if c.row == nil {
				copy(t.rows[i*d*d:], item(x, t.first+i))
			} else if f := c.row(core(w), square(d, t.rows[i*d*d:]), single.Precision(x.Precision()), viewOf(x, t.first+i)); f != nil {
				return f.Err()
			}
		}
		if t.skip < y.Len() {
			columns := lanes.Array{Data: raw.Data[t.first*down+t.skip*across:], Rows: t.count, Cols: 1, Stride: down, Step: across}
			args := lanes.Args{In: arrays{arrayOf(y.Slice(t.skip, y.Len()))}, Out: arrays{columns}, With: t, Weight: t.count}
			if err := lanes.Map(ctx, core(w), &columnOfTable, y.Len()-t.skip, &args); err != nil {
				return err
			}
		}
		if progress != nil {
			progress(t.first+t.count, x.Len())
		}
	}
	return nil
}

// wanted returns how many of the block's rows are wanted in a column.
func (t *block) wanted(column int) int {
	if t.same {
		return min(t.count, column-t.first)
	}
	return t.count
}

var columnOfTable = lanes.Op{
	Fast: func(g *lanes.Group) {
		t, size, w := g.With.(*block), g.Order()*g.Order(), g.Workspace()
		load := t.column
		if load == nil {
			load = func(g *lanes.Group) lanes.Matrix { return g.Load(0) }
		}
		b := g.Filled(load(g))
		for i, mark := 0, w.Mark(); i < t.wanted(t.skip+g.Index(0)+g.Lanes()-1); i++ {
			g.StoreEntry(0, i, t.fast(g, t, t.first+i, t.rows[i*size:][:size], b))
			w.Release(mark)
		}
	},
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		t, d, j := it.With.(*block), it.In[0].Cols, it.With.(*block).skip+it.Index
		for i, mark := 0, w.Mark(); i < t.wanted(j); i++ {
			it.Output(0).Row(i)[0] = t.careful(w, t, t.first+i, j, square(d, t.rows[i*d*d:]), it.Input(0))
			w.Release(mark)
		}
		return nil
	},
}
