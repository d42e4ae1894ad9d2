// Package single decomposes one symmetric matrix at a time, at any order, and computes functions
// of it. It is the careful side of package lanes: it takes every matrix, keeps the digits of
// badly scaled ones, and finds what is wrong with those that fail.
//
// Matrices are views, of which a symmetric one is read in its upper triangle. What a method
// "borrows" is scratch memory, which is the caller's until it releases an earlier mark.
package single
