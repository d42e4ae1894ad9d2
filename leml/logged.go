package leml

import (
	"context"
	"errors"
	"fmt"

	"github.com/spdkit/spdkit/linalg"
)

// checkLogged refuses matrices that look as if their logarithms were never taken.
// Logarithms are positive definite only if every eigenvalue exceeded 1, and those that
// package linalg or spd took say what they are.
func checkLogged(ctx context.Context, w *linalg.Workspace, logs linalg.Collection) error {
	if logs.Logged() {
		return nil
	}
	// The first matrix usually settles it.
	for _, some := range []linalg.Collection{logs.Range(0, 1), logs} {
		if err := w.Check(ctx, linalg.Log, some); errors.As(err, new(*linalg.MatrixError)) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return fmt.Errorf("%w: all %d are positive definite; take their logarithms with linalg.Log or EmbedOptions.Log, "+
		"or set Options.Logged if they are logarithms already", ErrNotLogged, logs.Len())
}
