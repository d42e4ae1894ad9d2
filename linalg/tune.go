package linalg

import (
	"os"
	"strconv"
)

func tune(name string, v int) int {
	if x, err := strconv.Atoi(os.Getenv(name)); err == nil {
		return x
	}
	return v
}
