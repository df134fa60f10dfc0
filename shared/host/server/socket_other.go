//go:build !linux

package server

import "net"

// limitUnsent leaves the kernel's buffers as they are.
func limitUnsent(*net.TCPConn) {}
