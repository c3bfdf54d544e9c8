package service

import (
	"encoding/binary"
	"strconv"

	"trueflame/core"
	"trueflame/internal/platform"
)

// WarmUp takes a made-up profile all the way to a flame graph. Browsers compile
// each wasm function when it is first called and optimise it only once it has been
// hot, and encoding/json studies each type when it first meets it. This has all
// that done while the user is still choosing files.
func WarmUp() error {
	replies := make(replyChannel, 1)
	s := New(platform.Memory{}, replies)
	files := []core.Input{{File: platform.Bytes("warm-up", madeUpProfile())}}
	for _, op := range []string{"open", "checks", "summary", "flame"} {
		s.Receive(Request{Op: op, Args: []byte(`{"profiles":[0],"view":{},"window":{"to":1,"minWidth":0.005}}`), Files: files})
		if reply := <-replies; reply.Err != nil {
			return reply.Err
		}
	}
	return nil
}

// message is protobuf, as it is being written.
type message []byte

func (m message) number(field, value int) message {
	return binary.AppendUvarint(append(m, byte(field<<3)), uint64(value))
}

func (m message) bytes(field int, value []byte) message {
	return append(binary.AppendUvarint(append(m, byte(field<<3|2)), uint64(len(value))), value...)
}

// madeUpProfile returns a profile.proto just large enough to make the loops over it hot.
func madeUpProfile() []byte {
	const functions, samples, depth, firstName = 1500, 4000, 24, 3
	p := message{}.bytes(1, message{}.number(1, 1).number(2, 2)).bytes(3, message{}.number(1, 1).number(3, 1<<20).number(5, 1))
	p = p.bytes(6, nil).bytes(6, []byte("cpu")).bytes(6, []byte("nanoseconds"))
	for id := 1; id <= functions; id++ {
		p = p.bytes(6, []byte("a/b.F"+strconv.Itoa(id))).bytes(5, message{}.number(1, id).number(2, firstName+id-1))
		p = p.bytes(4, message{}.number(1, id).number(2, 1).number(3, 64*id).bytes(4, message{}.number(1, id)))
	}
	var stack, sample message
	for i := range samples {
		stack = stack[:0]
		for level := range depth {
			stack = binary.AppendUvarint(stack, uint64((i>>(level/2)*depth+level)%functions+1))
		}
		sample = sample[:0].bytes(1, stack).bytes(2, []byte{0x80, 1}).bytes(3, message{}.number(1, 1).number(2, firstName+i%8))
		p = p.bytes(2, sample)
	}
	return p
}

// replyChannel is a Page that only passes the replies on.
type replyChannel chan Reply

func (c replyChannel) Reply(r Reply)                   { c <- r }
func (c replyChannel) Progress(int, platform.Progress) {}
