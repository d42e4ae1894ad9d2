package table

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
)

// Writer writes comma-separated UTF-8.
type Writer struct {
	csv   *csv.Writer
	cells []string
}

// NewWriter returns a Writer on w. Call Flush after the last row.
func NewWriter(w io.Writer) *Writer { return &Writer{csv: csv.NewWriter(w)} }

// Row writes the text cells and then the numbers, which read back exactly. Text
// that a spreadsheet would run as a formula gets a leading apostrophe; text that
// is a plain number, such as the class name "-1", is left as it is.
func (w *Writer) Row(text []string, numbers []float64) error {
	w.cells = w.cells[:0]
	for _, s := range text {
		if isFormula(s) {
			s = "'" + s
		}
		w.cells = append(w.cells, s)
	}
	for _, v := range numbers {
		w.cells = append(w.cells, strconv.FormatFloat(v, 'g', -1, 64))
	}
	return w.csv.Write(w.cells)
}

// Flush writes what is buffered and returns the first error met.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

func isFormula(s string) bool {
	s = strings.TrimSpace(s)
	_, number := plain(s, Point)
	return strings.IndexAny(s, "=+-@") == 0 && (!number || strings.ContainsAny(s, "iI"))
}
