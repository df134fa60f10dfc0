# The durability tests that take too long, or need too much, for `make test`.

KILLS ?= 100

.PHONY: soak test-full-disk test-memory-cap

soak: ## Kill the server under load KILLS times (100), and check every acknowledged write
	go test -count 1 -v -timeout 0 -run TestKills ./shared/test/durability -kills $(KILLS)

test-full-disk: ## Test the server on a small file system that fills up (needs Linux user namespaces)
	unshare --mount --map-root-user go test -tags mount -run TestAFullDisk $(TESTFLAGS) ./shared/test/durability

test-memory-cap: ## Load the server from one address under a cap of 400 MiB, and time redirects (needs Linux, the right to make a cgroup, and idle cores)
	go test -tags memorycap -count 1 -v -run TestUnderAMemoryCap $(TESTFLAGS) ./shared/test/blackbox
