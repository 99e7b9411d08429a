// Package simulation tests that aksdrift says nothing false. It makes up a few days of a cluster and its load balancer,
// keeps the truth about each write, spoils the evidence, and checks what a user reads after each run. All its data is
// synthetic: it shows what aksdrift makes of such evidence, and not that Azure gives it.
//
//	go test ./test/simulation -seeds 500    # more seeds
//	go test ./test/simulation -seed 17 -v   # one seed, with its whole story
//
// What can happen is a line of the table actions, and what can go wrong with its evidence a line of the table faults.
// The table leftOut has the ways of spoiling that aksdrift does not bear yet.
package simulation
