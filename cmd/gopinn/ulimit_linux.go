package main

/*
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
// For each thread glibc reserves 64 MB of addresses to allocate from, and 8 MB of stack. Under ulimit -v, as some
// clusters set it, that leaves none for the heap. This runs before Go starts its threads.
__attribute__((constructor)) static void spareAddresses(void) {
#ifdef __GLIBC__
	struct rlimit limit;
	pthread_attr_t attributes;
	if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
		return;
	}
	mallopt(M_ARENA_MAX, 1);
	// Only XLA needs deep stacks, and it is not loaded under so low a limit.
	if (limit.rlim_cur < 1536 << 20 && pthread_attr_init(&attributes) == 0) {
		pthread_attr_setstacksize(&attributes, 256 << 10);
		pthread_setattr_default_np(&attributes);
		pthread_attr_destroy(&attributes);
	}
#endif
}
*/
import "C"
