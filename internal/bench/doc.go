// Package bench measures aksrest against the targets of docs/performance.md.
//
// Its plain tests run on a fake clock and hold the pacing and the watching to
// those targets. With the build tag bench, TestTargets measures every target,
// with the release binary and the real az, and prints the table.
package bench
