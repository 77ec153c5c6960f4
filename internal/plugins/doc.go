// Package plugins finds XLA's PJRT plugins on this machine, and installs them from their makers' Python wheels.
package plugins
