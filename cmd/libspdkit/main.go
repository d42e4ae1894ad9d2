//go:build cgo

// Libspdkit is the C interface of spdkit, which spdkit.h documents. It only converts arguments and errors.
//
//	go build -buildmode=c-shared -o libspdkit.so ./cmd/libspdkit
package main

func main() {}
