package table

import (
	"bufio"
	"bytes"
	"regexp"
	"slices"
	"strings"
)

var (
	separatorLine = regexp.MustCompile(`^(?i)sep=([,;|\t])$`) // Excel's own hint.
	comment       = regexp.MustCompile(`^ *#( |$)`)
	otherMark     = regexp.MustCompile(`[;|]|,\s|\s,|,\S*,|,\S*\.|\.\S*,`) // Anything but a decimal comma.
	quoted        = regexp.MustCompile(`"[^"]*"`)
	rowName       = regexp.MustCompile(`^"\d+"([,; \t]"[^"]*")*[,; \t]-?\d`)
)

// isBlank is true of the spaces that part cells. A no-break space parts thousands.
func isBlank(r rune) bool { return r == ' ' || r == '\t' }

// findSeparator takes, of the separators that most lines have, tabs, or spaces, or else the one that
// gives the most numbers. Commas lose a tie, since they may be decimal marks. It judges by a few lines some way
// down, since the first may be titles. It also sets t.RowNames.
func (t *Table) findSeparator(lines *bufio.Scanner) {
	const searched, judged, longest = 50, 9, 1 << 12
	var sample []string
	for len(sample) < searched && lines.Scan() {
		line := lines.Bytes()
		if hint := separatorLine.FindSubmatch(line); hint != nil {
			t.Separator = rune(hint[1][0])
			return
		}
		if len(line) > longest {
			line = line[:max(0, bytes.LastIndexAny(line[:longest], "\t; |,"))]
		}
		if !comment.Match(line) && len(bytes.TrimSpace(line)) > 0 {
			t.RowNames = rowName.Match(line)
			sample = append(sample, quoted.ReplaceAllString(strings.TrimSpace(string(line)), "0"))
		}
	}
	t.Separator = ','
	mostLines, mostNumbers := 0, -1
	for _, c := range "\t; |," {
		last := sample[max(0, len(sample)-judged):]
		votes, numbers := 0, 0
		for _, line := range last {
			cells := strings.Split(line, string(c))
			if c == ' ' {
				cells = strings.FieldsFunc(line, isBlank)
			}
			n := len(slices.DeleteFunc(slices.Clone(cells), func(s string) bool { return !IsNumber(strings.TrimSpace(s)) }))
			// Spaces must part numbers, since "class 1" is one label.
			if numbers += n; len(cells) > 1 && (c != ' ' || n > 1 && !otherMark.MatchString(line)) {
				votes++
			}
		}
		if votes == 0 || 2*votes < len(last) {
			continue
		}
		// A header has the separator, but not a bar that is part of the labels, nor a decimal comma.
		lines := len(slices.DeleteFunc(slices.Clone(sample), func(line string) bool { return !strings.ContainsRune(line, c) }))
		better := numbers > mostNumbers && lines >= mostLines && c != ' ' && t.Separator != ' '
		if mostNumbers < 0 || t.Separator != '\t' && better || strings.ContainsRune("| ", t.Separator) && lines > mostLines {
			t.Separator, mostLines, mostNumbers = c, lines, numbers
		}
	}
}
