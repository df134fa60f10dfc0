package route

// ShortenPrefix begins the one path that holds a URL, which the hosts must pass on as it was sent.
const ShortenPrefix = "/api/v1/shorten/"

// core is snip's own API.
var core = []Route{
	{"visit", "GET", "/{id...}", Resolve},
	{"expand", "GET", "/api/v1/long/{id}", Resolve},

	{"createLink", "POST", "/api/v1/urls", Create},
	{"createPaste", "POST", "/api/v1/paste", Create},
	{"shorten", "POST", "/url/shorten", Create},
	{"shortenSlash", "POST", "/url/shorten/{$}", Create},
	{"shortenPath", "POST", ShortenPrefix + "{url...}", Create},
	{"postRaw", "POST", "/{$}", Create},
	{"putRaw", "PUT", "/{name...}", Create},

	{"show", "GET", "/p/{id}", View},
	{"open", "POST", "/p/{id}", View},
	{"raw", "GET", "/p/{id}/raw", View},
	{"qrSVG", "GET", "/p/{id}/qr.svg", View},
	{"qrPNG", "GET", "/p/{id}/qr.png", View},
	{"getPaste", "GET", "/api/v1/paste/{id}", View},
	{"openAPI", "GET", "/-/openapi.json", View},
	{"health", "GET", "/-/health", View},
	{"preflight", "OPTIONS", "/{path...}", View},

	{"beginUpload", "POST", "/api/v1/uploads", Upload},
	{"resumeUpload", "GET", "/api/v1/uploads/{id}", Upload},
	{"completeUpload", "POST", "/api/v1/uploads/{id}/complete", Upload},

	{"deleteLink", "DELETE", "/api/v1/urls/{id}", Delete},
	{"deletePaste", "DELETE", "/api/v1/paste/{id}", Delete},
	{"deleteItem", "DELETE", "/api/v1/items/{id}", Delete},

	{"getLink", "GET", "/api/v1/urls/{id}", Manage},
	{"getItem", "GET", "/api/v1/items/{id}", Manage},
	{"editLink", "PATCH", "/api/v1/urls/{id}", Manage},
	{"editPaste", "PATCH", "/api/v1/paste/{id}", Manage},
	{"listRevisions", "GET", "/api/v1/paste/{id}/revisions", Manage},
	{"getVisits", "GET", "/api/v1/items/{id}/visits", Manage},
	{"listItems", "GET", "/api/v1/items", Manage},
	{"whoAmI", "GET", "/api/v1/me", Manage},
	{"createKey", "POST", "/api/v1/keys", Manage},
	{"listKeys", "GET", "/api/v1/keys", Manage},
	{"revokeKey", "DELETE", "/api/v1/keys/{key}", Manage},
	{"addBlock", "POST", "/api/v1/blocks", Manage},
	{"addBlocks", "POST", "/api/v1/blocks/add", Manage},
	{"removeBlocks", "POST", "/api/v1/blocks/remove", Manage},
	{"listBlocks", "GET", "/api/v1/blocks", Manage},
	{"removeBlock", "DELETE", "/api/v1/blocks/{entry...}", Manage},
	{"createReport", "POST", "/api/v1/reports", Manage},
	{"listReports", "GET", "/api/v1/reports", Manage},
	{"dismissReport", "DELETE", "/api/v1/reports/{report}", Manage},
	{"takeDown", "DELETE", "/api/v1/reports/{report}/item", Manage},
}
