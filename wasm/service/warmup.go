package service

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"trueflame/core"
	"trueflame/core/link"
	"trueflame/internal/platform"
)

// StudyTypes has encoding/json learn the types of the first requests, which it otherwise does as it first meets each.
func StudyTypes() {
	types := []reflect.Type{link.HeaderType, core.DescriptionType}
	for _, s := range Signatures() {
		if slices.Contains(firstOps, s.Op) {
			types = append(types, s.Args, s.Result)
		}
	}
	for _, t := range types {
		_, _ = json.Marshal(reflect.Zero(reflect.PointerTo(t)).Interface()) // a nil pointer is always "null"
	}
}

// warmUp takes a made-up profile all the way to a flame graph. Browsers compile
// each wasm function when it is first called and optimise it only once it has been
// hot, and encoding/json studies each type when it first meets it. This has all
// that done while the user is still choosing files. The page cancels it once there is work,
// and otherwise warms up its painter on the graph.
func warmUp(call *Call, _ noArgs) (flameColumns, error) {
	job := &platform.Job{Context: call.Context, Host: platform.Memory{}, OnProgress: call.OnProgress}
	const rounds = 3
	return dryRuns(job, []core.Input{{File: platform.Bytes("warm-up", madeUpProfile())}}, rounds)
}

type rehearseArgs struct {
	Rounds int `json:"rounds"`
}

// rehearse does the same for the code that needs real recordings and binaries.
func rehearse(call *Call, args rehearseArgs) (noArgs, error) {
	// The rounds stay within the core: each read of a Blob would leave garbage in the browser's memory.
	job := &platform.Job{Context: call.Context, Host: platform.Memory{}, OnProgress: call.OnProgress}
	var files []core.Input
	for _, f := range call.Files {
		content, err := unpacked(call.Job, f.File)
		if err != nil {
			return noArgs{}, err
		}
		files = append(files, core.Input{File: platform.Bytes(strings.TrimSuffix(f.Name, ".gz"), content)})
	}
	_, err := dryRuns(job, files, args.Rounds)
	return noArgs{}, err
}

func dryRuns(job *platform.Job, files []core.Input, rounds int) (graph flameColumns, err error) {
	for range rounds {
		if graph, err = dryRun(job, files); err != nil {
			return graph, err
		}
	}
	runtime.GC() // so that the garbage is not collected on the user's time
	return graph, nil
}

func unpacked(job *platform.Job, file platform.File) ([]byte, error) {
	whole := file.Section(0, file.Size)
	if !strings.HasSuffix(file.Name, ".gz") {
		return io.ReadAll(whole)
	}
	inflated, err := job.Host.Inflate(job.Context, platform.Gzip, whole)
	if err != nil {
		return nil, err
	}
	defer inflated.Close()
	return io.ReadAll(inflated)
}

// dryRun makes the requests that lead to a first graph, of a service that is then thrown away.
func dryRun(job *platform.Job, files []core.Input) (flameColumns, error) {
	s := New(job.Host, nil)
	var reply Reply
	for _, op := range []string{"open", "checks", "summary", "flame"} {
		args := []byte(`{"profiles":[0],"view":{},"window":{"to":1,"minWidth":0.001}}`)
		if reply = s.answer(job, s.handlers[op], Request{Op: op, Args: args, Files: files}); reply.Err != nil {
			return flameColumns{}, reply.Err
		}
	}
	return reply.result.(flameColumns), nil
}

// message is protobuf, as it is being written.
type message []byte

func (m message) number(field, value int) message {
	return binary.AppendUvarint(append(m, byte(field<<3)), uint64(value))
}

func (m message) bytes(field int, value []byte) message {
	return append(binary.AppendUvarint(append(m, byte(field<<3|2)), uint64(len(value))), value...)
}

// madeUpProfile returns a profile.proto just large enough to make the loops over it hot. Like a real one, it has
// long names, inlined calls, labels, and many equal boxes side by side.
func madeUpProfile() []byte {
	const functions, samples, depth, firstName = 3000, 6000, 24, 3
	p := message{}.bytes(1, message{}.number(1, 1).number(2, 2)).bytes(3, message{}.number(1, 1).number(3, 1<<20).number(5, 1))
	p = p.bytes(6, nil).bytes(6, []byte("cpu")).bytes(6, []byte("nanoseconds"))
	for id := 1; id <= functions; id++ {
		name := "example.com/made/up" + strconv.Itoa(id%50) + ".(*Receiver).Method" + strconv.Itoa(id)
		p = p.bytes(6, []byte(name)).bytes(5, message{}.number(1, id).number(2, firstName+id-1))
		location := message{}.number(1, id).number(2, 1).number(3, 64*id)
		for function := id; function > id-1-id%2 && function > 0; function-- {
			location = location.bytes(4, message{}.number(1, function).number(2, id))
		}
		p = p.bytes(4, location)
	}
	var stack, sample message
	for i := range samples {
		stack = stack[:0]
		for level := range depth {
			stack = binary.AppendUvarint(stack, uint64((i>>(level/2)*depth+level)%functions+1))
		}
		if i%2 == 0 {
			stack = binary.AppendUvarint(stack[:0], uint64(i/2%functions+1))
		}
		sample = sample[:0].bytes(1, stack).bytes(2, []byte{0x80, 1}).bytes(3, message{}.number(1, 1).number(2, firstName+i%8))
		p = p.bytes(2, sample)
	}
	return p
}
