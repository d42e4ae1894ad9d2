package main

// This file prepares for an address-space limit before the Go runtime starts, which only C can do.
// A build without cgo leaves it out.

/*
#include <malloc.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

__attribute__((constructor)) static void prepare_for_limit(void) {
	struct rlimit limit;
	if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return;

#ifdef M_ARENA_MAX
	// The GNU C library reserves 64 MB for each new thread's calls of malloc, out of the room that
	// package memory has counted on. The command hardly calls malloc, so its threads can share.
	mallopt(M_ARENA_MAX, 1);
#endif

#ifdef __LP64__
	// The runtime reserves one table of the heap's pages, then a second if there is room, and dies
	// unless enough is left for its first heap and threads. Sizes are in MiB.
	const double first = 585, second = 512, rest = 160, mib = 1 << 20;
	double pages = 0;
	FILE *statm = fopen("/proc/self/statm", "r");
	if (statm == NULL) return;
	int known = fscanf(statm, "%lf", &pages) == 1;
	fclose(statm);
	double left = (limit.rlim_cur - pages * sysconf(_SC_PAGESIZE)) / mib - first;
	if (left >= second) left -= second;
	if (known && left < rest) {
		fputs("spdkit: the address-space limit leaves the Go runtime no memory to work in; raise it to 1.5 GB or more\n", stderr);
		_exit(1);
	}
#endif
}
*/
import "C"
