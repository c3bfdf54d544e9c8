package main

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// constantsOf finds the constants of each type in its own package. Reflection does not know them.
func constantsOf(named []reflect.Type) (map[reflect.Type][]*types.Const, error) {
	var paths []string
	byFullName := map[string]reflect.Type{}
	for _, t := range named {
		paths = append(paths, t.PkgPath())
		byFullName[t.PkgPath()+"."+t.Name()] = t
	}
	// With its syntax a package is checked from source, which gives its unexported constants too.
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes | packages.NeedSyntax}, paths...)
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(loaded) > 0 {
		return nil, errors.New("the packages do not compile")
	}
	constants := map[reflect.Type][]*types.Const{}
	for _, p := range loaded {
		scope := p.Types.Scope()
		for _, name := range scope.Names() {
			c, isConstant := scope.Lookup(name).(*types.Const)
			if !isConstant {
				continue
			}
			if t := byFullName[c.Type().String()]; t != nil && t.PkgPath() == p.PkgPath && c.Exported() == isExported(t) {
				constants[t] = append(constants[t], c)
			}
		}
	}
	return constants, nil
}

func isExported(t reflect.Type) bool { return token.IsExported(t.Name()) }

// enumOf declares a named string or number. Constants make the string a union, and give the number an object of names.
func enumOf(name, underlying string, constants []*types.Const) string {
	alias := fmt.Sprintf("export type %s = %s;\n", name, underlying)
	if len(constants) == 0 {
		return alias
	}
	var values, properties []string
	for _, c := range constants {
		values = append(values, c.Val().ExactString())
		properties = append(properties, fmt.Sprintf("%s: %s", strings.ToLower(c.Name()[:1])+c.Name()[1:], c.Val().ExactString()))
	}
	if underlying == "string" {
		slices.Sort(values)
		return fmt.Sprintf("export type %s = %s;\n", name, strings.Join(values, " | "))
	}
	return alias + fmt.Sprintf("export const %s = { %s } as const;\n", name, strings.Join(properties, ", "))
}
