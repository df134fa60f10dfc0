package route

// transfer moves items in and out in bulk.
var transfer = []Route{
	{"importFile", "POST", "/api/v1/import", Manage},
	{"importLinks", "POST", "/api/v1/import/links", Manage},
	{"exportLinks", "GET", "/api/v1/export/links", Manage},
	{"exportArchive", "GET", "/api/v1/archive", Manage},
	{"restoreArchive", "POST", "/api/v1/archive", Manage},
}
