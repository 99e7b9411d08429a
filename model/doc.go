// Package model defines the words that all stages share: evidence, coverage, history, entry, cause, finding and
// acknowledgement. docs/concepts.md explains each with an example.
package model
