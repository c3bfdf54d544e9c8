package link

import (
	"errors"

	"trueflame/core/query"
	"trueflame/core/query/views"
	"trueflame/core/report"
	"trueflame/core/table"
)

// fit returns the fullest payload that there is room for. Stacks are folded first; the report
// is shortened, and an outline left out, only while it would take over a third of the room. A list of changes may take half.
func (e *encoder) fit(q *query.Query) (payload string, isFolded bool, err error) {
	if outlines, err := seal([][]byte{e.header.outlines}); err != nil || len(outlines) > e.room/3 || len(e.header.outlines) > maxOutlines {
		e.header.outlines = nil
	}
	if changes, err := seal([][]byte{e.header.Changes}); err != nil || len(changes) > e.room/2 {
		e.header.Changes = nil
	}
	c, err := newCalls(e.job, q, e.contents)
	if err != nil {
		return "", false, err
	}
	recorded, err := e.wholeTree(c)
	if err != nil {
		return "", false, err
	}
	var f *folder
	whole := e.header.Report
	shorter := []func(report.Report, views.View) report.Report{withoutEvidence, verdictsOnly, withoutTrust}
	for step := 0; ; step++ {
		if recorded != nil {
			recorded.classify(&e.header.Report, e.contents.Labels)
			if payload, err := e.write(recorded, recorded.whole()); !overflows(err) {
				return payload, false, err
			}
		}
		if f == nil {
			if f, err = newFolder(e.job, newTree(c, e.sources), q, e.view); err != nil {
				return "", false, err
			}
		}
		f.classify(&e.header.Report, e.contents.Labels)
		bare, err := e.write(&f.tree, f.fold(1))
		if err == nil {
			// Without the frames that the view removes, or that an earlier link left out, every box may fit.
			payload, hasAll, err := e.mostThatFits(f, bare)
			if onlyLastResortLeft := step >= len(shorter)-1; err != nil || hasAll || len(bare) <= e.room/3 || onlyLastResortLeft {
				return payload, true, err
			}
		} else if !overflows(err) || step == len(shorter) {
			return "", false, err
		}
		e.header.Report = shorter[step](whole, e.view)
	}
}

// nodesPerCharacter is more than a link can hold: in real profiles a node takes well over a bit.
const nodesPerCharacter = 8

// wholeTree returns the stacks as recorded, or nil if they have gaps or are too many to be worth trying.
func (e *encoder) wholeTree(c *calls) (*tree, error) {
	if anyProfile(e.sources, func(p *table.Profile) bool { return p.Linked.Shortening != nil }) {
		return nil, nil
	}
	if isHopeless, err := c.hasMoreNodes(e.job, max(0, min(e.room, maxStackFrames))*nodesPerCharacter); err != nil || isHopeless {
		return nil, err
	}
	t := newTree(c, e.sources)
	for nth := range c.inView {
		if err := t.addRecorded(e.job, nth); err != nil {
			return nil, err
		}
	}
	t.children = children{} // so that they can be collected
	return &t, nil
}

// attempt is the length of the payload with so many boxes, or 0 if that is not known.
type attempt struct{ boxes, length int }

// mostThatFits searches between the root alone, whose payload is given, and all boxes, until it is within 1% of the most.
// It grows from below, so that no attempt costs much more than the result.
func (e *encoder) mostThatFits(f *folder, bare string) (payload string, hasAll bool, err error) {
	payload = bare
	earlier, fits, tooMany := attempt{}, attempt{1, len(bare)}, attempt{boxes: maxNodes}
	overflowsInARow := 0
	for tooMany.boxes-fits.boxes > 1+fits.boxes/100 && !hasAll && fits.length < e.room-e.room/100 {
		keep := min(e.nextGuess(earlier, fits, tooMany, overflowsInARow < 2), max(4*fits.boxes, e.room/8))
		if err := f.grow(e.job, keep+keep/10); err != nil {
			return "", false, err
		}
		// If the last box is near, all are tried, since the search would stop just short of them.
		if len(f.candidates) == 0 && len(f.boxes) < tooMany.boxes {
			keep = len(f.boxes)
		}
		switch longer, err := e.write(&f.tree, f.fold(keep)); {
		case err == nil:
			earlier, fits, overflowsInARow = fits, attempt{keep, len(longer)}, 0
			payload, hasAll = longer, keep == len(f.boxes) && len(f.candidates) == 0
		case overflows(err):
			tooMany = attempt{keep, len(longer)}
			overflowsInARow++
		default:
			return "", false, err
		}
	}
	return payload, hasAll, nil
}

// nextGuess draws a line through two attempts, and returns where it comes just short of the room. It keeps
// away from the lower end of what is left, and unless the line is trusted from the upper, so that the search ends soon even if the line is a poor one.
func (e *encoder) nextGuess(earlier, fits, tooMany attempt, trustsLine bool) int {
	other := tooMany
	if other.length == 0 {
		other = earlier
	}
	left := tooMany.boxes - fits.boxes
	step := float64(left / 2)
	if other.length != 0 && other.length != fits.length {
		target := 0.995 * float64(e.room)
		step = (target - float64(fits.length)) * float64(other.boxes-fits.boxes) / float64(other.length-fits.length)
	}
	margin := 1 + min(left/8, fits.boxes/100)
	farthest := left - 1
	if !trustsLine {
		farthest -= left / 8
	}
	return fits.boxes + int(max(float64(margin), min(step, float64(farthest))))
}

// write returns the payload even if it is too long.
func (e *encoder) write(t *tree, s stacks) (string, error) {
	if err := e.job.Step("Fitting the link", 0, 0); err != nil {
		return "", err
	}
	payload, err := t.write(e.header, s)
	if err != nil {
		return "", err
	}
	if len(payload) > e.room {
		return payload, errTooLong
	}
	// The reader alone knows the limits.
	body, err := unseal(payload)
	if err != nil {
		return payload, err
	}
	parsed, err := parse(body)
	if err == nil {
		e.fitted = parsed
	}
	return payload, err
}

func overflows(err error) bool { return errors.Is(err, errTooLong) || errors.Is(err, errTooLarge) }
