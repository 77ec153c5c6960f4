package run

import (
	"cmp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/stages"
	"github.com/gopinn/gopinn/xla"
)

// CheckBackend refuses a name that is no backend's. No name stands for auto.
func CheckBackend(name string) error {
	names := []string{"auto", "cpu", "gpu", "go"}
	if name != "" && !slices.Contains(names, name) {
		return pde.Invalid("there is no backend %q: choose auto, cpu, gpu or go%s", name, pde.Suggest(name, names))
	}
	return nil
}

// OpenBackend opens the backend of that name, which CheckBackend takes, for some stages.
func OpenBackend(pool *xla.Pool, name string, all []experiments.Stage) (*xla.Backend, error) {
	if err := CheckBackend(name); err != nil {
		return nil, err
	}
	if cmp.Or(name, "auto") != "auto" {
		return pool.Open(name)
	}
	// Finished stages count too, so that a resumed run makes the same choice, and ends with the same bytes.
	var work xla.Work
	for i := range all {
		work = work.Plus(stages.Work(&all[i].Stage))
	}
	return pool.Auto(work)
}

// announceBackend says which backend is in use and why, unless that has been said.
func (r *runner) announceBackend() {

	b := r.backend.InUse()
	if b == r.announced {
		return
	}
	r.announced = b
	for _, why := range b.Skipped {
		r.note("%v", why)
	}
	r.note("backend %s: %s", b.Name, DescribeBackend(b))
}

// DescribeBackend says what a backend runs on.
func DescribeBackend(b *xla.Backend) string {
	info, _ := debug.ReadBuildInfo()
	if b.Name == "gpu" || info == nil || slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "GOEXPERIMENT" && slices.Contains(strings.Split(s.Value, ","), "simd")
	}) {
		return b.Description
	}
	return b.Description + "; slow, as this program was built without GOEXPERIMENT=simd"
}
