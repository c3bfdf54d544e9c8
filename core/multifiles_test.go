package core_test

import "testing"

func TestAMissingDwzFileIsWanted(t *testing.T) {
	s := open(t, fixtures(t, "amd64", "cpu.prof", "dwz4")...)
	wanted := s.assess().Checks(s.Profiles()).Multifiles
	s.add(fixtures(t, "amd64", "common4")...)
	if len(wanted) != 1 || wanted[0].Referrer != "dwz4" || wanted[0].BuildID != s.report().Files[2].BuildID {
		t.Errorf("wanted %v", wanted)
	}
	if still := s.assess().Checks(s.Profiles()).Multifiles; len(still) > 0 {
		t.Errorf("still wanted %v", still)
	}
}
