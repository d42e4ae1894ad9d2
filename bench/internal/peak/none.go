//go:build purego || !amd64

package peak

func loopOf(string) (loop func(turns int), lanes int) { return nil, 0 }
