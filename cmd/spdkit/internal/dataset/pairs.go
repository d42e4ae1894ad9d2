package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spdkit/spdkit/internal/format/table"
	"github.com/spdkit/spdkit/internal/pairing"
)

// ReadPairs reads a table of a, b, same and optionally fold, about n items. It
// also returns each pair's fold, from 0 in the order of their names, or nil without that column. With a
// header, the columns may come in any order and among others.
func ReadPairs(ctx context.Context, path string, n int) (pairs []pairing.Pair, folds []int, err error) {
	t, err := readRows(ctx, path)
	if err == nil {
		pairs, folds, err = parsePairs(t, n)
	}
	if err != nil {
		return nil, nil, inFile(path, err)
	}
	return pairs, folds, nil
}

func parsePairs(t *table.Table, n int) ([]pairing.Pair, []int, error) {
	header, body := splitHeader(t)
	if body == nil {
		return nil, nil, errors.New("has no pairs; give rows of a,b,same and optionally fold")
	}
	if header == nil && len(body) > 1 && len(body[0].Cells) > 2 && numbersColumns(body[0].Cells) {
		body = body[1:]
	}
	a, b, same, fold := 0, 1, 2, -1
	if len(header) > 3 && header[0] == "" && numbersColumns(header) {
		a, b, same, fold = 1, 2, 3, slices.Index(header, "3")
	} else if header != nil {
		find := func(name string) int { return slices.IndexFunc(header, named(name)) }
		a, b, same, fold = find("a"), find("b"), find("same"), find("fold")
		if min(a, b, same) < 0 {
			return nil, nil, fmt.Errorf("has the headings %s; they must include a, b and same", some(header))
		}
	} else if len(body[0].Cells) > 3 {
		fold = 3
	}
	pairs := make([]pairing.Pair, len(body))
	for i, row := range body {
		if width := max(len(header), same+1, fold+1); len(row.Cells) > width {
			return nil, nil, fmt.Errorf("line %d has %d columns, not %d; give a,b,same and optionally fold", row.Line, len(row.Cells), width)
		}
		var err error
		if pairs[i].I, err = itemAt(t, row, a, n); err != nil {
			return nil, nil, err
		}
		if pairs[i].J, err = itemAt(t, row, b, n); err != nil {
			return nil, nil, err
		}
		answer := canonical(cell(row, same))
		pairs[i].Same = meansSame(answer)
		if !pairs[i].Same && !meansDifferent(answer) {
			return nil, nil, fmt.Errorf("line %d, column %d: same is %.40q; use 1 or 0", row.Line, same+1, answer)
		}
		if fold >= 0 && cell(row, fold) == "" {
			return nil, nil, fmt.Errorf("line %d has no fold; fill it in", row.Line)
		}
	}
	if fold < 0 {
		return pairs, nil, nil
	}
	folds, _ := index(columnOf(body, fold))
	return pairs, folds, nil
}

var (
	meansSame      = named("1", "true", "yes", "same")
	meansDifferent = named("0", "-1", "false", "no", "different")
)
