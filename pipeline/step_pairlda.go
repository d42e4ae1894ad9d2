package pipeline

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/linalg"
)

var pairLDAStep = &step{
	name: "pairlda", from: anyFlat, to: Vectors, learns: fromLabelsOrPairs, logs: always,
	help: "Discriminant features from pairs. With knn, it is what lda becomes on pairs.",
	new:  func(s setting) learner { return &pairLDA{projection{setting: s}} },
}

type pairLDA struct{ projection }

func (s *pairLDA) fit(ctx context.Context, x Items, t *training) error {
	pairs := t.Pairs
	if pairs == nil {
		pairs = pairing.Draw(t.Labels, 100_000, pairing.Floyd(rand.New(rand.NewPCG(t.seed, 0))))
	}
	return s.learn(ctx, x, func(w *linalg.Workspace, gram *mat.Dense) (kernel.Map, error) {
		return kernel.FitPairLDA(ctx, w, gram, pairs, 0)
	})
}

func (s *pairLDA) arrays(a *archive) { s.move(a, anySize) }

func (s *pairLDA) transform(ctx context.Context, x Items) (out Items, err error) {
	out.Vectors, err = s.outputs(ctx, x)
	return out, err
}

func (s *pairLDA) reshape(out *Shape) { out.Dim = len(s.Offset) }
