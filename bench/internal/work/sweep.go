package work

import (
	"slices"

	"github.com/spdkit/spdkit/spd"
)

// Orders are those of the sweep, and FamilyOrders those at which it has every family too.
var (
	Orders       = []int{2, 3, 4, 8, 16, 22, 32, 64, 96, 128, 192, 401, 960}
	FamilyOrders = []int{3, 22, 64, 401}
)

// Sweep returns every function, decomposition and metric at order n, alone and in a batch. At the
// FamilyOrders, each on many matrices, or on one large one, is followed by itself on every family that it takes.
// eth80 is the path of eth80.npz, beside whose folder lies bci. Real matrices that are not there are left out.
func Sweep(n int, eth80 string) (rows []Row) {
	// Batches hold about equal work, and end where one matrix is work enough.
	many, set := max(1, min(1<<17/(n*n), 4000)), min(1<<10/n, 64)
	add := func(families bool, some ...Row) {
		for _, row := range some {
			rows = append(rows, row)
			for _, f := range familiesAt(n, eth80) {
				if families && row.matrices > 0 && (row.singular || !f.singular) {
					rows = append(rows, row.of(f))
				}
			}
		}
	}
	for _, count := range slices.Compact([]int{1, many}) {
		for _, f := range functions {
			add(count == many, function(f, count, n))
		}
		add(count == many, eigen(count, n, true), eigen(count, n, false), cholesky(count, n), logDets(count, n), tangents(max(count, 2), n))
		add(false, congruences(count, n), covariancesOf(max(1, count/8), 4*n+20, n))
	}
	for _, m := range spd.Metrics() {
		add(many == 1, distance(m, n))
		if set > 2 {
			add(true, itemDistances(m, max(2, many/2), n), distances(m, set, n))
		}
		if m != spd.Thompson && m != spd.KL && set > 2 {
			add(true, mean(m, set, n))
		}
		if m == spd.Riemann || m == spd.LogEuclid || m == spd.Wasserstein || m == spd.LogChol || m == spd.Euclid {
			add(many == 1, geodesic(m, n))
			if set > 2 {
				add(true, geodesics(m, max(2, many/2), n))
			}
		}
	}
	return rows
}
