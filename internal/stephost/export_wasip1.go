package stephost

import (
	"slices"
	"unsafe"
)

var (
	exported *Host
	// These keep the buffers that the page reads and writes from being collected.
	request, reply []byte
)

// Export has a host answer the module's exports.
func Export(h *Host) {
	exported = h
	h.Choose = func(member, input []byte) int {
		return int(choose(address(member), int32(len(member)), address(input), int32(len(input))))
	}
}

func address(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }

//go:wasmimport umpire input
//go:noescape
func choose(member unsafe.Pointer, size int32, input unsafe.Pointer, room int32) int32

// reserve returns where to put a request of a size.
//
//go:wasmexport request
func reserve(size int32) unsafe.Pointer {
	request = slices.Grow(request[:0], int(size))[:size]
	return address(request)
}

// answer carries out the request, and returns the reply's address and size, in the high and low halves.
//
//go:wasmexport answer
func answer() uint64 {
	reply = exported.Answer(request)
	return uint64(uintptr(address(reply)))<<32 | uint64(len(reply))
}
