package server

import (
	"net"

	"golang.org/x/sys/unix"
)

// maxUnsentBytes is how much of a response may wait in the kernel, besides what is already on its way. Otherwise
// each client that does not read could leave megabytes there, outside the budget but inside a container's limit.
const maxUnsentBytes = 128 << 10

// limitUnsent does nothing where the connection is closed, or the kernel lacks the option.
func limitUnsent(conn *net.TCPConn) {
	if socket, err := conn.SyscallConn(); err == nil {
		_ = socket.Control(func(fd uintptr) {
			_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, maxUnsentBytes)
		})
	}
}
