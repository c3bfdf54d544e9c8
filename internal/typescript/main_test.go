package main

import (
	"os"
	"reflect"
	"strings"
	"testing"
)

func TestThePagesTypesAreCurrent(t *testing.T) {
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile("../../ui/core/protocol.ts")
	if err != nil {
		t.Fatal(err)
	}
	if string(got) != want {
		t.Error("ui/core/protocol.ts is stale; run: go generate ./wasm/service")
	}
}

func TestWhatThePageCouldNotReadIsRefused(t *testing.T) {
	type untagged struct{ Count int }
	type opaque struct {
		Value any `json:"value"`
	}
	for want, bad := range map[string]reflect.Type{"no JSON name": reflect.TypeFor[untagged](), "cannot be part": reflect.TypeFor[opaque]()} {
		d := newDeclarations()
		d.spell(bad)
		if d.err == nil || !strings.Contains(d.err.Error(), want) {
			t.Errorf("%v: got %v, want %q", bad, d.err, want)
		}
	}
}
