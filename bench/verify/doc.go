// Verify runs experiments and checks each against its target in targets.toml. It prints a row of a Markdown table as
// each ends, then how well the runs knew their own errors, and exits 1 on a miss. A time is checked only
// where its target gives one, and only with one run at a time.
//
//	just verify [GROUP|NAME...] [--jobs N] [--seeds N] [--backend B] [--out DIR] [--data DIR]
//	just verify random [--first SEED] [--count N] [--show] [--time-limit D] [--backend B] [--out DIR]
package main
