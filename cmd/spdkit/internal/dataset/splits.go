package dataset

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spdkit/spdkit/internal/format/table"
)

// ReadSplits reads a file with one row for each split, listing its gallery
// items from 0. Each split it returns holds distinct items below n, in file
// order, and leaves at least one probe.
func ReadSplits(ctx context.Context, path string, n int, warn func(string)) ([][]int, error) {
	t, err := readRows(ctx, path)
	if err != nil {
		return nil, inFile(path, err)
	}
	splits, err := parseSplits(t, n, (&Options{Warn: warn}).warner(path))
	if err != nil {
		return nil, inFile(path, err)
	}
	return splits, nil
}

func parseSplits(t *table.Table, n int, warn warnFunc) ([][]int, error) {
	header, body := splitHeader(t)
	if body == nil {
		return nil, errors.New("has no rows of numbers; give one row for each split, listing its gallery items from 0")
	}
	// The first items could be a gallery too, so it takes a table as wide as they are to make them a header.
	if top := body[0].Cells; header == nil && len(body) > 1 && len(top) > 2 && numbersColumns(top) &&
		len(top) == len(slices.MaxFunc(body[1:], func(a, b table.Row) int { return len(a.Cells) - len(b.Cells) }).Cells) && (len(body) > 2 || 2*len(top) != n) {
		warn("reading line %d as the numbers of the columns; if it is a split, move it down or put a header above it", body[0].Line)
		body = body[1:]
	}
	first := 0
	if names := columnOf(body, 0); len(body) > 1 && !slices.ContainsFunc(names, table.IsNumber) || len(header) > 0 && (isIDName(header[0]) || named("", "split", "fold", "repeat")(header[0])) {
		first = 1
	}
	splits := make([][]int, len(body))
	for i, row := range body {
		seen := map[int]bool{}
		for column := first; column < len(row.Cells); column++ {
			item, err := itemAt(t, row, column, n)
			if err != nil {
				return nil, err
			}
			if seen[item] {
				return nil, fmt.Errorf("line %d lists item %d twice; a row lists the gallery items of one split", row.Line, item)
			}
			seen[item], splits[i] = true, append(splits[i], item)
		}
		if len(seen) == 0 || len(seen) == n {
			return nil, fmt.Errorf("line %d puts %d of the %d items in the gallery; a split needs a gallery and probes", row.Line, len(seen), n)
		}
	}
	if len(splits) > 1 && !slices.ContainsFunc(splits, func(s []int) bool { return len(s) > 1 }) {
		return nil, errors.New("has one item on each line; list all the gallery items of a split in one row")
	}
	return splits, nil
}

// itemAt returns the index of one of n items.
func itemAt(t *table.Table, row table.Row, column, n int) (int, error) {
	v, err := t.Number(row, column)
	if err != nil {
		return 0, err
	}
	if v != math.Trunc(v) || v < 0 || v >= float64(n) {
		return 0, fmt.Errorf("line %d, column %d: there is no item %.40s; the %d items count from 0 to %d", row.Line, column+1, row.Cells[column], n, n-1)
	}
	return int(v), nil
}
