package share

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"

	"trueflame/core"
	"trueflame/core/remote"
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
	var found Found
	if len(wanted) == 0 {
		found.Problems = append(found.Problems, errors.New("debuginfod was not asked: no mapping with unnamed frames has a build ID"))
	}
	servers = slices.Clone(servers)
	for _, id := range slices.Sorted(maps.Keys(wanted)) {
		if len(servers) == 0 {
			break
		}
		var files []platform.File
		// A server that fails is not asked again, or each file would wait for its time-out.
		servers = slices.DeleteFunc(servers, func(server *url.URL) bool {
			if len(files) > 0 {
				return false
			}
			files, err = client.DebugFiles(server, id, wanted[id])
			if err != nil {
				found.Problems = append(found.Problems, err)
			}
			return err != nil
		})
		found.Files = append(found.Files, files...)
		if len(files) == 0 && len(servers) > 0 {
			found.Problems = append(found.Problems, fmt.Errorf("debuginfod has nothing for %s (build ID %s)", wanted[id], id))
		}
	}
	return found, client.Job.Context.Err()
}
