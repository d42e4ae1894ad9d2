package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spdkit/spdkit/internal/format/table"
)

// Pair says whether items A and B are of the same class.
type Pair struct {
	A, B int
	Same bool
	Fold int // From 0, in the order of the file's fold names. 0 if it has none.
}

// ReadPairs reads a table of a, b, same and optionally fold, about n items. It
// also returns the number of folds, which is 0 without that column. With a
// header, the columns may come in any order and among others.
func ReadPairs(ctx context.Context, path string, n int) (pairs []Pair, folds int, err error) {
	t, err := readRows(ctx, path)
	if err == nil {
		pairs, folds, err = parsePairs(t, n)
	}
	if err != nil {
		return nil, 0, inFile(path, err)
	}
	return pairs, folds, nil
}

func parsePairs(t *table.Table, n int) ([]Pair, int, error) {
	header, body := splitHeader(t.Rows)
	if body == nil {
		return nil, 0, errors.New("has no pairs; give rows of a,b,same and optionally fold")
	}
	a, b, same, fold := 0, 1, 2, -1
	if header != nil {
		find := func(name string) int { return slices.IndexFunc(header, named(name)) }
		a, b, same, fold = find("a"), find("b"), find("same"), find("fold")
		if min(a, b, same) < 0 {
			return nil, 0, fmt.Errorf("has the headings %s; they must include a, b and same", some(header))
		}
	} else if len(body[0].Cells) > 3 {
		fold = 3
	}
	pairs := make([]Pair, len(body))
	for i, row := range body {
		if width := max(len(header), same+1, fold+1); len(row.Cells) > width {
			return nil, 0, fmt.Errorf("line %d has %d columns, not %d; give a,b,same and optionally fold", row.Line, len(row.Cells), width)
		}
		var err error
		if pairs[i].A, err = itemAt(t, row, a, n); err != nil {
			return nil, 0, err
		}
		if pairs[i].B, err = itemAt(t, row, b, n); err != nil {
			return nil, 0, err
		}
		answer := canonical(cell(row, same))
		pairs[i].Same = meansSame(answer)
		if !pairs[i].Same && !meansDifferent(answer) {
			return nil, 0, fmt.Errorf("line %d, column %d: same is %.40q; use 1 or 0", row.Line, same+1, answer)
		}
		if fold >= 0 && cell(row, fold) == "" {
			return nil, 0, fmt.Errorf("line %d has no fold; fill it in", row.Line)
		}
	}
	if fold < 0 {
		return pairs, 0, nil
	}
	folds, names := index(columnOf(body, fold))
	for i := range pairs {
		pairs[i].Fold = folds[i]
	}
	return pairs, len(names), nil
}

var (
	meansSame      = named("1", "true", "yes", "same")
	meansDifferent = named("0", "-1", "false", "no", "different")
)
