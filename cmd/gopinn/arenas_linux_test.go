package main

import "testing"

func TestALimitOnAddressesLeavesRoomToWork(t *testing.T) {
	dir := workspace(t, "heat.toml")
	limited := func(args ...string) outcome {
		cmd := process(t, dir, args...)
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -v 1048576 && exec "$@"`, "sh"}, cmd.Args...)
		cmd.Env = append(cmd.Env, "GOMAXPROCS=2") // Each thread's stack counts too.
		return await(t, cmd)
	}
	limited("check", "heat.toml", "--set", "model.hidden=[1600, 1600]", "--set", "stages=false", "--set", "optimizer.method=adam").expect(t, 0)
}
