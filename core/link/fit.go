package link

import (
	"errors"

	"trueflame/core/query"
	"trueflame/core/query/views"
	"trueflame/core/report"
)

// fit returns the fullest payload that there is room for. Stacks are folded
// first; the report is shortened only while it would take over a third of the room.
func (e *encoder) fit(q *query.Query) (string, error) {
	whole := e.header.Report
	shorter := []func(report.Report, views.View) report.Report{withoutEvidence, verdictsOnly, withoutTrust}
	for step := 0; ; step++ {
		e.tree.classify(&e.header.Report, e.contents.Labels)
		// A node takes well over a bit in real profiles, so a larger tree is not worth trying whole.
		tried := len(e.tree.nodes) + 1
		if len(e.tree.nodes)/8 <= e.room {
			payload, err := e.write(len(e.tree.nodes))
			if !overflows(err) {
				return payload, err
			}
			tried--
		}
		payload, err := e.write(1)
		isLastResort := step == len(shorter)-1
		switch {
		case err != nil && !overflows(err):
			return "", err
		case step < len(shorter) && (err != nil || len(payload) > e.room/3 && !isLastResort):
			e.header.Report = shorter[step](whole, e.view)
		case err != nil:
			return "", err
		default:
			worth, err := worthOf(e.job, e.sources, q, e.view)
			if err != nil {
				return "", err
			}
			e.tree.rank(worth)
			return e.mostThatFits(payload, tried)
		}
	}
}

// mostThatFits searches between one node, whose payload is given, and tooMany.
// It grows from below, so that no attempt costs much more than the result.
func (e *encoder) mostThatFits(payload string, tooMany int) (string, error) {
	for fits := 1; tooMany-fits > 1+fits/100; {
		keep := min((fits+tooMany)/2, max(4*fits, e.room/4))
		switch longer, err := e.write(keep); {
		case err == nil:
			fits, payload = keep, longer
		case overflows(err):
			tooMany = keep
		default:
			return "", err
		}
	}
	return payload, nil
}

func (e *encoder) write(keep int) (string, error) {
	if err := e.job.Step("Fitting the link", 0, 0); err != nil {
		return "", err
	}
	payload, err := e.tree.write(e.header, keep)
	if err != nil {
		return "", err
	}
	if len(payload) > e.room {
		return "", errTooLong
	}
	// The reader alone knows the limits.
	body, err := unseal(payload)
	if err == nil {
		_, err = parse(body)
	}
	return payload, err
}

func overflows(err error) bool { return errors.Is(err, errTooLong) || errors.Is(err, errTooLarge) }
