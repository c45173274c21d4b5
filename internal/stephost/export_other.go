//go:build !wasip1

package stephost

// Export has a host answer the module's exports, which only WebAssembly has.
func Export(*Host) {
	panic("umpire: a steps' module is built for GOOS=wasip1: leave that to `umpire gen`")
}
