package web

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/format/sharex"
	"snip/shared/http/httpx"
)

const signedInSeconds = 30 * 24 * 60 * 60

type signInPage struct {
	Reason string
	Form   form
	// HasKey offers to sign out, which is how a browser whose key was revoked goes on without one.
	HasKey bool
}

func hasKeyCookie(r *http.Request) bool { return len(r.CookiesNamed(httpx.KeyCookie)) > 0 }

func (s *Site) signInPage(w http.ResponseWriter, r *http.Request) error {
	f := form{Values: url.Values{"next": r.URL.Query()["next"]}}
	return s.show(w, r, http.StatusOK, "sign-in", signInPage{Form: f, HasKey: hasKeyCookie(r)})
}

func (s *Site) signIn(w http.ResponseWriter, r *http.Request) error {
	f, err := readForm(r)
	if err != nil {
		return err
	}
	cookie := s.keyCookie(strings.TrimSpace(f.Values.Get("key")), signedInSeconds)
	caller, err := s.services.Auth.Authenticate(r.Context(), access.Credentials{Secret: cookie.Value, Address: httpx.Address(r), Write: true})
	if err = cmp.Or(err, caller.RequireUser()); err == nil && cookie.Valid() != nil {
		err = fault.InField("key", "a cookie cannot hold some of this key's characters; sign in with a generated key")
	}
	if err != nil {
		status := f.setError(w, r, err, "key")
		return s.show(w, r, status, "sign-in", signInPage{Form: f, HasKey: hasKeyCookie(r)})
	}
	http.SetCookie(w, cookie)
	httpx.Redirect(w, http.StatusSeeOther, ownPage(f.Values.Get("next")))
	return nil
}

// ownPage returns next if it is one of our pages. A short link is not: it could lead anywhere.
func ownPage(next string) string {
	u, err := url.Parse(next)
	if err != nil || u.Host != "" || u.Scheme != "" || strings.Contains(u.Path, "..") ||
		u.Path != "/" && !strings.HasPrefix(u.Path, "/p/") && !strings.HasPrefix(u.Path, "/-/") {
		return "/-/items"
	}
	return u.RequestURI()
}

func (s *Site) signOut(w http.ResponseWriter, _ *http.Request) error {
	http.SetCookie(w, s.keyCookie("", -1))
	httpx.Redirect(w, http.StatusSeeOther, "/-/settings")
	return nil
}

// keyCookie is Lax, so that a private link works when it is followed from a chat.
func (s *Site) keyCookie(key string, maxAge int) *http.Cookie {
	return &http.Cookie{
		Name: httpx.KeyCookie, Value: key, Path: "/", MaxAge: maxAge,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: s.services.URLs.Secure(),
	}
}

type accountPage struct {
	access.Caller
	NeedsKey bool
	Largest  int64
	BaseURL  string
	Form     form
}

func (s *Site) accountPage(name string) httpx.CallerHandler {
	return func(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
		return s.show(w, r, http.StatusOK, name, accountPage{
			Caller: caller, NeedsKey: s.services.Settings.NoAnonymous,
			Largest: s.services.Quotas.LargestPaste(caller), BaseURL: s.services.URLs.Absolute(""),
		})
	}
}

func (s *Site) adminPage(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
	if err := caller.RequireAdmin(); err != nil {
		return err
	}
	return s.accountPage("admin")(w, r, caller)
}

type managePage struct {
	ID   string
	Form form
}

// managePage knows nothing of the item: the token is in the fragment, which only the page's script sees.
func (s *Site) managePage(w http.ResponseWriter, r *http.Request) error {
	return s.show(w, r, http.StatusOK, "manage", managePage{ID: r.PathValue("item")})
}

// shareX puts the caller's key in the file. Scripts may not fetch it, or they could read what HttpOnly hides.
func (s *Site) shareX(kind item.Kind) httpx.CallerHandler {
	return func(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
		var creds access.Credentials
		if caller.User != "" {
			creds = httpx.CredentialsOf(r)
		}
		if creds.FromCookie && cmp.Or(r.Header.Get("Sec-Fetch-Mode"), "navigate") != "navigate" {
			return fault.New(fault.Forbidden, "this file holds your key; download it from the settings page")
		}
		file, err := sharex.File(kind, s.services.URLs.Absolute(""), creds.Secret)
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition", "attachment")
		httpx.Write(w, http.StatusOK, file)
		return nil
	}
}
