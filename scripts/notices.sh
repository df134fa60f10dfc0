#!/usr/bin/env bash
# Usage: scripts/notices.sh PACKAGE
# Prints the licence texts of Go and of all that PACKAGE links, for the platform in GOOS and GOARCH.
set -euo pipefail
shopt -s nullglob nocaseglob

# print_licences writes those in directory $2 under the heading $1, and fails if there is none.
print_licences() {
	local file found=false
	for file in "$2"/{*licen[sc]e,licen[sc]e.*,copyin[g],notic[e],notice.*,patent[s]}; do
		[[ $file == *.go ]] && continue
		printf '==== %s: %s\n\n%s\n\n' "$1" "${file##*/}" "$(<"$file")"
		found=true
	done
	$found
}

print_licences "Go $(go env GOVERSION)" "$(go env GOROOT)"

# A package may have a licence of its own, besides its module's. A module's line replaces that of its root package.
go list -deps -f '{{if and .Module (not .Module.Main)}}{{.Module.Path}} {{.Module.Version}} {{.Module.Dir}}
{{.ImportPath}} - {{.Dir}}{{end}}' "$1" | LC_ALL=C sort -k1,1 -k2,2r | awk '!seen[$1]++' |
	while read -r path version dir; do
		if [[ $version == - ]]; then
			print_licences "$path" "$dir" || true
		elif ! print_licences "$path $version" "$dir"; then
			echo "$path has no licence file" >&2
			exit 1
		fi
	done
