package share

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"trueflame/core"
	"trueflame/core/remote"
	"trueflame/elf"
	"trueflame/internal/platform"
)

// AskForNames has the server that gave some profiles name the frames that are
// still unnamed. An error is for the user to read; the names are of use all the same.
func AskForNames(client remote.Client, ws *core.Workspace, ids []core.ProfileID, from *url.URL) (remote.Names, error) {
	endpoint := remote.SymbolEndpoint(from)
	if endpoint == nil {
		return nil, nil
	}
	var addresses []uint64
	for _, id := range ids {
		named, err := ws.Named(client.Job, id)
		if err != nil {
			return nil, err
		}
		addresses = append(addresses, remote.Unnamed(named)...)
	}
	slices.Sort(addresses)
	addresses = slices.Compact(addresses)
	names, err := client.Symbols(endpoint, addresses)
	if errors.Is(err, remote.ErrNoSymbols) {
		return nil, nil
	}
	missing := len(addresses) - len(names)
	switch {
	case err != nil:
		err = fmt.Errorf("%d addresses stay unnamed: %w", missing, err)
	case missing > 0:
		err = fmt.Errorf("the server named %d of %d addresses; the binaries can name the rest", len(names), len(addresses))
	}
	return names, err
}

// Found is the outcome of FindDebugFiles.
type Found struct {
	// Files have yet to be added, and are then matched like any others.
	Files []platform.File
	// Problems say what was not found, and why.
	Problems []error
}

// FindDebugFiles asks debuginfod servers, in turn, for the files that the report still wants.
// Then it asks for the dwz multifiles that those, or the files already in use, refer to.
func FindDebugFiles(client remote.Client, ws *core.Workspace, servers []*url.URL) (Found, error) {
	r, err := ws.Report(client.Job)
	if err != nil {
		return Found{}, err
	}
	wanted := map[string]string{}
	for _, m := range r.Mappings {
		if m.Wanted && len(remote.Spellings(m.BuildID)) > 0 {
			wanted[m.BuildID] = path.Base(cmp.Or(m.Path, m.BuildID))
		}
	}
	s := search{servers: slices.Clone(servers)}
	for _, id := range slices.Sorted(maps.Keys(wanted)) {
		s.find(client.DebugFiles, id, wanted[id])
	}
	multifiles, err := ws.WantedMultifiles(client.Job, s.Files)
	if err != nil {
		return Found{}, err
	}
	for _, id := range slices.Sorted(maps.Keys(multifiles)) {
		s.findMultifile(client, id, multifiles[id])
	}
	if len(wanted)+len(multifiles) == 0 {
		s.Problems = append(s.Problems, errors.New("debuginfod was not asked: no mapping with unnamed frames has a build ID"))
	}
	return s.Found, client.Job.Context.Err()
}

type search struct {
	Found
	// servers loses each that fails, or every file would wait for its time-out.
	servers []*url.URL
}

// request asks one server for what it has under a build ID.
type request func(server *url.URL, buildID, name string) ([]platform.File, error)

// find keeps the files of the first server that has any.
func (s *search) find(ask request, buildID, name string) {
	var files []platform.File
	s.servers = slices.DeleteFunc(s.servers, func(server *url.URL) bool {
		if len(files) > 0 {
			return false
		}
		var err error
		files, err = ask(server, buildID, name)
		if err != nil {
			s.Problems = append(s.Problems, err)
		}
		return err != nil
	})
	s.Files = append(s.Files, files...)
	if len(files) == 0 && len(s.servers) > 0 {
		s.Problems = append(s.Problems, fmt.Errorf("debuginfod has nothing for %s (build ID %s)", name, buildID))
	}
}

// findMultifile also says what is lost without the file, since no frame is left unnamed to show it.
// A wrong multifile would only be set aside in silence, so it is refused here.
func (s *search) findMultifile(client remote.Client, buildID, referrer string) {
	before := len(s.Files)
	name := strings.TrimSuffix(path.Base(referrer), ".debug") + ".dwz"
	s.find(func(server *url.URL, buildID, name string) ([]platform.File, error) {
		files, err := client.Multifile(server, buildID, name)
		if len(files) > 0 && !hasBuildID(files[0], buildID) {
			s.Problems = append(s.Problems, fmt.Errorf("what debuginfod gave as %s is not used: it lacks the build ID %s", name, buildID))
			return nil, nil
		}
		return files, err
	}, buildID, name)
	if len(s.Files) == before {
		s.Problems = append(s.Problems, fmt.Errorf("%s keeps part of its DWARF in a dwz file; without that, inlined calls and lines may be missing", referrer))
	}
}

func hasBuildID(file platform.File, buildID string) bool {
	opened, err := elf.Open(file)
	return err == nil && opened.BuildID == buildID
}
