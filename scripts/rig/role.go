package rig

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"snip/scripts/rig/emulator"
	"snip/shared/http/route"
)

// role is the statements of an IAM role's policies.
type role []statement

type statement struct {
	Effect           string
	Action, Resource patterns
	Condition        map[string]map[string]any
}

// patterns is one string or several, with IAM's wildcard.
type patterns []*regexp.Regexp

func (p *patterns) UnmarshalJSON(text []byte) error {
	globs := make([]string, 1)
	into := any(&globs)
	if text[0] == '"' {
		into = &globs[0]
	}
	err := json.Unmarshal(text, into)
	for _, glob := range globs {
		*p = append(*p, regexp.MustCompile("^"+strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, ".*")+"$"))
	}
	return err
}

func (p patterns) match(s string) bool {
	return slices.ContainsFunc(p, func(pattern *regexp.Regexp) bool { return pattern.MatchString(s) })
}

func readRole(t *template, id string) (r role, err error) {
	if own := t.Resources[id].Properties; own["ManagedPolicyArns"] != nil || own["Policies"] != nil {
		return nil, errors.New("the rig reads only policies that are resources of their own")
	}
	type policy struct {
		Roles          []string
		PolicyDocument struct{ Statement []statement }
	}
	err = each(t, "AWS::IAM::Policy", func(_ string, p policy) error {
		if slices.Contains(p.Roles, id) {
			r = append(r, p.PolicyDocument.Statement...)
		}
		return nil
	})
	return r, err
}

// requiredPermission is an action on a resource.
type requiredPermission struct{ action, resource string }

func (r role) allows(n requiredPermission) (allowed bool) {
	for _, s := range r {
		if s.Action.match(n.action) && s.Resource.match(n.resource) {
			if s.Effect != "Allow" {
				return false
			}
			allowed = allowed || s.conditionHolds()
		}
	}
	return allowed
}

// conditionHolds takes any condition that the rig does not know to be false.
func (s statement) conditionHolds() bool {
	for operator, tests := range s.Condition {
		for key, value := range tests {
			if operator != "StringEquals" || key != "aws:ResourceAccount" || value != emulator.Account {
				return false
			}
		}
	}
	return true
}

// Actions returns every action that a function's role names, with ".*" for a wildcard.
func (r *Rig) Actions(name route.Function) (actions []string) {
	for _, s := range r.cloud.roles[name] {
		for _, pattern := range s.Action {
			actions = append(actions, strings.Trim(pattern.String(), "^$"))
		}
	}
	return actions
}
