package deployment

import "snip/shared/http/route"

// Megabytes returns a function's memory, which also sets its share of a processor and its price.
func Megabytes(function route.Function) int {
	switch function {
	case route.Resolve, route.Delete:
		return 256 // they wait for the table and do little else
	case Sweep:
		return 512
	case Metadata:
		return 1769 // one whole processor, for hashing
	default:
		return 1024 // they hash passwords, highlight or parse
	}
}
