package partition

import (
	"fmt"
	"strconv"
)

// Measurements returns a warning if the labels of n items, which have these distinct names, look like
// measurements: all are numbers, and there are more than a quarter as many as items. Two never do.
func Measurements(classes []string, n int) (warnings []string) {
	for _, name := range classes {
		if _, err := strconv.ParseFloat(name, 64); err != nil {
			return nil
		}
	}
	if len(classes) <= max(2, n/4) {
		return nil
	}
	return []string{fmt.Sprintf("the labels are %d different numbers for %d items, and look like measurements; "+
		"every step classifies, so each number is taken as a class of its own, and their order is ignored", len(classes), n)}
}
