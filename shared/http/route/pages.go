package route

// pages is what browsers use besides the API.
var pages = []Route{
	{"home", "GET", "/{$}", View},
	{"submitNew", "POST", "/-/new", View},
	{"receiveShare", "POST", "/-/share", View},
	{"notFound", "GET", "/-/not-found", View},
	{"reportPage", "GET", "/-/report", View},
	{"submitReport", "POST", "/-/report", View},

	{"signInPage", "GET", "/-/sign-in", View},
	{"signIn", "POST", "/-/sign-in", View},
	{"signOut", "POST", "/-/sign-out", View},
	{"itemsPage", "GET", "/-/items", View},
	{"managePage", "GET", "/-/manage/{item}", View},
	{"settingsPage", "GET", "/-/settings", View},
	{"shareXFiles", "GET", "/-/snip-files.sxcu", View},
	{"shareXLinks", "GET", "/-/snip-links.sxcu", View},
	{"adminPage", "GET", "/-/admin", View},

	{"asset", "GET", "/-/assets/{file...}", View},
	{"manifest", "GET", "/-/manifest.json", View},
	{"favicon", "GET", "/favicon.ico", View},
	{"robots", "GET", "/robots.txt", View},
}
