// Package experiments turns an experiment file into a problem and its stages, and holds the shipped experiments.
//
// A file is parsed into a tree that remembers the order and the line of every key. The file that it extends is laid
// under it, and overrides over it. The tree is then read, key by key, and defaults are written back into it, so that
// it can be saved as the experiment that was run. Every fault is, or wraps, a [pde.InputError].
package experiments
