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

// search is where the search for the most boxes stands.
type search struct {
	room int
	// The answer is from fits up to, but not including, tooMany.
	fits, tooMany attempt
	// last is the latest attempt, and earlier the one before it.
	earlier, last attempt
	// overflows counts the latest attempts that were all too long.
	overflows int
}

// mostThatFits searches between the root alone, whose payload is given, and all boxes, until it is within 1% of the most.
// It grows from below, so that no attempt costs much more than the result.
func (e *encoder) mostThatFits(f *folder, bare string) (payload string, hasAll bool, err error) {
	payload = bare
	root := attempt{1, len(bare)}
	s := search{room: e.room, fits: root, last: root, tooMany: attempt{boxes: maxNodes}}
	for !hasAll && !s.isCloseEnough() {
		keep := min(s.nextGuess(), max(4*s.fits.boxes, e.room/8))
		if err := f.grow(e.job, keep+keep/10); err != nil {
			return "", false, err
		}
		// If the last box is near, all are tried, since the search would stop just short of them.
		if len(f.candidates) == 0 && len(f.boxes) < s.tooMany.boxes {
			keep = len(f.boxes)
		}
		longer, err := e.write(&f.tree, f.fold(keep))
		s.earlier, s.last = s.last, attempt{keep, len(longer)}
		switch {
		case err == nil:
			s.fits, s.overflows = s.last, 0
			payload, hasAll = longer, keep == len(f.boxes) && len(f.candidates) == 0
		case overflows(err):
			s.tooMany, s.overflows = s.last, s.overflows+1
		default:
			return "", false, err
		}
	}
	return payload, hasAll, nil
}

func (s *search) isCloseEnough() bool {
	return s.tooMany.boxes-s.fits.boxes <= 1+s.fits.boxes/100 || s.fits.length >= s.room-s.room/100
}

// nextGuess draws a line through the last two attempts, and returns where it comes just short of the room. It keeps away
// from the lower end of what is left, and after some overflows from the upper, so that the search ends soon even if the line is a poor one.
func (s *search) nextGuess() int {
	const trustedOverflows = 3
	left := s.tooMany.boxes - s.fits.boxes
	guess := float64(s.fits.boxes + left/2)
	if s.earlier.length != 0 && s.last.length != 0 && s.earlier.length != s.last.length {
		target := 0.995 * float64(s.room)
		boxesPerCharacter := float64(s.last.boxes-s.earlier.boxes) / float64(s.last.length-s.earlier.length)
		guess = float64(s.last.boxes) + (target-float64(s.last.length))*boxesPerCharacter
	}
	lowest, highest := s.fits.boxes+1+min(left/8, s.fits.boxes/100), s.tooMany.boxes-1
	if s.overflows > trustedOverflows {
		highest -= left / 8
	}
	return int(max(float64(lowest), min(guess, float64(highest))))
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
