// Package synthetic writes made-up evidence in the forms that Azure exports: the week in examples/, and fleets of
// any size for benchmarks and fault tests. Nothing in it comes from a real subscription, and the same input always
// gives the same bytes.
package synthetic
