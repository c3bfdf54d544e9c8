//go:build js && wasm

package main

import "trueflame/wasm/service"

// registerShare adds the handlers for exports, links and remote symbols.
func registerShare(*service.Service) {}
