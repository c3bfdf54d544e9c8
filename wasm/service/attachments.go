package service

import (
	"reflect"
	"unsafe"

	"trueflame/internal/platform"
)

// AttachTag marks the fields of a result that travel beside its JSON, without being
// copied again. They are slices of numbers, which arrive as typed arrays, or of files:
//
//	Width []float64       `json:"-" attach:"width"`
//	Files []platform.File `json:"-" attach:"files"`
const AttachTag = "attach"

// Attachment is the value of such a field.
type Attachment struct {
	Name string
	// ArrayType is the name of the JavaScript constructor for Bytes, or "" for Files.
	ArrayType string
	Bytes     []byte
	// Files were made by the host's Spill.
	Files []platform.File
}

// ArrayTypes gives the typed array for each kind of element.
var ArrayTypes = map[reflect.Kind]string{
	reflect.Bool: "Uint8Array", reflect.Uint8: "Uint8Array", reflect.Uint32: "Uint32Array",
	reflect.Float32: "Float32Array", reflect.Float64: "Float64Array",
}

// attachmentsOf collects the attached fields of a result, which is a struct.
func attachmentsOf(result any) []Attachment {
	var attachments []Attachment
	value := reflect.ValueOf(result)
	for _, field := range reflect.VisibleFields(value.Type()) {
		name := field.Tag.Get(AttachTag)
		if name == "" {
			continue
		}
		slice := value.FieldByIndex(field.Index)
		if files, ok := slice.Interface().([]platform.File); ok {
			attachments = append(attachments, Attachment{Name: name, Files: files})
			continue
		}
		// Typed arrays have the machine's own byte order, so the memory is sent as it is.
		element := field.Type.Elem()
		bytes := unsafe.Slice((*byte)(slice.UnsafePointer()), slice.Len()*int(element.Size()))
		attachments = append(attachments, Attachment{Name: name, ArrayType: ArrayTypes[element.Kind()], Bytes: bytes})
	}
	return attachments
}
