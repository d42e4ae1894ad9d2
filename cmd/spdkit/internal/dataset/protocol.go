package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/spdkit/spdkit/internal/format/table"
	"github.com/spdkit/spdkit/internal/pairing"
)

var (
	namesSplit     = named("split", "fold", "repeat", "repetition", "run", "id", "index", "name")
	numbersSplit   = regexp.MustCompile(`(?i)^(split|fold|repeat|resample)[ ._-]?\d+$`).MatchString
	meansSame      = named("1", "true", "yes", "same")
	meansDifferent = named("0", "-1", "false", "no", "different")
)

// ReadSplits reads a file with one row for each split, listing its gallery
// items from 0. Each split it returns holds distinct items below n, in file
// order, and leaves at least one probe.
func ReadSplits(ctx context.Context, path string, n int, warn func(string)) (splits [][]int, err error) {
	defer func() { err = inFile(path, err) }()
	s, err := readItems(ctx, path, namesSplit)
	if err != nil {
		return nil, err
	}
	// The first items could be a gallery too, so it takes a table as wide as they are to make them a header.
	if top := s.body[0]; len(s.body) > 1 && len(top.Cells) > 2 && len(top.Cells) == widthOf(s.body[1:]) && (len(s.body) > 2 || 2*len(top.Cells) != n) && s.numbered() {
		(&Options{Warn: warn}).warner(path)("reading line %d as the numbers of the columns; if it is a split, move it down or put a header above it", top.Line)
	}
	if len(s.header) > s.index && every(s.header[s.index:], numbersSplit) {
		return nil, errors.New("has a column for each split; transpose it, so that each row lists the gallery of one")
	}
	body, header := s.body, table.Row{Cells: s.header}
	if isIDName(header.Cell(0)) || !slices.ContainsFunc(columnOf(body, 0), table.IsNumber) {
		s.index = max(s.index, 1)
	}
	splits = make([][]int, len(body))
	for i, row := range body {
		seen := map[int]bool{}
		for column := s.index; column < len(row.Cells); column++ {
			if namesSplit(header.Cell(column)) {
				continue
			}
			item, err := s.itemAt(row, column, n)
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

// ReadPairs reads a table of a, b, same and optionally fold, about n items. It
// also returns each pair's fold, from 0 in the order of their names, or nil without that column. With a
// header, the columns may come in any order and among others.
func ReadPairs(ctx context.Context, path string, n int) (pairs []pairing.Pair, folds []int, err error) {
	defer func() { err = inFile(path, err) }()
	s, err := readItems(ctx, path, named("a", "b"))
	if err != nil {
		return nil, nil, err
	}
	s.numbered()
	a, b, same, fold := s.index, s.index+1, s.index+2, s.index+3
	header, body := s.header, s.body
	if header != nil && !numbersColumns(header) {
		find := func(name string) int { return slices.IndexFunc(header, named(name)) }
		a, b, same, fold = find("a"), find("b"), find("same"), find("fold")
		if min(a, b, same) < 0 {
			return nil, nil, fmt.Errorf("has the headings %s; they must include a, b and same", some(header))
		}
	} else if widthOf(body) <= fold {
		fold = -1
	}
	pairs = make([]pairing.Pair, len(body))
	for i, row := range body {
		if width := max(len(header), same+1, fold+1); len(row.Cells) > width {
			return nil, nil, fmt.Errorf("line %d has %d columns, not %d; give a,b,same and optionally fold", row.Line, len(row.Cells), width)
		}
		first, errA := s.itemAt(row, a, n)
		second, errB := s.itemAt(row, b, n)
		answer := canonical(row.Cell(same))
		pairs[i] = pairing.Pair{I: first, J: second, Same: meansSame(answer)}
		switch err := cmp.Or(errA, errB); {
		case err != nil:
			return nil, nil, err
		case !meansSame(answer) && !meansDifferent(answer):
			return nil, nil, fmt.Errorf("line %d, column %d: same is %.40q; use 1 or 0", row.Line, same+1, answer)
		case fold >= 0 && isMissing(row.Cell(fold)):
			return nil, nil, fmt.Errorf("line %d has no fold; fill it in", row.Line)
		}
	}
	if fold >= 0 {
		folds, _ = index(columnOf(body, fold))
	}
	return pairs, folds, nil
}

// readItems reads a table of the numbers of items. known is as in layoutOf.
func readItems(ctx context.Context, path string, known func(string) bool) (*layout, error) {
	in, err := openInput(ctx, path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	s, err := layoutOf(in, true, known)
	if err != nil {
		return nil, err
	}
	return s, s.FindMark(s.body[0].Line, slices.Repeat([]bool{true}, widthOf(s.body)))
}

// itemAt returns the index of one of n items.
func (s *layout) itemAt(row table.Row, column, n int) (int, error) {
	v, err := s.Number(row.Cell(column))
	if err != nil {
		return 0, fmt.Errorf("line %d, column %d %w", row.Line, column+1, err)
	}
	if v != math.Trunc(v) || v < 0 || v >= float64(n) {
		return 0, fmt.Errorf("line %d, column %d: there is no item %.40s; the %d items count from 0 to %d", row.Line, column+1, row.Cells[column], n, n-1)
	}
	return int(v), nil
}
