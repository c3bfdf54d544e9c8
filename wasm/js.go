//go:build js && wasm

package main

import (
	"errors"

	"github.com/hack-pad/safejs"
)

// must is for calls that fail only if the two halves of the worker disagree.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var uint8Array = must(safejs.Global().Get("Uint8Array"))

func toJS(data []byte) (safejs.Value, error) {
	array, err := uint8Array.New(len(data))
	if err == nil {
		_, err = safejs.CopyBytesToJS(array, data)
	}
	return array, err
}

// await calls a method whose last argument is a callback(value, failure), and
// waits for that. safejs has no promises. It must not be used inside a callback.
func await(object safejs.Value, method string, args ...any) (safejs.Value, error) {
	done := make(chan []safejs.Value, 1)
	callback := must(safejs.FuncOf(func(_ safejs.Value, outcome []safejs.Value) any {
		done <- outcome
		return nil
	}))
	defer callback.Release()
	if _, err := object.Call(method, append(args, callback)...); err != nil {
		return safejs.Undefined(), err
	}
	outcome := <-done
	if len(outcome) > 1 {
		return safejs.Undefined(), errors.New(must(outcome[1].String()))
	}
	return outcome[0], nil
}
