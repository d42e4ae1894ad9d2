//go:build unix

package main

/*
#include <sys/resource.h>

static struct rlimit host_limit;
static int host_limit_known;

// The priority puts this before the constructor that starts Go's runtime.
__attribute__((constructor(101))) static void note_file_limit(void) {
	host_limit_known = getrlimit(RLIMIT_NOFILE, &host_limit) == 0;
}

static void restore_file_limit(void) {
	if (host_limit_known) setrlimit(RLIMIT_NOFILE, &host_limit);
}
*/
import "C"

// Go raises the limit on open files as it starts. That limit is the host's, whose children inherit it and
// whose select may rely on it, so it is put back before any call runs.
func init() { C.restore_file_limit() }
