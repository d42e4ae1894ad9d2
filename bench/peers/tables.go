package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spdkit/spdkit/bench/internal/peak"
)

func duration(seconds float64) string {
	for _, unit := range []string{"s", "ms", "µs"} {
		if seconds >= 0.9995 {
			return fmt.Sprintf("%.3g %s", seconds, unit)
		}
		seconds *= 1000
	}
	return fmt.Sprintf("%.3g ns", seconds)
}

func (r *result) time(name string) string {
	if r.times[name] == nil {
		return ""
	}
	return duration(r.seconds(name) / float64(max(r.Items, 1)))
}

func (r *result) timeAndSpread(name string) string {
	return fmt.Sprintf("%s ±%.0f%%", r.time(name), 100*r.spread(name))
}

// versus is the table of one of our back ends against the faster peer.
func versus(results []*result, ours string, peers []*contestant) string {
	top := peak.GFLOPS(ours)
	text := fmt.Sprintf("| Row | Work | `%s` | Peer | Times as fast | Against gonum | Of peak |\n|---|---|--:|--:|--:|--:|--:|\n", ours)
	for _, r := range results {
		peer := r.fastest(peers)
		if peer == "" {
			text += fmt.Sprintf("| %s | %s | %s | fails | | | |\n", r.ID, r.Name(), r.timeAndSpread(ours))
			continue
		}
		speedUp := r.seconds(peer) / r.seconds(ours)
		name, theirs, ratio, gonum, share := r.Name(), r.timeAndSpread(peer)+", "+peer, fmt.Sprintf("%.3g", speedUp), "", ""
		if r.Peer == "" {
			theirs, ratio = "G = "+theirs, fmt.Sprintf("takes %.3g G", 1/speedUp)
		}
		if r.note != "" {
			name += " (" + r.note + ")"
		}
		if r.differs {
			theirs += ", †"
		}
		if r.times["gonum"] != nil {
			gonum = fmt.Sprintf("%.1f", r.seconds("gonum")/r.seconds(ours))
		}
		if r.Flops > 0 && top > 0 {
			share = fmt.Sprintf("%.0f%%", 100*r.Flops/r.seconds(ours)/1e9/top/float64(r.Threads))
		}
		text += "| " + strings.Join([]string{r.ID, name, r.timeAndSpread(ours), theirs, ratio, gonum, share}, " | ") + " |\n"
	}
	text += "\n"
	if top > 0 {
		text += fmt.Sprintf("The measured peak of one core is %.1f GFLOP/s.\n", top)
	}
	for _, c := range peers {
		text += c.name + " stands for " + c.version + ".\n"
	}
	return text + "\n"
}

// others is the table of the bystanders.
func others(results []*result) string {
	text := "| Row | Work | `go` | `openblas` | gonum |\n|---|---|--:|--:|--:|\n"
	for _, r := range results {
		if r.times["go"] != nil {
			text += "| " + strings.Join([]string{r.ID, r.Name(), r.time("go"), r.time("openblas"), r.time("gonum")}, " | ") + " |\n"
		}
	}
	return text
}

// rewrite replaces what stands between <!-- name --> and <!-- end --> in a file.
func rewrite(path string, sections map[string]string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	marked := regexp.MustCompile(`(?s)<!-- (\w+) -->\n.*?<!-- end -->`)
	return os.WriteFile(path, marked.ReplaceAllFunc(content, func(old []byte) []byte {
		name := string(marked.FindSubmatch(old)[1])
		if text, ok := sections[name]; ok {
			return fmt.Appendf(nil, "<!-- %s -->\n%s<!-- end -->", name, text)
		}
		return old
	}), 0o666)
}
