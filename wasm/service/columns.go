package service

import (
	"unsafe"

	"trueflame/core/query"
	"trueflame/core/query/frames"
	"trueflame/core/query/samples"
)

// Column is a slice that reaches the page as a transferred typed array.
type Column struct {
	Name string
	// Type is the JavaScript constructor's name.
	Type  string
	Bytes []byte
}

// Attach adds a typed array to the result, which must be an object or nil, as its field name.
func Attach[T uint8 | uint32 | float32 | float64](call *Call, name string, values []T) {
	column := Column{Name: name}
	var element T
	switch any(element).(type) {
	case uint8:
		column.Type = "Uint8Array"
	case uint32:
		column.Type = "Uint32Array"
	case float32:
		column.Type = "Float32Array"
	case float64:
		column.Type = "Float64Array"
	}
	// Typed arrays have the machine's own byte order, so the memory is sent as it is.
	column.Bytes = unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(element)))
	call.columns = append(call.columns, column)
}

// attachEach attaches one number of every item.
func attachEach[Item any, T uint8 | uint32 | float32 | float64](call *Call, name string, items []Item, of func(*Item) T) {
	values := make([]T, len(items))
	for i := range items {
		values[i] = of(&items[i])
	}
	Attach(call, name, values)
}

// attachWeights attaches both sides of a weight, as name and name+"Base".
func attachWeights[Item any](call *Call, name string, items []Item, of func(*Item) samples.Weight) {
	attachEach(call, name, items, func(item *Item) float64 { return float64(of(item).Value) })
	attachEach(call, name+"Base", items, func(item *Item) float64 { return float64(of(item).Base) })
}

// attachSymbols sends the index that ui/core/symbols.ts reads: for each frame
// its ID, its kind, and five strings laid end to end as UTF-8.
func attachSymbols(call *Call, q *query.Query, ids []frames.ID) {
	const stringsPerFrame, typicalBytes = 5, 200
	text := make([]byte, 0, len(ids)*typicalBytes)
	ends := make([]uint32, 0, len(ids)*stringsPerFrame)
	kinds := make([]uint8, len(ids))
	for i, id := range ids {
		f := q.Frame(id)
		kinds[i] = uint8(f.Kind)
		for _, s := range [stringsPerFrame]string{f.Name, f.Short, f.Shortest, f.Package, f.File} {
			text = append(text, s...)
			ends = append(ends, uint32(len(text)))
		}
	}
	attachEach(call, "symbolId", ids, func(id *frames.ID) uint32 { return uint32(*id) })
	Attach(call, "symbolKind", kinds)
	Attach(call, "symbolText", text)
	Attach(call, "symbolEnd", ends)
}

func flag(set bool, bit uint8) uint8 {
	if set {
		return bit
	}
	return 0
}
