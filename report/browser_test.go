//go:build integration

package report_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/runtest"
)

func TestReportsInABrowser(t *testing.T) {
	dir := t.TempDir()
	names := []string{"two-materials", "stokes-cylinder", "allen-cahn-10d", "fw-inverse-noisy", "plate-hole"} // In so few steps most fail.
	for _, name := range names {
		runtest.RunBriefly(t, filepath.Join(dir, name), name)
	}
	runtest.InterruptAt(t, runtest.Heat(t, ""), gopinn.Options{Out: filepath.Join(dir, "unfinished")}, "whole", 5)
	_, err := gopinn.Sweep(t.Context(), "../testdata/decay.toml", gopinn.SweepOptions{Out: filepath.Join(dir, "sweep"), Backend: "go",
		Over: []string{"constants.c=2,-3", "model.hidden=[4],[5, 5]"}})
	require.NoError(t, err)
	runtest.RunBriefly(t, filepath.Join(dir, "long-numbers"), "heat", "domain.x=[1e6, 1.000002e6]")
	for _, name := range []string{"inclusion", "layer"} {
		runtest.Finish(t, runtest.Testdata(t, name), filepath.Join(dir, name))
	}
	runtest.RunBriefly(t, filepath.Join(dir, "channel"), "../bench/problems/moving/pulsing-channel.toml", "domain.x=[-2, 3]")
	runtest.RunBriefly(t, filepath.Join(dir, "block"), "../bench/problems/time/cooled-block.toml")
	names = append(names, "channel", "block", "inclusion", "layer", "unfinished", "sweep", "long-numbers")

	faults := make(chan string, 1)
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "testdata/browser.html") })
	routes.Handle("GET /{name}/report.html", http.FileServer(http.Dir(dir)))
	routes.HandleFunc("POST /faults", func(_ http.ResponseWriter, r *http.Request) {
		text, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		faults <- string(text)
	})
	server := httptest.NewServer(routes)
	defer server.Close()
	for _, name := range names {
		page, _ := runtest.ReadReport(t, filepath.Join(dir, name))
		assert.NotRegexp(t, `(src|href)="([^d.]|d[^a])|url\(|@import`, page, "a report needs no other file")
	}

	args := []string{"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir()}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	browser := exec.Command("chromium", append(args, server.URL+"/?"+url.Values{"report": names, "slider": {"channel", "block", "allen-cahn-10d"}}.Encode())...)
	browser.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, browser.Start())
	defer func() {
		_ = syscall.Kill(-browser.Process.Pid, syscall.SIGKILL)
		_ = browser.Wait()
	}()
	select {
	case text := <-faults:
		assert.Empty(t, text)
	case <-time.After(3 * time.Minute):
		assert.Fail(t, "the browser gave no answer")
	}
}
