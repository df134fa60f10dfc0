BROWSER_TOOLS := scripts/browser/node_modules/.package-lock.json

.PHONY: lint-js test-browser

lint-js: $(BROWSER_TOOLS) ## Lint all JavaScript and CSS, and type-check what is shipped (needs Node)
	cd scripts/browser && npx biome ci --colors=off --error-on-warnings --config-path=. . ../../shared/http/web/assets ../../infra/*.js
	cd scripts/browser && npx tsc

test-browser: $(BROWSER_TOOLS) stack-tools ## Drive the pages in Chromium and Firefox, on the binary and the rig (needs Node, micromamba, chromium and firefox-esr)
	go test -count=1 -timeout 30m -tags browser,stack -v ./scripts/browser

$(BROWSER_TOOLS): scripts/browser/package-lock.json
	cd scripts/browser && npm ci --no-audit --no-fund
