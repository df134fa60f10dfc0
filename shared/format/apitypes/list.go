package apitypes

// Next returns a page's cursor, or nil for none, which JSON writes as null.
func Next(cursor string) *string {
	if cursor == "" {
		return nil
	}
	return &cursor
}

// ListOf converts each entry of a list.
func ListOf[From, To any](all []From, convert func(From) To) []To {
	out := make([]To, len(all))
	for i, v := range all {
		out[i] = convert(v)
	}
	return out
}
