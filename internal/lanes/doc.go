// Package lanes runs an operation on many small matrices, one in each SIMD lane.
//
// An [Op] is a formula written twice. Its fast side uses the vocabulary of [Group], which computes
// in all lanes at once and closes those whose matrices it cannot do well. Its careful side takes the
// items that are left, one at a time, with package single. [Map] drives both, and [One] does so for
// a single item.
package lanes
