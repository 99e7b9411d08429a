package model

import "time"

// Rules is the version of the rules that judge and analyse, those of package diffing included. Raise it whenever the
// same evidence would get another verdict, mark, cause or finding.
const Rules = 3

const (
	// LongestWrite is how long after its first row a write takes in more.
	LongestWrite = 36 * time.Hour
	// Reach is how far back from its own time a piece of evidence can alter a judgement: a write's length, and two hours
	// in which reads and change records still go into its verdict. A checkpoint holds for evidence that is this much later.
	Reach = LongestWrite + 2*time.Hour
	// ClockSlack is how far this machine's clock may be behind Azure's. Evidence that is dated later is from the future.
	ClockSlack = time.Hour
	// LookAhead is how much later than an entry another, or a signal, can be and still alter its marks.
	LookAhead = 26 * time.Hour
)
