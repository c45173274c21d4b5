//go:build unix && profile

package main

import (
	"os"
	"runtime/pprof"
)

// With this tag, the time between the first two samples is profiled into the file that CPU_PROFILE names.
func init() {
	afterSample = func() error {
		file, err := os.Create(os.Getenv("CPU_PROFILE"))
		if err != nil {
			return err
		}
		afterSample = func() error {
			pprof.StopCPUProfile()
			afterSample = func() error { return nil }
			return file.Close()
		}
		return pprof.StartCPUProfile(file)
	}
}
