# Each recipe calls the script of the same name in scripts/, which works without just.

set positional-arguments
set quiet

scripts := quote(justfile_directory() / "scripts")

[private]
default:
    {{ quote(just_executable()) }} --justfile {{ quote(justfile()) }} --list --unsorted

# Solve a shipped experiment or a file: just run fw-longtime
[no-cd, no-exit-message]
run *args:
    exec {{ scripts }}/run "$@"

# Run the tests; arguments go to go test
test *args:
    exec {{ scripts }}/test "$@"

# Test the Python package; arguments go to pytest
test-python *args:
    exec {{ scripts }}/test-python "$@"

# Write bin/gopinn
build:
    exec {{ scripts }}/build

# Check the Go, the shell scripts and the Python
lint:
    exec {{ scripts }}/lint

# Run the shipped experiments, and check each against its target
[no-cd]
verify *args:
    exec {{ scripts }}/verify "$@"

# Time gopinn beside its peers
[no-cd]
bench *args:
    exec {{ scripts }}/bench "$@"

# Write a release archive and a Python wheel into dist/
dist:
    exec {{ scripts }}/dist
