package blackbox

// expectation is what must come of a case.
type expectation struct {
	errorStatus int  // the status, or zero when the caller is allowed
	anyStatus   bool // only what the response reveals is checked
	reveals     bool // the response may hold the item's target, content, name and hash
	deletes     bool
}

// rule is who may use a route.
type rule func(who role, g gate) expectation

// deny gives the status for a caller who lacks a right: 401 with no usable credential, otherwise 403.
func deny(who role) expectation {
	if who == noKey || who == unknownKey {
		return expectation{errorStatus: 401}
	}
	return expectation{errorStatus: 403}
}

func allowIf(allowed bool, who role) expectation {
	if allowed {
		return expectation{reveals: who.canEdit()}
	}
	return deny(who)
}

// Rules for routes that are about no item.

// everyone ignores credentials.
func everyone(role, gate) expectation { return expectation{} }

func anyValidCaller(who role, _ gate) expectation { return allowIf(who != unknownKey, who) }

func keyHolders(who role, _ gate) expectation {
	return allowIf(who != noKey && who != unknownKey && who != itemToken && who != otherToken, who)
}

func admins(who role, _ gate) expectation { return allowIf(who == admin, who) }

// Rules for routes that name an item.

// knowsItem lets through those who may know that the item exists, and shows it to those who need not open it.
func knowsItem(who role, g gate) expectation {
	switch {
	case who.canEdit():
		return expectation{reveals: true}
	case g == unstarted, g == paused:
		return expectation{errorStatus: 404}
	case who == unknownKey, g == private && who != reader:
		return deny(who)
	}
	return expectation{reveals: g == ungated || g == private}
}

func readers(who role, g gate) expectation {
	v := knowsItem(who, g)
	if v.errorStatus == 0 && !v.reveals {
		return expectation{errorStatus: 403}
	}
	return v
}

func openers(who role, g gate) expectation {
	v := knowsItem(who, g)
	v.reveals = v.errorStatus == 0
	return v
}

func editors(who role, g gate) expectation {
	if v := knowsItem(who, g); v.errorStatus != 0 {
		return v
	}
	return allowIf(who.canEdit(), who)
}

func owners(who role, g gate) expectation {
	if who == editor {
		return deny(who)
	}
	v := editors(who, g)
	v.deletes = v.errorStatus == 0
	return v
}

// visitors ignores credentials, and redirects whatever it finds.
func visitors(_ role, g gate) expectation { return expectation{reveals: g == ungated} }

func expanders(_ role, g gate) expectation {
	switch g {
	case ungated:
		return expectation{reveals: true}
	case unstarted, paused:
		return expectation{errorStatus: 404}
	}
	return expectation{errorStatus: 403}
}

// pageViewers is for a page, which may explain itself with any status but must show no more than the API would.
func pageViewers(who role, g gate) expectation {
	return expectation{anyStatus: true, reveals: knowsItem(who, g).reveals}
}
