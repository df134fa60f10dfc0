//go:build !linux

package localhost

import "syscall"

// limitUnsent leaves the kernel's buffers as they are.
func limitUnsent(string, string, syscall.RawConn) error { return nil }
