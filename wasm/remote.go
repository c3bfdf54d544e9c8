//go:build js && wasm

package main

import (
	"errors"

	"trueflame/core"
	"trueflame/core/remote"
	"trueflame/core/share"
	"trueflame/internal/platform"
	"trueflame/wasm/service"
)

// fetched is what a server gave, and what went wrong. The page opens the files itself, so
// that it holds them for a new worker, which must not ask the server again.
type fetched struct {
	Files    []handedFile `json:"files"`
	Problems []string     `json:"problems"`
	// Unreachable is set if a server gave no reply that the page may read.
	Unreachable bool `json:"unreachable"`
}

func newFetched(files []platform.File, problems []error) fetched {
	result := fetched{Files: []handedFile{}, Problems: []string{}}
	for _, file := range files {
		result.Files = append(result.Files, handOver(file))
	}
	for _, problem := range problems {
		_, unreachable := errors.AsType[*remote.UnreachableError](problem)
		result.Problems, result.Unreachable = append(result.Problems, problem.Error()), result.Unreachable || unreachable
	}
	return result
}

func clientOf(call *service.Call) remote.Client {
	return remote.Client{Job: call.Job, Patience: remote.DefaultPatience}
}

type namesArgs struct {
	URL      string
	Profiles []core.ProfileID
	Names    remote.Names
}

func registerRemote(s *service.Service) {
	service.Handle(s, "download", func(call *service.Call, args struct{ URL string }) (any, error) {
		u, err := remote.Parse(args.URL)
		if err != nil {
			return nil, err
		}
		file, err := clientOf(call).Download(u)
		if err != nil {
			return newFetched(nil, []error{err}), call.Context.Err()
		}
		return newFetched([]platform.File{file}, nil), nil
	})
	service.Handle(s, "debuginfod", func(call *service.Call, args struct{ Servers string }) (any, error) {
		servers, err := remote.Servers(args.Servers)
		if err != nil {
			return nil, err
		}
		found, err := share.FindDebugFiles(clientOf(call), call.Workspace, servers)
		if err != nil {
			return nil, err
		}
		return newFetched(found.Files, found.Problems), nil
	})
	service.Handle(s, "askNames", func(call *service.Call, args namesArgs) (any, error) {
		u, err := remote.Parse(args.URL)
		if err != nil {
			return nil, err
		}
		var result struct {
			Names   remote.Names `json:"names,omitempty"`
			Problem string       `json:"problem,omitempty"`
		}
		if result.Names, err = share.AskForNames(clientOf(call), call.Workspace, args.Profiles, u); err != nil {
			result.Problem = err.Error()
		}
		return result, call.Context.Err()
	})
	service.Handle(s, "applyNames", func(call *service.Call, args namesArgs) (any, error) {
		share.ApplyNames(call.Workspace, args.Profiles, args.Names)
		return nil, nil
	})
}
