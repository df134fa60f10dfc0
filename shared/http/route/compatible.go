package route

// compatible is the protocols of other services.
var compatible = []Route{
	{"hastebinCreate", "POST", "/documents", Create},
	{"hastebinGet", "GET", "/documents/{id}", View},
	{"hastebinRaw", "GET", "/raw/{id}", View},

	{"pastebinPost", "POST", "/api/api_post.php", Manage}, // which also lists and deletes
	{"pastebinRaw", "POST", "/api/api_raw.php", View},

	{"transferDelete", "DELETE", "/-/transfer/{id}", Delete},

	{"shlinkHealth", "GET", "/rest/health", View},
	{"shlinkHealthV3", "GET", "/rest/v3/health", View},
	{"shlinkCreate", "POST", "/rest/v3/short-urls", Create},
	{"shlinkList", "GET", "/rest/v3/short-urls", Manage},
	// Shlink's clients leave the slashes of a code as they are.
	{"shlinkGet", "GET", "/rest/v3/short-urls/{id...}", Manage},
	{"shlinkEdit", "PATCH", "/rest/v3/short-urls/{id...}", Manage},
	{"shlinkDelete", "DELETE", "/rest/v3/short-urls/{id...}", Delete},

	{"kuttHealth", "GET", "/api/v2/health", View},
	{"kuttCreate", "POST", "/api/v2/links", Create},
	{"kuttList", "GET", "/api/v2/links", Manage},
	{"kuttEdit", "PATCH", "/api/v2/links/{id}", Manage},
	{"kuttDelete", "DELETE", "/api/v2/links/{id}", Delete},
	{"kuttStats", "GET", "/api/v2/links/{id}/stats", Manage},
	{"kuttStatsByDelete", "DELETE", "/api/v2/links/{id}/stats", Manage}, // how its npm client reads them

	{"bitlyShorten", "POST", "/v4/shorten", Create},
	{"bitlyExpand", "POST", "/v4/expand", View},
}
