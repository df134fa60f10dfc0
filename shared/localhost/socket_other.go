//go:build !linux

package localhost

import "net"

// limitUnsent leaves the kernel's buffers as they are.
func limitUnsent(*net.TCPConn) {}
