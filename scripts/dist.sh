#!/usr/bin/env bash
# Usage: scripts/dist.sh DIR VERSION OS/ARCH...
# Builds an archive for each platform into DIR, and their checksums.
set -euo pipefail

mkdir -p "$1"
out=$(cd "$1" && pwd) version=$2
shift 2
cd "$(dirname "$0")/.."
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

archives=()
for platform in "$@"; do
	name=snip-$version-${platform/\//-}
	mkdir "$stage/$name"
	export CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/}
	go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$stage/$name/" ./cmd/snip
	scripts/notices.sh ./cmd/snip >"$stage/$name/THIRD_PARTY_NOTICES"
	git ls-files LICENSE README.md docs scripts/deploy ':!*.go' | tar -cf - -T - | tar -xf - -C "$stage/$name"
	if [[ $platform == windows/* ]]; then
		archive=$name.zip
		(cd "$stage" && zip -qr - "$name") >"$out/$archive"
	else
		archive=$name.tar.gz
		tar -czf "$out/$archive" -C "$stage" "$name"
	fi
	archives+=("$archive")
done

cd "$out"
shasum -a 256 "${archives[@]}" | tee SHA256SUMS
