package report

import "slices"

// Verdict says whether a file belongs to a mapping.
type Verdict string

// The verdicts, best first.
const (
	// Verified: identity is established, by build ID or ample evidence from the code.
	Verified Verdict = "verified"
	// Consistent: nothing contradicts it, but the evidence is thin.
	Consistent Verdict = "consistent"
	// Mismatch: it is contradicted, yet looks meant for a mapping.
	Mismatch Verdict = "mismatch"
	// Unrelated: it fits no mapping.
	Unrelated Verdict = "unrelated"
)

// Accepted tells whether a file's symbols are used without an override.
func (v Verdict) Accepted() bool { return v == Verified || v == Consistent }

// BetterThan orders verdicts. Any verdict is better than none.
func (v Verdict) BetterThan(other Verdict) bool {
	order := []Verdict{Verified, Consistent, Mismatch, Unrelated, ""}
	return slices.Index(order, v) < slices.Index(order, other)
}

// Outcome is the result of one check.
type Outcome string

// The outcomes.
const (
	Holds  Outcome = "holds"
	Fails  Outcome = "fails"
	Silent Outcome = "silent"
)

// Evidence is one check with the numbers a person could confirm.
type Evidence struct {
	// Check is "architecture", "build-id", "layout", "recorded-names", "call-sites" or "debug-link".
	Check   string  `json:"check"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail"`
}
