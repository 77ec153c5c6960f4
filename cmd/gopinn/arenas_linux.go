package main

/*
#include <malloc.h>
#include <sys/resource.h>
// glibc reserves 64 MB of addresses for each thread. Under ulimit -v, as some clusters set it, that leaves none for the
// heap. This runs before Go starts its threads.
__attribute__((constructor)) static void shareOneArena(void) {
#ifdef M_ARENA_MAX
	struct rlimit limit;
	if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
		mallopt(M_ARENA_MAX, 1);
	}
#endif
}
*/
import "C"
