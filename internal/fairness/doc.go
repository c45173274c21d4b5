// Package fairness has only tests: cases in which a cheater could gain, or an honest player lose. Each asserts an
// outcome, mostly against an honest twin, and none depends on how the server comes to it.
package fairness
