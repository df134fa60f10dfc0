package blackbox

// verdict is what must come of a trial.
type verdict struct {
	refusal   int  // the status, or zero when the caller is allowed
	anyStatus bool // only what the answer reveals is judged
	reveals   bool // the answer may hold the item's target, content, name and hash
	deletes   bool
}

// rule is who may use a route.
type rule func(who role, g gate) verdict

// refuse gives the status for a caller who lacks a right: 401 with no usable credential, otherwise 403.
func refuse(who role) verdict {
	if who == nobody || who == impostor {
		return verdict{refusal: 401}
	}
	return verdict{refusal: 403}
}

func only(allowed bool, who role) verdict {
	if allowed {
		return verdict{reveals: who.canEdit()}
	}
	return refuse(who)
}

// Rules for routes that are about no item.

// everyone ignores credentials.
func everyone(role, gate) verdict { return verdict{} }

func anyValidCaller(who role, _ gate) verdict { return only(who != impostor, who) }

func keyHolders(who role, _ gate) verdict {
	return only(who != nobody && who != impostor && who != holder && who != otherToken, who)
}

func admins(who role, _ gate) verdict { return only(who == admin, who) }

// Rules for routes that name an item.

// known lets through those who may know that the item exists, and shows it to those who need not open it.
func known(who role, g gate) verdict {
	switch {
	case who.canEdit():
		return verdict{reveals: true}
	case g == unstarted, g == paused:
		return verdict{refusal: 404}
	case who == impostor, g == private && who != reader:
		return refuse(who)
	}
	return verdict{reveals: g == ungated || g == private}
}

func readers(who role, g gate) verdict {
	v := known(who, g)
	if v.refusal == 0 && !v.reveals {
		return verdict{refusal: 403}
	}
	return v
}

func openers(who role, g gate) verdict {
	v := known(who, g)
	v.reveals = v.refusal == 0
	return v
}

func editors(who role, g gate) verdict {
	if v := known(who, g); v.refusal != 0 {
		return v
	}
	return only(who.canEdit(), who)
}

func owners(who role, g gate) verdict {
	if who == editor {
		return refuse(who)
	}
	v := editors(who, g)
	v.deletes = v.refusal == 0
	return v
}

// visitors ignores credentials, and redirects whatever it finds.
func visitors(_ role, g gate) verdict { return verdict{reveals: g == ungated} }

func expanders(_ role, g gate) verdict {
	switch g {
	case ungated:
		return verdict{reveals: true}
	case unstarted, paused:
		return verdict{refusal: 404}
	}
	return verdict{refusal: 403}
}

// discreet is for a page, which may explain itself with any status but must show no more than the API would.
func discreet(who role, g gate) verdict {
	return verdict{anyStatus: true, reveals: known(who, g).reveals}
}
