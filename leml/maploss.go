package leml

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
)

// term is a part of the map's loss, which depends on some of the items.
type term struct {
	items []int
	loss  lossFunc
}

// lossFunc returns a loss of the mapped items, which are the rows of y, and sets z to its derivative.
type lossFunc func(k *kernels.Workspace, z, y kernels.Matrix) float64

// neighbourLoss is share times the mean of −log Σ pᵢⱼ, over the items that have a neighbour of their class.
func neighbourLoss(labels []int, share float64) lossFunc {
	return func(k *kernels.Workspace, z, y kernels.Matrix) (loss float64) {
		n := len(labels)
		dist, slopes := mats.Zeros(n, n), mats.Zeros(n, n)
		mats.Centre(k, y)
		k.Gram(slopes, y)
		mean, counted := 0.0, 0.0
		for i := range n {
			for j, product := range slopes.Row(i) {
				dist.Row(i)[j] = slopes.Row(i)[i] + slopes.Row(j)[j] - 2*product
			}
			mean += floats.Sum(dist.Row(i)) / float64(n*(n-1))
		}
		// With q the probabilities within the class, ∂loss/∂Dᵢⱼ is (qᵢⱼ − pᵢⱼ)·10/μ, and a part through μ.
		through := 0.0
		for i, label := range labels {
			d, row := dist.Row(i), slopes.Row(i)
			nearest, kin := math.Inf(1), math.Inf(1)
			for j, v := range d {
				if j != i {
					if nearest = min(nearest, v); labels[j] == label {
						kin = min(kin, v)
					}
				}
			}
			if clear(row); math.IsInf(kin, 1) || !(mean > 0) {
				continue
			}
			// The two sums are each taken from their own nearest, so that neither underflows.
			all, own, gap := 0.0, 0.0, sharpness*(kin-nearest)/mean
			for j, v := range d {
				if j != i && labels[j] == label {
					row[j] = math.Exp(sharpness * (kin - v) / mean)
					own += row[j]
				} else if j != i {
					row[j] = math.Exp(sharpness * (nearest - v) / mean)
					all += row[j]
				}
			}
			shrink := math.Exp(-gap)
			all += shrink * own
			loss, counted = loss+gap+math.Log(all/own), counted+1
			for j := range row {
				if labels[j] == label {
					row[j] *= 1/own - shrink/all
				} else {
					row[j] /= -all
				}
			}
			through += k.Dot(row, d) / mean / float64(n*(n-1))
		}
		// The derivative by the items is the Laplacian of those slopes times them.
		for i := range n {
			row := dist.Row(i)
			for j := range row {
				row[j] = 2*through - slopes.Row(i)[j] - slopes.Row(j)[i]
			}
			row[i] -= floats.Sum(row)
		}
		scale := share / max(counted, 1)
		k.Mul(z, 2*scale*sharpness/cmp.Or(mean, 1), dist, y, 0)
		return scale * loss
	}
}

// pairLoss is the mean over each kind of pair of log(1 + exp(±10·(D/μ − 1))), averaged over the two kinds.
func pairLoss(pairs []Pair) lossFunc {
	counts := map[bool]float64{}
	for _, p := range pairs {
		counts[p.Same]++
	}
	return func(k *kernels.Workspace, z, y kernels.Matrix) (loss float64) {
		dist, slopes, weights := make([]float64, len(pairs)), make([]float64, len(pairs)), make([]float64, len(pairs))
		for c, p := range pairs {
			dist[c], weights[c] = k.SqDistance(y.Row(p.I), y.Row(p.J)), 0.5/counts[p.Same]
		}
		mean := cmp.Or(k.Dot(dist, weights), 1)
		for c, p := range pairs {
			sign := -1.0
			if p.Same {
				sign = 1
			}
			excess := sign * sharpness * (dist[c]/mean - 1)
			loss += weights[c] * (max(excess, 0) + math.Log1p(math.Exp(-math.Abs(excess))))
			slopes[c] = weights[c] * sign * sharpness / mean / (1 + math.Exp(-excess))
		}
		k.AddScaled(slopes, -k.Dot(slopes, dist)/mean, weights)
		n, _ := z.Dims()
		for i := range n {
			clear(z.Row(i))
		}
		gap := make([]float64, len(y.Row(0)))
		for c, p := range pairs {
			floats.SubTo(gap, y.Row(p.I), y.Row(p.J))
			k.AddScaled(z.Row(p.I), 2*slopes[c], gap)
			k.AddScaled(z.Row(p.J), -2*slopes[c], gap)
		}
		return loss
	}
}
