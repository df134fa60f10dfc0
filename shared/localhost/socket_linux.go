package localhost

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// maxUnsentBytes is how much of an answer may wait in the kernel, besides what is already on its way. Otherwise
// each client that does not read could leave megabytes there, outside the budget but inside a container's limit.
const maxUnsentBytes = 128 << 10

// limitUnsent prepares a listening socket, whose connections inherit the option.
func limitUnsent(_, _ string, socket syscall.RawConn) error {
	return socket.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, maxUnsentBytes) // some sandboxes lack it
	})
}
