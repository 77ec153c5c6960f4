//go:build cgo

package xla

/*
#cgo linux LDFLAGS: -ldl
#include <dlfcn.h>
#include <stddef.h>

// go-xla cannot ask for a card's memory, and nvidia-smi does not number cards as CUDA does. The driver's library is
// loaded by name, so that the program starts without it. The result is a CUresult, or -1 if there is no library.
static int firstCard(char *name, int size, size_t *free, size_t *total) {
	void *lib = dlopen("libcuda.so.1", RTLD_NOW), *context;
	if (!lib) return -1;
	int card, status;
#define CALL(f, types, ...) ((int (*)types)dlsym(lib, #f))(__VA_ARGS__)
	if ((status = CALL(cuInit, (unsigned), 0)) ||
		(status = CALL(cuDeviceGet, (int *, int), &card, 0)) ||
		(status = CALL(cuDeviceGetName, (char *, int, int), name, size, card)) ||
		(status = CALL(cuDevicePrimaryCtxRetain, (void **, int), &context, card))) return status;
	if (!(status = CALL(cuCtxPushCurrent_v2, (void *), context))) {
		status = CALL(cuMemGetInfo_v2, (size_t *, size_t *), free, total);
		CALL(cuCtxPopCurrent_v2, (void **), &context);
	}
	CALL(cuDevicePrimaryCtxRelease_v2, (int), card);
	return status;
}
*/
import "C"

import (
	"errors"
	"fmt"
)

// firstCard returns the name of the first card that CUDA shows, and the bytes that XLA may take of it.
func firstCard() (name string, bytes int, err error) {
	var text [256]C.char
	var free, total C.size_t
	switch status := C.firstCard(&text[0], C.int(len(text)), &free, &total); status {
	case 0:
		return C.GoString(&text[0]), min(int(free), int(cardShare*float64(total))), nil
	case -1:
		return "", 0, errors.New("the NVIDIA driver's libcuda.so.1 is not on the library path")
	default:
		return "", 0, fmt.Errorf("the NVIDIA driver gives CUDA error %d", status)
	}
}
